//! Entry ids: `system:segment.segment…`.

use std::fmt::{self, Write};
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::as_text::as_text;
use crate::limits;

const URL_RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Percent-encodes text for use as one path segment or one query value.
pub fn url_encode(text: &str) -> String {
    utf8_percent_encode(text, URL_RESERVED).to_string()
}

/// The name of an entry. Two spellings that differ only in needless backticks are equal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    system: String,
    /// Never empty.
    segments: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum IdError {
    #[error("an id starts with its system and a colon, as in `bigquery:shop.curated.sales`")]
    NoSystem,
    #[error("an id cannot have an empty segment")]
    EmptySegment,
    #[error("a segment that holds {0:?} must stand in backticks")]
    NeedsBackticks(char),
    #[error("a backtick in the id is never closed")]
    OpenBacktick,
    #[error("a closing backtick must be followed by a dot or the end of the id")]
    TextAfterBacktick,
    #[error("an id cannot hold control characters")]
    ControlCharacter,
    #[error("an id has at most {} bytes and {} segments", limits::ID_BYTES, limits::ID_SEGMENTS)]
    TooLong,
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

/// Appends a segment, in backticks if it needs them.
pub fn write_segment(out: &mut impl Write, segment: &str) -> fmt::Result {
    if segment.chars().all(is_plain) {
        out.write_str(segment)
    } else {
        write!(out, "`{}`", segment.replace('`', "``"))
    }
}

impl EntryId {
    pub fn new(system: impl Into<String>, segments: Vec<String>) -> Result<Self, IdError> {
        let system = system.into();
        if system.is_empty() || !system.chars().all(is_plain) {
            return Err(IdError::NoSystem);
        }
        if segments.is_empty() || segments.iter().any(String::is_empty) {
            return Err(IdError::EmptySegment);
        }
        let bytes = system.len() + segments.iter().map(|segment| segment.len() + 1).sum::<usize>();
        if bytes > limits::ID_BYTES || segments.len() > limits::ID_SEGMENTS {
            return Err(IdError::TooLong);
        }
        if segments.iter().any(|segment| segment.contains(char::is_control)) {
            return Err(IdError::ControlCharacter);
        }
        Ok(Self { system, segments })
    }

    pub fn system(&self) -> &str {
        &self.system
    }

    pub fn segments(&self) -> &[String] {
        &self.segments
    }

    pub fn last_segment(&self) -> &str {
        self.segments.last().map_or("", String::as_str)
    }

    pub fn parent(&self) -> Option<Self> {
        let (_, rest) = self.segments.split_last()?;
        (!rest.is_empty()).then(|| Self { system: self.system.clone(), segments: rest.to_vec() })
    }

    pub fn child(&self, segment: &str) -> Result<Self, IdError> {
        let segments = self.segments.iter().cloned().chain([segment.to_owned()]);
        Self::new(&self.system, segments.collect())
    }

    /// Whether it is `other`, or lies below it.
    pub fn is_within(&self, other: &Self) -> bool {
        self.system == other.system && self.segments.starts_with(&other.segments)
    }

    /// The id as one URL path segment.
    pub fn url_segment(&self) -> String {
        url_encode(&self.to_string())
    }
}

/// Reads one segment and returns it with what follows its dot, if it has one.
fn next_segment(text: &str) -> Result<(String, Option<&str>), IdError> {
    let Some(mut rest) = text.strip_prefix('`') else {
        let (segment, rest) = text.split_once('.').map_or((text, None), |(a, b)| (a, Some(b)));
        return match segment.chars().find(|&c| !is_plain(c)) {
            Some(c) => Err(IdError::NeedsBackticks(c)),
            None => Ok((segment.to_owned(), rest)),
        };
    };
    let mut segment = String::new();
    loop {
        let (part, after) = rest.split_once('`').ok_or(IdError::OpenBacktick)?;
        segment.push_str(part);
        if let Some(after_pair) = after.strip_prefix('`') {
            segment.push('`');
            rest = after_pair;
        } else if after.is_empty() {
            return Ok((segment, None));
        } else {
            return Ok((segment, Some(after.strip_prefix('.').ok_or(IdError::TextAfterBacktick)?)));
        }
    }
}

impl FromStr for EntryId {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        let (system, path) = text.split_once(':').ok_or(IdError::NoSystem)?;
        let mut segments = Vec::new();
        let mut rest = Some(path);
        while let Some(text) = rest {
            if segments.len() == limits::ID_SEGMENTS {
                return Err(IdError::TooLong);
            }
            let (segment, after) = next_segment(text)?;
            segments.push(segment);
            rest = after;
        }
        Self::new(system, segments)
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.system)?;
        for (position, segment) in self.segments.iter().enumerate() {
            f.write_char(if position == 0 { ':' } else { '.' })?;
            write_segment(f, segment)?;
        }
        Ok(())
    }
}

as_text!(EntryId, "`system:segment.segment…`, such as `bigquery:shop.curated.sales`");

#[cfg(test)]
mod tests {
    use super::*;

    fn id(text: &str) -> EntryId {
        text.parse().unwrap()
    }

    #[test]
    fn needless_backticks_name_the_same_entry() {
        assert_eq!(id("pg:`erp`.public.`orders`"), id("pg:erp.public.orders"));
        assert_eq!(id("pg:`erp`.orders").to_string(), "pg:erp.orders");
        assert_ne!(id("pg:erp.Orders"), id("pg:erp.orders"));
    }

    #[test]
    fn odd_segments_survive_a_round_trip() {
        for text in ["pg:erp.`order.v2`", "pg:`a``b`.```c```", "fs:`my files`.données", "a:`b:c`"]
        {
            assert_eq!(id(text).to_string(), text);
        }
        assert_eq!(id("pg:erp.`order.v2`").last_segment(), "order.v2");
    }

    #[test]
    fn each_fault_has_its_own_error() {
        for (text, error) in [
            ("sales", IdError::NoSystem),
            (":sales", IdError::NoSystem),
            ("pg:", IdError::EmptySegment),
            ("pg:a..b", IdError::EmptySegment),
            ("pg:a b", IdError::NeedsBackticks(' ')),
            ("pg:`a", IdError::OpenBacktick),
            ("pg:`a`b", IdError::TextAfterBacktick),
            ("pg:`a\nb`", IdError::ControlCharacter),
            (&format!("pg:{}a", "a.".repeat(32)), IdError::TooLong),
        ] {
            assert_eq!(text.parse::<EntryId>(), Err(error), "{text}");
        }
    }
}
