use std::io::{self, Write};

use anyhow::{Context, Result};
use cairn_shared::entry::{Column, Entry};
use cairn_shared::id::EntryId;
use serde::Deserialize;
use serde_json::Value;

use crate::client::Server;
use crate::terminal::{Format, Table, facts, minute, names, paragraph};

#[derive(clap::Args)]
pub struct Args {
    /// The entry's id, such as bigquery:shop.curated.sales
    id: EntryId,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: &Args) -> Result<()> {
    // Scripts get the server's own answer, with any fields that this version does not know.
    let answer: Value = (args.server.client()?.get(&format!("entries/{}", args.id.url_segment())))
        .with_context(|| format!("cannot get {}", args.id))?;
    let entry = Entry::deserialize(&answer).context("the answer is not an entry")?;
    args.format.print(&answer, |out| describe(&entry, out))
}

fn describe(entry: &Entry, out: &mut dyn Write) -> io::Result<()> {
    overview(entry).write(out)?;
    paragraph(&entry.description, out)?;
    if !entry.columns.is_empty() {
        let mut table = Table::new(["COLUMN", "TYPE", "CLASSIFICATION", "DESCRIPTION"]);
        add_columns(&mut table, &entry.columns, 0);
        writeln!(out)?;
        table.write(out)?;
    }
    Ok(())
}

fn overview(entry: &Entry) -> Table<2> {
    let owners = if entry.owners.is_empty() { "none".to_owned() } else { names(&entry.owners) };
    let term_name = |id: &EntryId| {
        let term = entry.linked_terms.iter().find(|term| term.id == *id);
        term.map_or_else(|| id.to_string(), |term| term.name.clone())
    };
    let is_own_or_columns = |id: &&EntryId| {
        entry.terms.contains(id)
            || !entry.related.iter().chain(&entry.replaced_by).any(|other| other == *id)
    };
    let terms = entry.linked_terms.iter().map(|term| &term.id).filter(is_own_or_columns);
    let mut table = facts([
        ("Id", entry.id.to_string()),
        ("Name", entry.name.clone()),
        ("Type", entry.kind.clone()),
        ("Status", listed(entry.status.iter().map(ToString::to_string))),
        ("Replaced by", listed(entry.replaced_by.iter().map(term_name))),
        ("Classification", entry.classification.to_string()),
        ("Owners", owners),
        ("Stewards", names(&entry.stewards)),
        ("Synonyms", entry.synonyms.join(", ")),
        ("Abbreviations", entry.abbreviations.join(", ")),
        ("Related", listed(entry.related.iter().map(term_name))),
        ("Terms", listed(terms.map(term_name))),
        ("Domain", entry.domain.clone().unwrap_or_default()),
        ("Layer", listed(entry.layer.iter().map(ToString::to_string))),
        ("Labels", listed(entry.labels.iter().map(|(key, value)| format!("{key}={value}")))),
        ("Location", entry.location.clone().unwrap_or_default()),
        ("Sources", entry.sources.join(", ")),
        ("Updated", minute(entry.updated)),
    ]);
    for (kind, aspect) in &entry.aspects {
        let fields = listed(aspect.iter().map(|(field, value)| format!("{field}={value}")));
        table.row(["Aspect", &format!("{kind}: {fields}")]);
    }
    table
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn add_columns(table: &mut Table<4>, columns: &[Column], depth: usize) {
    for column in columns {
        let name = format!("{}{}", "  ".repeat(depth), column.name);
        let kind = format!("{} {}", column.kind, column.mode.as_deref().unwrap_or_default());
        let classification = column.classification.map_or("", |level| level.as_str());
        table.row([&name, kind.trim_end(), classification, &column.description]);
        add_columns(table, &column.fields, depth + 1);
    }
}
