use anyhow::{Context, Result};
use cairn_shared::edit::Move;
use cairn_shared::id::EntryId;

use crate::client::Server;
use crate::terminal::note;

#[derive(clap::Args)]
pub struct Args {
    id: EntryId,
    /// Its new id in full, whose parent must exist
    to: EntryId,
    #[command(flatten)]
    server: Server,
}

pub fn run(Args { id, to, server }: &Args) -> Result<()> {
    let route = format!("entries/{}/move", id.url_segment());
    let moved = server.client()?.submit(&route, &Move { to: to.clone() });
    moved.with_context(|| format!("cannot move {id}"))?;
    note(format!("Moved {id} to {to}, with its links, grants and history."));
    Ok(())
}
