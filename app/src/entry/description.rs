//! An entry's description, which a steward edits where it stands.

use cairn_shared::access::Role;
use cairn_shared::glossary::TERM;
use leptos::prelude::*;

use crate::edit::{Editor, Part, Subject, propose_button};
use crate::keyboard;
use crate::tasks::ask_button;
use crate::ui::markdown::markdown;
use crate::ui::parts::{all, block, button, icon_button, keyed, live, paragraph, when};
use crate::ui::{Glyph, modal};

/// A description past either limit is folded, to keep the schema within reach.
const FOLD_CHARS: usize = 600;
const FOLD_LINES: usize = 8;

/// Outlives a redraw of the entry, so that saving something else loses no text.
#[derive(Clone, Copy)]
pub struct Writing {
    editor: Editor,
    is_open: RwSignal<bool>,
}

impl Writing {
    pub fn new() -> Self {
        let is_open = RwSignal::new(false);
        let close = Callback::new(move |()| {
            is_open.set(false);
            modal::refocus();
        });
        Self { editor: Editor::new(close), is_open }
    }
}

pub fn description(subject: Subject, Writing { editor, is_open }: Writing) -> AnyView {
    let draw = move || {
        if is_open.get() {
            return block("description", vec![editor.view()]);
        }
        let part = if subject.entry.kind == TERM { Part::Definition } else { Part::Description };
        let noun = part.label().to_lowercase();
        let (text, editable) = (subject.entry.description.trim(), subject.clone());
        let start = move || {
            modal::remember_opener();
            editor.start(&editable, std::slice::from_ref(&part));
            is_open.set(true);
            request_animation_frame(|| _ = keyboard::focus(".description textarea"));
        };
        let edit = when(subject.holds(Role::Steward), || {
            icon_button(Glyph::PENCIL, &format!("Edit {noun}"), start)
        });
        let shown = if text.is_empty() {
            paragraph("muted", &format!("No {noun} yet."))
        } else {
            foldable(text.to_owned())
        };
        let offers = when(!subject.holds(Role::Steward), || {
            block("offers", vec![propose_button(&subject), ask_button(&subject.entry)])
        });
        block("description", vec![block("editable", vec![block("", vec![shown]), edit]), offers])
    };
    keyed(move || is_open.get().to_string(), draw)
}

fn foldable(text: String) -> AnyView {
    if text.chars().count() <= FOLD_CHARS && text.lines().count() <= FOLD_LINES {
        return markdown(&text);
    }
    let folded = RwSignal::new(true);
    let toggle = move || {
        button("link", if folded.get() { "Show all" } else { "Show less" }, move || {
            folded.set(!folded.get())
        })
    };
    all(vec![view! { <div class:folded=folded>{markdown(&text)}</div> }.into_any(), live(toggle)])
}
