//! Iceberg tables and views, from their metadata files.

mod metadata;

use std::io::{BufReader, Read};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

pub use self::metadata::Metadata;
use crate::file::{StoredFile, peek};
use crate::store::{Store, join};
use crate::table::{LogFile, Table, log_files};

pub const METADATA_FOLDER: &str = "metadata";
const HINT: &str = "version-hint.text";
const METADATA_BYTES: u64 = 128 << 20;

/// The table in a folder, or `None` if its `metadata` folder is not Iceberg's.
pub fn read(store: &Arc<dyn Store>, folder: &str) -> Result<Option<Table>> {
    let is_wanted = |name: &str| {
        name == HINT || name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz")
    };
    let mut files = log_files(store, &join(folder, METADATA_FOLDER), is_wanted)?;
    let mut hint = Vec::new();
    if let Some(found) = files.extract_if(.., |file| file.name == HINT).next() {
        found.file.reader(0).take(1024).read_to_end(&mut hint)?;
    }
    let Some(current) = current(&files, String::from_utf8_lossy(&hint).trim()) else {
        return Ok(None);
    };
    read_file(&current.file).map(Some).with_context(|| format!("`{}` is not valid", current.name))
}

/// The table of a metadata file that lies alone, or `None` if it is some other JSON document.
pub fn read_lone(file: &StoredFile) -> Result<Option<Table>> {
    let (head, _) = peek(file.unpacked()?)?;
    let head = String::from_utf8_lossy(&head);
    let is_metadata = head.contains("\"format-version\"")
        && (head.contains("\"table-uuid\"") || head.contains("\"view-uuid\""))
        && !head.contains("\"metadata-location\"");
    is_metadata.then(|| read_file(file)).transpose()
}

fn read_file(file: &StoredFile) -> Result<Table> {
    let mut json = BufReader::new(file.unpacked()?).take(METADATA_BYTES);
    let metadata = serde_json::from_reader::<_, Metadata>(&mut json);
    ensure!(json.limit() > 0, "it has more than {} MiB", METADATA_BYTES >> 20);
    metadata?.into_table()
}

/// Of `v3.metadata.json` or `00003-UUID.metadata.json`.
fn version(file: &LogFile) -> Option<u64> {
    file.name.trim_start_matches('v').split(['-', '.']).next()?.parse().ok()
}

fn current<'a>(files: &'a [LogFile], hint: &str) -> Option<&'a LogFile> {
    let latest = |file: &&'a LogFile| (version(file), file.modified, file.name.as_str());
    let numbered = |n| files.iter().filter(|file| version(file) == Some(n)).max_by_key(latest);
    let hinted = match hint.parse::<u64>() {
        // The hint is written after the commit, so it may lag.
        Ok(first) => (first..u64::MAX).map_while(numbered).last(),
        Err(_) => files.iter().find(|file| !hint.is_empty() && file.name.starts_with(hint)),
    };
    hinted.or_else(|| files.iter().max_by_key(latest))
}
