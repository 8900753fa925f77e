//! Glossary files, and search results in a spreadsheet.

mod glossary;
mod results;

use crate::harness::*;

/// An exported CSV file.
#[derive(Debug, Clone, PartialEq)]
struct Sheet(Vec<Vec<String>>);

impl Sheet {
    #[track_caller]
    fn get(caller: &Caller, path: &str) -> Self {
        let answer = caller.get(path);
        assert_eq!(answer.header("content-type"), "text/csv; charset=utf-8", "{answer}");
        let text = answer.text.strip_prefix('\u{feff}').expect("Excel needs a byte order mark");
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        Self(reader.into_deserialize().map(Result::unwrap).collect())
    }

    /// The first row is the header, as in a spreadsheet.
    #[track_caller]
    fn cell(&mut self, row: usize, title: &str) -> &mut String {
        let position = self.0[0].iter().position(|cell| cell == title).expect(title);
        &mut self.0[row - 1][position]
    }

    #[track_caller]
    fn set(&mut self, row: usize, title: &str, text: &str) {
        text.clone_into(self.cell(row, title));
    }

    /// As Excel saves it in much of Europe.
    fn saved(&self) -> Vec<u8> {
        let mut writer = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
        self.0.iter().for_each(|row| writer.write_record(row).unwrap());
        writer.into_inner().unwrap()
    }
}

/// How many entries were created and updated.
#[track_caller]
fn changed(answer: &Answer) -> [u64; 2] {
    ["created", "updated"].map(|count| answer.ok()["report"]["summary"][count].as_u64().unwrap())
}

#[track_caller]
fn place(problem: &Value) -> (u64, &str) {
    (problem["line"].as_u64().unwrap(), problem["field"].as_str().unwrap())
}
