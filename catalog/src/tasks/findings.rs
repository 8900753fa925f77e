//! What the catalog finds wrong by itself.

use std::collections::BTreeSet;

use cairn_shared::access::{EVERYONE, Principal, Role};
use cairn_shared::classification::Classification;

use super::Matter;
use super::rounds::Condition;
use crate::access::{Actor, Target, holds_data, in_force};
use crate::tree::{Key, ROOT};
use crate::view::View;

impl View<'_> {
    /// Sensitive data that everyone reads, directly or by a group that holds `everyone`.
    pub(super) fn findings(&self) -> Vec<Condition> {
        let everyone = Actor::of(self.state, &Principal::Group(EVERYONE.into()), self.now);
        let held = everyone.principals.iter().flat_map(|group| self.state.grants.held_by(group));
        let read = held.filter_map(|held| match held.target {
            Target::Entry(key)
                if held.role.includes(Role::Reader) && in_force(held.expires, self.now) =>
            {
                (key == ROOT || self.sight.sees(key)).then_some(key)
            }
            _ => None,
        });
        let finding = |entry| {
            let tables = self.at_or_below(entry).filter(|&key| holds_data(&self.state.tree, key));
            let level = tables.map(|key| self.classification(key)).max()?;
            (level >= Classification::Confidential).then(|| Condition {
                entry,
                standing: format!("everyone reads {level}"),
                matter: Matter::Finding {
                    title: format!("Everyone can read {level} data"),
                    upstream: None,
                },
                text: "A grant here lets every signed-in user read it. Revoke that grant, and \
                       this closes by itself; or say why it must stay.",
                again_after: None,
            })
        };
        read.collect::<BTreeSet<Key>>().into_iter().filter_map(finding).collect()
    }
}
