//! Access reviews: an owner keeps or revokes each reader of their sensitive tables, and signs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::Party;
use crate::as_text::words;
use crate::classification::Classification;
use crate::explain::Way;
use crate::task::Brief;

words! {
    Verdict, "a verdict" {
        Keep = "keep",
        Revoke = "revoke",
    }
}

/// It follows the catalog until it is signed, and never changes after that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Review {
    /// Also the id of its task.
    pub id: String,
    pub title: String,
    pub classification: Classification,
    pub tables: Vec<ReviewedTable>,
    /// Each reads the tables that its `way.on` is, or holds.
    pub readers: Vec<Reader>,
    pub signature: Option<Signature>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ReviewedTable {
    pub table: Brief,
    /// Its last quality result. Null is "unknown".
    pub quality: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Reader {
    /// Names it in [`Verdicts`].
    pub id: String,
    pub way: Way,
    /// Null is "unknown", never "unused".
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub last_used: Option<Time>,
    /// How many tables outside this review it also opens. Revoking it closes those too.
    pub other_tables: usize,
    /// Whether whoever made the grant gained by it.
    pub self_granted: bool,
    /// Where `way.revocable` is false, revoking asks the owners of `way.on` to.
    pub verdict: Option<Verdict>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Signature {
    pub by: Party,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub at: Time,
    pub note: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Verdicts {
    /// By reader. They are kept with those given before, and take effect on signing.
    pub verdicts: BTreeMap<String, Verdict>,
    /// Fails with 409 while any reader has no verdict.
    pub sign: bool,
    pub note: String,
}
