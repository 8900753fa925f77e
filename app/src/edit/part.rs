//! The things that a form edits as one, and the API's fields that each stands for.

use std::collections::BTreeMap;

use cairn_shared::classification::Classification;
use cairn_shared::entry::{DOMAIN_LABEL, LAYER_LABEL, Medallion};
use cairn_shared::glossary::{TERM, TermStatus};
use cairn_shared::search::{Facet, SearchPage};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::Subject;
use super::aspect::{aspect_form, aspect_name};
use crate::form::{self, Form, Slot, Source, prune};
use crate::format;
use crate::remote::Remote;
use crate::ui::parts::{all, block, keyed, when};

const TERMS: Source = Source::Entries(&[TERM]);

#[derive(Clone, PartialEq)]
pub enum Part {
    Name,
    Description,
    Definition,
    Classification,
    Synonyms,
    Abbreviations,
    Status,
    ReplacedBy,
    Domain,
    Layer,
    Labels,
    Terms,
    Related,
    Owners,
    Stewards,
    Aspect(String),
}

/// Values by the API's name for their field. What is not set is absent.
pub type Fields = BTreeMap<String, Value>;

fn texts<T: ToString>(items: &[T]) -> Value {
    items.iter().map(T::to_string).collect()
}

fn choices(unset: &str, words: impl Iterator<Item = &'static str>) -> Vec<(Value, String)> {
    let words = words.map(|word| (word.into(), format::capitalized(word)));
    [(Value::Null, unset.to_owned())].into_iter().chain(words).collect()
}

impl Part {
    /// Its field (for a set, what its fields start with) and its label.
    fn key_and_label(&self) -> (&'static str, &'static str) {
        match self {
            Self::Name => ("name", "Name"),
            Self::Description => ("description", "Description"),
            Self::Definition => ("description", "Definition"),
            Self::Classification => ("classification", "Classification"),
            Self::Synonyms => ("synonyms", "Synonyms"),
            Self::Abbreviations => ("abbreviations", "Abbreviations"),
            Self::Status => ("status", "Status"),
            Self::ReplacedBy => ("replaced_by", "Replaced by"),
            Self::Domain => ("label:domain", "Domain"),
            Self::Layer => ("label:layer", "Layer"),
            Self::Labels => ("label", "Labels"),
            Self::Terms => ("term", "Business terms"),
            Self::Related => ("related", "Related terms"),
            Self::Owners => ("owner", "Owners"),
            Self::Stewards => ("steward", "Stewards"),
            Self::Aspect(_) => ("aspects", "Aspect"),
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Aspect(kind) => aspect_name(kind),
            _ => self.key_and_label().1.to_owned(),
        }
    }

    /// Whether it is many fields, each of which is added and removed alone.
    pub fn is_set(&self) -> bool {
        matches!(self, Self::Labels | Self::Terms | Self::Related | Self::Owners | Self::Stewards)
    }

    pub fn slot(&self, form: Form) -> Slot {
        let slot = form.slot(self.key_and_label().0, &self.label());
        if let Self::Aspect(kind) = self { slot.at(kind, &self.label()) } else { slot }
    }

    /// Its value as a form holds it.
    pub fn read(&self, subject: &Subject) -> Value {
        let (entry, notes) = (&subject.entry, subject.notes());
        let optional = |text: Option<&str>| text.map_or(Value::Null, Value::from);
        match self {
            Self::Name => entry.name.as_str().into(),
            Self::Description | Self::Definition => notes.description.into(),
            Self::Classification => {
                let level =
                    notes.classification.filter(|level| *level != Classification::Unclassified);
                optional(level.map(Classification::as_str))
            }
            Self::Synonyms => texts(&entry.synonyms),
            Self::Abbreviations => texts(&entry.abbreviations),
            Self::Status => optional(entry.status.map(TermStatus::as_str)),
            Self::ReplacedBy => {
                optional(entry.replaced_by.as_ref().map(ToString::to_string).as_deref())
            }
            Self::Domain => optional(notes.labels.get(DOMAIN_LABEL).map(String::as_str)),
            Self::Layer => optional(notes.labels.get(LAYER_LABEL).map(String::as_str)),
            Self::Labels => subject
                .free_labels()
                .map(|(key, value)| json!({ "key": key, "value": value }))
                .collect(),
            Self::Terms => texts(notes.terms),
            Self::Related => texts(&entry.related),
            Self::Owners => texts(&entry.own_owners),
            Self::Stewards => texts(&entry.own_stewards),
            Self::Aspect(kind) => {
                notes.aspects.get(kind).cloned().map_or(Value::Null, Value::Object)
            }
        }
    }

