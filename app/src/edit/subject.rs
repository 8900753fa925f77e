use std::collections::BTreeMap;
use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::classification::Classification;
use cairn_shared::entry::{Aspect, Column, Entry};
use cairn_shared::id::EntryId;

/// What is being edited: an entry, or one of its columns.
#[derive(Clone)]
pub struct Subject {
    pub entry: Arc<Entry>,
    /// The names on the way down to the column; empty for the entry itself.
    pub column: Vec<String>,
}

/// What entries and columns both have.
pub struct Notes<'a> {
    pub description: &'a str,
    pub classification: Option<Classification>,
    pub labels: &'a BTreeMap<String, String>,
    pub terms: &'a [EntryId],
    pub aspects: &'a BTreeMap<String, Aspect>,
}

impl Subject {
    pub fn of(entry: &Arc<Entry>) -> Self {
        Self { entry: entry.clone(), column: Vec::new() }
    }

    pub fn holds(&self, role: Role) -> bool {
        self.entry.roles.contains(&role)
    }

    pub fn name(&self) -> String {
        if self.column.is_empty() { self.entry.name.clone() } else { self.column.join(".") }
    }

    fn find_column(&self) -> Option<&Column> {
        let (mut level, mut found) = (&self.entry.columns, None);
        for name in &self.column {
            let column = level.iter().find(|column| column.name == *name)?;
            (level, found) = (&column.fields, Some(column));
        }
        found
    }

    pub fn notes(&self) -> Notes<'_> {
        match self.find_column() {
            Some(Column { description, classification, labels, terms, aspects, .. }) => {
                Notes { description, classification: *classification, labels, terms, aspects }
            }
            None => {
                let Entry { description, own_classification, labels, terms, aspects, .. } =
                    &*self.entry;
                Notes { description, classification: *own_classification, labels, terms, aspects }
            }
        }
    }

    /// The labels, less those that are shown as an entry's domain and layer.
    pub fn free_labels(&self) -> impl Iterator<Item = (&String, &String)> {
        let labels = self.notes().labels.iter();
        labels.filter(|(key, value)| {
            !self.column.is_empty() || !crate::format::is_built_in_label(key, value)
        })
    }

    /// What to call the terms and people that the entry names.
    pub fn names(&self) -> BTreeMap<String, String> {
        let mut names = BTreeMap::new();
        for term in &self.entry.linked_terms {
            names.insert(term.id.to_string(), term.name.clone());
        }
        for party in self.entry.owners.iter().chain(&self.entry.stewards) {
            names.insert(party.principal.to_string(), party.name.clone());
        }
        names
    }
}
