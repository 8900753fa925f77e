//! A user's grants, compiled into the set of entries that they may see.

use std::collections::BTreeSet;

use cairn_shared::Time;
use cairn_shared::access::Role;

use super::{Actor, Target, Validity};
use crate::state::State;
use crate::tree::{Key, KeySet, Outline};

pub(crate) struct Sight {
    pub actor: Actor,
    pub entries: KeySet,
    pub entry_count: usize,
    /// The outermost visible entries, in order of id. All that is visible lies at or below one.
    pub tops: Vec<Key>,
    pub aspect_types: BTreeSet<String>,
    pub validity: Validity,
}

impl Sight {
    pub fn new(state: &State, outline: &Outline, actor: Actor, now: Time) -> Self {
        let mut validity = actor.validity;
        let mut tops = Vec::new();
        for held in actor.principals.iter().flat_map(|principal| state.grants.held_by(principal)) {
            // Every grant counts towards the validity, since those on aspect types expire too.
            if validity.admits(held.expires)
                && held.role.includes(Role::Viewer)
                && let Target::Entry(key) = held.target
                && (held.target == Target::CATALOG || outline.entries.contains(key as usize))
            {
                tops.push(key);
            }
        }
        tops.sort_unstable_by_key(|&key| outline.place(key).rank);
        tops.dedup_by(|later, outer| outline.span(*outer).contains(&outline.place(*later).rank));

        let mut entries = state.tree.empty_set();
        for &top in &tops {
            entries.extend(outline.in_order(outline.span(top)).iter().map(|&key| key as usize));
        }
        entries.intersect_with(&outline.entries);
        let aspect_types = state.aspect_types.keys();
        let aspect_types =
            aspect_types.filter(|id| actor.sees_aspect_type(state, id, now)).cloned();
        let (aspect_types, entry_count) = (aspect_types.collect(), entries.count_ones(..));
        Self { actor, entries, entry_count, tops, aspect_types, validity }
    }

    #[inline]
    pub fn sees(&self, key: Key) -> bool {
        self.entries.contains(key as usize)
    }
}
