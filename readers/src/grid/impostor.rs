//! What a failed download or export leaves in place of a table. No cause quotes the content.

use anyhow::{Result, ensure};
use serde::de::IgnoredAny;

use super::header::{is_header, usual_names};
use super::{Row, Value};
use crate::file::HEAD_BYTES;

/// A longer text that starts like an error may be a log.
const MESSAGE_LINES: usize = 30;
const SENTENCE_WORDS: usize = 4;
const MESSAGE_STARTS: [&str; 5] = ["traceback (", "http/1.", "http/2 ", "curl: (", "psql: "];
const FAULT_WORDS: &str = "error fatal exception failed failure denied forbidden unauthorized \
    unavailable invalid expired refused exceeded timeout timed not no";

/// `head` is the start of a file's text. `is_told` is whether the user said where its header is.
pub(super) fn refuse(head: &[u8], separator: u8, is_told: bool) -> Result<()> {
    ensure!(
        !is_binary(head, separator),
        "it is not text; if it is UTF-16 without a byte order mark, set `encoding`"
    );
    let is_whole = (head.len() as u64) < HEAD_BYTES;
    let text = String::from_utf8_lossy(head);
    let text = text.trim();
    ensure!(!is_markup(text), "it holds HTML or XML, such as an error page, and no table");
    ensure!(!is_json(text), "it holds JSON, such as a service's error, and no delimited text");
    let lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    let lines: Vec<_> = lines.take(MESSAGE_LINES + 1).collect();
    let is_message = match lines.as_slice() {
        [line] => starts_message(line) || is_lone_message(line, separator.into(), is_told),
        [first, ..] => lines.len() <= MESSAGE_LINES && starts_message(first),
        [] => false,
    };
    ensure!(!(is_whole && is_message), "it holds a message, such as an error, and no table");
    Ok(())
}

/// A stray control character among the values is borne, but none among the names.
fn is_binary(head: &[u8], separator: u8) -> bool {
    // DOS ended its files with this.
    let head = head.strip_suffix(b"\x1a").unwrap_or(head);
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=31 | 127) && **byte != separator;
    let mut first_line = head.iter().take_while(|byte| !b"\r\n".contains(byte));
    let controls = head.iter().filter(is_control).count();
    first_line.any(|byte| is_control(&byte)) || controls > 1 && controls * 32 > head.len()
}

/// Not the header `<DATE>,<OPEN>`, nor a row whose first cell has tags.
fn is_markup(text: &str) -> bool {
    let Some(inner) = text.strip_prefix('<') else { return false };
    let inner = inner.to_ascii_lowercase();
    let tag = inner.split(['>', ' ', '\r', '\n']).next().unwrap_or_default();
    ["!doctype", "!--", "?xml", "html"].iter().any(|start| tag.starts_with(start))
        || inner.ends_with("/>")
        || inner.ends_with('>') && inner.contains(&format!("</{tag}>"))
}

/// Not the header `[id],[name]`, nor a row whose first cell is a list.
fn is_json(text: &str) -> bool {
    if !text.starts_with(['{', '[']) {
        return false;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => {
            let rest = text.get(values.byte_offset()..).unwrap_or_default();
            rest.lines().next().is_none_or(|line| line.trim().is_empty())
        }
        Some(Err(error)) => error.is_eof(),
        None => false,
    }
}

/// Such as `ERROR: …`, `ERROR 1045 (28000): …` or `TimeoutError: …`.
fn starts_message(line: &str) -> bool {
    let line = line.to_lowercase();
    let is_label = |label: &str| {
        let word = label.trim_matches(|c: char| !c.is_alphabetic());
        !label.contains([',', ';', '|', '\t'])
            && ["error", "fatal", "exception"].iter().any(|end| word.ends_with(end))
    };
    MESSAGE_STARTS.iter().any(|start| line.starts_with(start))
        || line.split_once(':').is_some_and(|(label, _)| is_label(label))
}

/// Whether a file's only line is neither a header nor a row of several values.
fn is_lone_message(line: &str, separator: char, is_told: bool) -> bool {
    let lower = line.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric() && c != '_');
    let tells_fault = words.any(|word| FAULT_WORDS.split_whitespace().any(|known| known == word));
    let is_long = line.split_whitespace().count() >= SENTENCE_WORDS;
    let row: Row = line.split(separator).map(Value::text).collect();
    if row.len() == 1 {
        let is_name =
            is_told || usual_names(&row) == 1 || line.contains('_') && is_header(&row, &[]);
        return tells_fault || is_long || !is_name;
    }
    let is_prose = line.split(separator).skip(1).all(|cell| cell.starts_with(' '));
    is_prose && (tells_fault || is_long) && !is_header(&row, &[])
}
