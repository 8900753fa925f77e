//! Data products: tables that a team offers together, and that people subscribe to.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::{Party, Role};
use crate::as_text::words;
use crate::classification::Classification;
use crate::id::EntryId;
use crate::record::ColumnRecord;
use crate::sheets::Note;
use crate::task::Brief;

pub const SYSTEM: &str = "product";
pub const DATA_PRODUCT: &str = "data_product";

/// What makes an entry a product. The record replaces all that the last one said.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ProductRecord {
    pub id: EntryId,
    /// Markdown.
    #[serde(default)]
    pub terms_of_use: String,
    /// The promise: its data is never older than this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub freshness_hours: Option<u32>,
    /// Only a published product is in the marketplace, and can be requested.
    #[serde(default)]
    pub published: bool,
    /// Matched by name. One that is left out is deleted, and its subscribers lose their access.
    #[serde(default)]
    pub access_groups: Vec<AccessGroupRecord>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AccessGroupRecord {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// `viewer`, `reader` or `writer`. It cannot change, since owners consented to it.
    pub role: Role,
    /// The group that holds its subscribers. An export names it; only an admin may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

/// Makes a draft with the access group "Readers", owned by the caller.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewProduct {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub domain: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Listing {
    pub id: EntryId,
    pub name: String,
    /// The start of its description.
    pub description: String,
    pub domain: Option<String>,
    pub classification: Classification,
    pub owners: Vec<Party>,
    pub terms_of_use: String,
    pub freshness_hours: Option<u32>,
    pub published: bool,
    pub access_groups: Vec<AccessGroup>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AccessGroup {
    pub name: String,
    pub description: String,
    pub role: Role,
    /// Those that the caller sees. The marketplace leaves out this and the next two.
    pub tables: Vec<Brief>,
    /// For the product's owners: the tables whose owners have yet to consent.
    pub awaited: Vec<Brief>,
    /// For the product's owners.
    pub subscribers: Vec<Subscriber>,
    /// The caller's own subscription, while it is in force.
    pub subscription: Option<Subscriber>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Subscriber {
    pub party: Party,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct ListingsRequest {
    /// Only those of this domain.
    pub domain: Option<String>,
    /// 100 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

/// The published products that the caller sees, and the drafts that they may edit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Listings {
    /// In order of id.
    pub listings: Vec<Listing>,
    /// Of all of them, whatever the request's domain.
    pub domains: Vec<crate::search::FacetValue>,
    pub next: Option<String>,
}

/// Changes one access group of a product.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Bundle {
    /// By name; the first unless given.
    pub group: Option<String>,
    /// The caller's own tables are added at once. The owners of any other are asked to consent.
    pub add: Vec<EntryId>,
    pub remove: Vec<EntryId>,
    /// Tells those owners why.
    pub reason: String,
    /// Users whose subscription ends now.
    pub unsubscribe: Vec<String>,
}

/// A contract's text, also once it is unpacked.
pub const CONTRACT_BYTES: usize = 2 << 20;
/// Holds the contract's id, on its product.
pub const CONTRACT_LABEL: &str = "contract";
pub const CONTRACT_VERSION_LABEL: &str = "contract_version";

/// What Cairn takes from a data contract. What is `None` stays as it is in the product.
#[derive(Debug, Clone, PartialEq)]
pub struct Contract {
    pub id: String,
    pub version: Option<String>,
    pub name: String,
    pub domain: Option<String>,
    pub description: Option<String>,
    pub terms_of_use: Option<String>,
    pub freshness_hours: Option<u32>,
    pub access_groups: Vec<AccessGroupRecord>,
    pub objects: Vec<ContractObject>,
    /// This and the next two start the report.
    pub format: String,
    pub notes: Vec<Note>,
    pub left_out: Vec<String>,
}

/// A table, topic or file of a contract's schema.
#[derive(Debug, Clone, PartialEq)]
pub struct ContractObject {
    pub line: usize,
    /// As its server knows it.
    pub physical_name: String,
    pub name: String,
    pub kind: String,
    pub description: Option<String>,
    pub columns: Vec<ColumnRecord>,
    /// The entry that its server leads to, if the caller sees one.
    pub table: Option<EntryId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct ContractRequest {
    /// Check and report, but change nothing.
    pub dry_run: bool,
}

words! {
    Placement, "a placement" {
        /// The table is in all of the contract's access groups.
        Bundled = "bundled",
        /// The table's owners are asked to consent.
        Awaited = "awaited",
        /// It leads to no table that the caller sees, and is an entry below the product.
        Described = "described",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PlacedObject {
    pub name: String,
    pub id: EntryId,
    pub placement: Placement,
    /// How many top-level columns the contract gives it.
    pub columns: usize,
}

/// What importing a contract did or, in a dry run, would do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ContractReport {
    /// Such as `ODCS v3.1.0`.
    pub format: String,
    pub product: EntryId,
    pub name: String,
    /// False if an earlier import made the product.
    pub created: bool,
    pub published: bool,
    pub domain: Option<String>,
    pub terms_of_use: String,
    pub freshness_hours: Option<u32>,
    pub access_groups: Vec<AccessGroupRecord>,
    /// In the contract's order.
    pub objects: Vec<PlacedObject>,
    /// What was not carried over just as it was written.
    pub notes: Vec<Note>,
    /// The parts of the contract that Cairn does not keep.
    pub left_out: Vec<String>,
}

/// A freshness promise in words: "36 hours", "2 days".
pub fn freshness(hours: u32) -> String {
    match hours {
        1 => "1 hour".to_owned(),
        48.. if hours.is_multiple_of(24) => format!("{} days", hours / 24),
        _ => format!("{hours} hours"),
    }
}
