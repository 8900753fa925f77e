//! Hybrid search. An entry's score is its cosine to the query, plus what the query's words and
//! their relations give it, plus a share of the best score among its siblings. The hits are the
//! entries that have every word, and the best of the others.

mod question;
mod senses;
mod siblings;

use std::cmp::Ordering;

use cairn_shared::meaning::Reading;
use cairn_shared::syntax::Query;
use hashbrown::HashMap;

pub(super) use self::question::Parts;
use self::senses::WordScores;
use self::siblings::Siblings;
use super::exact::Tier;
use super::matching::Matcher;
use super::scores::{Scores, TIER};
use crate::error::Result;
use crate::meaning::Probe;
use crate::text::Splitter;
use crate::tree::{Key, KeySet, keys};

/// This many entries, the best by an estimate, have their vectors read. No other is found by
/// meaning alone.
const CANDIDATES: usize = 200;

/// A hit by meaning scores at least this, and at least this share of the best.
const LEAST_SCORE: f32 = 0.12;
const LEAST_SHARE: f32 = 0.45;

/// One outstanding hit must not crowd out good ones, so the first few need only score this much.
const FIRST_HITS: usize = 10;
const LEAST_OF_THE_FIRST: f32 = 0.27;

/// If no entry scores this much, the nearest are noise. The bar is higher for unknown words.
const LEAST_BEST: f32 = 0.2;
const LEAST_BEST_OF_UNKNOWN: f32 = 0.28;

/// From this cosine on, a hit says that its meaning is similar.
const SIMILAR: f32 = 0.3;

/// A short query is mostly a synonym, and a long one mostly names what it needs.
struct Weights {
    words: f32,
    related: f32,
    /// For an entry's name, if all of it was asked for.
    name: f32,
    sibling: f32,
}

impl Weights {
    fn new(brevity: f32) -> Self {
        let between = |long: f32, brief: f32| long + (brief - long) * brevity;
        Self {
            words: between(0.075, 0.03),
            related: between(0.55, 1.0),
            name: between(0.25, 0.0),
            sibling: between(0.5, 0.2),
        }
    }
}

fn at<T: Copy + Default>(by_key: &[T], key: Key) -> T {
    by_key.get(key as usize).copied().unwrap_or_default()
}

/// Squeezes any score into one tier, keeping the order.
fn within_tier(score: f32) -> u32 {
    let positive = (score + 0.5).max(0.0);
    (positive / (positive + 1.0) * (TIER - 1) as f32) as u32
}

impl<'a> Matcher<'a> {
    /// The hits and their scores, or `None` where keyword search has the better answer.
    pub fn blend(&mut self, query: &Query, reading: &'a Reading) -> Result<Option<Scores>> {
        self.similar = Some(Vec::new());
        let parts = Parts::of(query);
        let weights = Weights::new(reading.brevity);
        let within = self.matches(&Query::All(parts.exact.clone()))?;
        let words = self.word_scores(reading, &weights, &within)?;
        // The vector of a misspelt word means nothing.
        if words.has_guessed && !words.having_all.is_clear() {
            return Ok(None);
        }
        let mut tiers = HashMap::<Key, Tier>::new();
        let least = if parts.is_sentence() { Tier::SameWords } else { Tier::Column };
        self.tiers(query, &within, &mut |key, tier| {
            if tier >= least {
                tiers.entry(key).and_modify(|best| *best = tier.max(*best)).or_insert(tier);
            }
        })?;

        let probe = Probe::of(&reading.vector);
        let candidates = self.candidates(reading, &probe, &weights, &words, &within)?;
        let mut siblings = Siblings::new(self.view, weights.sibling, &candidates);

        let mut matches = &words.having_all | &words.named_by_all;
        matches.extend(tiers.keys().map(|&key| key as usize));
        if makes_sense(reading, &words, candidates.values().copied().fold(0.0, f32::max)) {
            let near = self.near_enough(&candidates, &siblings);
            matches.extend(near.into_iter().map(|key| key as usize));
        }
        for value in &parts.values {
            let having = self.narrow(value, matches.clone(), true)?;
            matches = if having.is_clear() { matches } else { having };
        }

        let score = |key: Key| {
            let own = candidates.get(&key).copied();
            let own = own.unwrap_or_else(|| self.estimate(&probe, &words, key));
            let is_named = words.named_by_all.contains(key as usize);
            let tier = if is_named { Tier::AllInName } else { Tier::Words };
            let tier = tiers.get(&key).map_or(tier, |reached| tier.max(*reached));
            tier as u32 * TIER + within_tier(siblings.lifted(key, own) - siblings.crowding(key))
        };
        let keys: Vec<Key> = keys(&matches).collect();
        let scores = keys.iter().copied().map(score).collect();
        Ok((!keys.is_empty()).then_some(Scores { keys, scores }))
    }

