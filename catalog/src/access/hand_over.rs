//! Giving a leaver's ownerships and tasks to someone else.

use cairn_shared::Time;
use cairn_shared::access::{Principal, Role};
use cairn_shared::admin::PROVIDER_PREFIX;
use cairn_shared::explain::{HandOver, HandedOver};
use cairn_shared::record::UserRecord;

use super::membership::{later, sooner};
use super::{Held, in_force};
use crate::change::Change;
use crate::error::{Error, Result};
use crate::view::View;

impl Change<'_> {
    /// Gives the heir a role, until `end` at the latest, unless they have it for longer.
    fn pass_on(
        &mut self,
        held: &Held,
        heir: &Principal,
        end: Option<Time>,
        handed: &mut HandedOver,
    ) -> Result<()> {
        let mut passed =
            Held { principal: heir.clone(), expires: sooner(held.expires, end), ..held.clone() };
        if let Some(own) = self.state.grants.find(&passed) {
            passed.expires = later(own.expires, passed.expires);
        }
        handed.ownerships += usize::from(held.role == Role::Owner);
        handed.stewardships += usize::from(held.role == Role::Steward);
        self.put_grant(&passed, true).map(drop)
    }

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
            self.pass_on(held, &heir, None, &mut handed)?;
            self.put_grant(held, false)?;
        }

        let mut groups = Vec::from_iter(state.people.principals_until(&from, now));
        groups.sort();
        for (group, until) in groups.iter().filter(|(principal, _)| *principal != from) {
            let is_alone = state.people.users_of(group, now).all(|user| user == leaver);
            if !is_alone || duties(group).next().is_none() {
                continue;
            }
            // The provider would take the heir out of its group again.
            let is_local = !group.id().starts_with(PROVIDER_PREFIX);
            match state.people.member_until(group.id(), leaver, now).filter(|_| is_local) {
                Some(until) => {
                    self.amend_group(group.id(), |group| {
                        group.members.remove(&from);
                        group.members.insert(heir.clone(), until);
                    })?;
                    handed.groups.push(state.people.party(group));
                }
                None => duties(group)
                    .try_for_each(|held| self.pass_on(held, &heir, *until, &mut handed))?,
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
