//! What an entry's place in the tree adds to its score. Only visible entries count.

use cairn_shared::glossary::TERM;
use hashbrown::HashMap;

use crate::tree::Key;
use crate::view::View;

/// A dataset echoes the names of its tables and a term their words, but the tables are what
/// people look for.
const SIGNPOST: f32 = 0.6;

/// Among many siblings some score well by chance. This is taken off for each factor of e in their
/// number, up to a crowd.
const CROWDING: f32 = 0.035;
const CROWD: usize = 64;

pub(super) struct Siblings<'a> {
    view: &'a View<'a>,
    weight: f32,
    /// By parent.
    best: HashMap<Key, f32>,
    crowding: HashMap<Key, f32>,
}

fn visible_children(view: &View<'_>, key: Key) -> impl Iterator<Item = Key> {
    view.state.tree.children(key).iter().copied().filter(|&child| view.sight.sees(child))
}

fn is_signpost(view: &View<'_>, key: Key) -> bool {
    visible_children(view, key).next().is_some() || view.state.tree.kind(key) == TERM
}

impl<'a> Siblings<'a> {
    pub fn new(view: &'a View<'a>, weight: f32, candidates: &HashMap<Key, f32>) -> Self {
        let mut best = HashMap::<Key, f32>::new();
        for (&key, &score) in candidates.iter().filter(|(key, _)| !is_signpost(view, **key)) {
            let best = best.entry(view.state.tree.node(key).parent()).or_insert(score);
            *best = best.max(score);
        }
        Self { view, weight, best, crowding: HashMap::new() }
    }

    /// The tables that answer a question lie together, so each shares in the best one's score.
    pub fn lifted(&self, key: Key, score: f32) -> f32 {
        if is_signpost(self.view, key) {
            return score * SIGNPOST;
        }
        let best = self.best.get(&self.view.state.tree.node(key).parent());
        score + self.weight * best.map_or(score, |best| best.max(score))
    }

    pub fn crowding(&mut self, key: Key) -> f32 {
        let parent = self.view.state.tree.node(key).parent();
        let count = || visible_children(self.view, parent).take(CROWD).count();
        *self.crowding.entry(parent).or_insert_with(|| CROWDING * (count().max(1) as f32).ln())
    }
}
