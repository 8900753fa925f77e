//! Showing what changed, or would: for previews, edits and history.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use cairn_shared::edit::{Field, FieldChange, Happening, Report};
use cairn_shared::record::ImportSummary;
use cairn_shared::sheets::{FILE_BYTES, FileReport, Note};
use console::truncate_str;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::client::Client;
use crate::terminal::{Format, counted, harmless};

const VALUE_WIDTH: usize = 100;
pub const DRY_RUN: &str = "This was a dry run; nothing was changed.";

/// The options of a command that imports a file.
#[derive(clap::Args)]
pub struct Upload {
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub format: Format,
}

impl Upload {
    pub fn run(&self, client: &Client, route: &str, file: &Path) -> Result<()> {
        let answer: FileReport = send_file(client, route, file, FILE_BYTES)?;
        self.format.print(&answer, |out| describe_file(&answer, self.dry_run, out))
    }
}

pub fn send_file<T: DeserializeOwned>(
    client: &Client,
    route: &str,
    file: &Path,
    most_bytes: usize,
) -> Result<T> {
    let name = file.display();
    let unreadable = || format!("cannot read {name}");
    let size = file.metadata().with_context(unreadable)?.len();
    ensure!(size <= most_bytes as u64, "{name} has more than {} MiB; split it", most_bytes >> 20);
    client
        .post_file(route, &std::fs::read(file).with_context(unreadable)?)
        .map_err(|error| anyhow!("{name}: {error:#}"))
}

fn short(text: &str) -> String {
    truncate_str(&harmless(text), VALUE_WIDTH, "…").into_owned()
}

fn value(value: &Value) -> String {
    if value.is_null() { "(none)".to_owned() } else { short(&value.to_string()) }
}

fn field_name(column: &[String], field: &Field) -> String {
    let column = if column.is_empty() { String::new() } else { format!("{} ", column.join(".")) };
    harmless(&format!("{column}{field}"))
}

pub fn describe_change(change: &FieldChange, out: &mut dyn Write) -> io::Result<()> {
    let field = field_name(&change.column, &change.field);
    match (&change.before, &change.after) {
        (Value::Null, Value::Bool(true)) => writeln!(out, "  + {field}"),
        (Value::Bool(true), Value::Null) => writeln!(out, "  - {field}"),
        (Value::Null, after) => writeln!(out, "  + {field}: {}", value(after)),
        (before, after) => writeln!(out, "  ~ {field}: {} → {}", value(before), value(after)),
    }
}

pub fn describe_entries(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for entry in &report.entries {
        writeln!(out, "{} {}", entry.what, harmless(&entry.id.to_string()))?;
        // A new entry's id says enough of its name.
        let is_news =
            |change: &&FieldChange| entry.what != Happening::Created || change.field != Field::Name;
        entry.changes.iter().filter(is_news).try_for_each(|change| describe_change(change, out))?;
    }
    more(report.summary.created + report.summary.updated, report.entries.len(), "change", out)
}

pub fn more(total: usize, listed: usize, noun: &str, out: &mut dyn Write) -> io::Result<()> {
    match total.saturating_sub(listed) {
        0 => Ok(()),
        rest => writeln!(out, "… and {}.", counted(rest, &format!("more {noun}"))),
    }
}

pub fn describe_notes(notes: &[Note], out: &mut dyn Write) -> io::Result<()> {
    notes.iter().try_for_each(|note| {
        let line = note.line.map(|line| format!(" on line {line}")).unwrap_or_default();
        writeln!(out, "note{line}: {}", harmless(&note.text))
    })
}

fn describe_file(answer: &FileReport, dry_run: bool, out: &mut dyn Write) -> io::Result<()> {
    if dry_run {
        describe_entries(&answer.report, out)?;
    }
    for conflict in &answer.conflicts {
        let (id, field) =
            (harmless(&conflict.id.to_string()), field_name(&conflict.column, &conflict.field));
        writeln!(out, "conflict in line {}: {id} {field}", conflict.line)?;
        writeln!(
            out,
            "  sheet:   {}\n  catalog: {}",
            short(&conflict.yours),
            short(&conflict.theirs)
        )?;
    }
    more(answer.total_conflicts, answer.conflicts.len(), "conflict", out)?;
    describe_notes(&answer.notes, out)?;
    more(answer.total_notes, answer.notes.len(), "note", out)?;
    let ImportSummary { created, updated, unchanged, .. } = answer.report.summary;
    let read = harmless(&format!("Read {} ({})", answer.contents, answer.format));
    writeln!(out, "{read}: {created} created, {updated} updated, {unchanged} unchanged.")?;
    if dry_run { writeln!(out, "{DRY_RUN}") } else { Ok(()) }
}
