//! Suggesting terms for columns that have none: a column whose name is, or ends with, a term's name,
//! synonym or abbreviation.

use std::collections::BTreeSet;

use cairn_shared::access::Role;
use cairn_shared::glossary::{LinkSuggestion, LinkSuggestions, LinkSuggestionsRequest, TermStatus};
use hashbrown::HashMap;

use crate::access::Target;
use crate::error::Result;
use crate::index::Space;
use crate::paging;
use crate::text::{Splitter, number_forms, squash};
use crate::tree::{Key, keys};
use crate::view::View;

/// How many entries one request reads before it hands back a cursor.
const MOST_ENTRIES: usize = 1_000;

/// Shorter than this, such as `id`, a term says too little about a column that only ends with it.
const SHORTEST_ENDING: usize = 3;

#[derive(Default)]
struct Vocabulary {
    /// The terms, each with its own spelling, by what they are called.
    terms: HashMap<String, Vec<(Key, String)>>,
    /// Only endings of these lengths are looked up, which keeps long column names cheap.
    lengths: BTreeSet<usize>,
}

impl Vocabulary {
    fn add(&mut self, term: Key, spelling: &str) {
        let squashed = squash(spelling);
        for form in number_forms(&squashed).into_iter().chain([squashed]) {
            self.lengths.insert(form.len());
            self.terms.entry(form).or_default().push((term, spelling.to_owned()));
        }
    }

    /// The endings of a squashed name that are terms, the longest first, each with where it starts.
    fn endings(&self, name: &str) -> impl Iterator<Item = (usize, &Vec<(Key, String)>)> {
        let starts = self.lengths.range(..=name.len()).rev().map(|length| name.len() - length);
        starts.filter_map(|start| Some((start, self.terms.get(name.get(start..)?)?)))
    }

    /// Whether a column with this name may have a match. The index has lost its `camelCase` humps.
    fn may_match(&self, folded_name: &str) -> bool {
        self.endings(&squash(folded_name)).next().is_some()
    }

    /// The terms that a column's name ends with, the longest first, and whether that is all of it.
    fn matches(&self, name: &str, splitter: &mut Splitter) -> Vec<(&(Key, String), bool)> {
        let (mut joined, mut starts) = (String::new(), Vec::new());
        let mut add = |word: &str| {
            starts.push(joined.len());
            joined.push_str(word);
        };
        splitter.split(name, |run| match run.unspaced {
            true => add(run.whole()),
            false => run.words().for_each(|(_, word)| add(word)),
        });
        let is_telling = |start: usize| {
            starts.binary_search(&start).is_ok()
                && (start == 0 || joined.len() - start >= SHORTEST_ENDING)
        };
        let endings = self.endings(&joined).filter(|(start, _)| is_telling(*start));
        endings
            .flat_map(|(start, terms)| terms.iter().map(move |term| (term, start == 0)))
            .collect()
    }
}

impl View<'_> {
    fn vocabulary(&self, top: Key) -> Result<Vocabulary> {
        let mut vocabulary = Vocabulary::default();
        for key in self.terms_under(top) {
            let layers = self.layers(key)?;
            let term = layers.merged();
            if term.status != Some(TermStatus::Deprecated) {
                vocabulary.add(key, self.state.tree.node(key).name());
                term.other_names().for_each(|spelling| vocabulary.add(key, spelling));
            }
        }
        Ok(vocabulary)
    }

    fn suggest_in(
        &self,
        key: Key,
        vocabulary: &Vocabulary,
        found: &mut Vec<LinkSuggestion>,
    ) -> Result<()> {
        let (layers, splitter) = (self.layers(key)?, &mut Splitter::default());
        for (path, column) in
            layers.merged().columns_with_paths().filter(|(_, column)| column.notes.terms.is_empty())
        {
            let mut matches = vocabulary.matches(&column.name, splitter).into_iter();
            let Some(((term, matched), whole)) =
                matches.find(|((term, _), _)| !column.notes.removed_terms.contains(term))
            else {
                continue;
            };
            for term in self.linked_terms(&[*term])? {
                found.push(LinkSuggestion {
                    id: self.state.tree.id(key)?,
                    column: path.iter().map(|&name| name.to_owned()).collect(),
                    column_type: column.kind.clone().unwrap_or_default(),
                    column_description: column.description.clone().unwrap_or_default(),
                    term,
                    matched: matched.clone(),
                    whole,
                });
            }
        }
        Ok(())
    }

    pub(crate) fn link_suggestions(
        &self,
        request: &LinkSuggestionsRequest,
    ) -> Result<LinkSuggestions> {
        let limit = paging::limit(request.limit, 100)?;
        let span = self.outline.span(self.find_or_root(request.under.as_ref())?);
        let vocabulary = self.vocabulary(self.find_or_root(request.term.as_ref())?)?;
        let (mut found, mut lists) = (self.state.tree.empty_set(), Vec::new());
        self.state.index.prefixed(Space::Column, "", |name, list| {
            lists.extend(
                str::from_utf8(name).is_ok_and(|name| vocabulary.may_match(name)).then_some(list),
            );
        })?;
        lists.iter().try_for_each(|list| list.mark(&mut found))?;
        let mut candidates = self.visible_in_order(
            keys(&found).filter(|&key| span.contains(&self.outline.place(key).rank)),
        );
        self.skip_to_cursor(&mut candidates, request.cursor.as_deref())?;
        candidates.retain(|&key| self.may(Role::Steward, &Target::Entry(key)));

        let (mut suggestions, mut read) = (Vec::new(), 0);
        for &key in candidates.iter().take(MOST_ENTRIES) {
            self.suggest_in(key, &vocabulary, &mut suggestions)?;
            read += 1;
            if suggestions.len() >= limit {
                break;
            }
        }
        let next = paging::end_page(&mut candidates, read, |&last| self.state.tree.id(last))?;
        Ok(LinkSuggestions { suggestions, next })
    }
}
