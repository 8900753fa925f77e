//! Counting the matches by facet, and narrowing them by ticked values.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cairn_shared::classification::Classification;
use cairn_shared::entry::Medallion;
use cairn_shared::search::{Facet, FacetValue, Filter};

use crate::error::Result;
use crate::tree::{Key, KeySet, Tag, TagId, keys};
use crate::view::View;

/// How many values of a facet are given, besides the ticked ones.
const MOST_VALUES: usize = 20;

pub(super) type Facets = BTreeMap<Facet, Vec<FacetValue>>;

/// Counts by number, with a list of the numbers seen so that reading them back skips the rest.
struct Tally {
    counts: Vec<u32>,
    seen: Vec<u32>,
}

impl Tally {
    fn new(len: usize) -> Self {
        Self { counts: vec![0; len], seen: Vec::new() }
    }

    #[inline]
    fn add(&mut self, number: u32, amount: u32) {
        if let Some(count) = self.counts.get_mut(number as usize) {
            if *count == 0 {
                self.seen.push(number);
            }
            *count += amount;
        }
    }

    fn values<'a>(
        &self,
        value: impl Fn(u32) -> Option<Value<'a>>,
    ) -> Vec<(Reverse<u32>, Value<'a>)> {
        self.iter().filter_map(|(number, count)| Some((Reverse(count), value(number)?))).collect()
    }

    fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.seen.iter().filter_map(|&number| Some((number, *self.counts.get(number as usize)?)))
    }
}

struct Counts {
    tags: Tally,
    scopes: Tally,
    levels: Tally,
    domains: Tally,
    layers: Tally,
}

/// One value of a facet. Ties between counts break by this order, which hidden things cannot move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value<'a> {
    Text(&'a str),
    Label(&'a str, &'a str),
    Owner(u32),
    Term { rank: u32, key: Key },
}

