//! The files of formats that are not read, and what is said about them.

use std::path::Path;

use anyhow::anyhow;

use super::report::Outcome;

pub(super) const OLD_WORKBOOK: &str = "Excel's old format is not read: save it as .xlsx";
const WORKBOOKS_TOLD: usize = 100;

pub(super) fn is_old_workbook(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xls"))
}

#[derive(Default)]
pub(super) struct Ignored {
    pub files: u64,
    /// By path. They surely hold tables, so each is a problem.
    old_workbooks: Vec<String>,
}

impl Ignored {
    pub(super) fn add(&mut self, path: String) {
        self.files += 1;
        if is_old_workbook(path.as_ref()) && self.old_workbooks.len() < WORKBOOKS_TOLD {
            self.old_workbooks.push(path);
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.files += other.files;
        self.old_workbooks.extend(other.old_workbooks);
        self.old_workbooks.truncate(WORKBOOKS_TOLD);
    }

    pub(super) fn problems(mut self, has_tables: bool) -> Vec<Outcome> {
        self.old_workbooks.sort_unstable();
        let told = |path: &String| Outcome::problem(path, None, &anyhow!(OLD_WORKBOOK));
        let mut problems: Vec<_> = self.old_workbooks.iter().map(told).collect();
        if !has_tables && self.files > 0 {
            let count = match self.files {
                1 => "1 file was".to_owned(),
                many => format!("{many} files were"),
            };
            let cause = anyhow!(
                "no table was found, and {count} ignored: Cairn reads .csv, .tsv, .psv, .json, \
                 .jsonl, .ndjson, .xlsx, .xlsm, .parquet and .avro files, and Iceberg and Delta tables"
            );
            problems.push(Outcome::problem(".", None, &cause));
        }
        problems
    }
}
