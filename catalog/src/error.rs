use std::fmt::{self, Display};

use cairn_shared::syntax::SyntaxError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Invalid,
    Unauthenticated,
    Forbidden,
    /// Missing, or hidden from the caller. Nothing may tell the two apart.
    NotFound,
    /// Someone else got there first.
    Conflict,
    TooLarge,
    /// The fault of a service that the catalog relies on.
    Upstream,
    /// The catalog's own fault. Its detail is for the log, not for the caller.
    Storage,
}

/// A failure, with the place in the caller's input where there is one.
#[derive(Debug, Clone)]
pub struct Error {
    pub kind: ErrorKind,
    pub detail: String,
    pub line: Option<usize>,
    pub field: Option<String>,
    pub position: Option<usize>,
}

impl Error {
    /// Details quote what callers sent, which may be megabytes long.
    const DETAIL_BYTES: usize = 600;

    pub fn new(kind: ErrorKind, detail: impl Display) -> Self {
        let mut detail = detail.to_string();
        if detail.len() > Self::DETAIL_BYTES {
            detail.truncate(detail.floor_char_boundary(Self::DETAIL_BYTES));
            detail.push('…');
        }
        Self { kind, detail, line: None, field: None, position: None }
    }

    pub fn invalid(detail: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, detail)
    }

    pub fn forbidden(detail: impl Display) -> Self {
        Self::new(ErrorKind::Forbidden, detail)
    }

    pub fn storage(detail: impl Display) -> Self {
        Self::new(ErrorKind::Storage, detail)
    }

    /// The one answer for what is missing and for what is hidden.
    pub fn not_found(what: &str) -> Self {
        Self::new(ErrorKind::NotFound, format!("there is no such {what}, or you may not see it"))
    }

    /// Names the field at fault. Called again on the way out, it builds up the field's path.
    pub fn in_field(mut self, field: impl Display) -> Self {
        self.field = Some(match self.field {
            Some(inner) => format!("{field}.{inner}"),
            None => field.to_string(),
        });
        self
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.line.get_or_insert(line);
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.field {
            Some(field) => write!(f, "{field}: {}", self.detail),
            None => f.write_str(&self.detail),
        }
    }
}

impl std::error::Error for Error {}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self { position: Some(error.position), ..Self::invalid(error.message).in_field("q") }
    }
}

/// These come from reading and writing the catalog's own data. Errors in what a caller sent are
/// turned into [`ErrorKind::Invalid`] where that is read.
macro_rules! storage_errors {
    ($($source:ty),+) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::storage(error)
            }
        }
    )+};
}

storage_errors!(
    std::io::Error,
    serde_json::Error,
    postcard::Error,
    tantivy::TantivyError,
    tantivy::directory::error::OpenWriteError,
    getrandom::Error,
    lz4_flex::block::DecompressError,
    cairn_shared::id::IdError
);
