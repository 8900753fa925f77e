//! Databases that list their own tables. One source is one database.

mod address;
mod inventory;
pub mod mysql;
pub mod postgres;

use anyhow::{Context, Result};
use cairn_shared::id::EntryId;
use rustls::crypto::CryptoProvider;
use serde::Deserialize;

use self::address::Address;
use crate::{About, Config, Root};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    root: Option<String>,
}

fn crypto_provider() -> CryptoProvider {
    rustls::crypto::aws_lc_rs::default_provider()
}

fn about(kind: &'static str, address: &Address, config: &Config) -> Result<About> {
    let root = config.options::<Options>()?.root.unwrap_or_else(|| address.database.clone());
    let wish = EntryId::new(address.system(), vec![root])
        .context("the database's name cannot start an id; give another as the option `root`")?;
    Ok(About {
        kind,
        place: address.place(),
        name: address.database.clone(),
        root: Root::Wish(wish),
    })
}
