//! A folder named `lake`, to put files in and crawl.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use cairn_connectors::Config;
use cairn_shared::record::ColumnRecord;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Crawl, at, python_program};

pub struct Folder {
    pub path: PathBuf,
    _parent: TempDir,
}

impl Folder {
    pub fn new() -> Self {
        let parent = tempfile::tempdir().unwrap();
        let path = parent.path().join("lake");
        std::fs::create_dir(&path).unwrap();
        Self { path, _parent: parent }
    }

    /// With a small CSV table in each file.
    pub fn with(paths: &[&str]) -> Self {
        let folder = Self::new();
        paths.iter().for_each(|path| folder.put(path, "id,name\n1,Ann\n"));
        folder
    }

    pub fn written_by(script: &str) -> Self {
        let folder = Self::new();
        let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sources/scripts");
        let mut python = Command::new(python_program("python"));
        let run = python.arg(scripts.join(script)).arg(&folder.path).env_clear().output().unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
        folder
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn config(&self, options: Value) -> Config {
        Config { options: serde_json::from_value(options).unwrap(), ..at(&self.path) }
    }

    pub fn crawl(&self) -> Crawl {
        Crawl::of(&at(&self.path)).unwrap()
    }
}

/// The crawl of a folder with one file.
pub fn one_file(name: &str, content: impl AsRef<[u8]>) -> Crawl {
    let folder = Folder::new();
    folder.put(name, content);
    folder.crawl()
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(content.as_ref()).unwrap();
    packer.finish().unwrap()
}

/// Such as `tags STRING[], buyer RECORD(id INT64!)`, where `!` marks what is required.
pub fn outline(columns: &[ColumnRecord]) -> String {
    let one = |column: &ColumnRecord| {
        let mode = match column.mode.value().map(String::as_str) {
            Some("REPEATED") => "[]",
            Some("REQUIRED") => "!",
            _ => "",
        };
        let inner = format!("({})", outline(&column.fields));
        let inner = if column.fields.is_empty() { "" } else { &inner };
        format!("{} {}{mode}{inner}", column.name, column.kind.value().unwrap())
    };
    columns.iter().map(one).collect::<Vec<_>>().join(", ")
}

impl Crawl {
    pub fn outline(&self, id: &str) -> String {
        outline(&self.get(id).entry.columns)
    }

    pub fn row_count(&self, id: &str) -> Option<u64> {
        self.get(id).details.figures.rows
    }

    /// The ids of one type, sorted, without `files:lake.`.
    pub fn ids_of_type(&self, kind: &str) -> Vec<String> {
        let found = self.found.iter().filter(|found| found.entry.kind.value().unwrap() == kind);
        let mut ids: Vec<_> =
            found.map(|f| f.entry.id.to_string().replace("files:lake.", "")).collect();
        ids.sort();
        ids
    }

    /// The cause of the problem at a place, and what it spares.
    pub fn problem_at(&self, place: &str) -> (&str, String) {
        let problem = self.problems.iter().find(|problem| problem.place == place);
        let problem = problem.unwrap_or_else(|| panic!("no `{place}` in {:?}", self.problems));
        (&problem.cause, problem.spares.as_ref().map(ToString::to_string).unwrap_or_default())
    }
}
