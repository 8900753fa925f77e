//! Widening needs the owner: whoever edits an entry may add protection, but not take it away.

use cairn_shared::access::Role;
use cairn_shared::classification::Classification;

use super::Layer;
use super::merge::pair_columns;
use crate::access::Target;
use crate::change::Change;
use crate::error::Result;
use crate::tree::{Key, Tree};

/// The classification that a child of `parent` inherits, and the entry that sets it.
pub(crate) fn inherited(tree: &Tree, parent: Key) -> (Classification, Key) {
    let mut classified =
        tree.upward(parent).map(|above| (tree.node(above).own_classification(), above));
    classified.find(|(level, _)| *level != Classification::Unclassified).unwrap_or_default()
}

impl Change<'_> {
    /// Compares an entry's merged layers before and after an edit.
    pub(super) fn check_widening(&self, key: Key, before: &Layer, after: &Layer) -> Result<()> {
        let entry = Target::Entry(key);
        let (handed_down, ancestor) =
            inherited(&self.state.tree, self.state.tree.node(key).parent());
        let own = |layer: &Layer| {
            layer.notes.classification.filter(|&l| l != Classification::Unclassified)
        };
        let level = |layer| own(layer).unwrap_or(handed_down);
        // Dropping its own classification would let a later change above lower this entry too.
        if level(after) < level(before) || (own(before).is_some() && own(after).is_none()) {
            let refuse = |error: crate::Error| error.in_field("classification");
            self.require(Role::Owner, &entry, "lower or remove a classification")
                .map_err(refuse)?;
            if level(after) < handed_down.min(level(before)) {
                let to = "classify an entry lower than what holds it, there as well as here";
                self.require(Role::Owner, &Target::Entry(ancestor), to).map_err(refuse)?;
            }
        }
        pair_columns("", &before.columns, &after.columns, &mut |path, old, new| {
            let new_level = new.and_then(|column| column.notes.classification);
            if new_level.unwrap_or_default() < old.notes.classification.unwrap_or_default() {
                let to = format!("lower the classification of the column `{}`", path());
                self.require(Role::Owner, &entry, to)?;
            }
            if let Some(tag) = old.policy_tag.as_ref().filter(|tag| !tag.is_empty())
                && new.and_then(|column| column.policy_tag.as_ref()) != Some(tag)
            {
                let to =
                    format!("take `policy_tag:{tag}` off the column `{}`, on that tag", path());
                self.require(Role::Owner, &Target::PolicyTag(tag.clone()), to)?;
            }
            Ok(true)
        })
        .map_err(|error: crate::Error| error.in_field("columns"))
    }
}
