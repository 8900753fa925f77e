use std::io::{self, Write};

use anyhow::{Context, Result};
use cairn_shared::edit::History;
use cairn_shared::id::{EntryId, url_encode};
use cairn_shared::limits::{DEFAULT_PAGE, LARGEST_PAGE};

use super::changes::describe_change;
use crate::client::Server;
use crate::terminal::{Format, harmless, note};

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
    let client = args.server.client()?;
    let fetch = |cursor: Option<String>, missing: usize| {
        let cursor =
            cursor.map(|next| format!("&cursor={}", url_encode(&next))).unwrap_or_default();
        let (id, limit) = (args.id.url_segment(), missing.min(LARGEST_PAGE));
        let page = client.get::<History>(&format!("entries/{id}/history?limit={limit}{cursor}"));
        page.with_context(|| format!("cannot get the history of {}", args.id))
    };
    let mut history = fetch(None, args.limit)?;
    while history.events.len() < args.limit && history.next.is_some() {
        let page = fetch(history.next.take(), args.limit - history.events.len())?;
        history.events.extend(page.events);
        history.next = page.next;
    }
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
        writeln!(out, "{}  {} by {by}", event.at.format("%F %R UTC"), event.what)?;
        event.changes.iter().try_for_each(|change| describe_change(change, out))?;
    }
    out.flush()?;
    if history.next.is_some() {
        note("There are older events; raise --limit to see them.");
    }
    Ok(())
}
