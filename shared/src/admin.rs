//! What only admins see: the catalog's status and its audit log.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::as_text::words;

words! {
    SemanticState, "a state" {
        Ready = "ready",
        Indexing = "indexing",
        Off = "off",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Status {
    pub entries: usize,
    pub semantic: SemanticState,
    /// The version of the stored format.
    pub format: u32,
    pub segments: usize,
    /// Whether index segments are waiting to be merged.
    pub merging: bool,
    /// The size of the worker's wasm memory, which never shrinks. Absent on `cairn serve`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wasm_memory_bytes: Option<usize>,
    /// The wasm memory of the model's worker and its bundled files, once it has been called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model_memory_bytes: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AuditRequest {
    /// 100 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AuditPage {
    /// Newest first.
    pub records: Vec<AuditRecord>,
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct AuditRecord {
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub at: Time,
    /// The user who made the change.
    pub actor: String,
    /// Who issued the credential that the actor used, if someone else did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issued_by: Option<String>,
    /// Such as `entry.create` or `grant.delete`.
    pub action: String,
    /// What was changed, by the name it had then.
    pub target: String,
    pub detail: String,
}
