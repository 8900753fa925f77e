//! Who can reach an entry and why, and what a change of grants would do.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::{Party, Resource, Role};
use crate::as_text::words;
use crate::classification::Classification;
use crate::id::EntryId;
use crate::record::GrantRecord;

words! {
    Route, "a route" {
        Grant = "grant",
        /// An approved request.
        Request = "request",
        /// The subscribers of a data product, by the owner's consent.
        Product = "product",
    }
}

/// One way in which someone holds a role.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Way {
    pub party: Party,
    pub role: Role,
    /// The entry itself, or something that holds it.
    pub on: Resource,
    pub route: Route,
    /// For a subscription of the caller's own: its data product, if they see it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub product: Option<EntryId>,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
    /// How many users that is now.
    pub people: usize,
    /// For a group: the first 50 of them.
    pub members: Vec<Party>,
    /// Whether the caller may end it, by deleting the grant of this party, role and `on`.
    pub revocable: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Access {
    /// The caller's own, nearest first, without members.
    pub mine: Vec<Way>,
    /// Everyone's, nearest first. Null unless the caller is an owner or an admin.
    pub all: Option<Vec<Way>>,
    /// Who would get a request from the caller.
    pub approvers: Vec<Party>,
    /// Where an owner lets stewards decide the requests for this entry.
    pub delegated_on: Option<EntryId>,
    /// The highest of the entry and all below it, which decides how long a request can be for.
    pub classification: Classification,
}

/// Lets the stewards of an entry, and of all below it, decide requests for access.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct DelegationRecord {
    pub on: EntryId,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub delete: bool,
}

/// Applied whole or not at all. An error's `line` is the grant at fault, counted from 1.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct GrantChanges {
    /// Deleting a user's grant also ends what a request gave them of that role there.
    pub grants: Vec<GrantRecord>,
    /// Say who would gain and lose, but change nothing.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Effects {
    /// Empty when nobody's access changes now, as when only an expiry does.
    pub effects: Vec<Effect>,
}

/// People who gain a role that they did not hold in any way, or lose their last way to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Effect {
    pub gained: bool,
    pub role: Role,
    pub on: Resource,
    /// How many entries that is, with all below it.
    pub entries: usize,
    /// The highest among them.
    pub classification: Classification,
    pub people: usize,
    /// The first 50 of them.
    pub members: Vec<Party>,
}

/// Gives a leaver's place to someone else.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct HandOver {
    /// A user's id.
    pub to: String,
    /// Also disables the leaver, and withdraws what they have asked for.
    #[serde(default)]
    pub disable: bool,
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct HandedOver {
    pub ownerships: usize,
    pub stewardships: usize,
    /// Groups that own or steward something, and had no other active member. `to` joins them.
    pub groups: Vec<Party>,
    /// The pending tasks that were in the leaver's inbox, and are now in the other's.
    pub tasks: usize,
}
