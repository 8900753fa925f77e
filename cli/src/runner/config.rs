//! The runner's file: which sources exist, and when to crawl them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use cairn_connectors::Config;
use cairn_shared::Time;
use chrono::Local;
use croner::Cron;
use serde::Deserialize;
use serde_json::Value;

use super::mail::Mail;

const DEFAULT_SCHEDULE: &str = "@hourly";

/// Text that may be a secret, and so may be kept outside the file.
#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "text, `{ env = \"NAME\" }` or `{ file = \"PATH\" }`"
)]
enum Setting {
    Text(String),
    Variable { env: String },
    File { file: PathBuf },
}

impl Setting {
    fn read(self, folder: &Path) -> Result<String> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Variable { env } => env::var(&env).map_err(|_| anyhow!("{env} is not set")),
            Self::File { file } => fs::read_to_string(folder.join(&file))
                .map(|text| text.trim().to_owned())
                .with_context(|| format!("cannot read {}", file.display())),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    workers: Option<NonZeroUsize>,
    lease_seconds: Option<u32>,
    #[serde(default)]
    sources: BTreeMap<String, SourceTable>,
    mail: Option<MailTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceTable {
    location: Setting,
    schedule: Option<String>,
    #[serde(default)]
    only: Vec<String>,
    #[serde(default)]
    options: BTreeMap<String, Value>,
    #[serde(default)]
    env: BTreeMap<String, Setting>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MailTable {
    server: Setting,
    from: String,
}

pub struct Scheduled {
    pub config: Config,
    /// As it was written, and as it is understood.
    pub schedule: Option<(String, Cron)>,
}

pub struct Plan {
    pub workers: NonZeroUsize,
    pub lease_seconds: u32,
    pub sources: BTreeMap<String, Scheduled>,
    pub mail: Option<Mail>,
}

/// A location, with this process's environment.
pub fn source_config(location: String) -> Config {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        name.into_string().ok().zip(value.into_string().ok())
    };
    Config { location, env: env::vars_os().filter_map(text).collect(), ..Config::default() }
}

impl Scheduled {
    pub fn new(config: Config, schedule: Option<String>) -> Result<Self> {
        let text = schedule.unwrap_or_else(|| DEFAULT_SCHEDULE.to_owned());
        if text.eq_ignore_ascii_case("never") {
            return Ok(Self { config, schedule: None });
        }
        let cron = text.parse().with_context(|| format!("`{text}` is no cron expression"))?;
        let scheduled = Self { config, schedule: Some((text, cron)) };
        ensure!(scheduled.next().is_some(), "its schedule names no time that will come");
        Ok(scheduled)
    }

    /// In this machine's time zone, as with cron.
    pub fn next(&self) -> Option<Time> {
        let next = self.schedule.as_ref()?.1.find_next_occurrence(&Local::now(), false).ok()?;
        Time::from_timestamp_secs(next.timestamp())
    }
}

impl SourceTable {
    fn read(self, folder: &Path) -> Result<Scheduled> {
        let mut location = self.location.read(folder)?;
        if !location.contains("://") {
            location = folder.join(location).to_string_lossy().into_owned();
        }
        let mut config =
            Config { only: self.only, options: self.options, ..source_config(location) };
        for (name, value) in self.env {
            config.env.insert(name, value.read(folder)?);
        }
        Scheduled::new(config, self.schedule)
    }
}

impl Default for Plan {
    fn default() -> Self {
        let workers = NonZeroUsize::MIN.saturating_add(1);
        Self { workers, lease_seconds: 60, sources: BTreeMap::new(), mail: None }
    }
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path).with_context(|| format!("cannot use {}", path.display()))
    }

    fn parse(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path)?;
        // The error's own display would quote the line, which may hold a password.
        let file: File = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        let (folder, mut plan) = (path.parent().unwrap_or(path), Self::default());
        plan.workers = file.workers.unwrap_or(plan.workers);
        plan.lease_seconds = file.lease_seconds.unwrap_or(plan.lease_seconds);
        ensure!((1..=3_600).contains(&plan.lease_seconds), "`lease_seconds` is 1 to 3600");
        for (name, source) in file.sources {
            let source = source.read(folder).with_context(|| format!("the source `{name}`"))?;
            plan.sources.insert(name, source);
        }
        let mail = file.mail.map(|mail| Mail::new(&mail.server.read(folder)?, &mail.from));
        plan.mail = mail.transpose().context("[mail]")?;
        ensure!(
            !plan.sources.is_empty() || plan.mail.is_some(),
            "it names no source; add `[sources.NAME]` with a `location`"
        );
        Ok(plan)
    }
}
