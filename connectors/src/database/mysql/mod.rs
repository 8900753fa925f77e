//! MySQL and MariaDB.

mod connect;
mod listing;

use anyhow::{Context, Result};
use cairn_shared::crawled::Listed;

use super::address::Address;
use super::inventory;
use crate::{About, Config, Connector, Sink};

const KIND: &str = "MySQL";

struct MySql {
    about: About,
    address: Address,
}

pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let Some(address) = Address::parse(config, &connect::DIALECT)? else { return Ok(None) };
    config.refuse_only(KIND)?;
    Ok(Some(Box::new(MySql { about: super::about(KIND, &address, config)?, address })))
}

impl Connector for MySql {
    fn about(&self) -> About {
        self.about.clone()
    }

    fn crawl(&self, root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let connection =
            connect::connect(&self.address).with_context(|| self.address.unreachable())?;
        let objects = listing::read(connection)
            .with_context(|| format!("cannot list {}", self.about.place))?;
        inventory::report(self.address.system(), root, objects, sink)?;
        Ok(Listed::Everything)
    }
}
