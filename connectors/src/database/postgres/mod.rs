//! PostgreSQL, and so AlloyDB and Cloud SQL.

mod connect;
mod password_file;
mod snapshot;
mod tls;
mod views;

use anyhow::{Context, Result};
use cairn_shared::crawled::Listed;
use cairn_shared::id::EntryId;

use super::address::Address;
use super::inventory;
use crate::{About, Config, Connector, Sink};

struct Postgres {
    about: About,
    address: Address,
    config: Config,
}

pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let Some(address) = Address::parse(config, &connect::DIALECT)? else { return Ok(None) };
    let about = super::about("PostgreSQL", &address, config)?;
    Ok(Some(Box::new(Postgres { about, address, config: config.clone() })))
}

impl Connector for Postgres {
    fn about(&self) -> About {
        self.about.clone()
    }

    fn crawl(&self, root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let (system, only) = (self.address.system(), &self.config.only);
        let mut client = connect::connect(&self.address, &self.config.env)
            .with_context(|| self.address.unreachable())?;
        let objects = snapshot::read(&mut client, only)
            .with_context(|| format!("cannot list {}", self.about.place))?;
        drop(client);
        inventory::report(system, root, objects, sink)?;
        if only.is_empty() {
            return Ok(Listed::Everything);
        }
        let schema_id = |name: &String| EntryId::new(system, vec![root.to_owned(), name.clone()]);
        Ok(Listed::Within(only.iter().map(schema_id).collect::<Result<_, _>>()?))
    }
}
