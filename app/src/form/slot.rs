use cairn_shared::id::url_encode;
use leptos::prelude::*;
use serde_json::{Map, Value};

use super::Form;
use crate::format;
use crate::ui::parts::{all, block, live, maybe, paragraph, when};
use crate::ui::with_code;

/// One place in a form's value, and what people call it.
#[derive(Clone, Copy)]
pub struct Slot {
    pub form: Form,
    place: StoredValue<(Vec<String>, String)>,
    /// Shown, but not to be changed.
    pub locked: bool,
    pub required: bool,
}

fn put(root: &mut Value, path: &[String], new: Value) {
    let Some((step, rest)) = path.split_first() else { return *root = new };
    if !root.is_array() && !root.is_object() {
        *root = Value::Object(Map::new());
    }
    let inner = match root {
        Value::Array(items) => step.parse().ok().and_then(|at: usize| items.get_mut(at)),
        Value::Object(fields) => Some(fields.entry(step).or_insert(Value::Null)),
        _ => None,
    };
    if let Some(inner) = inner {
        put(inner, rest, new);
    }
}

/// Drops what was left blank, and says whether anything remains.
pub fn prune(value: &mut Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => {
            items.retain_mut(prune);
            !items.is_empty()
        }
        Value::Object(fields) => {
            fields.retain(|_, field| prune(field));
            !fields.is_empty()
        }
        Value::Bool(_) | Value::Number(_) => true,
    }
}

impl Slot {
    pub(super) fn new(form: Form, path: Vec<String>, label: &str) -> Self {
        Self {
            form,
            place: StoredValue::new((path, label.to_owned())),
            locked: false,
            required: false,
        }
    }

    /// A field of this object or, with a number as `key`, an item of this list.
    pub fn at(self, key: &str, label: &str) -> Self {
        let mut path = self.path();
        path.push(key.to_owned());
        Self::new(self.form, path, label)
    }

    pub fn locked(self, locked: bool) -> Self {
        Self { locked, ..self }
    }

    pub fn required(self, required: bool) -> Self {
        Self { required, ..self }
    }

    fn path(self) -> Vec<String> {
        self.place.try_get_value().unwrap_or_default().0
    }

    pub fn label(self) -> String {
        self.place.try_get_value().unwrap_or_default().1
    }

    /// The id of its control.
    pub fn id(self) -> String {
        format!("form-{}", url_encode(&self.path().join("/")))
    }

    pub fn get(self) -> Value {
        let find = |root: &Value| {
            let path = self.path();
            let found = path.iter().try_fold(root, |value, step| match value {
                Value::Array(items) => items.get(step.parse::<usize>().ok()?),
                _ => value.get(step),
            });
            found.cloned()
        };
        self.form.value.try_with(find).flatten().unwrap_or_default()
    }

    pub fn peek(self) -> Value {
        untrack(|| self.get())
    }

    pub fn text(self) -> String {
        format::value(&self.get())
    }

    pub fn items(self) -> Vec<Value> {
        if let Value::Array(items) = self.get() { items } else { Vec::new() }
    }

    pub fn texts(self) -> Vec<String> {
        self.items().iter().map(format::value).collect()
    }

    pub fn set(self, new: Value) {
        if untrack(|| self.is_faulty()) {
            self.form.problem.set(None);
        }
        self.form.value.try_update(|root| put(root, &self.path(), new));
    }

    /// Adds a text to this list, or takes it out.
    pub fn include(self, text: &str, included: bool) {
        let mut texts = untrack(|| self.texts());
        if texts.iter().any(|known| known == text) != included {
            texts.retain(|known| known != text);
            texts.extend(included.then(|| text.to_owned()));
            self.set(texts.into());
        }
    }

    pub(super) fn is_faulty(self) -> bool {
        !self.form.problem.is_disposed() && self.form.faulty_row() == Some(self.path().join("."))
    }

    /// What is wrong with this value, when something is.
    pub fn fault(self) -> AnyView {
        let (rows, path) = (self.form.rows, self.path().join("."));
        rows.update_untracked(|rows| rows.push(path.clone()));
        on_cleanup(move || {
            rows.try_update_untracked(|rows| {
                rows.iter().position(|row| *row == path).map(|at| rows.swap_remove(at))
            });
        });
        live(move || {
            maybe(self.form.problem.get().filter(|_| self.is_faulty()).map(|problem| {
                let text = with_code(&format::capitalized(&problem.detail));
                view! { <p class="form-fault" role="alert">{text}</p> }.into_any()
            }))
        })
    }

    fn notes(self, hint: &str) -> AnyView {
        let notes = vec![self.fault(), when(!hint.is_empty(), || paragraph("form-hint", hint))];
        view! { <div class="form-notes" id=format!("{}-notes", self.id())>{notes}</div> }.into_any()
    }

    /// A control under its label.
    pub fn row(self, hint: &str, control: AnyView) -> AnyView {
        let label =
            view! { <label for=self.id() class:required=self.required>{self.label()}</label> };
        block("form-row", vec![label.into_any(), control, self.notes(hint)])
    }

    /// Several controls under one name.
    pub fn group(self, hint: &str, controls: Vec<AnyView>) -> AnyView {
        view! {
            <fieldset class="form-row">
                <legend class:required=self.required>{self.label()}</legend>
                {all(controls)}
                {self.notes(hint)}
            </fieldset>
        }
        .into_any()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_put_through_lists_and_missing_objects() {
        let mut root = json!({ "contacts": [null] });
        put(&mut root, &["contacts", "0", "name"].map(String::from), json!("Ana"));
        assert_eq!(root, json!({ "contacts": [{ "name": "Ana" }] }));
    }

    #[test]
    fn blanks_are_pruned_but_not_false_or_zero() {
        let mut value = json!({ "a": "", "b": [null, { "c": [] }], "d": false, "e": [0] });
        assert!(prune(&mut value));
        assert_eq!(value, json!({ "d": false, "e": [0] }));
    }
}
