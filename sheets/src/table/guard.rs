//! Keeping text as text. A spreadsheet runs a cell of a CSV file that looks like a formula, and
//! rewrites one that looks like a number or a date; a leading apostrophe stops both.

use std::borrow::Cow;

use crate::fault::{Fault, Result};

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
const NUMBER_STARTS: [char; 7] = ['.', ',', '(', '$', '€', '£', '¥'];
const ERRORS: [&str; 8] =
    ["#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const LONGEST_DATE: usize = 32;

/// A cell without what spreadsheets change unasked: its line endings and the space around it.
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

fn looks_like_a_value(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_small_integer = text.parse::<u32>().is_ok_and(|number| number.to_string() == text);
    let is_short = text.len() <= LONGEST_DATE || !text.contains(char::is_alphabetic);
    let starts_with_month =
        text.get(..3).is_some_and(|start| MONTHS.iter().any(|m| m.eq_ignore_ascii_case(start)));
    let may_be_number = text.trim_start_matches(NUMBER_STARTS).starts_with(is_digit);
    let may_be_date = starts_with_month && text.ends_with(is_digit);
    (is_short && !is_small_integer && (may_be_number || may_be_date))
        || ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(FORMULA_STARTS) || ERRORS.contains(&text) || looks_like_a_value(text)
}

pub(super) fn guarded(text: &str) -> Cow<'_, str> {
    let text = tidy(text);
    if needs_guard(&text) { format!("'{text}").into() } else { text }
}

pub(super) fn unguarded(cell: &str) -> Result<&str> {
    if ERRORS.contains(&cell) {
        return Err(Fault::new(format!(
            "the cell holds the error {cell}; if it was meant as text, start it with an apostrophe"
        )));
    }
    Ok(cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_spreadsheet_would_change_is_guarded_and_comes_back() {
        for text in
            ["=1+1", "- item", "@x", "+49", "'=a", "007", "1e5", "3/4", "MARCH1", "True", "#N/A"]
        {
            assert_eq!(guarded(text), format!("'{text}"));
            assert_eq!(unguarded(&guarded(text)), Ok(text));
        }
        assert_eq!(guarded("\t\r =1"), "'=1");
    }

    #[test]
    fn other_text_is_left_as_it_is() {
        for text in ["Net sales", "'tis", "90", "# Title", "a=b", ""] {
            assert_eq!(guarded(text), text);
            assert_eq!(unguarded(text), Ok(text));
        }
    }
}
