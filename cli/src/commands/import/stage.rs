//! Orders records so that a definition is sent no later than its uses.

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};
use cairn_shared::glossary::TERM;
use cairn_shared::id::EntryId;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Stages are sent in this order, and each keeps the order of the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Definitions,
    Terms,
    /// The next stage's terms without their links, which may point to any later batch.
    Stubs,
    TermsWithLinks,
    Entries,
    /// Grants, lineage, the runs of jobs, deletions, and whatever follows a deletion of the same thing.
    Rest,
    /// Products and delegations, which rest on the grants of their owners and groups.
    Governance,
    /// Last, because entries may be older than the aspects that their type demands.
    EntryTypes,
}

/// The few fields that decide a record's stage. Judging the record is left to the server.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline {
    kind: Value,
    id: Value,
    #[serde(rename = "type")]
    entry_type: Value,
    terms: Value,
    added_terms: Value,
    removed_terms: Value,
    related: Value,
    replaced_by: Value,
    delete: Value,
}

#[derive(Default)]
pub struct Stager {
    deleted: HashSet<String>,
}

impl Stager {
    pub fn stage(&mut self, record: &str) -> Result<Stage> {
        ensure!(
            record.trim_start().starts_with('{'),
            "a record is a JSON object; write one a line, with no array around them"
        );
        let outline: Outline = serde_json::from_str(record).map_err(explain)?;
        let id = outline.id.as_str().unwrap_or_default();
        if outline.delete == true {
            self.deleted.insert(id.to_owned());
        }
        let lists =
            [&outline.terms, &outline.added_terms, &outline.removed_terms, &outline.related];
        let links = outline.replaced_by.is_string()
            || lists.iter().any(|list| list.as_array().is_some_and(|terms| !terms.is_empty()));
        let word = |value: &Value| value.as_str().map(str::to_ascii_lowercase);
        let is_term = word(&outline.entry_type).is_some_and(|kind| kind == TERM);
        Ok(match word(&outline.kind).as_deref() {
            Some("entry_type") => Stage::EntryTypes,
            Some("product" | "delegation" | "perimeter") => Stage::Governance,
            _ if self.follows_deletion(id) => Stage::Rest,
            Some("user" | "group" | "aspect_type" | "policy_tag") => Stage::Definitions,
            Some("entry") if !is_term => Stage::Entries,
            Some("entry") if links => Stage::TermsWithLinks,
            Some("entry") => Stage::Terms,
            _ => Stage::Rest,
        })
    }

    fn follows_deletion(&self, id: &str) -> bool {
        let ancestors = id.match_indices('.').filter_map(|(end, _)| id.get(..end));
        ancestors.chain([id]).any(|name| self.deleted.contains(name))
    }
}

/// A term's record without what names other terms.
pub fn stub(record: &str) -> Result<String> {
    let mut fields: Map<String, Value> = serde_json::from_str(record)?;
    for field in ["terms", "added_terms", "removed_terms", "related", "replaced_by", "columns"] {
        fields.remove(field);
    }
    Ok(Value::Object(fields).to_string())
}

pub fn entry_id(record: &str) -> Option<EntryId> {
    serde_json::from_str::<Outline>(record).ok()?.id.as_str()?.parse().ok()
}

/// The parser sees one line at a time, so its own line number would mislead.
fn explain(error: serde_json::Error) -> anyhow::Error {
    if error.is_eof() {
        return anyhow!("the record is not complete at the end of the line; write one a line");
    }
    anyhow!(
        "not a valid record: {}",
        error.to_string().replace(" at line 1 column ", " at column ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_follows_a_deletion_stays_behind_it() {
        let mut stager = Stager::default();
        let stages = [
            r#"{"kind":"entry","id":"pg:a.b"}"#,
            r#"{"kind":"entry","id":"pg:a","delete":true}"#,
            r#"{"kind":"entry","id":"pg:a.b"}"#,
            r#"{"kind":"entry","id":"pg:ab"}"#,
            r#"{"kind":"entry","id":"g:x","type":"term","terms":["g:y"]}"#,
            r#"{"kind":"entry","id":"g:y","type":"term"}"#,
            r#"{"kind":"group","id":"finance"}"#,
            r#"{"kind":"job_runs","id":"job:etl.load"}"#,
        ]
        .map(|record| stager.stage(record).unwrap());
        use Stage::*;
        assert_eq!(
            stages,
            [Entries, Rest, Rest, Entries, TermsWithLinks, Terms, Definitions, Rest]
        );
    }
}
