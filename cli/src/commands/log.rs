use anyhow::Result;
use cairn_shared::log::{AccessOutcome, LogPage};
use serde_json::json;

use super::output::Output;
use crate::client::{Server, query};
use crate::terminal::{Format, Table, minute};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Log {
    /// Every change
    Audit,
    /// Every view of restricted values, and every refusal
    DataAccess,
}

#[derive(clap::Args)]
#[command(mut_arg("output", |arg| arg.requires("csv")))]
pub struct Args {
    log: Log,
    /// Only what this user did
    #[arg(long, value_name = "USER")]
    who: Option<String>,
    /// Such as grant.delete, or grant
    #[arg(long)]
    action: Option<String>,
    /// Part of the name of what was changed or read
    #[arg(long)]
    target: Option<String>,
    /// From this day on (UTC)
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<chrono::NaiveDate>,
    /// How many of the newest to show
    #[arg(long, default_value_t = 50)]
    limit: usize,
    /// Print them all, as CSV
    #[arg(long, conflicts_with_all = ["json", "limit"])]
    csv: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: &Args) -> Result<()> {
    let path = match args.log {
        Log::Audit => "audit",
        Log::DataAccess => "data-access",
    };
    let filter = query([
        ("who", args.who.clone()),
        ("action", args.action.clone()),
        ("target", args.target.clone()),
        ("since", args.since.map(|day| format!("{day}T00:00:00Z"))),
    ]);
    let client = args.server.client()?;
    if args.csv {
        return args.output.download(&client, &format!("{path}/export?{filter}"));
    }
    let open = |page: LogPage| (page.records, page.next);
    let (records, _) = client.gather(&format!("{path}?{filter}"), args.limit, open)?;
    args.format.print(&json!({ "records": records }), |out| {
        let mut table = Table::new(["WHEN", "WHO", "ACTION", "TARGET", "DETAIL"]);
        for record in &records {
            let refused =
                if record.outcome == Some(AccessOutcome::Refused) { " (refused)" } else { "" };
            let action = format!("{}{refused}", record.action);
            table.row([&minute(record.at), &record.actor, &action, &record.target, &record.detail]);
        }
        table.write(out)
    })
}
