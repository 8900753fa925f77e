//! Everything about one column, in full, however long.

use leptos::prelude::*;

use super::State;
use crate::entry::details::{aspects, fact, labels, terms};
use crate::ui::{ClassificationBadge, CopyButton, Glyph, Icon};
use crate::{format, keyboard};

pub fn inspector(state: State, at: usize) -> Option<AnyView> {
    let fields = state.fields.read_value();
    let field = fields.get(at)?;
    let column = &field.column;
    let close = move || {
        state.inspected.edit(String::new());
        keyboard::focus(".schema");
    };
    let description = match column.description.trim() {
        "" => view! { <p class="muted">"No description yet."</p> }.into_any(),
        text => view! { <p class="prose">{text.to_owned()}</p> }.into_any(),
    };
    let facts = [
        (!column.kind.is_empty())
            .then(|| fact("Type", view! { <code>{column.kind.clone()}</code> })),
        column.mode.as_ref().map(|mode| fact("Mode", format::sentence(&mode.to_lowercase()))),
        (field.descendants > 0).then(|| fact("Holds", format::count(field.descendants, "field"))),
        column
            .classification
            .map(|level| fact("Classification", view! { <ClassificationBadge level /> })),
        column.policy_tag.clone().map(|tag| fact("Policy tag", tag)),
    ];
    let notes = (
        terms(&column.terms, &state.terms.read_value()),
        labels(&column.labels),
        aspects(&column.aspects),
    );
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
            {description}
            <div class="inspector-facts">
                <dl class="facts">{facts}</dl>
                {notes}
            </div>
        </section>
    };
    Some(view.into_any())
}
