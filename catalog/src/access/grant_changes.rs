//! Granting and revoking, with who gains and loses by it.

use std::collections::BTreeSet;

use cairn_shared::Time;
use cairn_shared::access::{Principal, Resource, Role};
use cairn_shared::explain::{Effect, Effects};
use cairn_shared::record::GrantRecord;
use hashbrown::HashSet;

use super::Target;
use super::explain::MEMBERS_SHOWN;
use crate::change::{Change, check_count};
use crate::error::Result;
use crate::state::State;
use crate::view::View;

fn holders<'a>(state: &'a State, role: Role, on: &'a Target, now: Time) -> HashSet<&'a str> {
    let giving = state.grants.giving(&state.tree, role, on, now);
    state.people.users_of_all(giving.map(|held| &held.principal), now).collect()
}

impl Change<'_> {
    pub(crate) fn change_grants(
        &mut self,
        view: &View<'_>,
        grants: &[GrantRecord],
    ) -> Result<Effects> {
        check_count(grants.len(), "grants")?;
        let mut touched = BTreeSet::<(Resource, Role)>::new();
        for (line, grant) in (1..).zip(grants) {
            self.change_grant(view, grant).map_err(|error| error.on_line(line))?;
            let implied = Role::ALL.iter().filter(|&&role| grant.role.includes(role));
            touched.extend(implied.map(|&role| (grant.on.clone(), role)));
        }
        let mut effects = Vec::new();
        for (on, role) in touched {
            let target = view.target(&on)?;
            let [before, after] =
                [view.state, &self.state].map(|state| holders(state, role, &target, self.now));
            for (gained, users) in
                [(true, after.difference(&before)), (false, before.difference(&after))]
            {
                let (people, members) = self.state.people.roll(users.copied(), MEMBERS_SHOWN);
                if people == 0 {
                    continue;
                }
                let (entries, classification) = match target {
                    Target::Entry(key) => {
                        (view.at_or_below(key).count(), view.highest_classification(key))
                    }
                    _ => Default::default(),
                };
                let on = on.clone();
                effects.push(Effect { gained, role, on, entries, classification, people, members });
            }
        }
        Ok(Effects { effects })
    }

    /// Unlike an import, this holds admins to the rules for new grants too.
    pub(crate) fn change_grant(&mut self, view: &View<'_>, grant: &GrantRecord) -> Result<()> {
        let target = view.target(&grant.on).map_err(|error| error.in_field("on"))?;
        self.grant(grant.clone(), true)?;
        match (target, &grant.principal) {
            (Target::Entry(key), Principal::User(user)) if grant.delete => {
                self.revoke_request(view, key, grant.role, user)
            }
            (Target::Entry(key), Principal::Group(group)) if grant.delete => {
                self.note_consent_withdrawn(key, group)
            }
            _ => Ok(()),
        }
    }
}