    /// Adds the fields that a form's value stands for.
    pub fn add_fields(&self, mut value: Value, fields: &mut Fields) {
        let key = self.key_and_label().0;
        let items = value.as_array().cloned().unwrap_or_default();
        match self {
            Self::Labels => {
                for pair in items {
                    let text = |part| pair.get(part).map(format::value).unwrap_or_default();
                    if !text("key").trim().is_empty() {
                        fields
                            .insert(format!("{key}:{}", text("key").trim()), text("value").into());
                    }
                }
            }
            _ if self.is_set() => {
                for id in items {
                    fields.insert(format!("{key}:{}", format::value(&id)), true.into());
                }
            }
            Self::Aspect(kind) if value.is_object() => {
                _ = fields.insert(format!("aspect:{kind}"), value)
            }
            _ => {
                if prune(&mut value) {
                    fields.insert(key.to_owned(), value);
                }
            }
        }
    }

    /// Makes a form's value ready to send: an aspect is there even if all its fields are blank.
    pub fn tidy(&self, form: Form) {
        if let Self::Aspect(_) = self {
            let slot = self.slot(form);
            let mut aspect = slot.peek();
            slot.set(if prune(&mut aspect) { aspect } else { json!({}) });
        }
    }

    pub fn row(&self, form: Form) -> AnyView {
        let slot = self.slot(form);
        let (hint, control) = match self {
            Self::Name => ("", form::input(slot, "text")),
            Self::Description | Self::Definition => ("", form::markdown_input(slot)),
            Self::Classification => {
                let levels = Classification::ALL.iter().skip(1).map(|level| level.as_str());
                ("Lowering it takes an owner.", form::select(slot, choices("Not set here", levels)))
            }
            Self::Synonyms => {
                ("Searching for any of them finds this.", form::words(slot, Vec::new()))
            }
            Self::Abbreviations => ("", form::words(slot, Vec::new())),
            Self::Status => (
                "",
                form::select(
                    slot,
                    choices("Not set", TermStatus::ALL.iter().map(|status| status.as_str())),
                ),
            ),
            Self::ReplacedBy => {
                let is_asked = move || {
                    form.text("status") == TermStatus::Deprecated.as_str() || !slot.peek().is_null()
                };
                let row = move || slot.row("The term to use instead.", form::pick_one(slot, TERMS));
                return keyed(move || is_asked().to_string(), move || when(is_asked(), row));
            }
            Self::Domain => {
                let all = Remote::<SearchPage>::new(|| Some("/search?limit=1".to_owned()));
                let known = move || {
                    let domains =
                        all.value().and_then(|page| page.facets.get(&Facet::Domain).cloned());
                    domains.into_iter().flatten().map(|domain| domain.value).collect()
                };
                (
                    "Left blank, it is the parent's. Everything below inherits it.",
                    form::suggesting(slot, known),
                )
            }
            Self::Layer => (
                "",
                form::select(
                    slot,
                    choices("As the parent's", Medallion::ALL.iter().map(|layer| layer.as_str())),
                ),
            ),
            Self::Labels => {
                let pair = |pair: Slot, _| {
                    let side = |key| pair.at(key, &format!("{} {key}", pair.label()));
                    block(
                        "form-pair",
                        vec![form::input(side("key"), "text"), form::input(side("value"), "text")],
                    )
                };
                return slot.group(
                    "Each is a key and a value, such as team and pricing.",
                    vec![form::items(slot, "label", 0, Value::Null, pair)],
                );
            }
            Self::Terms | Self::Related => ("", form::pick_many(slot, TERMS)),
            Self::Owners => (
                "They decide who gets access. Owners of a parent stay owners.",
                form::pick_many(slot, Source::People),
            ),
            Self::Stewards => {
                ("They edit the metadata, and get no data.", form::pick_many(slot, Source::People))
            }
            Self::Aspect(kind) => return all(vec![aspect_form(slot, kind), slot.fault()]),
        };
        slot.row(hint, control)
    }
}
