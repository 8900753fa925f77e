//! Tokens, sessions and one-time links. Each is a random secret of which only the hash is stored.

mod sessions;
mod tokens;
mod view_as;

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cairn_shared::Time;
use cairn_shared::access::FIRST_ADMIN;
use sha2::{Digest, Sha256};

pub use self::sessions::OpenedSession;
use crate::access::Actor;
use crate::catalog::Catalog;
use crate::change::{Change, Outcome};
use crate::error::{Error, ErrorKind, Result};
use crate::host::Sql;
use crate::state::Snapshot;
use crate::store::params;

pub(crate) type SecretHash = [u8; 32];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Token,
    Session,
    Link,
}

impl Kind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Token => "token",
            Self::Session => "session",
            Self::Link => "link",
        }
    }
}

/// What a request shows to say who it is from.
#[derive(Clone)]
pub struct Secret {
    kind: Kind,
    hash: SecretHash,
}

impl Secret {
    pub fn token(text: &str) -> Self {
        Self::new(Kind::Token, text)
    }

    pub fn session(text: &str) -> Self {
        Self::new(Kind::Session, text)
    }

    /// The kind is hashed too, so a secret of one kind is never taken for another.
    fn new(kind: Kind, text: &str) -> Self {
        let hash =
            Sha256::new().chain_update(kind.as_str()).chain_update(":").chain_update(text.trim());
        Self { kind, hash: hash.finalize().into() }
    }

    pub(crate) fn hash(&self) -> &[u8] {
        &self.hash
    }

    fn refused(&self) -> Error {
        let reason = match self.kind {
            Kind::Token => "this token is unknown, expired or revoked",
            Kind::Session => "this session has ended; sign in again",
            Kind::Link => {
                "this sign-in link has been used or has expired; ask an admin for a new one"
            }
        };
        Error::new(ErrorKind::Unauthenticated, reason)
    }
}

pub(crate) struct Credential {
    pub user: String,
    /// Names it in lists and logs. It is no secret.
    id: String,
    issued_by: String,
    expires: Time,
    /// The token whose revocation ends what is made with this: itself, if it is one.
    origin: Option<String>,
    /// The user whose view an admin's session has taken.
    pub viewing_as: Option<String>,
}

impl Credential {
    /// Whose view its reads have.
    pub fn reader(&self) -> &str {
        self.viewing_as.as_deref().unwrap_or(&self.user)
    }

    /// The user, and who issued the credential if someone else did.
    pub fn identity(&self) -> (String, Option<String>) {
        (self.user.clone(), Some(self.issued_by.clone()).filter(|issuer| *issuer != self.user))
    }

    fn load(sql: &dyn Sql, secret: &Secret) -> Result<Option<Self>> {
        let statement = "SELECT user, id, issued_by, expires, iif(kind = 'token', id, made_from), \
                         viewing_as FROM credentials WHERE hash = ?";
        sql.one(statement, params![secret.hash.as_slice()], |row| {
            let (user, id, issued_by) = (row.string()?, row.string()?, row.string()?);
            let (expires, origin) = (row.time()?, row.optional(|row| row.string())?);
            Ok(Self {
                user,
                id,
                issued_by,
                expires,
                origin,
                viewing_as: row.optional(|row| row.string())?,
            })
        })
    }
}

/// The id under which sessions made from `CAIRN_ADMIN_TOKEN` are kept. It changes with the token.
fn configured_id(secret: &Secret) -> String {
    format!("configured-{}", BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(secret.hash)))
}

/// Removes a credential, with all that was made from it.
fn remove(sql: &dyn Sql, user: &str, id: &str) -> Result<()> {
    sql.execute(
        "WITH RECURSIVE ended (id) AS (SELECT ?2 UNION SELECT credentials.id FROM credentials \
         JOIN ended ON made_from = ended.id WHERE user = ?1) \
         DELETE FROM credentials WHERE user = ?1 AND id IN ended",
        params![user, id],
    )
}

