//! Scoring the matches. Scores are integers, so they come out the same on every host.

use cairn_shared::syntax::Query;

use super::exact::Tier;
use super::matching::Matcher;
use super::source::{Entries, MOST_POINTS, NAME_OR_TERM, OWN_TEXT_SHARE, Via};
use super::words::Word;
use crate::error::Result;
use crate::tree::{Key, KeySet, Tree, keys};

/// The words' weights add up to at most this.
const WEIGHT: f64 = 1_000.0;

/// One tier, in the units of a score. More than any sum of weighted points.
pub(super) const TIER: u32 = 1 << 20;
const _: () = assert!(MOST_POINTS as u32 * (WEIGHT as u32) < TIER);

/// A score for the wire: its tier, and a fraction for its words.
pub(super) fn shown(score: u32) -> f64 {
    (f64::from(score) / f64::from(TIER) * 1e6).round() / 1e6
}

/// The matches in order of key, each with its score.
pub(super) struct Scores {
    pub keys: Vec<Key>,
    pub scores: Vec<u32>,
}

impl Scores {
    pub fn as_set(&self, tree: &Tree) -> KeySet {
        let mut set = tree.empty_set();
        set.extend(self.keys.iter().map(|&key| key as usize));
        set
    }

    pub fn within(self, kept: &KeySet) -> Self {
        let scored = self.keys.into_iter().zip(self.scores);
        let (keys, scores) = scored.filter(|&(key, _)| kept.contains(key as usize)).unzip();
        Self { keys, scores }
    }
}

/// Finds a key's position among the matches, so that a query's memory grows with its matches and
/// not with the catalog.
struct Positions<'a> {
    blocks: &'a [usize],
    before_block: Vec<u32>,
}

impl<'a> Positions<'a> {
    fn new(matches: &'a KeySet) -> Self {
        let blocks = matches.as_slice();
        let before = |count: &mut u32, block: &usize| {
            Some(std::mem::replace(count, *count + block.count_ones()))
        };
        Self { blocks, before_block: blocks.iter().scan(0, before).collect() }
    }

    #[inline]
    fn of(&self, key: Key) -> Option<usize> {
        let (index, bit) = ((key / usize::BITS) as usize, 1 << (key % usize::BITS));
        let block = self.blocks.get(index).filter(|&block| block & bit != 0)?;
        Some((self.before_block.get(index)? + (block & (bit - 1)).count_ones()) as usize)
    }
}

impl Matcher<'_> {
    /// BM25's inverse document frequency, among the entries that the caller sees.
    pub fn rarity(&self, word: &Word<'_>) -> f64 {
        let (all, having) = (self.view.sight.entry_count as f64, word.entries as f64);
        (1.0 + (all - having + 0.5) / (having + 0.5)).ln() + 0.5
    }

    pub fn scores(&self, query: &Query, matches: &KeySet) -> Result<Scores> {
        let mut found = Vec::with_capacity(matches.count_ones(..));
        found.extend(keys(matches));
        let (keys, positions) = (found, Positions::new(matches));
        let mut scores = vec![0_u32; keys.len()];
        let start = if self.words.is_empty() { Tier::Words } else { Tier::AllInName };
        let mut tiers = vec![start; keys.len()];
        // Of any source, and of the entry's own text.
        let mut best = vec![(0_u16, 0_u16); keys.len()];
        let total_rarity: f64 = self.words.iter().map(|word| self.rarity(word)).sum();
        for word in self.words.iter().filter(|_| !keys.is_empty()) {
            for source in &word.sources {
                let mut offer = |position: usize, posting| {
                    if let Some((any, own)) = best.get_mut(position) {
                        let points = source.points(posting);
                        *any = points.max(*any);
                        *own = if source.via == Via::Word { points.max(*own) } else { *own };
                    }
                };
                match &source.entries {
                    Entries::Listed(list) if !list.is_quicker_to_seek(keys.len()) => {
                        list.each(|key, posting| {
                            positions.of(key).into_iter().for_each(|at| offer(at, posting))
                        })?;
                    }
                    _ => source.seek_each(&keys, offer)?,
                }
            }
            let weight = (self.rarity(word) / total_rarity * WEIGHT) as u32;
            for ((score, tier), best) in scores.iter_mut().zip(&mut tiers).zip(&mut best) {
                let (any, own) = std::mem::take(best);
                *score += weight * u32::from(any + own / OWN_TEXT_SHARE);
                *tier = if NAME_OR_TERM.contains(&any) { *tier } else { Tier::Words };
            }
        }
        self.tiers(query, matches, &mut |key, reached| {
            if let Some(tier) = positions.of(key).and_then(|position| tiers.get_mut(position)) {
                *tier = reached.max(*tier);
            }
        })?;
        scores.iter_mut().zip(tiers).for_each(|(score, tier)| *score += tier as u32 * TIER);
        Ok(Scores { keys, scores })
    }
}
