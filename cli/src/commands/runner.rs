use std::path::PathBuf;

use anyhow::Result;
use cairn_shared::id::url_encode;
use cairn_shared::source::{NewRunner, Runner};

use crate::client::Server;
use crate::runner::Plan;
use crate::terminal::{Format, harmless, note};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    /// The file of sources and schedules
    #[arg(long, value_name = "FILE", default_value = "runner.toml")]
    config: PathBuf,
    #[command(flatten)]
    server: Server,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a runner's token, or replace it (admins only)
    Add {
        name: String,
        /// Let it read everyone's notifications, to send them by email
        #[arg(long)]
        mail: bool,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        server: Server,
    },
    /// End a runner's token; its sources stay (admins only)
    Remove {
        name: String,
        #[command(flatten)]
        server: Server,
    },
}

pub fn run(args: &Args) -> Result<()> {
    match &args.command {
        None => crate::runner::run(&args.server.client()?, &Plan::read(&args.config)?),
        Some(Command::Add { name, mail, format, server }) => {
            let wanted = NewRunner { name: name.clone(), mail: *mail };
            let runner: Runner = server.client()?.post("runners", &wanted)?;
            format.print(&runner, |out| {
                note("Give this to `cairn runner` as CAIRN_TOKEN. It is shown only once:");
                writeln!(out, "{}", harmless(runner.token.as_deref().unwrap_or_default()))
            })
        }
        Some(Command::Remove { name, server }) => {
            server.client()?.delete(&format!("runners/{}", url_encode(name)))?;
            note(format!("Removed the runner {name}."));
            Ok(())
        }
    }
}