impl View<'_> {
    /// The matches that pass the filters, and the facets. A facet's counts leave out its own
    /// filters, so they say what ticking one more value would add.
    pub(super) fn filter_and_count(
        &self,
        matches: KeySet,
        filters: &[Filter],
    ) -> Result<(KeySet, Facets)> {
        let ticked = |facet| -> Vec<&str> {
            filters.iter().filter(|f| f.facet == facet).map(|f| f.value.as_str()).collect()
        };
        let filtered = Facet::ALL.iter().copied().filter(|&facet| !ticked(facet).is_empty());
        let passing: Vec<(Facet, KeySet)> = filtered
            .map(|facet| (facet, self.passing(facet, &ticked(facet), matches.clone())))
            .collect();
        let narrowed = |except: Option<Facet>| {
            let others = passing.iter().filter(|(facet, _)| Some(*facet) != except);
            others.fold(matches.clone(), |within, (_, passing)| &within & passing)
        };
        let found = narrowed(None);
        let counts = self.count(&found);
        let values = |&facet| {
            let ticked = ticked(facet);
            let own = (!ticked.is_empty()).then(|| self.count(&narrowed(Some(facet))));
            Ok((facet, self.top_values(facet, own.as_ref().unwrap_or(&counts), &ticked)?))
        };
        let facets = Facet::ALL.iter().map(values).collect::<Result<_>>()?;
        Ok((found, facets))
    }

    fn passing(&self, facet: Facet, ticked: &[&str], matches: KeySet) -> KeySet {
        let is_ticked = |value| {
            self.facet_value(value, 0).is_ok_and(|shown| ticked.contains(&shown.value.as_str()))
        };
        let is_any_case = |text: &str| ticked.iter().any(|value| value.eq_ignore_ascii_case(text));
        match facet {
            Facet::System => self.having(matches, |key| {
                is_any_case(self.state.tree.node(self.outline.scope(key).system).segment())
            }),
            Facet::Classification => {
                self.having(matches, |key| is_any_case(self.classification(key).as_str()))
            }
            Facet::Domain => self.having(matches, |key| {
                self.domain(key).is_some_and(|domain| ticked.contains(&domain))
            }),
            Facet::Layer => self.having(matches, |key| {
                let layer = self.outline.layer(key, self.state.tree.node(key));
                layer.is_some_and(|layer| is_any_case(layer.as_str()))
            }),
            Facet::Owner => {
                let owners: Vec<u32> = (0..self.outline.owners.len() as u32)
                    .filter(|&at| is_ticked(Value::Owner(at)))
                    .collect();
                &self.owned_by(|owner| owners.contains(&owner)) & &matches
            }
            Facet::Type => {
                self.tagged(matches, |tag| matches!(tag, Tag::Type(kind) if is_any_case(kind)))
            }
            Facet::Labels => self.tagged(matches, |tag| {
                let Tag::Label { key, value } = tag else { return false };
                let mut rests = ticked.iter().filter_map(|text| text.strip_prefix(key));
                rests.any(|rest| rest.strip_prefix('=') == Some(value))
            }),
            Facet::Terms => {
                let terms: Vec<Key> =
                    ticked.iter().filter_map(|id| self.find(&id.parse().ok()?).ok()).collect();
                self.tagged(matches, |tag| matches!(tag, Tag::Term(term) if terms.contains(term)))
            }
        }
    }

    fn count(&self, matches: &KeySet) -> Counts {
        let (tree, outline) = (&*self.state.tree, &*self.outline);
        let mut tags = Tally::new(tree.tags.len());
        let (mut scopes, mut levels) =
            (Tally::new(outline.scopes.len()), Tally::new(Classification::ALL.len()));
        let (mut domains, mut layers) =
            (Tally::new(tree.tags.len()), Tally::new(Medallion::ALL.len()));
        for key in keys(matches) {
            let node = tree.node(key);
            node.tags().iter().for_each(|&tag| tags.add(tag, 1));
            scopes.add(outline.place(key).scope, 1);
            levels.add(outline.classification(key, node) as u32, 1);
            outline.domain(key, node).into_iter().for_each(|domain| domains.add(domain, 1));
            outline.layer(key, node).into_iter().for_each(|layer| layers.add(layer as u32, 1));
        }
        Counts { tags, scopes, levels, domains, layers }
    }

    fn tag_value(&self, facet: Facet, tag: TagId) -> Option<Value<'_>> {
        match (facet, self.state.tree.tags.get(tag)?) {
            (Facet::Type, Tag::Type(kind)) => Some(Value::Text(kind)),
            (Facet::Domain, Tag::Label { value, .. }) => Some(Value::Text(value)),
            (Facet::Labels, Tag::Label { key, value }) => Some(Value::Label(key, value)),
            (Facet::Terms, &Tag::Term(key)) if self.sight.sees(key) => {
                Some(Value::Term { rank: self.outline.place(key).rank, key })
            }
            _ => None,
        }
    }

    fn counted_values(&self, facet: Facet, counts: &Counts) -> Vec<(Reverse<u32>, Value<'_>)> {
        let scopes = counts
            .scopes
            .iter()
            .filter_map(|(at, count)| Some((self.outline.scopes.get(at as usize)?, count)));
        match facet {
            Facet::Type | Facet::Labels | Facet::Terms => {
                counts.tags.values(|tag| self.tag_value(facet, tag))
            }
            Facet::Domain => counts.domains.values(|tag| self.tag_value(facet, tag)),
            Facet::Classification => counts
                .levels
                .values(|at| Some(Value::Text(Classification::ALL.get(at as usize)?.as_str()))),
            Facet::Layer => counts
                .layers
                .values(|at| Some(Value::Text(Medallion::ALL.get(at as usize)?.as_str()))),
            Facet::System => {
                let mut systems = BTreeMap::new();
                scopes
                    .for_each(|(scope, count)| *systems.entry(scope.system).or_default() += count);
                systems
                    .into_iter()
                    .map(|(key, count)| {
                        (Reverse(count), Value::Text(self.state.tree.node(key).segment()))
                    })
                    .collect()
            }
            Facet::Owner => {
                let mut owners = Tally::new(self.outline.owners.len());
                scopes.for_each(|(scope, count)| {
                    scope.owners.iter().for_each(|&owner| owners.add(owner, count))
                });
                owners.values(|owner| Some(Value::Owner(owner)))
            }
        }
    }

    fn top_values(
        &self,
        facet: Facet,
        counts: &Counts,
        ticked: &[&str],
    ) -> Result<Vec<FacetValue>> {
        let mut values = self.counted_values(facet, counts);
        if values.len() > MOST_VALUES && ticked.is_empty() {
            values.select_nth_unstable(MOST_VALUES);
            values.truncate(MOST_VALUES);
        }
        values.sort_unstable();
        let mut shown = Vec::with_capacity(values.len().min(MOST_VALUES));
        for (Reverse(count), value) in values {
            let value = self.facet_value(value, count as usize)?;
            if shown.len() < MOST_VALUES || ticked.contains(&value.value.as_str()) {
                shown.push(value);
            }
        }
        for &value in ticked {
            if !shown.iter().any(|shown| shown.value.eq_ignore_ascii_case(value)) {
                let name = self.name_in_sight(facet, value)?;
                shown.push(FacetValue { value: value.to_owned(), count: 0, name });
            }
        }
        Ok(shown)
    }

    /// The name of an owner or term, if any visible entry would show it.
    fn name_in_sight(&self, facet: Facet, ticked: &str) -> Result<Option<String>> {
        if matches!(facet, Facet::Owner | Facet::Terms) {
            for (_, value) in self.counted_values(facet, &self.count(&self.sight.entries)) {
                let value = self.facet_value(value, 0)?;
                if value.value == ticked {
                    return Ok(value.name);
                }
            }
        }
        Ok(None)
    }

    fn facet_value(&self, value: Value<'_>, count: usize) -> Result<FacetValue> {
        let (value, name) = match value {
            Value::Text(text) => (text.to_owned(), None),
            Value::Label(key, value) => ([key, value].join("="), None),
            Value::Owner(position) => {
                let owner = self.outline.owners.get(position as usize);
                let owner =
                    owner.ok_or_else(|| crate::Error::storage("an owner is not in the outline"))?;
                (owner.to_string(), Some(self.state.people.name(owner).to_owned()))
            }
            Value::Term { key, .. } => {
                let mut id = String::new();
                self.state.tree.write_id(key, &mut id);
                (id, Some(self.state.tree.node(key).name().to_owned()))
            }
        };
        Ok(FacetValue { value, count, name })
    }
}
