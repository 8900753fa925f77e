use cairn_shared::session::DemoAccount;

use crate::error::{Error, Result};

const MIB: u64 = 1024 * 1024;

/// How a host is configured to run the catalog.
#[derive(Clone)]
pub struct Settings {
    /// Acts as the first admin for as long as it is set. It is never stored.
    pub admin_token: Option<String>,
    /// Honoured only by a catalog that was made with them.
    pub demo_accounts: Vec<DemoAccount>,
    /// Whether the host should run the embedding model.
    pub semantic: bool,
    /// Memory for pieces of the index and for the text shown in hits.
    pub cache_bytes: u64,
}

impl Settings {
    /// Reads the settings from the host's environment variables.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let variable = |name| variable(name).map(|v| v.trim().to_owned()).filter(|v| !v.is_empty());
        let demo_accounts = variable("CAIRN_DEMO_ACCOUNTS")
            .map(|json| serde_json::from_str(&json))
            .transpose()
            .map_err(|error| Error::invalid(error).in_field("CAIRN_DEMO_ACCOUNTS"))?;
        let semantic = match variable("CAIRN_SEMANTIC").map(|v| v.to_lowercase()).as_deref() {
            None | Some("on") => true,
            Some("off") => false,
            Some(_) => return Err(Error::invalid("write `on` or `off`").in_field("CAIRN_SEMANTIC")),
        };
        Ok(Self {
            semantic,
            admin_token: variable("CAIRN_ADMIN_TOKEN"),
            demo_accounts: demo_accounts.unwrap_or_default(),
            cache_bytes: if cfg!(target_arch = "wasm32") { 15 * MIB } else { 32 * MIB },
        })
    }
}
