//! Forms. A form holds one JSON value, and each control a [`Slot`] in it. A slot's path is the one
//! that the API names in an error, which is how a message finds its input.

mod collections;
mod confirm;
mod controls;
mod picker;
mod slot;

use std::collections::BTreeMap;
use std::pin::Pin;

use cairn_shared::problem::Problem;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde_json::Value;

pub use self::collections::{items, map, words};
pub use self::confirm::{confirm, confirm_deletion};
pub use self::controls::{input, markdown_input, select, suggesting, textarea, tick};
pub use self::picker::{Source, pick_many, pick_one};
pub use self::slot::{Slot, prune};
use crate::ui::parts::{Action, block, button, live, maybe};
use crate::ui::{modal, problem_notice};
use crate::{keyboard, remote};

#[derive(Clone, Copy)]
pub struct Form {
    pub value: RwSignal<Value>,
    pub problem: RwSignal<Option<Problem>>,
    /// What to call the people and entries whose ids the value holds.
    pub names: RwSignal<BTreeMap<String, String>>,
    busy: RwSignal<bool>,
    /// The paths of the rows that are drawn, each of which shows its own errors.
    rows: RwSignal<Vec<String>>,
}

impl Form {
    pub fn new(value: Value) -> Self {
        Self {
            value: RwSignal::new(value),
            problem: RwSignal::new(None),
            names: RwSignal::new(BTreeMap::new()),
            busy: RwSignal::new(false),
            rows: RwSignal::new(Vec::new()),
        }
    }

    pub fn slot(self, key: &str, label: &str) -> Slot {
        Slot::new(self, vec![key.to_owned()], label)
    }

    pub fn text(self, key: &str) -> String {
        self.value.read().get(key).and_then(Value::as_str).unwrap_or_default().trim().to_owned()
    }

    /// Runs one request at a time, and shows its problem if it fails.
    pub fn run(self, request: impl Future<Output = Result<(), Problem>> + 'static) {
        self.run_boxed(Box::pin(request));
    }

    fn run_boxed(self, request: Pin<Box<dyn Future<Output = Result<(), Problem>>>>) {
        if self.busy.try_get_untracked() != Some(false) {
            return;
        }
        self.busy.set(true);
        self.problem.set(None);
        spawn_local(async move {
            if let Err(problem) = request.await {
                self.problem.try_set(Some(problem));
                request_animation_frame(|| _ = keyboard::focus("form [aria-invalid=true]"));
            }
            self.busy.try_set(false);
        });
    }

    /// The path of the row that the problem is about.
    fn faulty_row(self) -> Option<String> {
        let field = self.problem.read().as_ref()?.field.clone()?;
        let field = format!(".{}", field.replace('[', ".").replace(']', ""));
        let rows = self.rows.read();
        let named = rows.iter().filter(|row| field.ends_with(&format!(".{row}")));
        named.max_by_key(|row| row.len()).cloned()
    }

    /// The problem, unless a row shows it.
    pub fn notice(self) -> AnyView {
        live(move || {
            maybe(
                self.problem
                    .get()
                    .filter(|_| self.faulty_row().is_none())
                    .map(|problem| problem_notice(&problem)),
            )
        })
    }

    /// The rows above Cancel and a button that submits, for a form in the dialog.
    pub fn dialog(self, rows: Vec<AnyView>, verb: &str, submit: impl Action) -> AnyView {
        let actions =
            vec![button("button", "Cancel", modal::close), submit_button("button primary", verb)];
        self.view(rows, actions, Box::new(submit))
    }

    pub fn view(
        self,
        rows: Vec<AnyView>,
        actions: Vec<AnyView>,
        submit: Box<dyn Action>,
    ) -> AnyView {
        let on_submit = move |event: web_sys::SubmitEvent| {
            event.prevent_default();
            submit();
        };
        view! {
            <form class="form" novalidate aria-busy=move || self.busy.get().to_string() on:submit=on_submit>
                {block("form-rows", rows)}
                {self.notice()}
                {block("form-actions", actions)}
            </form>
        }
        .into_any()
    }
}

pub fn submit_button(class: &'static str, verb: &str) -> AnyView {
    view! { <button type="submit" class=class>{verb.to_owned()}</button> }.into_any()
}

/// Ends a form that changed the catalog.
pub fn finish(message: &str) {
    modal::close();
    modal::toast(message);
    remote::reload_all();
}

/// A fault that is found before anything is sent.
pub fn invalid(field: &str, detail: &str) -> Problem {
    Problem { field: Some(field.to_owned()), detail: detail.to_owned(), ..Problem::default() }
}
