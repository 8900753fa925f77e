use cairn_shared::session::DemoAccount;

use crate::error::{Error, Result};
use crate::oidc::ProviderSettings;
use crate::outbound;

const MIB: u64 = 1024 * 1024;

/// How a host is configured to run the catalog.
#[derive(Clone)]
pub struct Settings {
    /// Acts as the first admin for as long as it is set. It is never stored.
    pub admin_token: Option<String>,
    /// Honoured only by a catalog that was made with them.
    pub demo_accounts: Vec<DemoAccount>,
    /// Puts a demo's clock forward or back, to show reminders, expiries and reviews.
    pub demo_days: i16,
    /// Where people reach the catalog: an origin, with no slash after it.
    pub public_url: Option<String>,
    pub provider: Option<ProviderSettings>,
    /// Whether the host should run the embedding model.
    pub semantic: bool,
    /// Memory for pieces of the index and for the text shown in hits.
    pub cache_bytes: u64,
}

impl Settings {
    /// Reads the settings from the host's environment variables.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let variable =
            |name: &str| variable(name).map(|v| v.trim().to_owned()).filter(|v| !v.is_empty());
        let demo_accounts = variable("CAIRN_DEMO_ACCOUNTS")
            .map(|json| serde_json::from_str(&json))
            .transpose()
            .map_err(|error| Error::invalid(error).in_field("CAIRN_DEMO_ACCOUNTS"))?;
        let public_url = variable("CAIRN_PUBLIC_URL").map(|url| outbound::origin(&url)).transpose();
        let demo_days = variable("CAIRN_DEMO_DAYS").map_or(Ok(0), |days| days.parse());
        Ok(Self {
            demo_days: demo_days.map_err(|e| Error::invalid(e).in_field("CAIRN_DEMO_DAYS"))?,
            semantic: switch(&variable, "CAIRN_SEMANTIC", true)?,
            public_url: public_url.map_err(|error| error.in_field("CAIRN_PUBLIC_URL"))?,
            provider: ProviderSettings::read(&variable)?,
            admin_token: variable("CAIRN_ADMIN_TOKEN"),
            demo_accounts: demo_accounts.unwrap_or_default(),
            cache_bytes: if cfg!(target_arch = "wasm32") { 12 * MIB } else { 32 * MIB },
        })
    }
}

/// Gives a variable's value, unless it is unset or blank.
pub(crate) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(crate) fn switch(variable: Variables<'_>, name: &str, default: bool) -> Result<bool> {
    match variable(name).map(|value| value.to_lowercase()).as_deref() {
        None => Ok(default),
        Some("on") => Ok(true),
        Some("off") => Ok(false),
        Some(_) => Err(Error::invalid("write `on` or `off`").in_field(name)),
    }
}
