//! From a query to the set of visible entries that match it.

use std::collections::BTreeSet;

use cairn_shared::limits;
use cairn_shared::search::Correction;
use cairn_shared::syntax::{Predicate, Query, SyntaxError, TextField};

use super::source::Source;
use super::words::Word;
use crate::error::Result;
use crate::tree::{Key, KeySet};
use crate::view::View;

/// Looking for what a word might have meant is slow, so a query gets only so many tries.
const GUESSES: usize = 8;

/// One query being answered. While it matches, it gathers what ranking and the hits will need.
pub(super) struct Matcher<'a> {
    pub view: &'a View<'a>,
    /// The query as it was typed.
    pub typed: &'a str,
    /// The last word, if the person may still be typing it.
    pub unfinished: Option<&'a str>,
    /// The visible entry whose id the whole query is.
    pub pasted: Option<Key>,
    /// The words that count towards the score.
    pub words: Vec<Word<'a>>,
    /// What predicates matched, to be shown in the hits.
    pub evidence: Vec<Source<'a>>,
    /// Whole names that the query was probably a slip for, squashed.
    pub meant_names: Vec<String>,
    /// The entries that are close in meaning, if the hits were ranked by meaning too.
    pub similar: Option<Vec<Key>>,
    pub highlight: BTreeSet<String>,
    pub corrections: Vec<Correction>,
    pub guesses_left: usize,
    pub quote_checks_left: usize,
}

/// Whether matching has to read entries, and so had better come once the set is small.
fn reads_entries(query: &Query) -> bool {
    match query {
        Query::All(parts) | Query::Any(parts) => parts.iter().any(reads_entries),
        Query::Not(inner) => reads_entries(inner),
        Query::Phrase(_) | Query::Predicate(Predicate::Text(TextField::Description, _)) => true,
        Query::Text(_) | Query::Predicate(_) => false,
    }
}

impl<'a> Matcher<'a> {
    pub fn new(view: &'a View<'a>, typed: &'a str, is_unfinished: bool) -> Self {
        Self {
            view,
            typed,
            unfinished: typed
                .rsplit(|c: char| !c.is_alphanumeric())
                .next()
                .filter(|_| is_unfinished),
            pasted: typed.trim().parse().ok().and_then(|id| view.find(&id).ok()),
            words: Vec::new(),
            evidence: Vec::new(),
            meant_names: Vec::new(),
            similar: None,
            highlight: BTreeSet::new(),
            corrections: Vec::new(),
            guesses_left: GUESSES,
            quote_checks_left: limits::QUERY_QUOTE_CHECKS,
        }
    }

    /// An id is a valid query even where its system is also the name of a predicate.
    pub fn or_pasted_id(&self, parsed: Result<Query, SyntaxError>) -> Result<Query> {
        Ok(parsed.or_else(|error| self.pasted.map(|_| Query::Any(Vec::new())).ok_or(error))?)
    }

    /// Forgets what an attempt at hybrid search has gathered, if there was one.
    pub fn start_again(&mut self) {
        if self.similar.is_some() {
            *self = Self::new(self.view, self.typed, self.unfinished.is_some());
        }
    }

    pub fn matches(&mut self, query: &Query) -> Result<KeySet> {
        let mut found = self.narrow(query, self.view.sight.entries.clone(), true)?;
        found.extend(self.pasted.map(|key| key as usize));
        Ok(found)
    }

    pub fn into_notes(self) -> (Vec<String>, Vec<Correction>) {
        (self.highlight.into_iter().collect(), self.corrections)
    }

    /// The part of `within` that matches. What is not `wanted` stands under a NOT: it is matched
    /// strictly, and adds nothing to scores or highlights.
    pub fn narrow(&mut self, query: &Query, mut within: KeySet, wanted: bool) -> Result<KeySet> {
        if within.is_clear() {
            return Ok(within);
        }
        match query {
            Query::All(parts) => {
                let (slow, quick): (Vec<_>, Vec<_>) =
                    parts.iter().partition(|part| reads_entries(part));
                quick
                    .into_iter()
                    .chain(slow)
                    .try_fold(within, |within, part| self.narrow(part, within, wanted))
            }
            Query::Any(parts) => {
                parts.iter().try_fold(self.view.state.tree.empty_set(), |mut found, part| {
                    found.union_with(&self.narrow(part, within.clone(), wanted)?);
                    Ok(found)
                })
            }
            Query::Not(inner) => {
                within.difference_with(&self.narrow(inner, within.clone(), !wanted)?);
                Ok(within)
            }
            Query::Text(text) => self.text(text, within, wanted),
            Query::Phrase(text) => self.phrase(text, within, wanted),
            Query::Predicate(predicate) => self.predicate(predicate, within, wanted),
        }
    }
}
