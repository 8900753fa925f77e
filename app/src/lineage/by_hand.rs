//! Drawing and removing an edge by hand.

use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::lineage::{ColumnPair, Edge, LineageNode};
use cairn_shared::problem::Problem;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::load::column_paths;
use crate::form::{self, Form, Slot, Source, invalid};
use crate::remote::Remote;
use crate::ui::Glyph;
use crate::ui::modal;
use crate::ui::parts::{block, icon};
use crate::{address, api, links};

/// Opens the form for a new edge into `to` or, given `from`, for the columns of one.
pub fn draw(to: &EntryId, from: Option<&LineageNode>, columns: &[ColumnPair]) {
    let title =
        from.map_or("Add upstream".to_owned(), |from| format!("Columns from {}", from.name));
    let (to, is_new) = (to.clone(), from.is_none());
    let start = json!({ "from": from.map(|from| &from.id), "columns": columns });
    modal::open(&title, move || {
        let (form, to) = (Form::new(start.clone()), to.clone());
        let from = form.slot("from", "Upstream entry").required(true);
        let mut rows = vec![pairs(form.slot("columns", "Columns"), from, &to)];
        if is_new {
            rows.insert(0, from.row("What feeds it.", form::pick_one(from, Source::Entries(&[]))));
        }
        form.dialog(rows, if is_new { "Add" } else { "Save" }, move || {
            form.run(save(form, to.clone()));
        })
    });
}

fn pairs(slot: Slot, from: Slot, to: &EntryId) -> AnyView {
    let request = links::entry(to);
    let target = Remote::<Entry>::new(move || Some(request.clone()));
    let source = Remote::<Entry>::new(move || Some(links::entry(&from.text().parse().ok()?)));
    let pair = move |pair: Slot, at: usize| {
        let end = |key, label: &str, entry: Remote<Entry>| {
            let hints = move || entry.value().map_or(Vec::new(), |it| column_paths(&it.columns));
            form::suggesting(pair.at(key, &format!("{label} {}", at + 1)), hints)
        };
        let (from, to) = (end("from", "Upstream column", source), end("to", "Column here", target));
        block("cell", vec![from, icon(Glyph::ARROW_RIGHT), to])
    };
    let hint = "Optional: which upstream column feeds which column here.";
    slot.group(hint, vec![form::items(slot, "pair", 0, json!({}), pair)])
}

async fn save(form: Form, to: EntryId) -> Result<(), Problem> {
    let mut value = form.value.get_untracked();
    form::prune(&mut value);
    let from = value.get("from").ok_or_else(|| invalid("from", "choose an entry"))?;
    let pairs = value.get("columns").and_then(Value::as_array).cloned().unwrap_or_default();
    if pairs.iter().any(|pair| pair.get("from").is_none() || pair.get("to").is_none()) {
        return Err(invalid("columns", "each pair needs both of its columns"));
    }
    api::import(&json!({ "kind": "lineage", "from": from, "to": to, "columns": pairs })).await?;
    form::finish("Edge saved");
    Ok(())
}

pub fn remove(edge: &Edge, afterwards: String) {
    let warning = match edge.accounts.len() {
        1 => format!("{} will no longer be shown to feed {}.", edge.from.name, edge.to.name),
        _ => "Only what was drawn by hand goes. The edge stays while a crawl or a job reports it."
            .to_owned(),
    };
    let record =
        json!({ "kind": "lineage", "from": edge.from.id, "to": edge.to.id, "delete": true });
    form::confirm("Remove this edge?", warning, "Remove", move |form| {
        let (record, afterwards) = (record.clone(), afterwards.clone());
        form.run(async move {
            api::import(&record).await?;
            address::replace(&afterwards);
            form::finish("Edge removed");
            Ok(())
        });
    });
}
