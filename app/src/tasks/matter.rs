//! What is at stake in a task: what approving it would open, or what it would change.

use cairn_shared::edit::{Edit, Field, FieldChange};
use cairn_shared::entry::Entry;
use cairn_shared::task::{Brief, Opens, Proposal, Task};
use leptos::prelude::*;

use crate::edit::changes::change_row;
use crate::remote::Remote;
use crate::ui::markdown::markdown;
use crate::ui::parts::{
    all, block, folded, icon, live, maybe, nothing, paragraph, span, text_link, when,
};
use crate::ui::{Glyph, level_badge};
use crate::{format, links};

const ENTRIES_AT_FIRST: usize = 10;
const EDITS_AT_FIRST: usize = 5;

/// An entry on one line, with where it stands and how sensitive it is.
pub fn brief_line(entry: &Brief) -> AnyView {
    let words = vec![
        text_link("strong", links::entry(&entry.id), &entry.name),
        span("muted", &format::place(&entry.id)),
    ];
    block(
        "cell brief",
        vec![
            icon(Glyph::of_kind(&entry.kind)),
            block("grow", words),
            level_badge(entry.classification),
        ],
    )
}

/// What would open, in one line for a list.
pub fn opens_summary(opens: &Opens) -> String {
    let mut names: Vec<_> = opens.entries.iter().map(|entry| entry.name.clone()).collect();
    if opens.total > names.len() {
        names.push(format!("{} more", format::number(opens.total - names.len())));
    }
    let what = if names.is_empty() { "whatever it holds".to_owned() } else { names.join(", ") };
    format!("Opens {what}{}", subscribers(opens))
}

fn subscribers(opens: &Opens) -> String {
    let to = |count| format!(" to the product's {}", format::count(count, "subscriber"));
    opens.subscribers.map(to).unwrap_or_default()
}

fn opens_list(opens: &Opens) -> AnyView {
    let (entries, listed) = (opens.entries.clone(), opens.entries.len());
    let lead = match opens.total {
        0 => "Approving opens whatever it holds; none of that is shown to you now".to_owned(),
        total => format!("Approving opens {}{}", format::entries(total), subscribers(opens)),
    };
    let unlisted = format!(
        "and {} more, none more sensitive",
        format::number(opens.total.saturating_sub(listed))
    );
    block(
        "matter",
        vec![
            paragraph("caption", &lead),
            folded("lines", listed, ENTRIES_AT_FIRST, move |at| entries.get(at).map(brief_line)),
            when(opens.total > listed, || paragraph("muted", &unlisted)),
        ],
    )
}

fn edit_row(edit: &Edit) -> AnyView {
    let term = match &edit.field {
        Field::Term(id) => Some(format!("/entries/{}", id.url_segment())),
        _ => None,
    };
    let (term, edit) = (Remote::<Entry>::new(move || term.clone()), edit.clone());
    live(move || {
        let Edit { column, field, value: after, was, .. } = edit.clone();
        let (name, before) = (term.value().map(|term| term.name.clone()), was.into_value());
        let change = FieldChange { column, field, name, before: before.unwrap_or_default(), after };
        change_row(&change, nothing())
    })
}

/// Before and after.
pub fn proposed(proposal: &Proposal) -> AnyView {
    match proposal.clone() {
        Proposal::Edits(edits) => {
            folded("proposed", edits.len(), EDITS_AT_FIRST, move |at| edits.get(at).map(edit_row))
        }
        Proposal::Term { name, definition } => {
            block("proposed after", vec![paragraph("strong", &name), markdown(&definition)])
        }
    }
}

pub fn matter(task: &Task) -> AnyView {
    let proposal = |proposal: &Proposal| {
        let is_term = matches!(proposal, Proposal::Term { .. });
        let lead = if is_term { "The proposed term" } else { "The proposed changes" };
        block("matter", vec![paragraph("caption", lead), proposed(proposal)])
    };
    all(vec![
        maybe(task.opens.as_ref().map(opens_list)),
        maybe(task.proposal.as_ref().map(proposal)),
    ])
}
