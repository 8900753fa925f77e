//! Files that people edit: glossaries, and search results as a spreadsheet.

use serde::{Deserialize, Serialize};

use crate::as_text::words;
use crate::edit::{Field, Report};
use crate::id::{EntryId, url_encode};
use crate::search::{Filter, Mode, SearchRequest, Sort};

/// A file as it is sent.
pub const FILE_BYTES: usize = 8 << 20;
/// A workbook or a gzipped file once it is unpacked.
pub const UNPACKED_BYTES: usize = 24 << 20;
/// The rows of a sheet, and the terms and categories of a glossary.
pub const FILE_ROWS: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct GlossaryImportRequest {
    /// A glossary, such as `glossary:finance`, or a category. It is made if it is new.
    pub into: EntryId,
    /// What to call it if it is new.
    pub name: Option<String>,
    /// Check and report, but change nothing.
    #[serde(default)]
    pub dry_run: bool,
}

impl GlossaryImportRequest {
    pub fn to_query_string(&self) -> String {
        let name = self.name.as_deref().map(|name| format!("&name={}", url_encode(name)));
        let into = self.into.url_segment();
        format!("into={into}&dry_run={}{}", self.dry_run, name.unwrap_or_default())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct GlossaryExportRequest {
    /// The glossary, category or term whose contents to export.
    pub under: EntryId,
}

/// A search, as `/api/v1/search` takes it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct SheetExportRequest {
    pub q: String,
    pub filter: Vec<Filter>,
    pub sort: Sort,
    pub mode: Mode,
    /// Follow each entry's row with one for each of its columns.
    pub columns: bool,
}

impl SheetExportRequest {
    pub fn new(search: SearchRequest, columns: bool) -> Self {
        let SearchRequest { q, filter, sort, mode, .. } = search;
        Self { q, filter, sort, mode, columns }
    }

    pub fn search(&self) -> SearchRequest {
        let Self { q, filter, sort, mode, .. } = self.clone();
        SearchRequest { q, filter, sort, mode, ..SearchRequest::default() }
    }

    pub fn to_query_string(&self) -> String {
        format!("{}&columns={}", self.search().to_query_string(), self.columns)
    }
}

words! {
    /// What to do with a cell that someone else has also changed since the export.
    #[derive(Default)]
    OnConflict, "a way to settle conflicts" {
        /// Fail with 409 and change nothing. A dry run lists the conflicts instead.
        #[default]
        Stop = "stop",
        /// Keep their value, and apply the other cells.
        Skip = "skip",
        /// Replace their value with the sheet's.
        Overwrite = "overwrite",
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct SheetImportRequest {
    /// Check and report, but change nothing.
    pub dry_run: bool,
    pub on_conflict: OnConflict,
}

impl SheetImportRequest {
    pub fn to_query_string(&self) -> String {
        format!("dry_run={}&on_conflict={}", self.dry_run, self.on_conflict)
    }
}

/// What importing a file did or, in a dry run, would do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FileReport {
    /// What the file was read as, such as `Excel workbook` or `SKOS in Turtle`.
    pub format: String,
    /// What it holds, such as `22 terms and 5 categories` or `140 rows`.
    pub contents: String,
    pub report: Report,
    /// What could not be carried over as it is: the first 1,000.
    pub notes: Vec<Note>,
    /// How many notes there are in all.
    pub total_notes: usize,
    /// The first 1,000. Unless they are overwritten, `report` leaves these cells out.
    pub conflicts: Vec<Conflict>,
    pub total_conflicts: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Note {
    /// The row of a sheet or the line of a text, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub text: String,
}

/// A cell that was changed both in the sheet and, since the export, in the catalog.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Conflict {
    /// The row, counted from 1.
    pub line: usize,
    pub id: EntryId,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub column: Vec<String>,
    pub field: Field,
    /// What the sheet says.
    pub yours: String,
    /// What the catalog says now.
    pub theirs: String,
}
