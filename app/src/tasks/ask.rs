//! What a viewer sends to the stewards: a question, or a new term.

use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::problem::Problem;
use cairn_shared::task::{NewTask, Proposal, Task};
use leptos::prelude::*;
use serde_json::Value;

use crate::api;
use crate::edit::create::{Parent, VOCABULARY, form_at};
use crate::form::{self, Form, invalid};
use crate::ui::parts::glyph_button;
use crate::ui::{Glyph, modal};

/// Sends a form's task, and ends the form.
pub async fn open_task(task: NewTask) -> Result<(), Problem> {
    api::post::<Task>("/tasks", &task).await?;
    form::finish("Sent. Follow it in your inbox, under Mine");
    Ok(())
}

pub fn ask_button(entry: &Entry) -> AnyView {
    let (id, title) = (entry.id.clone(), format!("Ask about {}", entry.name));
    glyph_button("button quiet", Glyph::CHAT, "Ask a steward", move || {
        let id = id.clone();
        modal::open(&title, move || question_form(id.clone()));
    })
}

fn question_form(on: EntryId) -> AnyView {
    let form = Form::new(Value::Null);
    let question = form.slot("text", "Question").required(true);
    let hint =
        "Only you and those who look after this entry see it. You are told when they answer.";
    form.dialog(vec![question.row(hint, form::textarea(question))], "Send question", move || {
        let task = NewTask { on: on.clone(), text: form.text("text"), proposal: None };
        form.run(async move {
            if task.text.is_empty() {
                return Err(invalid("text", "write your question"));
            }
            open_task(task).await
        });
    })
}

pub fn propose_term_button(parent: Parent) -> AnyView {
    glyph_button("button", Glyph::PLUS, "Propose a term", move || {
        let parent = parent.clone();
        modal::open("Propose a term", move || term_form(&parent));
    })
}

fn term_form(parent: &Parent) -> AnyView {
    let form = form_at(parent, Value::Null);
    let [name, place, definition] =
        [("name", "Name"), ("parent", "Inside"), ("definition", "Definition")]
            .map(|(key, label)| form.slot(key, label).required(true));
    let why = form.slot("text", "Why");
    let rows = vec![
        name.row("", form::input(name, "text")),
        place.row("", form::pick_one(place, VOCABULARY)),
        definition.row("", form::markdown_input(definition)),
        why.row("The term is made once a steward approves it.", form::textarea(why)),
    ];
    form.dialog(rows, "Send proposal", move || form.run(propose_term(form)))
}

async fn propose_term(form: Form) -> Result<(), Problem> {
    let (name, definition) = (form.text("name"), form.text("definition"));
    if name.is_empty() {
        return Err(invalid("name", "give it a name"));
    }
    let on = form.text("parent").parse().map_err(|_| invalid("parent", "choose where it goes"))?;
    if definition.is_empty() {
        return Err(invalid("definition", "say what it means"));
    }
    let proposal = Some(Proposal::Term { name, definition });
    open_task(NewTask { on, text: form.text("text"), proposal }).await
}
