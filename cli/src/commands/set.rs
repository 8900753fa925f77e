use anyhow::{Context, Result, bail};
use cairn_shared::edit::{Edit, Edits, Field, Report};
use cairn_shared::id::EntryId;
use cairn_shared::record::Patch;
use serde_json::{Value, json};

use super::changes::describe_entries;
use crate::client::Server;
use crate::terminal::Format;

#[derive(clap::Args)]
pub struct Args {
    id: EntryId,
    /// name, type, description, classification, synonyms, abbreviations, status, replaced_by,
    /// label:KEY, aspect:TYPE, term:ID, related:ID, owner:PRINCIPAL or steward:PRINCIPAL
    field: Field,
    /// Text; several for synonyms and abbreviations; JSON for an aspect; yes or no for a term,
    /// an owner or a steward
    #[arg(required_unless_present = "remove")]
    value: Vec<String>,
    /// Remove the field's value
    #[arg(long, conflicts_with = "value")]
    remove: bool,
    /// Edit this column; repeat it for a field of a nested one
    #[arg(short, long, value_name = "NAME")]
    column: Vec<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

fn value(field: &Field, words: &[String]) -> Result<Value> {
    Ok(match (field, words) {
        (_, []) => Value::Null,
        (Field::Synonyms | Field::Abbreviations, _) => json!(words),
        (Field::Aspect(_), [text]) => serde_json::from_str(text)
            .context(r#"an aspect is a JSON object, such as '{"months": 12}'"#)?,
        (Field::Term(_) | Field::Related(_) | Field::Owner(_) | Field::Steward(_), [word]) => {
            match word.as_str() {
                "yes" | "true" => json!(true),
                "no" | "false" => Value::Null,
                _ => bail!("`{field}` takes yes or no"),
            }
        }
        (_, [text]) => json!(text),
        _ => bail!("`{field}` takes one value; put quotes around text with spaces"),
    })
}

pub fn run(args: &Args) -> Result<()> {
    let edit = Edit {
        id: args.id.clone(),
        column: args.column.clone(),
        field: args.field.clone(),
        value: value(&args.field, &args.value)?,
        was: Patch::Absent,
    };
    let edits = Edits { edits: vec![edit], dry_run: args.dry_run, ..Edits::default() };
    let report: Report = args.server.client()?.post("edits", &edits).map_err(|mut error| {
        // The one edit is line 1 of the request, which is nothing that the user wrote.
        if let Some(problem) = error.downcast_mut::<cairn_shared::problem::Problem>() {
            problem.line = None;
        }
        error
    })?;
    args.format.print(&report, |out| {
        describe_entries(&report, out)?;
        if args.dry_run || report.entries.is_empty() {
            writeln!(out, "Nothing was changed.")
        } else {
            Ok(())
        }
    })
}
