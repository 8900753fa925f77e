//! Tiers: how exactly the query as a whole names an entry. No score outweighs a higher tier.

use cairn_shared::glossary::{TERM, Term};
use cairn_shared::search::Place;
use cairn_shared::syntax::{Predicate, Query, TextField};

use super::matching::Matcher;
use super::pasted;
use crate::error::Result;
use crate::index::{List, Posting, Space};
use crate::text::{Splitter, fold, number_forms, same_folded, squash};
use crate::tree::{Key, KeySet, ROOT};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    #[default]
    Words,
    /// A column has the query as its name.
    Column,
    /// Every word is in the name, or in a linked term.
    AllInName,
    /// The name, but for its number, a slip, or the path before it.
    NearlyTheName,
    /// The name or a synonym, however its words are joined.
    SameWords,
    /// The name as typed, in any letter case.
    Name,
    /// The name, after the end of its path.
    DottedName,
    Id,
}

/// The text of a query that asks for all of it, without its other predicates.
fn wanted_text(query: &Query) -> Vec<&str> {
    match query {
        Query::All(parts) => parts.iter().flat_map(wanted_text).collect(),
        Query::Text(text) | Query::Phrase(text) => vec![text],
        Query::Predicate(Predicate::Text(
            TextField::Name | TextField::DisplayName | TextField::Id,
            test,
        )) => vec![&test.text],
        Query::Any(_) | Query::Not(_) | Query::Predicate(_) => Vec::new(),
    }
}

/// The most parts that a dot in an entry's own name is taken to cut it into.
const NAME_PARTS: usize = 4;

const DEFINITIONS: usize = 3;

impl<'a> Matcher<'a> {
    /// Calls `raise` with each tier that each of the matches reaches.
    pub fn tiers(
        &self,
        query: &Query,
        matches: &KeySet,
        raise: &mut impl FnMut(Key, Tier),
    ) -> Result<()> {
        let wanted = wanted_text(query).join(" ");
        self.name_tiers(&wanted, matches, raise)?;
        // `profit and loss` is a name too, whatever the syntax makes of it.
        if wanted != self.typed.trim() {
            self.name_tiers(self.typed.trim(), matches, raise)?;
        }
        for name in &self.meant_names {
            self.each_with(Space::Name, name, matches, |key, _| raise(key, Tier::NearlyTheName))?;
        }
        for spelling in column_spellings(&wanted) {
            self.each_with(Space::Column, &spelling, matches, |key, _| raise(key, Tier::Column))?;
        }
        self.pasted.into_iter().for_each(|key| raise(key, Tier::Id));
        Ok(())
    }

    /// The terms that the query names, whatever else it asks of its hits.
    pub fn definitions(&self, query: &Query) -> Result<Vec<Term>> {
        let (view, mut terms) = (self.view, Vec::new());
        let name = squash(&wanted_text(query).join(" "));
        let meant = self
            .corrections
            .iter()
            .filter(|c| squash(&c.typed) == name)
            .map(|c| squash(&c.read_as));
        for form in number_forms(&name).into_iter().chain(meant).chain([name.clone()]) {
            self.each_with(Space::Name, &form, &view.sight.entries, |key, _| {
                terms.extend((view.state.tree.kind(key) == TERM).then_some(key));
            })?;
        }
        view.visible_in_order(terms)
            .into_iter()
            .take(DEFINITIONS)
            .map(|term| view.term(term))
            .collect()
    }

    /// The columns that have the query as their name, for the hits to show.
    pub fn exact_columns(&self, query: &Query) -> Result<Vec<List<'a>>> {
        let mut lists = Vec::new();
        for spelling in column_spellings(&wanted_text(query).join(" ")) {
            self.view.state.index.exact(Space::Column, &spelling, |list| lists.push(list))?;
        }
        Ok(lists)
    }

    fn each_with(
        &self,
        space: Space,
        text: &str,
        matches: &KeySet,
        mut each: impl FnMut(Key, Posting),
    ) -> Result<()> {
        let mut lists = Vec::new();
        self.view.state.index.exact(space, text, |list| lists.push(list))?;
        lists.iter().try_for_each(|list| {
            list.each(|key, posting| {
                if matches.contains(key as usize) {
                    each(key, posting);
                }
            })
        })
    }

    fn name_tiers(
        &self,
        text: &str,
        matches: &KeySet,
        raise: &mut impl FnMut(Key, Tier),
    ) -> Result<()> {
        let (tree, name) = (&self.view.state.tree, pasted::unquoted(text));
        let is_named = |key, name: &str| {
            same_folded(tree.node(key).name(), name) || same_folded(tree.node(key).segment(), name)
        };
        let squashed = squash(name);
        self.each_with(Space::Name, &squashed, matches, |key, posting| {
            let is_literal = posting.place() == Place::Name && is_named(key, name);
            raise(key, if is_literal { Tier::Name } else { Tier::SameWords });
        })?;
        for form in number_forms(&squashed) {
            self.each_with(Space::Name, &form, matches, |key, _| raise(key, Tier::NearlyTheName))?;
        }
        let parts = pasted::parts(text);
        for cut in (1..parts.len()).rev().take(NAME_PARTS) {
            let Some((path, own)) = parts.split_at_checked(cut) else { continue };
            let (path, own) = (squash(&path.concat()), own.join("."));
            self.each_with(Space::Name, &squash(&own), matches, |key, _| {
                let tier = match (
                    self.path_ends_with(key, &path),
                    is_named(key, pasted::unquoted(&own)),
                ) {
                    (true, true) => Tier::DottedName,
                    (true, false) => Tier::SameWords,
                    (false, _) => Tier::NearlyTheName,
                };
                raise(key, tier);
            })?;
        }
        Ok(())
    }

    /// Whether the nearest ancestors' segments, squashed together, are `path`.
    fn path_ends_with(&self, key: Key, path: &str) -> bool {
        let tree = &self.view.state.tree;
        let mut rest = Some(path);
        let mut ancestors = tree.upward(key).skip(1).take_while(|&above| above != ROOT);
        while let Some((unmatched, above)) =
            rest.filter(|rest| !rest.is_empty()).zip(ancestors.next())
        {
            rest = unmatched.strip_suffix(&squash(tree.node(above).segment()));
        }
        rest == Some("")
    }
}

/// `customer id` may be the column `customer_id`, `customerId` or `Customer ID`.
fn column_spellings(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    Splitter::default()
        .split(text, |run| words.extend(run.words().map(|(_, word)| word.to_owned())));
    let mut spellings =
        vec![fold(pasted::unquoted(text)), words.join("_"), words.concat(), words.join(" ")];
    spellings.sort();
    spellings.dedup();
    spellings.retain(|spelling| !spelling.is_empty());
    spellings
}
