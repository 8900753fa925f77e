//! Output for people and scripts. Catalog text is written by others, so it never reaches the
//! terminal with control characters in it.

use std::io::{self, BufWriter, Write};

use cairn_shared::Time;
use cairn_shared::access::Party;
use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};
use serde::Serialize;

const GAP: &str = "  ";
/// One very long cell overflows its column, so that it does not push all other rows apart.
const WIDEST_COLUMN: usize = 80;
const NARROWEST_LAST_COLUMN: usize = 24;

/// Whether a command prints for people or for scripts.
#[derive(clap::Args)]
pub struct Format {
    /// Print JSON, for scripts
    #[arg(long, global = true)]
    json: bool,
}

impl Format {
    pub fn is_json(&self) -> bool {
        self.json
    }

    /// Prints `value` as JSON if that was asked for, and otherwise lets `describe` print it.
    pub fn print(
        &self,
        value: &impl Serialize,
        describe: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
            writeln!(out)?;
        } else {
            describe(&mut out)?;
        }
        Ok(out.flush()?)
    }
}

/// One line of text that can neither command the terminal nor reorder what stands around it.
pub fn harmless(text: &str) -> String {
    let replace = |c: char| match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(replace).collect()
}

/// Tells the person something on standard error.
pub fn note(text: impl AsRef<str>) {
    for line in text.as_ref().lines() {
        // With standard error closed there is nobody left to tell.
        let _ = writeln!(io::stderr(), "{}", harmless(line));
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", indicatif::HumanCount(count as u64))
}

pub fn day(time: Time) -> String {
    time.format("%F").to_string()
}

pub fn minute(time: Time) -> String {
    time.format("%F %R UTC").to_string()
}

pub fn names<'a>(parties: impl IntoIterator<Item = &'a Party>) -> String {
    parties.into_iter().map(|party| party.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// Someone's text with its line breaks, after an empty line. No text gives nothing.
pub fn paragraph(text: &str, out: &mut dyn Write) -> io::Result<()> {
    if !text.is_empty() {
        writeln!(out)?;
    }
    text.lines().try_for_each(|line| writeln!(out, "{}", harmless(line)))
}

/// What is known of one thing. Facts without a value are left out.
pub fn facts<const N: usize>(facts: [(&str, String); N]) -> Table<2> {
    let mut table = Table::without_header();
    for (label, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
        table.row([label, value]);
    }
    table
}

/// Aligned columns. On a terminal the last column is cut to fit; in a pipe nothing is.
pub struct Table<const N: usize> {
    header: Option<[String; N]>,
    rows: Vec<[String; N]>,
}

impl<const N: usize> Table<N> {
    pub fn new(header: [&str; N]) -> Self {
        Self { header: Some(header.map(str::to_owned)), rows: Vec::new() }
    }

    pub fn without_header() -> Self {
        Self { header: None, rows: Vec::new() }
    }

    pub fn row(&mut self, cells: [&str; N]) {
        self.rows.push(cells.map(harmless));
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let screen = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
        let widths = self.widths();
        if let Some(header) = &self.header {
            writeln!(out, "{}", style(line(header, &widths, screen)).bold())?;
        }
        // Without a header the rows are facts about one thing, and each is wanted whole.
        let screen = screen.filter(|_| self.header.is_some());
        self.rows.iter().try_for_each(|row| writeln!(out, "{}", line(row, &widths, screen)))
    }

    fn widths(&self) -> [usize; N] {
        let mut widths = [0; N];
        for row in self.header.iter().chain(&self.rows) {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = measure_text_width(cell).min(WIDEST_COLUMN).max(*width);
            }
        }
        widths
    }
}

fn line(cells: &[String], widths: &[usize], screen: Option<usize>) -> String {
    let Some((last, others)) = cells.split_last() else { return String::new() };
    let mut line = String::new();
    for (cell, width) in others.iter().zip(widths) {
        line += &pad_str(cell, *width, Alignment::Left, None);
        line += GAP;
    }
    let room = screen.map(|screen| screen.saturating_sub(measure_text_width(&line)));
    line +=
        &room.map_or(last.into(), |room| truncate_str(last, room.max(NARROWEST_LAST_COLUMN), "…"));
    line.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_command_the_terminal() {
        assert_eq!(harmless("a\x1b[2J\u{9b}b\u{202e}\nç\x07"), "a�[2J�b� ç�");
    }

    #[test]
    fn wide_characters_take_two_cells() {
        let mut table = Table::without_header();
        table.row(["売上", "x"]);
        table.row(["sales", "y"]);
        let lines: Vec<_> = table.rows.iter().map(|row| line(row, &table.widths(), None)).collect();
        assert_eq!(lines, ["売上   x", "sales  y"]);
    }

    #[test]
    fn only_the_last_column_is_cut_to_the_screen() {
        let cut = line(&["id".to_owned(), "x".repeat(100)], &[2, 80], Some(40));
        assert_eq!(cut, format!("id  {}…", "x".repeat(35)));
    }
}
