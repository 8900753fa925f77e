//! Checking an ID token, as OpenID Connect Core 1.0, section 3.1.3.7, says to.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde::Deserialize;
use serde_json::{Map, Value};

const SUBJECT_BYTES: usize = 255;

/// The keys stay unparsed, so that one of an unknown kind does not spoil the others.
#[derive(Deserialize)]
pub(super) struct KeySet {
    keys: Vec<Value>,
}

#[derive(Deserialize)]
pub(super) struct Claims(Map<String, Value>);

impl Claims {
    /// A claim by its name or, failing that, by a dotted path such as `realm_access.roles`.
    pub fn at(&self, name: &str) -> Option<&Value> {
        let nested = || {
            let (first, rest) = name.split_once('.')?;
            rest.split('.').try_fold(self.0.get(first)?, |value, step| value.get(step))
        };
        self.0.get(name).or_else(nested).filter(|value| !value.is_null())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.at(name)?.as_str().filter(|text| !text.is_empty())
    }

    /// A list of texts, or one text in its place.
    pub fn texts(&self, name: &str) -> Vec<&str> {
        match self.at(name) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            other => other.and_then(Value::as_str).into_iter().collect(),
        }
    }

    /// Adds the claims that are missing. `email_verified` stays with the address that it is about.
    pub fn fill_from(&mut self, mut more: Self) {
        if self.text("email").is_none() {
            self.0.retain(|name, _| name != "email" && name != "email_verified");
        } else if self.text("email") != more.text("email") {
            more.0.remove("email_verified");
        }
        more.0.append(&mut self.0);
        *self = more;
    }
}

pub(super) struct Expected<'a> {
    pub issuer: &'a str,
    pub client_id: &'a str,
    pub nonce: &'a str,
}

fn cause(error: &jsonwebtoken::errors::Error) -> Option<&'static str> {
    Some(match error.kind() {
        ErrorKind::InvalidIssuer => "it is from another issuer",
        ErrorKind::InvalidAudience => "it is for another client",
        ErrorKind::ExpiredSignature => "it has expired",
        ErrorKind::ImmatureSignature => "it is not valid yet",
        ErrorKind::MissingRequiredClaim(_) => "it lacks one of `iss`, `aud` and `exp`",
        _ => return None,
    })
}

fn signed_claims(
    token: &str,
    keys: &KeySet,
    expected: &Expected<'_>,
) -> Result<Claims, &'static str> {
    let header = jsonwebtoken::decode_header(token).map_err(|_| "it is not a signed JWT")?;
    if header.alg.family() == AlgorithmFamily::Hmac {
        return Err("it must be signed with a private key, not a shared secret");
    }
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[expected.issuer]);
    validation.set_audience(&[expected.client_id]);
    validation.set_required_spec_claims(&["iss", "aud", "exp"]);
    validation.validate_nbf = true;
    let candidates = keys.keys.iter().filter_map(|key| Jwk::deserialize(key).ok()).filter(|key| {
        key.common.public_key_use.as_ref().is_none_or(|purpose| *purpose == PublicKeyUse::Signature)
            && (header.kid.is_none() || key.common.key_id == header.kid)
    });
    let mut outcomes = candidates.filter_map(|key| {
        match jsonwebtoken::decode(token, &DecodingKey::from_jwk(&key).ok()?, &validation) {
            Ok(decoded) => Some(Ok(decoded.claims)),
            Err(error) => cause(&error).map(Err),
        }
    });
    outcomes.next().unwrap_or(Err("its signature is by none of the provider's keys"))
}

pub(super) fn verify(
    token: &str,
    keys: &KeySet,
    expected: &Expected<'_>,
) -> Result<Claims, &'static str> {
    let claims = signed_claims(token, keys, expected)?;
    let is_ours_alone = claims.texts("aud").len() == 1;
    let checks = [
        (
            claims.text("azp").map_or(is_ours_alone, |it| it == expected.client_id),
            "it is for another client",
        ),
        (claims.text("nonce") == Some(expected.nonce), "its nonce is of another sign-in"),
        (
            claims.text("sub").is_some_and(|it| it.len() <= SUBJECT_BYTES),
            "it has no usable subject",
        ),
    ];
    checks.into_iter().find(|(holds, _)| !holds).map_or(Ok(claims), |(_, cause)| Err(cause))
}
