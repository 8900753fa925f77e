//! A sign-in that is under way. Only the browser keeps it, so a stranger can make the catalog store
//! nothing. The state, nonce and PKCE verifier are hashes of all of it, which ties them to that
//! browser and shows any change.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cairn_shared::Time;
use chrono::TimeDelta;
use sha2::{Digest, Sha256};

use crate::credentials::random_text;
use crate::error::Result;

/// It must fit in a cookie.
const RETURN_BYTES: usize = 2_000;

pub struct Attempt {
    /// For the browser's cookie.
    pub kept: String,
    pub(super) redirect_uri: String,
    pub(super) return_to: String,
}

/// Browsers take `//host` and `/\host` for other sites, and drop tabs and line breaks first.
fn own_path(path: &str) -> &str {
    let is_own = path.starts_with('/')
        && !path.starts_with("//")
        && path.len() <= RETURN_BYTES
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_own { path } else { "/" }
}

impl Attempt {
    pub const LIFETIME: TimeDelta = TimeDelta::minutes(10);

    pub(super) fn new(redirect_uri: String, return_to: &str, now: Time) -> Result<Self> {
        let return_to = own_path(return_to).to_owned();
        let whole = (random_text::<32>()?, now.timestamp(), &redirect_uri, &return_to);
        let kept = BASE64_URL_SAFE_NO_PAD.encode(postcard::to_allocvec(&whole)?);
        Ok(Self { kept, redirect_uri, return_to })
    }

    pub(super) fn resume(kept: &str, state: &str, now: Time) -> Option<Self> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(kept).ok()?;
        let (_, started, redirect_uri, return_to): (&str, i64, String, &str) =
            postcard::from_bytes(&bytes).ok()?;
        let is_fresh = now - Time::from_timestamp(started, 0)? < Self::LIFETIME;
        let return_to = own_path(return_to).to_owned();
        Some(Self { kept: kept.to_owned(), redirect_uri, return_to })
            .filter(|attempt| is_fresh && attempt.state() == state)
    }

    fn derived(&self, purpose: &str) -> String {
        let hash = Sha256::new().chain_update(purpose).chain_update(":").chain_update(&self.kept);
        BASE64_URL_SAFE_NO_PAD.encode(hash.finalize())
    }

    pub(super) fn state(&self) -> String {
        self.derived("state")
    }

    pub(super) fn nonce(&self) -> String {
        self.derived("nonce")
    }

    pub(super) fn verifier(&self) -> String {
        self.derived("verifier")
    }

    pub(super) fn challenge(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(self.verifier()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_path_of_the_app_is_returned_to() {
        assert_eq!(own_path("/search?q=a%20b"), "/search?q=a%20b");
        for path in ["", "//a.invalid", "/\\a.invalid", "/\t/a.invalid", "https://a.invalid", "a:b"]
        {
            assert_eq!(own_path(path), "/", "{path}");
        }
    }

    #[test]
    fn an_attempt_resumes_only_in_time_and_with_its_own_state() {
        let now = Time::UNIX_EPOCH;
        let [mine, other] = [(); 2].map(|()| Attempt::new(String::new(), "/a", now).unwrap());
        assert_eq!(Attempt::resume(&mine.kept, &mine.state(), now).unwrap().return_to, "/a");
        assert!(Attempt::resume(&mine.kept, &other.state(), now).is_none());
        assert!(Attempt::resume(&mine.kept, &mine.state(), now + Attempt::LIFETIME).is_none());
    }
}
