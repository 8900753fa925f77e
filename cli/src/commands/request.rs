use anyhow::{Context, Result};
use cairn_shared::access::Role;
use cairn_shared::id::EntryId;
use cairn_shared::task::{NewRequest, Task};

use super::tasks::deciders;
use crate::client::Server;
use crate::terminal::{Format, harmless};

#[derive(clap::Args)]
pub struct Args {
    /// An entry, or a published data product
    id: EntryId,
    /// viewer, reader or writer
    #[arg(long, default_value_t = Role::Reader)]
    role: Role,
    /// What you need it for; its owner reads this
    #[arg(long)]
    reason: String,
    /// For how long [default: 90, and 30 for Restricted data]
    #[arg(long)]
    days: Option<u32>,
    /// A product's access group [default: its first with that role]
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn run(Args { id, role, reason, days, group, format, server }: &Args) -> Result<()> {
    let (reason, group) = (reason.clone(), group.clone());
    let request = NewRequest { on: id.clone(), role: *role, reason, days: *days, group };
    let task: Task = (server.client()?.post("access-requests", &request))
        .with_context(|| format!("cannot request {id}"))?;
    format.print(&task, |out| {
        let line = format!("Request {} is with {}: {}", task.id, deciders(&task), task.title);
        writeln!(out, "{}", harmless(&line))
    })
}
