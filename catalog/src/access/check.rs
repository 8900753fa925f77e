use cairn_shared::access::{Check, CheckRequest, Principal, Resource, Role};
use cairn_shared::session::Me;

use super::{Actor, Target, in_force};
use crate::error::{Error, Result};
use crate::view::View;

impl View<'_> {
    pub(crate) fn me(&self) -> Me {
        let actor = &self.sight.actor;
        let groups =
            actor.principals.iter().filter(|p| matches!(p, Principal::Group(_)) && !p.is_managed());
        let mut groups: Vec<String> = groups.map(|group| group.id().to_owned()).collect();
        groups.sort();
        let name = self.state.people.name(&Principal::User(actor.user.clone())).to_owned();
        let mut held = actor.principals.iter().flat_map(|p| self.state.grants.held_by(p));
        let steward = held.any(|held| {
            let is_there = |key| held.target == Target::CATALOG || self.sight.sees(key);
            held.role.includes(Role::Steward)
                && in_force(held.expires, self.now)
                && matches!(held.target, Target::Entry(key) if is_there(key))
        });
        Me {
            id: actor.user.clone(),
            name,
            admin: self.is_admin(),
            steward,
            groups,
            viewed_by: None,
        }
    }

    /// Fails alike for what is missing and what is hidden.
    pub(super) fn target(&self, on: &Resource) -> Result<Target> {
        let target = match on {
            Resource::Catalog => Some(Target::CATALOG),
            Resource::Entry(id) => self.find(id).ok().map(Target::Entry),
            Resource::AspectType(id) => {
                self.sight.aspect_types.contains(id).then(|| Target::AspectType(id.clone()))
            }
            Resource::PolicyTag(id) => {
                self.state.policy_tags.contains_key(id).then(|| Target::PolicyTag(id.clone()))
            }
        };
        target.ok_or_else(|| Error::not_found("resource"))
    }

    pub(crate) fn check(&self, request: &CheckRequest) -> Result<Check> {
        let target = self.target(&request.on)?;
        let named = match request.user.as_deref().map(|u| u.strip_prefix("user:").unwrap_or(u)) {
            Some(user) if user != self.sight.actor.user => {
                if !self.may(Role::Owner, &target) {
                    let reason = "only an admin or an owner may check another user's access";
                    return Err(Error::forbidden(reason).in_field("user"));
                }
                Some(Actor::new(self.state, user, self.now))
            }
            _ => None,
        };
        let actor = named.as_ref().unwrap_or(&self.sight.actor);
        let held = actor.grant(self.state, request.role, &target, self.now);
        let because = held.map(|held| held.to_grant(&self.state.tree)).transpose()?;
        Ok(Check { allowed: because.is_some(), because })
    }
}
