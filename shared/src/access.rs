//! Who (principal) may do what (role) on which thing (resource).

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::as_text::{as_text, words};
use crate::id::EntryId;

/// The group that holds every signed-in user.
pub const EVERYONE: &str = "everyone";

/// The user that every catalog starts with, and that `CAIRN_ADMIN_TOKEN` acts as.
pub const FIRST_ADMIN: &str = "admin";

/// Starts the id of a group that holds the approved requests for one role on one entry.
pub const REQUEST_GROUP: &str = "access:";

/// Starts the id of a group that holds the subscribers of a data product.
pub const PRODUCT_GROUP: &str = "product:";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Principal {
    User(String),
    Group(String),
}

impl Principal {
    /// Whether it is a group that the catalog keeps itself. Nobody picks or lists those.
    pub fn is_managed(&self) -> bool {
        matches!(self, Self::Group(id) if id.starts_with(REQUEST_GROUP) || id.starts_with(PRODUCT_GROUP))
    }

    pub fn id(&self) -> &str {
        match self {
            Self::User(id) | Self::Group(id) => id,
        }
    }
}

impl FromStr for Principal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("user", id)) if !id.is_empty() => Ok(Self::User(id.to_owned())),
            Some(("group", id)) if !id.is_empty() => Ok(Self::Group(id.to_owned())),
            _ => Err(format!("`{text}` is neither `user:ID` nor `group:ID`")),
        }
    }
}

impl fmt::Display for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User(id) => write!(f, "user:{id}"),
            Self::Group(id) => write!(f, "group:{id}"),
        }
    }
}

as_text!(Principal, "`user:ID` or `group:ID`");

words! {
    Role, "a role" {
        Viewer = "viewer",
        Reader = "reader",
        Writer = "writer",
        Steward = "steward",
        Owner = "owner",
        Admin = "admin",
        MaskedReader = "masked_reader",
        FineGrainedReader = "fine_grained_reader",
    }
}

impl Role {
    /// Whether holding `self` gives all that `wanted` gives. No managing role gives data.
    pub fn includes(self, wanted: Self) -> bool {
        use Role::{Admin, Owner, Reader, Steward, Viewer, Writer};
        self == wanted
            || matches!(
                (self, wanted),
                (Reader | Writer | Steward | Owner | Admin, Viewer)
                    | (Writer, Reader)
                    | (Owner | Admin, Steward)
                    | (Admin, Owner)
            )
    }
}

/// What a grant is on.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource {
    Catalog,
    Entry(EntryId),
    AspectType(String),
    PolicyTag(String),
}

impl FromStr for Resource {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            None if text == "*" => Ok(Self::Catalog),
            Some(("aspect_type", id)) => Ok(Self::AspectType(id.to_owned())),
            Some(("policy_tag", id)) => Ok(Self::PolicyTag(id.to_owned())),
            _ => text.parse().map(Self::Entry).map_err(|error| error.to_string()),
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Catalog => f.write_str("*"),
            Self::Entry(id) => id.fmt(f),
            Self::AspectType(id) => write!(f, "aspect_type:{id}"),
            Self::PolicyTag(id) => write!(f, "policy_tag:{id}"),
        }
    }
}

as_text!(Resource, "An entry id, `aspect_type:ID`, `policy_tag:ID`, or `*` for the whole catalog");

/// A user or group, with the name to show for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Party {
    pub principal: Principal,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Grant {
    pub principal: Principal,
    pub role: Role,
    pub on: Resource,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct CheckRequest {
    pub role: Role,
    pub on: Resource,
    /// The caller unless given. Only an admin or the entry's owner may name someone else.
    pub user: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Check {
    pub allowed: bool,
    /// The grant that decided; null when none allows it.
    pub because: Option<Grant>,
}
