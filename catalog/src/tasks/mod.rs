//! Tasks: requests, consents, questions, proposals, reviews and findings. Who decides one is never
//! stored. It follows from the grants at that moment, so a task moves with its entry's ownership.

mod actions;
mod findings;
mod notifications;
mod proposals;
mod reading;
mod requests;
mod rounds;
mod routing;
mod store;

pub(crate) use self::notifications::forget_old_notifications;
pub(crate) use self::requests::check_role;
pub(crate) use self::rounds::{CATALOG, Condition, Rounds};
pub(crate) use self::routing::Routing;
pub(crate) use self::store::{Matter, Opening, Stored, check_note};
