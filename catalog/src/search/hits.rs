//! The hits of a page, each with where it matched.

use cairn_shared::Time;
use cairn_shared::search::{Hit, Match, Place};
use cairn_shared::syntax::Query;

use super::matching::Matcher;
use super::order::Ranked;
use super::scores::shown;
use super::source::{Likeness, Source, Via};
use crate::entries::Card;
use crate::error::Result;
use crate::index::Posting;
use crate::tree::Key;

/// More would not be read.
const MOST_MATCHES: usize = 4;

#[derive(Clone, Copy)]
struct Reason<'a> {
    points: u16,
    place: Place,
    via: Via<'a>,
    column: Option<usize>,
}

impl<'a> Matcher<'a> {
    /// Among equals the earlier column wins, and then the earlier source: never the order of runs.
    fn best_reasons(sources: &[Source<'a>], keys: &[Key]) -> Result<Vec<Option<Reason<'a>>>> {
        let mut best: Vec<Option<Reason<'a>>> = vec![None; keys.len()];
        let merit = |reason: &Reason<'a>| {
            let aspect = if let Via::Aspect(kind) = reason.via { kind } else { "" };
            (reason.points, std::cmp::Reverse((reason.place, reason.column, aspect)))
        };
        for source in sources {
            source.seek_each(keys, |position, posting: Posting| {
                let (points, place) = (source.points(posting), source.place(posting));
                let reason = Reason { points, place, via: source.via, column: posting.column() };
                if let Some(best) = best
                    .get_mut(position)
                    .filter(|best| best.is_none_or(|best| merit(&reason) > merit(&best)))
                {
                    *best = Some(reason);
                }
            })?;
        }
        Ok(best)
    }

    /// For each of the ascending `keys`, the best place of each word and of the predicates.
    fn reasons(&self, query: &Query, keys: &[Key]) -> Result<Vec<Vec<Reason<'a>>>> {
        let columns = self.exact_columns(query)?.into_iter();
        let columns: Vec<_> =
            columns.map(|list| Source::new(list, Via::Word, Likeness::Same)).collect();
        let columns = Self::best_reasons(&columns, keys)?;
        let mut reasons = vec![Vec::new(); keys.len()];
        for sources in self.words.iter().map(|word| &word.sources).chain([&self.evidence]) {
            for ((reasons, best), column) in
                reasons.iter_mut().zip(Self::best_reasons(sources, keys)?).zip(&columns)
            {
                // A column that is the whole query says more than the first to have one of its words.
                reasons.extend(
                    best.map(|best| column.filter(|_| best.place >= Place::Column).unwrap_or(best)),
                );
            }
        }
        Ok(reasons)
    }

    fn matched(&self, key: Key, reasons: &[Reason<'a>], card: &Card<'_>) -> Vec<Match> {
        let mut reasons = reasons.to_vec();
        reasons.sort_by_key(|reason| (reason.place, reason.column));
        let mut matched: Vec<Match> = Vec::new();
        for Reason { place, via, column, .. } in reasons {
            let name = match via {
                Via::Term(term) => Some(self.view.state.tree.node(term).name().to_owned()),
                Via::Aspect(name) | Via::Related(name) => Some(name.to_owned()),
                _ => column.and_then(|ordinal| card.column_path(ordinal)),
            };
            let found = Match { place, name };
            if matched.len() < MOST_MATCHES && !matched.contains(&found) {
                matched.push(found);
            }
        }
        if self.similar.as_ref().is_some_and(|similar| matched.is_empty() || similar.contains(&key))
        {
            matched.truncate(MOST_MATCHES - 1);
            matched.push(Match { place: Place::Meaning, name: None });
        }
        matched
    }

    pub fn hits(&self, query: &Query, ranked: &[Ranked], with_time: bool) -> Result<Vec<Hit>> {
        let (view, tree) = (self.view, &self.view.state.tree);
        let keys: Vec<Key> = ranked.iter().map(|&(key, _)| key).collect();
        let mut ascending = keys.clone();
        ascending.sort_unstable();
        let reasons = if keys.is_empty() { Vec::new() } else { self.reasons(query, &ascending)? };
        view.map_cards(&keys, |index, key, card| {
            let reasons =
                ascending.binary_search(&key).ok().and_then(|position| reasons.get(position));
            let node = tree.node(key);
            Ok(Hit {
                id: tree.id(key)?,
                kind: tree.kind(key).to_owned(),
                name: node.name().to_owned(),
                score: ranked.get(index).map_or(0.0, |&(_, score)| shown(score)),
                description: card.excerpt.to_owned(),
                classification: view.classification(key),
                owners: view.owners(key),
                columns: card.column_count(),
                matched: self.matched(key, reasons.map_or(&[], Vec::as_slice), card),
                updated: Time::from_timestamp(node.updated_seconds().into(), 0)
                    .filter(|_| with_time),
            })
        })
    }
}
