use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Context, Result};
use cairn_connectors::Config;
use cairn_shared::id::url_encode;
use cairn_shared::job::{Begin, Declaration, Declared, Job};
use cairn_shared::source::{Crawl, CrawlState};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::source::{Access, Outcome, agrees, summary};
use crate::client::{Client, Server};
use crate::runner::{crawl, declaration, open, source_config};
use crate::terminal::{Format, note};

#[derive(clap::Args)]
pub struct Args {
    /// A folder, a file, a dbt `target/`, or an address: postgres://, mysql://, bigquery://,
    /// pubsub://, s3://, gs://, iceberg+https://, looker://
    #[arg(value_name = "PATH_OR_URL")]
    location: String,
    /// Show what would be added, changed and retired, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// What to call the source; also says that a source has moved here
    #[arg(long)]
    name: Option<String>,
    /// Crawl only these schemas, datasets or folders
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// An option of the connector; the value is text, or JSON
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option)]
    options: Vec<(String, Value)>,
    #[command(flatten)]
    access: Access,
    /// Retire what is gone, even if that is more than a third of the source
    #[arg(long)]
    yes: bool,
    /// Show no progress, and ask nothing
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

fn option(text: &str) -> Result<(String, Value)> {
    let (name, value) = text.split_once('=').context("write NAME=VALUE")?;
    Ok((name.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}

impl Args {
    fn may_ask(&self) -> bool {
        !self.quiet && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Says whether the source is set up now.
    fn set_up(&self, client: &Client, source: &Declared) -> Result<bool> {
        if self.access.is_given() {
            self.access.apply(client, &source.name, false)?;
        } else if !source.is_set_up && self.may_ask() {
            while let Err(error) = Access::ask(&source.name)?.apply(client, &source.name, false) {
                note(format!("{error:#}"));
            }
        } else {
            return Ok(source.is_set_up);
        }
        Ok(true)
    }

    fn crawl(&self, client: &Client, source: &str, config: &Config) -> Result<Outcome> {
        let begin = Begin { source: source.to_owned(), preview: self.dry_run };
        let job: Job = client.post("jobs/begin", &begin)?;
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        bar.set_style(ProgressStyle::with_template(
            "{spinner} Crawling: {human_pos} entries, {elapsed}",
        )?);
        bar.enable_steady_tick(Duration::from_millis(120));
        let ended = crawl(client, &job, config, &bar);
        bar.finish_and_clear();
        let mut ended: Crawl = ended?;
        if ended.state == CrawlState::Held {
            let question = format!("{}\nRetire them?", summary(&ended));
            if self.yes || (self.may_ask() && agrees(&question)?) {
                ended = client.post(&format!("crawls/{}/confirm", ended.id), &())?;
            }
        }
        Outcome::wait_for(client, ended, &self.format)
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (only, options) = (args.only.clone(), args.options.iter().cloned().collect());
    let config = Config { only, options, ..source_config(args.location.clone()) };
    let (connector, client) = (open(&config)?, args.server.client()?);
    let declared =
        Declaration { preview: args.dry_run, ..declaration(&*connector, args.name.as_deref()) };
    let source: Declared = client.post("jobs/declare", &declared)?;
    let is_set_up = if args.dry_run { Ok(true) } else { args.set_up(&client, &source) };
    let outcome = is_set_up.and_then(|is_set_up| {
        args.crawl(&client, &source.name, &config).map(|outcome| (outcome, is_set_up))
    });
    // A look, or a mistyped address, leaves no source behind to hold a name.
    if source.is_new && outcome.as_ref().is_ok_and(|(outcome, _)| !outcome.has_left_a_mark()) {
        client.delete(&format!("sources/{}", url_encode(&source.name)))?;
    }
    let (outcome, is_set_up) = outcome?;
    outcome.print(&args.format)?;
    if !is_set_up && !args.quiet {
        note(format!(
            "Its entries have no viewers or owners of their own yet. Name them at {}/sources, or \
             with `cairn source setup`.",
            client.address()
        ));
    }
    Ok(())
}
