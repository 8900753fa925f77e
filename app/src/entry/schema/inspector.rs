//! Everything about one column, in full, however long.

use cairn_shared::access::Role;
use leptos::prelude::*;

use super::State;
use crate::edit::{Part, Subject, edit_button, propose_button};
use crate::entry::details::{aspects, labels, terms};
use crate::ui::markdown::markdown;
use crate::ui::parts::{block, fact, facts, paragraph, span, when};
use crate::ui::{CopyButton, Glyph, Icon, level_badge};
use crate::{format, keyboard, lineage};

pub fn inspector(state: State, at: usize) -> Option<AnyView> {
    let fields = state.fields.read_value();
    let field = fields.get(at)?;
    let column = &field.column;
    let close = move || {
        state.inspected.edit(String::new());
        keyboard::focus(".schema");
    };
    let subject = Subject { entry: state.entry.get_value(), column: fields.names(at) };
    let description = match column.description.trim() {
        "" => paragraph("muted", "No description yet."),
        text => markdown(text),
    };
    let known = [
        (!column.kind.is_empty()).then(|| fact("Type", span("column-path", &column.kind))),
        column
            .mode
            .as_ref()
            .map(|mode| fact("Mode", span("", &format::sentence(&mode.to_lowercase())))),
        (field.descendants > 0)
            .then(|| fact("Holds", span("", &format::count(field.descendants, "field")))),
        column.classification.map(|level| fact("Classification", level_badge(level))),
        column.policy_tag.as_ref().map(|tag| fact("Policy tag", span("", tag))),
    ];
    let notes = vec![
        facts(known.into_iter().flatten().collect()),
        terms(&subject),
        labels(&subject),
        aspects(&subject),
    ];
    let edit =
        edit_button(&subject, "notes", vec![Part::Description, Part::Classification, Part::Terms]);
    let path = field.path.clone();
    let view = view! {
        <section
            class="inspector"
            aria-label="Column details"
            tabindex="0"
            on:keydown=move |event| {
                if event.key() == "Escape" {
                    close()
                }
            }
        >
            <div class="title-row">
                <h2>
                    <code>{path.clone()}</code>
                </h2>
                <span class="grow">
                    <CopyButton text=path label="Copy column name" />
                </span>
                <button
                    class="icon-button"
                    aria-label="Close column details"
                    on:click=move |_| close()
                >
                    <Icon glyph=Glyph::CLOSE />
                </button>
            </div>
            {block("editable", vec![description, edit])}
            {when(!subject.holds(Role::Steward), || block("offers", vec![propose_button(&subject)]))}
            {lineage::column_questions(&subject.entry.id, &field.path)}
            {block("inspector-facts", notes)}
        </section>
    };
    Some(view.into_any())
}
