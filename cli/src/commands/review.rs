use std::io::{self, Write};

use anyhow::{Context, Result};
use cairn_shared::id::url_encode;
use cairn_shared::review::{Reader, Review, ReviewedTable, Signature};

use super::access::holder;
use super::output::Output;
use crate::client::Server;
use crate::terminal::{Format, Table, day, facts, minute};

/// Nothing records it, which is not "never".
const UNKNOWN: &str = "unknown";

#[derive(clap::Args)]
#[command(mut_arg("output", |arg| arg.requires("csv")))]
pub struct Args {
    /// As `cairn tasks --kind review` lists it
    id: String,
    /// Print CSV, with a row for each reader of each table
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: &Args) -> Result<()> {
    let (client, path) = (args.server.client()?, format!("reviews/{}", url_encode(&args.id)));
    if args.csv {
        return args.output.download(&client, &format!("{path}/csv"));
    }
    let review: Review =
        client.get(&path).with_context(|| format!("cannot get review {}", args.id))?;
    args.format.print(&review, |out| describe(&review, out))
}

fn describe(review: &Review, out: &mut dyn Write) -> io::Result<()> {
    let signed = |Signature { by, at, .. }: &Signature| format!("{} by {}", minute(*at), by.name);
    facts([
        ("Review", review.id.clone()),
        ("Title", review.title.clone()),
        ("Signed", review.signature.as_ref().map_or("not yet".to_owned(), signed)),
        ("Note", review.signature.as_ref().map(|s| s.note.clone()).unwrap_or_default()),
    ])
    .write(out)?;
    let mut tables = Table::new(["TABLE", "CLASSIFICATION", "QUALITY"]);
    for ReviewedTable { table, quality } in &review.tables {
        let quality = quality.as_deref().unwrap_or(UNKNOWN);
        tables.row([&table.id.to_string(), table.classification.as_str(), quality]);
    }
    writeln!(out)?;
    tables.write(out)?;
    let mut readers =
        Table::new(["READER", "ROLE", "ON", "THROUGH", "UNTIL", "LAST USED", "VERDICT"]);
    for Reader { way, last_used, other_tables, self_granted, verdict, .. } in &review.readers {
        let others = match other_tables {
            0 => String::new(),
            count => format!(" (also {count} outside this review)"),
        };
        readers.row([
            &holder(way),
            way.role.as_str(),
            &format!("{}{others}", way.on),
            &format!("{}{}", way.route, if *self_granted { " (self-granted)" } else { "" }),
            &way.expires.map(day).unwrap_or_default(),
            &last_used.map_or(UNKNOWN.to_owned(), day),
            verdict.map_or("", |verdict| verdict.as_str()),
        ]);
    }
    writeln!(out)?;
    readers.write(out)
}