    /// The candidates that are hits by meaning, best first.
    fn near_enough(&self, candidates: &HashMap<Key, f32>, siblings: &Siblings<'_>) -> Vec<Key> {
        let good = candidates.iter().filter(|(_, score)| **score >= LEAST_SCORE);
        let mut good: Vec<_> = good.map(|(&key, &own)| (siblings.lifted(key, own), key)).collect();
        good.sort_unstable_by(|a, b| self.best_first(a, b));
        let least = LEAST_SHARE * good.first().map_or(0.0, |best| best.0);
        let is_near = |&(place, (score, _)): &(usize, (f32, Key))| {
            score >= least || (place < FIRST_HITS && score >= LEAST_OF_THE_FIRST)
        };
        good.into_iter().enumerate().filter(is_near).map(|(_, (_, key))| key).collect()
    }

    /// Ties break by id, so neither hidden entries nor the order of keys move a cut.
    fn best_first(&self, a: &(f32, Key), b: &(f32, Key)) -> Ordering {
        let rank = |key| self.view.outline.place(key).rank;
        b.0.total_cmp(&a.0).then_with(|| rank(a.1).cmp(&rank(b.1)))
    }

    #[inline]
    fn estimate(&self, probe: &Probe, words: &WordScores, key: Key) -> f32 {
        let sketch = self.view.state.signs.get(key);
        at(&words.scores, key) + sketch.map_or(0.0, |sketch| probe.estimate(sketch))
    }

    /// The best entries by their estimates, each with its true score.
    fn candidates(
        &mut self,
        reading: &Reading,
        probe: &Probe,
        weights: &Weights,
        words: &WordScores,
        within: &KeySet,
    ) -> Result<HashMap<Key, f32>> {
        let view = self.view;
        let keep_best = |best: &mut Vec<(f32, Key)>| {
            let (_, last, _) =
                best.select_nth_unstable_by(CANDIDATES - 1, |a, b| self.best_first(a, b));
            let least = last.0;
            best.truncate(CANDIDATES);
            least
        };
        let (mut best, mut least) = (Vec::with_capacity(4 * CANDIDATES), f32::MIN);
        for key in keys(within) {
            let estimate = self.estimate(probe, words, key);
            if estimate >= least {
                best.push((estimate, key));
                if best.len() == 4 * CANDIDATES {
                    least = keep_best(&mut best);
                }
            }
        }
        if best.len() > CANDIDATES {
            keep_best(&mut best);
        }
        let mut chosen: Vec<Key> = best.into_iter().map(|(_, key)| key).collect();
        chosen.sort_unstable();

        let by_words = |key| at(&words.scores, key) + weights.name * self.name_share(words, key);
        let mut scores: HashMap<Key, f32> =
            chosen.iter().map(|&key| (key, by_words(key))).collect();
        view.cosines(&reading.vector, &chosen, |key, cosine| {
            *scores.entry(key).or_default() += cosine;
            self.similar.get_or_insert_default().extend((cosine >= SIMILAR).then_some(key));
        })?;
        Ok(scores)
    }

    /// How much of an entry's name was asked for, from 0 to 1.
    fn name_share(&self, words: &WordScores, key: Key) -> f32 {
        let (asked, mut length) = (f32::from(at(&words.name_words, key)) / 100.0, 0);
        if asked > 0.0 {
            let name = self.view.state.tree.node(key).name();
            Splitter::default().split(name, |run| length += run.words().count());
        }
        (asked / length.max(1) as f32).min(1.0)
    }
}

/// Whether the entries nearest to a query are near enough for it to be about them.
fn makes_sense(reading: &Reading, words: &WordScores, best: f32) -> bool {
    match words.knows_a_word {
        true => best >= LEAST_BEST,
        false => best >= LEAST_BEST_OF_UNKNOWN && reading.senses.iter().all(|s| s.is_plausible),
    }
}
