//! Predicates. Most are answered from the tree in memory, for the entries still in question.

use cairn_shared::Time;
use cairn_shared::access::Principal;
use cairn_shared::syntax::{Predicate, TextField, TextTest, TimeField};
use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use memchr::memmem::Finder;

use super::matching::Matcher;
use super::source::{Likeness, Source, Via};
use crate::error::Result;
use crate::index::Space;
use crate::text::{fold, fold_into, squash};
use crate::tree::{Key, KeySet, ROOT, Tag, keys};
use crate::view::View;
use cairn_shared::glossary::TERM;

/// A [`TextTest`] that ignores letter case and accents.
pub(super) struct Needle {
    finder: Finder<'static>,
    whole: bool,
    buffer: String,
}

impl Needle {
    pub fn new(test: &TextTest) -> Self {
        Self {
            finder: Finder::new(&fold(&test.text)).into_owned(),
            whole: test.whole,
            buffer: String::new(),
        }
    }

    pub fn accepts(&mut self, text: &str) -> bool {
        fold_into(&mut self.buffer, text);
        self.accepts_folded(self.buffer.as_bytes())
    }

    pub fn accepts_folded(&self, text: &[u8]) -> bool {
        if self.whole { text == self.finder.needle() } else { self.finder.find(text).is_some() }
    }
}

impl View<'_> {
    pub(super) fn having(&self, within: KeySet, mut test: impl FnMut(Key) -> bool) -> KeySet {
        let mut found = KeySet::with_capacity(within.len());
        found.extend(keys(&within).filter(|&key| test(key)).map(|key| key as usize));
        found
    }

    pub(crate) fn tagged(&self, within: KeySet, test: impl FnMut(&Tag) -> bool) -> KeySet {
        let (tree, tags) = (&self.state.tree, self.state.tree.tags.matching(test));
        self.having(within, |key| {
            tree.node(key).tags().iter().any(|&tag| tags.contains(tag as usize))
        })
    }

    /// The visible entries that have an owner whose position in the outline passes a test.
    pub(super) fn owned_by(&self, test: impl Fn(u32) -> bool) -> KeySet {
        let scopes = self.outline.scopes.iter().enumerate();
        let scopes: FixedBitSet =
            scopes.filter(|(_, s)| s.owners.iter().any(|&o| test(o))).map(|(at, _)| at).collect();
        self.having(self.sight.entries.clone(), |key| {
            scopes.contains(self.outline.place(key).scope as usize)
        })
    }

    /// Tests each entry by one of its ancestors, once for each ancestor.
    fn by_ancestor(
        &self,
        within: KeySet,
        ancestor: impl Fn(Key) -> Key,
        mut test: impl FnMut(Key) -> bool,
    ) -> KeySet {
        let mut known = HashMap::new();
        self.having(within, |key| {
            *known.entry(ancestor(key)).or_insert_with_key(|&above| test(above))
        })
    }

    fn with_owner(&self, test: &TextTest) -> KeySet {
        let (mut needle, people) = (Needle::new(test), &self.state.people);
        let is_wanted = |owner: &Principal| match test.text.eq_ignore_ascii_case("me") {
            true => self.sight.actor.principals.contains(owner),
            false if test.text.contains(':') => needle.accepts(&owner.to_string()),
            false => needle.accepts(owner.id()) || needle.accepts(people.name(owner)),
        };
        let wanted: Vec<bool> = self.outline.owners.iter().map(is_wanted).collect();
        self.owned_by(|owner| wanted.get(owner as usize) == Some(&true))
    }
}

impl Matcher<'_> {
    pub fn predicate(
        &mut self,
        predicate: &Predicate,
        within: KeySet,
        wanted: bool,
    ) -> Result<KeySet> {
        let (view, tree) = (self.view, &self.view.state.tree);
        Ok(match predicate {
            Predicate::Text(field, test) => self.text_predicate(*field, test, within, wanted)?,
            Predicate::Label { key, value } => {
                let (mut key_test, mut value_test) =
                    (Needle::new(key), value.as_ref().map(Needle::new));
                view.tagged(within, |tag| {
                    matches!(tag, Tag::Label { key, value }
                        if key_test.accepts(key) && value_test.as_mut().is_none_or(|test| test.accepts(value)))
                })
            }
            Predicate::HasAspect(test) => self.keep(self.with_aspect(test)?, within, wanted)?,
            Predicate::AspectValue { path, comparison } => {
                self.keep(self.with_aspect_value(path, comparison)?, within, wanted)?
            }
            Predicate::Classification(level) => view.having(within, |key| {
                level.operator.accepts(view.classification(key).cmp(&level.value))
            }),
            Predicate::Time(field, comparison) => view.having(within, |key| {
                let seconds = match field {
                    TimeField::Created => tree.node(key).created_seconds(),
                    TimeField::Updated => tree.node(key).updated_seconds(),
                };
                Time::from_timestamp(seconds.into(), 0).is_some_and(|time| comparison.accepts(time))
            }),
        })
    }
}

