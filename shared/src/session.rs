//! Signing in, and the credentials that act as a user.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::Party;

/// A browser must send this header (with any value) on every request that changes something.
/// Another site cannot add it, which stops request forgery.
pub const CSRF_HEADER: &str = "x-cairn-app";

/// The app's page that redeems a one-time link, whose code follows as the URL fragment. It is also
/// where a sign-in provider sends the browser back to.
pub const SIGN_IN_PATH: &str = "/sign-in";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Me {
    pub id: String,
    pub name: String,
    pub admin: bool,
    /// Whether they may edit at least one entry.
    pub steward: bool,
    /// Every group that the user is in now, directly or through another.
    pub groups: Vec<String>,
    /// The admin who is viewing the catalog as this user, and can change nothing meanwhile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewed_by: Option<Party>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Session {
    /// Null when nobody is signed in.
    pub me: Option<Me>,
    /// Empty except in the demo.
    pub demo_accounts: Vec<DemoAccount>,
    /// What to call the OpenID Connect provider, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// After signing in through the provider: the page at which that began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub return_to: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DemoAccount {
    pub user: String,
    pub name: String,
    /// Such as "Analyst".
    pub title: String,
    /// What this person can see and do, in one sentence.
    pub about: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SignIn {
    /// The code of a one-time link.
    Code(String),
    /// A bearer token. The session ends no later than the token does.
    Token(String),
    /// The user of a demo account.
    Demo(String),
    /// What the provider sent the browser back with.
    Provider { code: String, state: String },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NewProviderSignIn {
    /// A path of the app. Anything else is taken for `/`.
    pub return_to: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ProviderSignIn {
    /// Where to send the browser.
    pub url: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ViewAs {
    pub user: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewSignInLink {
    pub user: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SignInLink {
    /// To be appended to the catalog's address.
    pub path: String,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub expires: Time,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    /// Only an admin may name one. Without it, the token is the caller's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// What the token is for.
    #[serde(default)]
    pub name: String,
    /// In 90 days unless given. Without `user`, within a year.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Token {
    pub id: String,
    pub user: String,
    pub name: String,
    pub issued_by: String,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub expires: Time,
    /// The secret. Given once, when the token is made; only its hash is stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Tokens {
    pub tokens: Vec<Token>,
    pub total: usize,
    pub next: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct TokensRequest {
    /// Only this user's.
    pub user: Option<String>,
    /// Part of the user's id or the token's name.
    pub q: String,
    /// 50 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}
