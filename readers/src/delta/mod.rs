//! Delta tables. The log is replayed from its end, so a checkpoint's files are counted, not kept.

mod actions;
mod log;

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cairn_shared::Time;
use cairn_shared::crawled::{Figures, TableSnapshot};
use percent_encoding::percent_decode_str;

use self::actions::{Action, CommitInfo, DataFile, MetaData, Protocol};
use self::log::Log;
use crate::file::{StoredFile, contained};
use crate::schema::{fit, mark_partition};
use crate::store::{Store, join};
use crate::table::{SNAPSHOTS, Table, log_files, struct_columns};

pub const LOG_FOLDER: &str = "_delta_log";
const NEWEST_READER: u32 = 3;
/// How many data files are opened for the row counts that the log lacks.
const FOOTERS: usize = 64;

pub fn read(store: &Arc<dyn Store>, folder: &str) -> Result<Table> {
    let log_folder = join(folder, LOG_FOLDER);
    let is_wanted = |name: &str| name.ends_with(".json") || name.ends_with(".parquet");
    let log = Log::of(log_files(store, &log_folder, is_wanted)?)?;
    let mut state = State::default();
    for (&version, commit) in log.commits.iter().rev() {
        let (is_pending, is_told) = (log.is_pending(version), state.snapshots.len() < SNAPSHOTS);
        if !is_pending && !is_told {
            break;
        }
        let mut info = CommitInfo::default();
        each_action(&commit.file, &mut |mut action| {
            info = action.commit_info.take().unwrap_or_else(|| std::mem::take(&mut info));
            if is_pending {
                state.take(action, true);
            }
        })?;
        state.settled.extend(state.removed.drain(..));
        let stated = info.in_commit_timestamp.as_i64().or(info.timestamp.as_i64());
        state.snapshots.extend(is_told.then(|| TableSnapshot {
            id: version.to_string(),
            at: stated.and_then(Time::from_timestamp_millis).or(commit.modified),
            operation: info.operation.as_str().map(str::to_owned),
        }));
    }
    if let Some((version, parts)) = &log.checkpoint {
        let mut sidecars = Vec::new();
        for part in parts {
            each_action(&part.file, &mut |mut action| {
                sidecars.extend(action.sidecar.take());
                state.take(action, false);
            })?;
        }
        for sidecar in sidecars {
            let name = sidecar.path.rsplit('/').next().unwrap_or_default();
            let file = inside(store, &join(&log_folder, "_sidecars"), name, sidecar.size_in_bytes);
            each_action(&file.context("a sidecar lies outside its log")?, &mut |action| {
                state.take(action, false);
            })?;
        }
        if state.snapshots.is_empty() {
            let at = parts.first().and_then(|part| part.modified);
            state.snapshots.push(TableSnapshot { id: version.to_string(), at, operation: None });
        }
    }
    state.into_table(store, folder)
}

fn each_action(file: &StoredFile, take: &mut dyn FnMut(Action)) -> Result<()> {
    let name = file.path.rsplit('/').next().unwrap_or_default();
    contained(|| actions::each(file, take)).with_context(|| format!("`{name}` cannot be read"))
}

/// The file that a log names, unless it lies outside the folder.
fn inside(store: &Arc<dyn Store>, folder: &str, uri: &str, bytes: u64) -> Option<StoredFile> {
    let path = percent_decode_str(uri).decode_utf8().ok()?;
    let is_inside = path.split('/').all(|part| !matches!(part, "" | ".."));
    is_inside.then(|| StoredFile { store: store.clone(), path: join(folder, &path), bytes })
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Default)]
struct State {
    meta_data: Option<MetaData>,
    protocol: Option<Protocol>,
    snapshots: Vec<TableSnapshot>,
    /// Files that a newer commit added or removed.
    settled: HashSet<u64>,
    /// By the commit in hand, which may add the same file again.
    removed: Vec<u64>,
    files: u64,
    bytes: u64,
    rows: u64,
    deleted_rows: u64,
    partitions: HashSet<u64>,
    /// Live files without a row count: one more than are opened, at most.
    uncounted: Vec<DataFile>,
}

impl State {
    fn take(&mut self, action: Action, is_commit: bool) {
        self.meta_data = self.meta_data.take().or(action.meta_data);
        self.protocol = self.protocol.take().or(action.protocol);
        let key = |file: &DataFile| digest((&file.path, &file.deletion_vector));
        self.removed.extend(action.remove.as_ref().filter(|_| is_commit).map(key));
        let Some(file) = action.add.filter(|file| !self.settled.contains(&key(file))) else {
            return;
        };
        self.settled.extend(is_commit.then(|| key(&file)));
        self.files += 1;
        self.bytes = self.bytes.saturating_add(file.size.unwrap_or(0));
        let deleted = file.deletion_vector.as_ref().map_or(0, |vector| vector.cardinality);
        self.deleted_rows = self.deleted_rows.saturating_add(deleted);
        self.partitions.insert(digest(&file.partition_values));
        match file.stated_rows() {
            Some(rows) => self.rows = self.rows.saturating_add(rows),
            None if self.uncounted.len() <= FOOTERS => self.uncounted.push(file),
            None => {}
        }
    }

    fn live_rows(&self, store: &Arc<dyn Store>, folder: &str) -> Option<u64> {
        (self.uncounted.len() <= FOOTERS).then_some(())?;
        let mut rows = self.rows;
        for data in &self.uncounted {
            let file = inside(store, folder, &data.path, data.size?)?;
            rows = rows.saturating_add(contained(|| crate::parquet::read(&file)).ok()?.rows?);
        }
        Some(rows.saturating_sub(self.deleted_rows))
    }

    fn into_table(mut self, store: &Arc<dyn Store>, folder: &str) -> Result<Table> {
        let reader = self.protocol.take().context("its log has no protocol")?.min_reader_version;
        ensure!(reader <= NEWEST_READER, "Delta reader version {reader} is not known");
        let stated = self.meta_data.take().context("its log has no schema")?;
        let schema =
            serde_json::from_str(&stated.schema_string).context("its schema is not JSON")?;
        let columns = fit(struct_columns(&schema)?)?;
        let mut table = Table { description: stated.description, columns, ..Table::default() };
        let keys = stated.partition_columns.unwrap_or_default();
        keys.iter().for_each(|key| mark_partition(&mut table.columns, key));
        let mapping =
            stated.configuration.and_then(|mut all| all.remove("delta.columnMapping.mode")?);
        table.details.fact("Format", "Delta".to_owned());
        table.details.fact("Reader version", reader.to_string());
        table.details.fact("Partitioned by", keys.join(", "));
        table.details.fact("Column mapping", mapping.filter(|mode| mode != "none"));
        table.details.figures = Figures {
            rows: self.live_rows(store, folder),
            bytes: Some(self.bytes),
            files: Some(self.files),
            partitions: (!keys.is_empty()).then_some(self.partitions.len() as u64),
            modified: self.snapshots.first().and_then(|latest| latest.at),
            snapshots: self.snapshots,
            ..Figures::default()
        };
        Ok(table)
    }
}
