//! What keeps time, memory and stack bounded, whatever the SQL.

use std::cell::Cell;
use std::fmt;

pub const MAX_BYTES: usize = 256 * 1024;
/// Words, literals and symbols.
pub const MAX_TOKENS: usize = 60_000;
/// Queries and statements, each of which takes kilobytes once parsed.
pub const MAX_QUERIES: usize = 2_000;
/// The parser's levels, each of up to 25 KB of stack. A subquery takes two.
pub const MAX_NESTING: usize = 24;
/// The operators on one path through the syntax tree, which is dropped recursively at some
/// 100 bytes of stack each.
pub const MAX_CHAIN: usize = 2_000;
pub const MAX_NAME_BYTES: usize = 1_024;
/// Deeper fields count as part of their parent.
pub const MAX_FIELD_DEPTH: usize = 16;
/// A step is about one column copied or one expression read.
const MAX_STEPS: usize = 1_000_000;

/// Why no lineage at all comes from some SQL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    TooLong,
    TooDeep,
    TooComplex,
    Unparsable,
    Unsupported,
    WritesOthers,
}

pub type Traced<T> = Result<T, Refusal>;

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::TooLong => "The SQL is too long to trace.",
            Self::TooDeep => "The SQL is nested or chained too deeply to trace.",
            Self::TooComplex => "The SQL is too complex to trace.",
            Self::Unparsable => "The SQL could not be parsed.",
            Self::Unsupported => "The SQL uses a construct that is not traced.",
            Self::WritesOthers => "No statement of the SQL writes this entry.",
        })
    }
}

/// The work done so far.
#[derive(Default)]
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn spend(&self, steps: usize) -> Traced<()> {
        self.0.set(self.0.get().saturating_add(steps));
        if self.0.get() > MAX_STEPS { Err(Refusal::TooComplex) } else { Ok(()) }
    }

    /// Pays for comparing a name with so many others.
    pub fn scan(&self, names: usize) -> Traced<()> {
        self.spend(1 + names / 64)
    }
}
