use crate::error::{Error, Result};
use crate::outbound;
use crate::settings::{Variables, switch};

const ISSUER: &str = "CAIRN_OIDC_ISSUER";
const CLIENT_ID: &str = "CAIRN_OIDC_CLIENT_ID";

#[derive(Clone)]
pub struct ProviderSettings {
    pub(super) issuer: String,
    pub(super) client_id: String,
    /// A public client has none, and relies on PKCE alone.
    pub(super) client_secret: Option<String>,
    /// For the sign-in button.
    pub(super) name: String,
    pub(super) scopes: String,
    pub(super) groups_claim: String,
    /// If there are any, only a verified address in one of them gets in.
    pub(super) domains: Vec<String>,
    /// Whether someone who is no user yet becomes one.
    pub(super) sign_up: bool,
    /// Whether an address counts as verified when the provider does not say.
    pub(super) trust_email: bool,
}

fn listed(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ']).filter(|item| !item.is_empty())
}

impl ProviderSettings {
    pub(crate) fn read(variable: Variables<'_>) -> Result<Option<Self>> {
        let missing = |name, beside| {
            Err(Error::invalid(format!("this is needed beside {beside}")).in_field(name))
        };
        let (issuer, client_id) = match (variable(ISSUER), variable(CLIENT_ID)) {
            (None, None) => return Ok(None),
            (None, Some(_)) => return missing(ISSUER, CLIENT_ID),
            (Some(_), None) => return missing(CLIENT_ID, ISSUER),
            (Some(issuer), Some(client_id)) => (issuer, client_id),
        };
        outbound::check(&issuer).map_err(|error| error.in_field(ISSUER))?;
        let scopes = variable("CAIRN_OIDC_SCOPES").unwrap_or_else(|| "email profile".to_owned());
        let scopes = ["openid"].into_iter().chain(listed(&scopes).filter(|&it| it != "openid"));
        let domains = variable("CAIRN_OIDC_DOMAINS").unwrap_or_default().to_ascii_lowercase();
        Ok(Some(Self {
            issuer,
            client_id,
            client_secret: variable("CAIRN_OIDC_CLIENT_SECRET"),
            name: variable("CAIRN_OIDC_NAME").unwrap_or_else(|| "single sign-on".to_owned()),
            scopes: scopes.collect::<Vec<_>>().join(" "),
            groups_claim: variable("CAIRN_OIDC_GROUPS_CLAIM").unwrap_or_else(|| "groups".into()),
            domains: listed(&domains).map(|it| it.trim_start_matches('@').to_owned()).collect(),
            sign_up: switch(variable, "CAIRN_OIDC_SIGN_UP", true)?,
            trust_email: switch(variable, "CAIRN_OIDC_TRUST_EMAIL", false)?,
        }))
    }
}
