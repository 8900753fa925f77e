//! What stops an import, and what is only worth telling.

use std::fmt::Display;

use cairn_shared::sheets::{FileReport, Note};

/// How many notes, and how many conflicts, a report lists.
pub(crate) const MOST_LISTED: usize = 1_000;
const EXCERPT_CHARS: usize = 500;

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// Where something stands in the user's file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// The row of a sheet or the line of a text, counted from 1.
    pub line: Option<usize>,
    pub column: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub detail: String,
    pub place: Place,
    pub is_too_large: bool,
}

impl Fault {
    pub(crate) fn new(detail: impl Display) -> Self {
        Self { detail: detail.to_string(), place: Place::default(), is_too_large: false }
    }

    pub(crate) fn too_large(detail: impl Display) -> Self {
        Self { is_too_large: true, ..Self::new(detail) }
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.place.line = Some(line);
        self
    }

    pub(crate) fn in_column(mut self, column: impl Display) -> Self {
        self.place.column = Some(column.to_string());
        self
    }
}

/// The start of a text that is quoted in a report.
pub(crate) fn excerpt(text: &str) -> String {
    let cut = text.char_indices().nth(EXCERPT_CHARS).and_then(|(end, _)| text.get(..end));
    cut.map_or_else(|| text.to_owned(), |start| format!("{start}…"))
}

#[derive(Debug, Default)]
pub(crate) struct Notes {
    listed: Vec<Note>,
    total: usize,
}

impl Notes {
    pub fn add(&mut self, line: impl Into<Option<usize>>, text: impl Display) {
        self.total += 1;
        if self.listed.len() < MOST_LISTED {
            self.listed.push(Note { line: line.into(), text: excerpt(&text.to_string()) });
        }
    }

    /// In the file's order, with a last one that counts those that are not listed.
    pub fn into_list(mut self) -> Vec<Note> {
        self.listed.sort_by_key(|note| note.line);
        let rest = self.total - self.listed.len();
        let text = format!("… and {}.", crate::counted(rest, "more note", "more notes"));
        self.listed.extend((rest > 0).then_some(Note { line: None, text }));
        self.listed
    }

    pub fn into_report(mut self, format: &str, contents: String) -> FileReport {
        self.listed.sort_by_key(|note| note.line);
        FileReport {
            format: format.to_owned(),
            contents,
            notes: self.listed,
            total_notes: self.total,
            ..FileReport::default()
        }
    }
}
