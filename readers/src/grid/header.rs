//! Whether a row names the columns. In doubt it does not, since names are seen by people who may
//! not see the data.

use super::{Row, Value, cell, filled};

/// Words that are common in column names and rare in data.
const NAME_WORDS: &str = "id key code name names title label type kind category class group status \
    description definition meaning comment comments note notes remarks text value term word \
    question answer message subject body summary tag tags email mail phone address street city \
    town county state province region country zip postcode location date time year month day \
    first last surname firstname lastname username user customer client supplier vendor product \
    item sku owner manager employee department team role company account currency language gender \
    color colour size unit amount price total count number url path file source target from to \
    parent column field table reason segment author contact vorname nachname ort stadt land \
    strasse beschreibung bezeichnung kunde nom prénom ville pays adresse libellé nombre apellido \
    ciudad país descripción nome cognome città comune descrizione naam plaats";

/// The broad sort of a value, in which a name differs from the data below it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Year,
    Number,
    Moment,
    Bool,
    /// An e-mail or web address.
    Address,
    /// Text with several digits, such as `007` or `AB-1234`.
    Code,
    Words,
}

fn sort(cell: &Value) -> Option<Sort> {
    Some(match cell.read_alone() {
        Value::Null => return None,
        Value::Int(1900..2100) => Sort::Year,
        Value::Int(_) | Value::Float(_) => Sort::Number,
        Value::Bool(_) => Sort::Bool,
        Value::Text(text) => {
            let digits = text.bytes().filter(u8::is_ascii_digit).count();
            let is_mail =
                text.split_once('@').is_some_and(|(a, b)| !a.is_empty() && b.contains('.'));
            match () {
                () if !text.contains(' ') && (is_mail || text.contains("://")) => Sort::Address,
                () if digits >= 2 && digits * 3 >= text.len() => Sort::Code,
                () => Sort::Words,
            }
        }
        _ => Sort::Moment,
    })
}

/// The sort of most of a column's values.
pub(super) fn usual_sort(rows: &[Row], position: usize) -> Option<Sort> {
    let sorts: Vec<_> = rows.iter().filter_map(|row| sort(cell(row, position))).collect();
    let all = [Sort::Words, Sort::Code, Sort::Address, Sort::Bool, Sort::Moment, Sort::Year];
    let count = |wanted: &Sort| sorts.iter().filter(|sort| *sort == wanted).count();
    all.into_iter().chain([Sort::Number]).max_by_key(count).filter(|_| !sorts.is_empty())
}

pub(super) fn is_words(cell: &Value) -> bool {
    sort(cell) == Some(Sort::Words)
}

#[derive(Default)]
pub(super) struct Evidence {
    /// Cells of another sort than their column.
    unlike: usize,
    /// Cells that could well be values of their column.
    like: usize,
    has_address: bool,
}

impl Evidence {
    pub(super) fn of(row: &Row, below: &[Row]) -> Self {
        let years = row.iter().filter(|cell| sort(cell) == Some(Sort::Year)).count();
        let mut evidence = Self::default();
        for (position, own) in filled(row) {
            let Some(own_sort) = sort(own) else { continue };
            // A header that is repeated on each page is not a value that recurs.
            let others = || below.iter().filter(|other| *other != row);
            match (own_sort, usual_sort(below, position)) {
                (Sort::Address, _) => evidence.has_address = true,
                (Sort::Words, Some(Sort::Words) | None) => {
                    let recurs = others().any(|other| cell(other, position) == own);
                    evidence.like += usize::from(recurs && !is_usual_name(&own.to_string()));
                }
                (Sort::Words, _) => evidence.unlike += 1,
                (Sort::Year, Some(Sort::Number) | None) if years > 1 => evidence.unlike += 1,
                (Sort::Year, Some(Sort::Number | Sort::Words | Sort::Code) | None) => {}
                (Sort::Code, Some(Sort::Words)) => {}
                (Sort::Moment, Some(Sort::Number)) => evidence.unlike += 1,
                (Sort::Code, Some(Sort::Number | Sort::Year | Sort::Moment))
                    if own.to_string().contains(char::is_alphabetic) =>
                {
                    evidence.unlike += 1;
                }
                _ => evidence.like += 1,
            }
        }
        evidence
    }

    pub(super) fn shows_header(&self) -> bool {
        !self.has_address && self.unlike > self.like
    }
}

pub(super) fn is_header(row: &Row, below: &[Row]) -> bool {
    let evidence = Evidence::of(row, below);
    if evidence.has_address || evidence.shows_header() {
        return evidence.shows_header();
    }
    let words: Vec<_> = filled(row).filter_map(|(at, own)| Some((at, own.as_text()?))).collect();
    let usual_names = usual_names(row);
    if evidence.like > 0 {
        // As in `id,1,2,3`.
        return evidence.unlike > 0 && usual_names >= evidence.unlike;
    }
    let odd_ones = words.iter().filter(|(at, text)| stands_out(text, below, *at)).count();
    !words.is_empty()
        && (usual_names * 3 >= words.len()
            || odd_ones * 2 >= words.len()
            || are_identifiers_apart(&words, below))
}

/// Whether a row is all identifiers, above columns that mostly hold something else.
fn are_identifiers_apart(words: &[(usize, &str)], below: &[Row]) -> bool {
    let is_apart = |(position, name): &&(usize, &str)| {
        let values = below.iter().map(|row| cell(row, *position));
        let values: Vec<_> = values.filter(|value| **value != Value::Null).collect();
        let texts = || values.iter().filter(|value| is_words(value)).filter_map(|v| v.as_text());
        let alike = texts().filter(|text| is_identifier(text)).count();
        let is_only_snake = name.contains('_') && !texts().any(|text| text.contains('_'));
        alike == 0 || alike * 2 < values.len() || words.len() > 1 && is_only_snake
    };
    words.iter().all(|(_, text)| is_identifier(text))
        && words.iter().filter(is_apart).count() * 2 > words.len()
}

pub(super) fn usual_names(row: &Row) -> usize {
    row.iter().filter_map(Value::as_text).filter(|text| is_usual_name(text)).count()
}

fn is_usual_name(text: &str) -> bool {
    let text = text.to_lowercase();
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphabetic()).filter(|w| !w.is_empty()).collect();
    let is_known = |word: &&str| NAME_WORDS.split_whitespace().any(|known| known == *word);
    words.len() <= 2 && words.last().is_some_and(is_known)
}

/// Such as `unit_price` or `unitPrice`.
fn is_identifier(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || c == '_')
        && (text.starts_with(char::is_lowercase) || text.contains('_'))
}

/// Whether every value of a column has a mark that the text lacks.
fn stands_out(text: &str, below: &[Row], position: usize) -> bool {
    const ENOUGH: usize = 2;
    let marks: [fn(&str) -> bool; 4] = [
        |text| text.contains(|c: char| c.is_ascii_digit()),
        |text| text.contains(char::is_uppercase),
        |text| text.contains(char::is_lowercase),
        |text| !text.contains(char::is_lowercase),
    ];
    let values: Vec<_> = below.iter().filter_map(|row| cell(row, position).as_text()).collect();
    values.len() >= ENOUGH
        && marks.iter().any(|mark| !mark(text) && values.iter().all(|value| mark(value)))
}
