//! The form that edits parts of one entry or column. Each edit says what the editor saw, so that
//! a value which someone else has changed since is shown, and never overwritten unseen.

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::edit::{Edit, History};
use cairn_shared::entry::Entry;
use cairn_shared::problem::Problem;
use cairn_shared::record::{AspectTypeRecord, Patch};
use leptos::prelude::*;
use serde_json::Value;

use super::changes::{field_label, show_value};
use super::part::Fields;
use super::{Part, Subject, apply, aspect_name};
use crate::form::{self, Form, submit_button};
use crate::types::catalog_types;
use crate::ui::parts::{
    all, block, button, glyph_button, icon, icon_button, list, live, maybe, paragraph, span, when,
};
use crate::ui::{Glyph, modal};
use crate::{api, format, keyboard, remote};

#[derive(Clone, Default)]
struct Conflict {
    /// Who changed them, if the history says.
    by: Option<String>,
    /// The edits that met another value, which is their `was`.
    edits: Vec<Edit>,
}

#[derive(Clone, Copy)]
pub struct Editor {
    form: Form,
    task: StoredValue<Option<(Subject, Vec<Part>)>>,
    /// The fields as the editor last saw them.
    seen: StoredValue<Fields>,
    conflict: RwSignal<Option<Conflict>>,
    /// Whether the last attempt was to remove the parts.
    removing: StoredValue<bool>,
    close: Callback<()>,
}

pub(super) fn fields_of(parts: &[Part], value: &dyn Fn(&Part) -> Value) -> Fields {
    let mut fields = Fields::new();
    parts.iter().for_each(|part| part.add_fields(value(part), &mut fields));
    fields
}

/// The edits that lead from one set of fields to another. Additions come first, so that an owner
/// who hands over is one until the end.
pub(super) fn edits_between(subject: &Subject, before: &Fields, after: &Fields) -> Vec<Edit> {
    let names = after.keys().chain(before.keys().filter(|name| !after.contains_key(*name)));
    let edit = |name: &String| {
        let [was, value] =
            [before, after].map(|fields| fields.get(name).cloned().unwrap_or_default());
        let (id, column) = (subject.entry.id.clone(), subject.column.clone());
        (was != value).then_some(Edit {
            id,
            column,
            field: name.parse().ok()?,
            value,
            was: Patch::Value(was),
        })
    };
    names.filter_map(edit).collect()
}

impl Editor {
    pub fn new(close: Callback<()>) -> Self {
        Self {
            form: Form::new(Value::Null),
            task: StoredValue::new(None),
            seen: StoredValue::new(Fields::new()),
            conflict: RwSignal::new(None),
            removing: StoredValue::new(false),
            close,
        }
    }

    pub fn start(self, subject: &Subject, parts: &[Part]) {
        parts.iter().for_each(|part| part.slot(self.form).set(part.read(subject)));
        self.form.names.set(subject.names());
        self.form.problem.set(None);
        self.conflict.set(None);
        self.seen.set_value(fields_of(parts, &|part| part.read(subject)));
        self.task.set_value(Some((subject.clone(), parts.to_vec())));
    }

    /// Sends what has changed. Fields in conflict are overwritten, or left as they are now.
    fn save(self, overwrite: bool) {
        let Some((subject, parts)) = self.task.get_value() else { return };
        parts.iter().for_each(|part| part.tidy(self.form));
        let mut wanted = match self.removing.get_value() {
            true => Fields::new(),
            false => fields_of(&parts, &|part| part.slot(self.form).peek()),
        };
        let mut seen = self.seen.get_value();
        for met in self.conflict.get_untracked().unwrap_or_default().edits {
            let (name, theirs) = (met.field.to_string(), met.was.into_value().unwrap_or_default());
            if !overwrite {
                wanted.insert(name.clone(), theirs.clone());
            }
            seen.insert(name, theirs);
        }
        let edits = edits_between(&subject, &seen, &wanted);
        self.form.run(async move {
            if edits.is_empty() {
                remote::reload_all();
            } else {
                match apply(edits.clone()).await {
                    Ok(_) => form::finish("Saved"),
                    Err(problem) if problem.status == 409 => {
                        return self.compare(subject, &parts, edits, problem).await;
                    }
                    Err(problem) => return Err(problem),
                }
            }
            self.close.try_run(());
            Ok(())
        });
    }

    /// Reads the entry again to find what the others wrote.
    async fn compare(
        self,
        subject: Subject,
        parts: &[Part],
        mut edits: Vec<Edit>,
        problem: Problem,
    ) -> Result<(), Problem> {
        let path = format!("/entries/{}", subject.entry.id.url_segment());
        let now = Subject { entry: Arc::new(api::get::<Entry>(&path).await?), ..subject };
        let (seen, theirs) = (
            self.seen.try_get_value().unwrap_or_default(),
            fields_of(parts, &|part| part.read(&now)),
        );
        edits.retain_mut(|edit| {
            let name = edit.field.to_string();
            let current = theirs.get(&name).cloned().unwrap_or_default();
            let has_changed =
                theirs.get(&name) != seen.get(&name) || edit.was.value() != Some(&current);
            let differs = has_changed && current != edit.value;
            edit.was = Patch::Value(current);
            differs
        });
        let Some(first) = edits.first() else { return Err(problem) };
        let history = api::get::<History>(&format!("{path}/history")).await.ok();
        let mut events = history.into_iter().flat_map(|history| history.events);
        let event = events.find(|event| {
            event
                .changes
                .iter()
                .any(|change| change.field == first.field && change.column == first.column)
        });
        self.conflict.try_set(Some(Conflict { by: event.map(|event| event.by.name), edits }));
        keyboard::reveal("conflict".to_owned());
        Ok(())
    }

