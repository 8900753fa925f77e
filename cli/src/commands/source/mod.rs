//! `cairn source`: what an admin does with sources and their crawls.

mod access;
mod outcome;

use anyhow::Result;
use cairn_shared::id::url_encode;
use cairn_shared::source::{Crawl, Crawls, NewCrawl, Pause, Source, Sources};

pub use self::access::{Access, agrees};
pub use self::outcome::{Outcome, summary};
use crate::client::{Client, Server};
use crate::terminal::{Format, Table, facts, minute, names, note};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the sources, each with its last and next crawl
    List,
    /// Show a source and its latest crawls
    Show { name: String },
    /// Say who may find a source's entries and who owns them, and approve where its runner writes
    Setup {
        name: String,
        #[command(flatten)]
        access: Access,
    },
    /// Have a source's runner crawl it now, and wait for that
    Crawl {
        name: String,
        /// Show what would be added, changed and retired, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// List all that a crawl added, changed, retired and could not read
    Changes { crawl: u32 },
    /// Let a held crawl retire what is gone
    Confirm { crawl: u32 },
    /// Put back what a crawl changed
    Undo { crawl: u32 },
    /// Stop a source's schedule
    Pause { name: String },
    /// Start it again
    Resume { name: String },
    /// Forget a source and retire its entries; people's work on them is kept
    Remove { name: String },
}

fn path(name: &str) -> String {
    format!("sources/{}", url_encode(name))
}

fn next_crawl(source: &Source) -> String {
    if source.paused { "paused".to_owned() } else { source.next.map(minute).unwrap_or_default() }
}

fn list(client: &Client, format: &Format) -> Result<()> {
    let all: Sources = client.get("sources")?;
    format.print(&all, |out| {
        let mut table = Table::new(["SOURCE", "KIND", "ENTRIES", "LAST", "NEXT", "OUTCOME"]);
        for source in &all.sources {
            let (at, outcome) = source
                .last
                .as_ref()
                .map(|it| (minute(it.started), summary(it)))
                .unwrap_or_default();
            let outcome = if source.wanted.is_empty() { &outcome } else { "waits to be set up" };
            let entries = source.entries.to_string();
            table.row([&source.name, &source.kind, &entries, &at, &next_crawl(source), outcome]);
        }
        table.write(out)
    })
}

fn show(client: &Client, name: &str, format: &Format) -> Result<()> {
    let source: Source = client.get(&path(name))?;
    let Crawls { crawls, .. } = client.get(&format!("{}/crawls?limit=20", path(name)))?;
    format.print(&serde_json::json!({ "source": source, "crawls": crawls }), |out| {
        facts([
            ("Source", format!("{} ({})", source.name, source.kind)),
            ("Place", source.place.clone()),
            ("Entries", source.entries.to_string()),
            ("Viewers", names(&source.viewers)),
            ("Owners", names(&source.owners)),
            ("Runner", source.runner.clone().unwrap_or_default()),
            ("Schedule", source.schedule.clone().unwrap_or_default()),
            ("Next", next_crawl(&source)),
            (
                "To approve",
                Vec::from_iter(source.wanted.iter().map(|id| id.to_string())).join(", "),
            ),
        ])
        .write(out)?;
        let mut table = Table::new(["CRAWL", "STARTED", "BY", "OUTCOME"]);
        for crawl in &crawls {
            let by = crawl.by.as_deref().unwrap_or("runner");
            table.row([&crawl.id.to_string(), &minute(crawl.started), by, &summary(crawl)]);
        }
        writeln!(out).and_then(|()| table.write(out))
    })
}

pub fn run(Args { command, format, server }: &Args) -> Result<()> {
    let client = server.client()?;
    let follow = |crawl: Crawl| Outcome::wait_for(&client, crawl, format)?.print(format);
    match command {
        Command::List => list(&client, format),
        Command::Show { name } => show(&client, name, format),
        Command::Setup { name, access } if access.is_given() => {
            access.apply(&client, name, true).and_then(|()| show(&client, name, format))
        }
        Command::Setup { name, .. } => {
            show(&client, name, format).and_then(|()| Access::ask(name)?.apply(&client, name, true))
        }
        Command::Crawl { name, dry_run } => {
            follow(client.post(&format!("{}/crawls", path(name)), &NewCrawl { preview: *dry_run })?)
        }
        Command::Changes { crawl } => {
            Outcome::whole(&client, client.get(&format!("crawls/{crawl}"))?)?.show(format)
        }
        Command::Confirm { crawl } => follow(client.post(&format!("crawls/{crawl}/confirm"), &())?),
        Command::Undo { crawl } => follow(client.post(&format!("crawls/{crawl}/undo"), &())?),
        Command::Pause { name } | Command::Resume { name } => {
            let paused = matches!(command, Command::Pause { .. });
            client.submit(&format!("{}/pause", path(name)), &Pause { paused })?;
            show(&client, name, format)
        }
        Command::Remove { name } => {
            client.delete(&path(name))?;
            note(format!(
                "Removed {name}. Crawling it again brings its entries back, with their notes."
            ));
            Ok(())
        }
    }
}