impl Catalog {
    fn configured_token(&self) -> Option<Secret> {
        self.settings.admin_token.as_deref().map(Secret::token)
    }

    /// Ends the sessions and tokens that were made from an admin token which is no longer configured.
    pub(crate) fn end_outdated_sessions(sql: &dyn Sql, admin_token: Option<&str>) -> Result<()> {
        let current = admin_token.map(|token| configured_id(&Secret::token(token)));
        let outdated = sql.all(
            "SELECT id FROM credentials WHERE user = ? AND made_from LIKE 'configured-%' AND made_from IS NOT ?",
            params![FIRST_ADMIN, current.as_ref()],
            |row| row.string(),
        )?;
        outdated.iter().try_for_each(|id| remove(sql, FIRST_ADMIN, id))
    }

    pub(crate) fn authenticate(
        &self,
        snapshot: &Snapshot,
        secret: &Secret,
        now: Time,
    ) -> Result<Arc<Credential>> {
        let credential = snapshot.credentials.get_or_insert_with(&secret.hash, || {
            if self.configured_token().is_some_and(|token| token.hash == secret.hash) {
                let (user, issued_by) = (FIRST_ADMIN.to_owned(), FIRST_ADMIN.to_owned());
                let id = configured_id(secret);
                let (expires, origin) = (Time::MAX_UTC, Some(id.clone()));
                return Ok(Arc::new(Credential {
                    user,
                    id,
                    issued_by,
                    expires,
                    origin,
                    viewing_as: None,
                }));
            }
            Credential::load(&*self.host, secret)?.map(Arc::new).ok_or_else(|| secret.refused())
        })?;
        let (state, user) = (&snapshot.state, &credential.user);
        let is_valid = now < credential.expires
            && state.people.is_active(user)
            && (credential.viewing_as.is_none()
                || Actor::new(state, user, now).is_admin(state, now));
        is_valid.then_some(credential).ok_or_else(|| secret.refused())
    }
}

pub(crate) fn random_text<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)?;
    Ok(hex(&bytes))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

struct Issue<'a> {
    kind: Kind,
    user: &'a str,
    name: &'a str,
    issued_by: &'a str,
    /// The token whose revocation ends this too.
    made_from: Option<&'a str>,
    expires: Time,
}

impl Change<'_> {
    /// Stores a new credential, and returns its id and its secret.
    fn issue(&self, issue: &Issue<'_>) -> Result<(String, String)> {
        let &Issue { kind, user, name, issued_by, made_from, expires } = issue;
        if !self.state.people.is_active(user) {
            let reason = format!("there is no user `{user}`, or they are disabled");
            return Err(Error::invalid(reason).in_field("user"));
        }
        if kind != Kind::Token && self.state.people.users.get(user).is_some_and(|it| it.service) {
            return Err(Error::forbidden(format!(
                "`{user}` is a service, which cannot sign in to the app"
            )));
        }
        let id = random_text::<8>()?;
        // The prefix lets secret scanners recognise a token that was pasted somewhere.
        let prefix = if kind == Kind::Token { "cairn_" } else { "" };
        let text = format!("{prefix}{}", random_text::<24>()?);
        let hash = Secret::new(kind, &text).hash;
        self.sql.execute("DELETE FROM credentials WHERE expires < ?", params![self.now])?;
        self.sql.execute(
            "INSERT INTO credentials VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            params![hash.as_slice(), &id, kind.as_str(), user, name, issued_by, made_from, expires],
        )?;
        let detail = format!("{id} until {expires}");
        self.audit(kind.as_str(), Outcome::Created, None, &format!("user:{user}"), &detail)?;
        Ok((id, text))
    }

    fn withdraw(&self, kind: Kind, id: &str, user: &str) -> Result<()> {
        remove(self.sql, user, id)?;
        self.audit(kind.as_str(), Outcome::Deleted, None, &format!("user:{user}"), id)
    }
}
