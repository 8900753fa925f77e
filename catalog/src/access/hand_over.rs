//! Giving a leaver's ownerships and tasks to someone else.

use cairn_shared::access::{Principal, Role};
use cairn_shared::explain::{HandOver, HandedOver};
use cairn_shared::record::UserRecord;

use super::membership::later;
use super::{Held, in_force};
use crate::change::Change;
use crate::error::{Error, Result};
use crate::view::View;

impl Change<'_> {
    pub(crate) fn hand_over(
        &mut self,
        view: &View<'_>,
        leaver: &str,
        HandOver { to, disable, .. }: &HandOver,
    ) -> Result<HandedOver> {
        self.require_admin("hand over someone's place")?;
        let (state, now) = (view.state, self.now);
        if !state.people.users.contains_key(leaver) {
            return Err(Error::not_found("user"));
        }
        if to == leaver || !state.people.is_active(to) {
            return Err(Error::invalid("name another user, who is not disabled").in_field("to"));
        }
        let (from, heir) = (Principal::User(leaver.to_owned()), Principal::User(to.clone()));
        let duties = |principal| {
            let held = state.grants.held_by(principal).iter();
            held.filter(|h| {
                matches!(h.role, Role::Owner | Role::Steward) && in_force(h.expires, now)
            })
        };

        let mut handed = HandedOver::default();
        for held in duties(&from) {
            let mut passed = Held { principal: heir.clone(), ..Held::clone(held) };
            if let Some(own) = state.grants.find(&passed) {
                passed.expires = later(own.expires, held.expires);
            }
            self.put_grant(&passed, true)?;
            self.put_grant(held, false)?;
            handed.ownerships += usize::from(held.role == Role::Owner);
            handed.stewardships += usize::from(held.role == Role::Steward);
        }

        let groups = state.people.direct_groups(&from).iter().cloned().map(Principal::Group);
        for group in &groups.collect::<Vec<_>>() {
            let Some(until) = state.people.member_until(group.id(), leaver, now) else { continue };
            let is_alone = state.people.users_of(group, now).all(|user| user == leaver);
            if is_alone && duties(group).next().is_some() {
                self.amend_group(group.id(), |group| {
                    group.members.remove(&from);
                    group.members.insert(heir.clone(), until);
                })?;
                handed.groups.push(state.people.party(group));
            }
        }

        handed.tasks = self.hand_over_tasks(view, leaver, to, *disable)?;
        if *disable {
            let id = leaver.to_owned();
            self.apply_user(UserRecord { id, disabled: Some(true), ..UserRecord::default() })?;
        }
        Ok(handed)
    }
}
