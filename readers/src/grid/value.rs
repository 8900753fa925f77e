//! A cell's value, and the ways in which text spells one.

use std::fmt;

use cairn_shared::Time;
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::{moment, number};
use crate::schema::Kind;

/// What stands for no value in a column of numbers or dates. In a column of text it is text.
const NULL_MARKERS: &[&str] = &[
    "null",
    "(null)",
    "none",
    "nil",
    "na",
    "n/a",
    "n.a.",
    "<na>",
    "nan",
    "nat",
    "\\n",
    "-",
    "--",
    "–",
    "—",
    ".",
    "..",
    "...",
    "?",
    "#n/a",
    "#div/0!",
    "#value!",
    "#ref!",
    "#num!",
    "#name?",
    "#null!",
    "#nv",
    "0000-00-00",
    "0000-00-00 00:00:00",
];
/// So does the label of a totals row.
const TOTALS: &[&str] =
    &["total", "totals", "total:", "grand total", "subtotal", "sum", "summe", "gesamt", "totale"];

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Text(String),
    Bool(bool),
    Int(i64),
    Float(f64),
    Date(NaiveDate),
    Time(NaiveTime),
    DateTime(NaiveDateTime),
    Timestamp(Time),
}

impl Value {
    /// A cell that holds this text.
    pub fn text(text: &str) -> Self {
        match text.trim_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}') {
            "" => Self::Null,
            text => Self::Text(text.to_owned()),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Null => Kind::Unknown,
            Self::Text(_) => Kind::String,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int64,
            Self::Float(_) => Kind::Float64,
            Self::Date(_) => Kind::Date,
            Self::Time(_) => Kind::Time,
            Self::DateTime(_) => Kind::DateTime,
            Self::Timestamp(_) => Kind::Timestamp,
        }
    }

    /// The value by the first spelling that fits, where no column says which is meant.
    pub fn read_alone(&self) -> Self {
        match self {
            _ if self.is_missing() => Self::Null,
            Self::Text(text) => {
                let mut spellings = Spelling::ALL.into_iter();
                spellings.find_map(|spelling| spelling.parse(text)).unwrap_or_else(|| self.clone())
            }
            _ => self.clone(),
        }
    }

    pub(super) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(super) fn is_missing(&self) -> bool {
        self.is_among(NULL_MARKERS) || self.is_among(TOTALS) || *self == Self::Null
    }

    pub(super) fn is_among(&self, words: &[&str]) -> bool {
        self.as_text().is_some_and(|text| words.iter().any(|word| word.eq_ignore_ascii_case(text)))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Text(value) => value.fmt(f),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => value.fmt(f),
            Self::Date(value) => value.fmt(f),
            Self::Time(value) => value.fmt(f),
            Self::DateTime(value) => value.fmt(f),
            Self::Timestamp(value) => value.fmt(f),
        }
    }
}

/// A column keeps to one. Both orders of date take those that start with the year.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    DecimalPoint,
    DecimalComma,
    MonthFirst,
    DayFirst,
    Time,
    Bool,
}

impl Spelling {
    pub(super) const ALL: [Self; 6] = [
        Self::DecimalPoint,
        Self::DecimalComma,
        Self::MonthFirst,
        Self::DayFirst,
        Self::Time,
        Self::Bool,
    ];

    pub fn parse(self, text: &str) -> Option<Value> {
        match self {
            Self::DecimalPoint => number::parse(text, '.'),
            Self::DecimalComma => number::parse(text, ','),
            Self::MonthFirst => moment::parse(text, false),
            Self::DayFirst => moment::parse(text, true),
            Self::Time => match moment::time(text)? {
                (time, "") => Some(Value::Time(time)),
                _ => None,
            },
            Self::Bool if text.eq_ignore_ascii_case("true") => Some(Value::Bool(true)),
            Self::Bool => text.eq_ignore_ascii_case("false").then_some(Value::Bool(false)),
        }
    }
}
