//! A viewer's edit: the stewards' form, whose result goes to them for approval.

use cairn_shared::glossary::{TERM, is_vocabulary};
use cairn_shared::task::{NewTask, Proposal};
use leptos::prelude::*;
use serde_json::Value;

use super::editor::{edits_between, fields_of};
use super::{Part, Subject};
use crate::form::{self, Form, invalid};
use crate::tasks::open_task;
use crate::ui::parts::{all, named_button};
use crate::ui::{Glyph, modal};

pub fn propose_button(subject: &Subject) -> AnyView {
    const TEXT: &str = "Propose an edit";
    let label = if subject.column.is_empty() { TEXT } else { "Propose an edit to this column" };
    let subject = subject.clone();
    named_button("button quiet", Glyph::PENCIL, TEXT, label, move || {
        let subject = subject.clone();
        modal::open(&format!("{TEXT} to {}", subject.name()), move || {
            proposal_form(subject.clone())
        });
    })
}

fn proposal_form(subject: Subject) -> AnyView {
    let parts = match subject.entry.kind.as_str() {
        TERM => vec![Part::Definition, Part::Synonyms, Part::Abbreviations],
        kind if is_vocabulary(kind) => vec![Part::Description],
        _ => vec![Part::Description, Part::Classification, Part::Terms],
    };
    let form = Form::new(Value::Null);
    parts.iter().for_each(|part| part.slot(form).set(part.read(&subject)));
    form.names.set(subject.names());
    let why = form.slot("text", "Why");
    let rows = vec![
        all(parts.iter().map(|part| part.row(form)).collect()),
        why.row("Nothing changes until a steward approves it.", form::textarea(why)),
    ];
    form.dialog(rows, "Send proposal", move || {
        let seen = fields_of(&parts, &|part| part.read(&subject));
        let wanted = fields_of(&parts, &|part| part.slot(form).peek());
        let (edits, on) = (edits_between(&subject, &seen, &wanted), subject.entry.id.clone());
        form.run(async move {
            if edits.is_empty() {
                return Err(invalid("", "you have not changed anything yet"));
            }
            let proposal = Some(Proposal::Edits(edits));
            open_task(NewTask { on, text: form.text("text"), proposal }).await
        });
    })
}
