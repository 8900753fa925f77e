//! Changes to fields as people read them: in a history, a preview or a conflict.

use cairn_shared::edit::{EntryChange, Field, FieldChange, Happening, Report};
use cairn_shared::entry::{DOMAIN_LABEL, LAYER_LABEL};
use leptos::prelude::*;
use serde_json::Value;

use super::{aspect_name, show_aspect};
use crate::format;
use crate::ui::Glyph;
use crate::ui::parts::{all, block, icon, list, nothing, paragraph, span, when};

const ENTRIES_SHOWN: usize = 100;
const CHANGES_SHOWN: usize = 20;

pub fn field_label(field: &Field) -> String {
    match field {
        Field::Label(key) if key == DOMAIN_LABEL || key == LAYER_LABEL => format::capitalized(key),
        Field::Label(key) => format!("Label {key}"),
        Field::Aspect(kind) => aspect_name(kind),
        Field::Term(_) => "Business term".to_owned(),
        Field::Related(_) => "Related term".to_owned(),
        Field::Owner(_) => "Owner".to_owned(),
        Field::Steward(_) => "Steward".to_owned(),
        plain => format::sentence(&plain.to_string()),
    }
}

/// `name` is what to call the term or person that the field or its value names.
pub fn show_value(field: &Field, value: &Value, name: Option<&str>) -> AnyView {
    let text = match (field, value) {
        (_, Value::Null) => return span("muted", "None"),
        (Field::Aspect(kind), _) => return show_aspect(kind, value),
        (Field::Term(id) | Field::Related(id), _) => name.unwrap_or(id.last_segment()).to_owned(),
        (Field::Owner(who) | Field::Steward(who), _) => {
            let end = value.as_str().and_then(|end| end.parse().ok());
            let until = end.map(|end| format!(", until {}", format::day(end)));
            format!("{}{}", name.unwrap_or(who.id()), until.unwrap_or_default())
        }
        (Field::Status, _) => format::capitalized(&format::value(value)),
        _ => name.map_or_else(|| format::value(value), str::to_owned),
    };
    span("prose", &text)
}

/// One field, before and after, with `action` at its end.
pub fn change_row(change: &FieldChange, action: AnyView) -> AnyView {
    let FieldChange { column, field, name, before, after } = change;
    let place = when(!column.is_empty(), || span("column-path", &column.join(".")));
    let old_name = name.as_deref().filter(|_| *field != Field::ReplacedBy);
    let side = |class, word, value: &Value, name| {
        when(!value.is_null(), || {
            block(class, vec![span("visually-hidden", word), show_value(field, value, name)])
        })
    };
    let values = vec![
        side("before", "Before: ", before, old_name),
        side("after", "After: ", after, name.as_deref()),
    ];
    block(
        "change",
        vec![
            block("change-field", vec![span("", &field_label(field)), place]),
            block("change-values", values),
            action,
        ],
    )
}

pub fn changed_count(report: &Report) -> usize {
    report.summary.created + report.summary.updated + report.summary.deleted
}

/// What a request would do.
pub fn preview(report: &Report) -> AnyView {
    let summary = report.summary;
    let counts = [
        (summary.created, "new"),
        (summary.updated, "to change"),
        (summary.deleted, "to delete"),
        (summary.unchanged, "unchanged"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    let counts: Vec<_> =
        counts.map(|(count, what)| format!("{} {what}", format::entries(count))).collect();
    let more = |total: usize, shown: usize| {
        when(total > shown, || {
            paragraph("muted", &format!("and {} more", format::number(total - shown)))
        })
    };
    let entry = |EntryChange { id, what, changes }: &EntryChange| {
        let badge = when(*what != Happening::Updated, || {
            span("badge", if *what == Happening::Created { "New" } else { what.as_str() })
        });
        let name = block(
            "cell",
            vec![
                span("strong truncate", id.last_segment()),
                badge,
                span("muted truncate", &format::place(id)),
            ],
        );
        let rows = changes.iter().take(CHANGES_SHOWN).map(|change| change_row(change, nothing()));
        all(vec![name, all(rows.collect()), more(changes.len(), CHANGES_SHOWN)])
    };
    let lead = match changed_count(report) {
        0 => "Nothing would change.".to_owned(),
        _ => format!("{}. Nothing is saved yet.", counts.join(", ")),
    };
    let entries = list("", report.entries.iter().take(ENTRIES_SHOWN).map(entry).collect());
    view! {
        <div class="report" role="region" aria-label="Preview" tabindex="0">
            {block("cell report-lead", vec![icon(Glyph::EYE), paragraph("", &lead)])}
            {entries}
            {more(changed_count(report), ENTRIES_SHOWN)}
        </div>
    }
    .into_any()
}