    fn conflict_view(self, Conflict { by, edits }: Conflict, parts: Vec<Part>) -> AnyView {
        let by = by.unwrap_or_else(|| "Someone else".to_owned());
        let sides = |edit: Edit| {
            let (parts, field) = (parts.clone(), edit.field.clone());
            let mine = live(move || {
                let fields = fields_of(&parts, &|part| part.slot(self.form).get());
                let value = fields.get(&field.to_string()).filter(|_| !self.removing.get_value());
                show_value(&field, value.unwrap_or(&Value::Null), None)
            });
            let theirs = show_value(&edit.field, edit.was.value().unwrap_or(&Value::Null), None);
            let side = |class, whose, value| {
                block(
                    class,
                    vec![
                        paragraph("caption", &format!("{whose} · {}", field_label(&edit.field))),
                        value,
                    ],
                )
            };
            block(
                "sides",
                vec![side("side theirs", "Theirs", theirs), side("side yours", "Yours", mine)],
            )
        };
        let lead = format!(
            "{by} changed this while you were editing. Choose one, or work their change into yours and save that."
        );
        view! {
            <div class="conflict" id="conflict" role="alert">
                {block("cell", vec![icon(Glyph::ALERT), paragraph("", &lead)])}
                {all(edits.into_iter().map(sides).collect())}
            </div>
        }
        .into_any()
    }

    pub fn view(self) -> AnyView {
        let Some((subject, parts)) = self.task.get_value() else { return all(Vec::new()) };
        let mut rows: Vec<_> = parts.iter().map(|part| part.row(self.form)).collect();
        let is_removable =
            matches!(parts.as_slice(), [part @ Part::Aspect(_)] if !part.read(&subject).is_null());
        rows.push(live(move || {
            maybe(self.conflict.get().map(|conflict| self.conflict_view(conflict, parts.clone())))
        }));
        let remove = move || {
            self.removing.set_value(true);
            self.save(true);
        };
        let actions = live(move || {
            let in_conflict = self.conflict.read().is_some();
            all(vec![
                when(is_removable && !in_conflict, || {
                    button("button danger apart", "Remove", remove)
                }),
                button("button", "Cancel", move || self.close.run(())),
                when(in_conflict, || button("button", "Keep theirs", move || self.save(false))),
                submit_button("button primary", if in_conflict { "Save mine" } else { "Save" }),
            ])
        });
        let submit = move || {
            if self.conflict.read_untracked().is_none() {
                self.removing.set_value(false);
            }
            self.save(true);
        };
        self.form.view(rows, vec![actions], Box::new(submit))
    }
}

fn open(subject: &Subject, what: &str, parts: &[Part]) {
    let title = format!("{} of {}", format::capitalized(what), subject.name());
    let (subject, parts) = (subject.clone(), parts.to_vec());
    modal::open(&title, move || {
        let editor = Editor::new(Callback::new(|()| modal::close()));
        editor.start(&subject, &parts);
        editor.view()
    });
}

/// A pencil that opens the parts in a dialog, for those who may change them.
pub fn edit_button(subject: &Subject, what: &str, parts: Vec<Part>) -> AnyView {
    let needed = if parts.contains(&Part::Stewards) { Role::Owner } else { Role::Steward };
    let label = format!("Edit {}{what}", if subject.column.is_empty() { "" } else { "column " });
    let (subject, what) = (subject.clone(), what.to_owned());
    when(subject.holds(needed), || {
        icon_button(Glyph::PENCIL, &label, move || open(&subject, &what, &parts))
    })
}

/// Offers the aspect types that the subject lacks.
pub fn add_aspect(subject: &Subject) -> AnyView {
    let subject = subject.clone();
    live(move || {
        let types = catalog_types().map(|types| types.aspect_types.clone()).unwrap_or_default();
        let lacking: Vec<_> = types
            .into_iter()
            .filter(|kind| !subject.notes().aspects.contains_key(&kind.id))
            .collect();
        let is_offered = subject.holds(Role::Steward) && !lacking.is_empty();
        let subject = subject.clone();
        let choices = move || {
            let choice = |kind: &AspectTypeRecord| {
                let (subject, name, parts) =
                    (subject.clone(), aspect_name(&kind.id), [Part::Aspect(kind.id.clone())]);
                let glyph = if kind.restricted == Some(true) { Glyph::LOCK } else { Glyph::BOX };
                let about = span("muted", kind.description.as_deref().unwrap_or_default());
                all(vec![
                    glyph_button("row-link cell", glyph, &name.clone(), move || {
                        open(&subject, &name, &parts)
                    }),
                    about,
                ])
            };
            list("choices", lacking.iter().map(choice).collect())
        };
        when(is_offered, || {
            block(
                "",
                vec![glyph_button("button", Glyph::PLUS, "Add aspect", move || {
                    modal::open("Add an aspect", choices.clone())
                })],
            )
        })
    })
}
