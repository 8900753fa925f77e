//! Orders records so that a definition is sent no later than its uses.

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

/// Stages are sent in this order, and each keeps the order of the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Definitions,
    Terms,
    TermsWithLinks,
    Entries,
    /// Grants, lineage, deletions, and whatever follows a deletion of the same thing.
    Rest,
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
        let links = outline.terms.as_array().is_some_and(|terms| !terms.is_empty());
        Ok(match outline.kind.as_str() {
            _ if self.follows_deletion(id) => Stage::Rest,
            Some("user" | "group" | "aspect_type" | "policy_tag") => Stage::Definitions,
            Some("entry") if outline.entry_type != "term" => Stage::Entries,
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
        ]
        .map(|record| stager.stage(record).unwrap());
        use Stage::*;
        assert_eq!(stages, [Entries, Rest, Rest, Entries, TermsWithLinks, Terms, Definitions]);
    }
}