impl<'a> Matcher<'a> {
    /// Narrows to what the sources have, and lets the hits show it.
    fn keep(
        &mut self,
        mut sources: Vec<Source<'a>>,
        mut within: KeySet,
        wanted: bool,
    ) -> Result<KeySet> {
        within.intersect_with(&self.visible(&sources)?);
        if wanted {
            self.evidence.append(&mut sources);
        }
        Ok(within)
    }

    fn text_predicate(
        &mut self,
        field: TextField,
        test: &TextTest,
        within: KeySet,
        wanted: bool,
    ) -> Result<KeySet> {
        let (view, tree) = (self.view, &self.view.state.tree);
        let (mut needle, mut id) = (Needle::new(test), String::new());
        // An id may be given with or without its system.
        let mut accepts_id = |needle: &mut Needle, key: Key| {
            id.clear();
            tree.write_id(key, &mut id);
            needle.accepts(&id)
                || (test.whole && id.split_once(':').is_some_and(|(_, path)| needle.accepts(path)))
        };
        if wanted && matches!(field, TextField::Name | TextField::DisplayName | TextField::Column) {
            self.highlight.insert(fold(&test.text));
        }
        let parent = |key| tree.node(key).parent();
        Ok(match field {
            TextField::Name => view.having(within, |key| {
                let node = tree.node(key);
                needle.accepts(node.segment())
                    || (node.name() != node.segment() && needle.accepts(node.name()))
            }),
            TextField::DisplayName => {
                view.having(within, |key| needle.accepts(tree.node(key).name()))
            }
            TextField::Id => view.having(within, |key| accepts_id(&mut needle, key)),
            TextField::Parent => view.by_ancestor(within, parent, |above| {
                parent(above) != ROOT
                    && (accepts_id(&mut needle, above)
                        || needle.accepts(tree.node(above).segment()))
            }),
            TextField::Project => {
                let project = |key| {
                    tree.upward(key).find(|&above| parent(parent(above)) == ROOT).unwrap_or(key)
                };
                view.by_ancestor(within, project, |above| {
                    needle.accepts(tree.node(above).segment())
                })
            }
            TextField::System => view.by_ancestor(
                within,
                |key| view.outline.scope(key).system,
                |system| needle.accepts(tree.node(system).segment()),
            ),
            TextField::Type => {
                view.tagged(within, |tag| matches!(tag, Tag::Type(kind) if needle.accepts(kind)))
            }
            TextField::Location => {
                view.tagged(within, |tag| matches!(tag, Tag::Location(at) if needle.accepts(at)))
            }
            TextField::Domain => view.having(within, |key| {
                view.domain(key).is_some_and(|domain| needle.accepts(domain))
            }),
            TextField::Layer => view.having(within, |key| {
                view.outline
                    .layer(key, tree.node(key))
                    .is_some_and(|layer| needle.accepts(layer.as_str()))
            }),
            TextField::Owner => &view.with_owner(test) & &within,
            TextField::Description => self.description(test, within, wanted)?,
            TextField::Column => {
                let mut sources = Vec::new();
                let start = if test.whole { fold(&test.text) } else { String::new() };
                view.state.index.prefixed(Space::Column, &start, |name, list| {
                    sources.extend(
                        needle
                            .accepts_folded(name)
                            .then(|| Source::new(list, Via::Word, Likeness::Same)),
                    );
                })?;
                self.keep(sources, within, wanted)?
            }
            TextField::Term => {
                let mut named = Vec::new();
                self.exact(
                    Space::Name,
                    &squash(&test.text),
                    Via::WholeName,
                    Likeness::Same,
                    &mut named,
                )?;
                let named = self.visible(&named)?;
                let all_terms = view.tagged(
                    view.sight.entries.clone(),
                    |tag| matches!(tag, Tag::Type(kind) if kind == TERM),
                );
                // A whole id names one term, not every term whose id starts with it.
                let by_id = test
                    .text
                    .parse()
                    .ok()
                    .and_then(|id| view.find(&id).ok())
                    .filter(|&key| tree.kind(key) == TERM);
                let terms = view.having(all_terms, |term| match by_id {
                    Some(key) => term == key,
                    None if test.text.contains([':', '.']) && accepts_id(&mut needle, term) => true,
                    None => {
                        let node = tree.node(term);
                        named.contains(term as usize)
                            || needle.accepts(node.name())
                            || needle.accepts(node.segment())
                    }
                });
                let mut sources = Vec::new();
                self.linked_to(&terms, &mut sources)?;
                self.keep(sources, within, wanted)?
            }
        })
    }
}
