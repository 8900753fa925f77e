//! What a connector is given, and what it gives.

use std::collections::BTreeMap;
use std::fmt::Display;

use anyhow::{Context, Result};
use cairn_readers::Environment;
use cairn_shared::crawled::{CrawlProblem, Crawled, Listed};
use cairn_shared::id::EntryId;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// It has no `Debug`, because it holds credentials.
#[derive(Clone, Default)]
pub struct Config {
    /// A path or a URL.
    pub location: String,
    /// The schemas, datasets or folders to crawl; all of them if empty.
    pub only: Vec<String>,
    pub options: BTreeMap<String, Value>,
    /// Read in place of the process's own.
    pub env: Environment,
}

impl Config {
    /// The options as the connector's own type, which should deny unknown fields.
    pub fn options<T: DeserializeOwned>(&self) -> Result<T> {
        let options = Value::Object(self.options.clone().into_iter().collect());
        serde_json::from_value(options).context("an option is wrong")
    }

    /// For a kind of source that has no parts to choose from.
    pub(crate) fn refuse_only(&self, kind: &str) -> Result<()> {
        anyhow::ensure!(self.only.is_empty(), "a {kind} source is crawled whole: leave out `only`");
        Ok(())
    }

    pub(crate) fn refuse_options(&self, kind: &str) -> Result<()> {
        anyhow::ensure!(self.options.is_empty(), "a {kind} source takes no options");
        Ok(())
    }
}

pub trait Connector: Send + Sync {
    fn about(&self) -> About;

    /// Reports every entry, each after its parent, and says what it listed in full. `root` is the
    /// first segment that the catalog gave in answer to [`About::root`]. An error means that the
    /// listing is not complete, so nothing is retired.
    fn crawl(&self, root: &str, sink: &mut dyn Sink) -> Result<Listed>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct About {
    /// Such as `PostgreSQL`.
    pub kind: &'static str,
    /// The location in one spelling, without credentials. The same place is the same source.
    pub place: String,
    /// What to call the source, if the user does not.
    pub name: String,
    pub root: Root,
}

/// Where the first segment of a source's ids comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Root {
    /// Its ids are the same everywhere, as BigQuery's are.
    None,
    /// It is the source's name, in this system: `files:NAME`.
    Name(&'static str),
    /// This, unless another source has it: `postgres:erp`, and then `postgres:erp-2`.
    Wish(EntryId),
}

/// An error from a sink ends the crawl: pass it on.
pub trait Sink {
    fn found(&mut self, found: Crawled) -> Result<()>;

    fn problem(&mut self, problem: CrawlProblem) -> Result<()>;
}

impl dyn Sink + '_ {
    /// Reports what could not be read, and keeps `spares` and all below it from being retired.
    pub fn missed(
        &mut self,
        place: impl Display,
        spares: Option<EntryId>,
        error: &anyhow::Error,
    ) -> Result<()> {
        self.problem(CrawlProblem { place: place.to_string(), cause: format!("{error:#}"), spares })
    }
}
