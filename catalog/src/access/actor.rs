use cairn_shared::Time;
use cairn_shared::access::{Principal, Role};
use hashbrown::HashSet;

use super::{Held, Target, Validity};
use crate::state::State;

/// A user, with the groups that they are in at one moment.
pub(crate) struct Actor {
    pub user: String,
    pub principals: HashSet<Principal>,
    pub validity: Validity,
}

impl Actor {
    pub fn new(state: &State, user: &str, now: Time) -> Self {
        Self::of(state, &Principal::User(user.to_owned()), now)
    }

    /// A group acts with what each of its members has through it, and as no user.
    pub fn of(state: &State, principal: &Principal, now: Time) -> Self {
        let mut validity = Validity::since(now);
        let principals = state.people.principals(principal, &mut validity);
        let user = if let Principal::User(id) = principal { id.clone() } else { String::new() };
        Self { user, principals, validity }
    }

    pub fn grant<'a>(
        &self,
        state: &'a State,
        role: Role,
        on: &Target,
        now: Time,
    ) -> Option<&'a Held> {
        state.grants.decide(&state.tree, &self.principals, role, on, now)
    }

    pub fn is_admin(&self, state: &State, now: Time) -> bool {
        self.grant(state, Role::Admin, &Target::CATALOG, now).is_some()
    }

    pub fn sees_aspect_type(&self, state: &State, id: &str, now: Time) -> bool {
        state.aspect_types.get(id).is_some_and(|definition| {
            definition.restricted != Some(true)
                || self.grant(state, Role::Viewer, &Target::AspectType(id.into()), now).is_some()
        })
    }
}
