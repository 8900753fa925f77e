use std::io::{self, Write};

use anyhow::{Context, Result};
use cairn_shared::edit::History;
use cairn_shared::id::EntryId;
use cairn_shared::limits::DEFAULT_PAGE;

use super::changes::describe_change;
use crate::client::Server;
use crate::terminal::{Format, harmless, minute, note};

#[derive(clap::Args)]
pub struct Args {
    id: EntryId,
    /// The most events to show
    #[arg(short = 'n', long, default_value_t = DEFAULT_PAGE)]
    limit: usize,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: &Args) -> Result<()> {
    let path = format!("entries/{}/history?", args.id.url_segment());
    let (events, next) = (args.server.client()?)
        .gather(&path, args.limit, |page: History| (page.events, page.next))
        .with_context(|| format!("cannot get the history of {}", args.id))?;
    let history = History { events, next };
    args.format.print(&history, |out| describe(&history, out))
}

fn describe(history: &History, out: &mut dyn Write) -> io::Result<()> {
    for event in &history.events {
        let sources = if event.sources.is_empty() {
            String::new()
        } else {
            format!(" (from {})", event.sources.join(", "))
        };
        let by = harmless(&format!("{}{sources}", event.by.name));
        writeln!(out, "{}  {} by {by}", minute(event.at), event.what)?;
        event.changes.iter().try_for_each(|change| describe_change(change, out))?;
    }
    out.flush()?;
    if history.next.is_some() {
        note("There are older events; raise --limit to see them.");
    }
    Ok(())
}
