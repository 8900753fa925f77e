//! Who may do what. Everything is denied that no grant allows.

mod actor;
mod administration;
mod check;
mod directory;
mod explain;
mod exposure;
mod grant_changes;
mod grant_records;
mod grants;
mod hand_over;
mod membership;
mod overview;
mod people;
mod people_records;
mod sight;

use cairn_shared::Time;

pub(crate) use self::actor::Actor;
pub(crate) use self::exposure::{holds_data, holds_restricted};
pub(crate) use self::grants::{Grants, Held, Target};
pub(crate) use self::membership::later;
pub(crate) use self::overview::text_filter;
pub(crate) use self::people::People;
pub(crate) use self::sight::Sight;

/// How long something that was worked out from expiring grants and memberships stays true.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Validity {
    pub now: Time,
    until: Option<Time>,
}

impl Validity {
    pub fn since(now: Time) -> Self {
        Self { now, until: None }
    }

    /// Whether something is in force. If so, whatever relies on it ends when it does.
    pub fn admits(&mut self, expires: Option<Time>) -> bool {
        let in_force = in_force(expires, self.now);
        if in_force {
            self.until = [self.until, expires].into_iter().flatten().min();
        }
        in_force
    }

    pub fn holds(&self, now: Time) -> bool {
        in_force(self.until, now)
    }
}

pub(crate) fn in_force(expires: Option<Time>, now: Time) -> bool {
    expires.is_none_or(|expires| now < expires)
}
