//! What a contract says and Cairn does not keep, gathered so that the report is short and complete.

use std::collections::{BTreeMap, BTreeSet};

use serde_ignored::Path;

use crate::counted;

const MOST_NAMES: usize = 40;
const NAME_CHARS: usize = 60;

/// Sections that readers ask after, with what stands in their place.
const SECTIONS: [(&str, &str); 4] = [
    ("team", "The team: the product's owners and stewards are those with a grant on it."),
    ("price", "The price."),
    ("support", "The support channels."),
    ("servers", "The servers, which only lead to the tables."),
];

#[derive(Default)]
pub(super) struct LeftOut {
    pub quality_rules: usize,
    /// By the title that they are listed under.
    names: BTreeMap<&'static str, BTreeSet<String>>,
    sections: BTreeSet<&'static str>,
}

/// The key of the nearest mapping that holds something.
fn holder<'a>(path: &'a Path<'a>) -> &'a str {
    match path {
        Path::Root => "",
        Path::Map { key, .. } => key,
        Path::Seq { parent, .. }
        | Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => holder(parent),
    }
}

impl LeftOut {
    pub fn path(&mut self, path: &Path<'_>) {
        if let Path::Map { parent, key } = path {
            self.key(holder(parent), key);
        }
    }

    /// `holder` is the key above this one, and empty at the top of the contract.
    pub fn key(&mut self, holder: &str, key: &str) {
        let section = if holder.is_empty() { key } else { holder };
        if let Some((_, text)) = SECTIONS.iter().find(|(name, _)| *name == section) {
            self.sections.insert(text);
            return;
        }
        let title = match (holder, key) {
            ("", "apiVersion" | "kind") => return,
            ("roles", "firstLevelApprovers" | "secondLevelApprovers") => {
                self.sections
                    .insert("The approvers of roles: requests go to the product's owners.");
                return;
            }
            ("schema", _) => "Of tables",
            ("properties" | "items", _) => "Of columns",
            ("roles", _) => "Of roles",
            ("slaProperties", _) => "Of service levels",
            _ => "Of the contract",
        };
        self.name(title, key);
    }

    pub fn name(&mut self, title: &'static str, name: &str) {
        let names = self.names.entry(title).or_default();
        if names.len() <= MOST_NAMES {
            names.insert(name.chars().take(NAME_CHARS).collect());
        }
    }

    pub fn into_list(self) -> Vec<String> {
        let rules = counted(self.quality_rules, "quality rule.", "quality rules.");
        let named = self.names.into_iter().rev().map(|(title, names)| {
            let more = if names.len() > MOST_NAMES { " and more" } else { "" };
            let quoted = names.iter().take(MOST_NAMES).map(|name| format!("`{name}`"));
            format!("{title}: {}{more}.", quoted.collect::<Vec<_>>().join(", "))
        });
        let sections = self.sections.into_iter().map(str::to_owned);
        (self.quality_rules > 0).then_some(rules).into_iter().chain(sections).chain(named).collect()
    }
}
