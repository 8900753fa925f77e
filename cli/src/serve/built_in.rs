//! The runner inside `cairn serve`. It is an ordinary client of its own server.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result, ensure};
use cairn_catalog::Catalog;

use crate::client::Client;
use crate::runner::{self, Plan, Scheduled, open, source_config};
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Sources {
    /// A source to crawl at start and then hourly
    #[arg(long = "source", value_name = "NAME=PATH_OR_URL")]
    sources: Vec<String>,
    /// A runner's file of sources, schedules and email settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Sources {
    /// `None` if the runner has nothing to do.
    pub fn plan(&self) -> Result<Option<Plan>> {
        let mut plan = self.config.as_deref().map(Plan::read).transpose()?;
        for source in &self.sources {
            // Not left to clap, which would print the value with its password.
            let (name, location) = (source.split_once('=').filter(|it| !it.0.contains([':', '/'])))
                .context("write --source NAME=PATH_OR_URL")?;
            let config = source_config(location.to_owned());
            open(&config).with_context(|| format!("the source `{name}`"))?;
            let sources = &mut plan.get_or_insert_default().sources;
            let earlier = sources.insert(name.to_owned(), Scheduled::new(config, None)?);
            ensure!(earlier.is_none(), "two sources are called `{name}`");
        }
        Ok(plan)
    }
}

pub fn start(catalog: &Catalog, mut address: SocketAddr, plan: Plan) -> Result<()> {
    if address.ip().is_unspecified() {
        let is_v4 = address.is_ipv4();
        address.set_ip(if is_v4 { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let client = Client::local(address, &catalog.built_in_runner()?)?;
    thread::spawn(move || {
        runner::run(&client, &plan).unwrap_or_else(|error| note(format!("runner: {error:#}")));
    });
    Ok(())
}
