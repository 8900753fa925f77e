//! The files of one table: their totals, and a sample of bounded size to open.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::anyhow;
use cairn_readers::grid::Value;
use cairn_readers::schema::{Field, Kind, merge};
use cairn_readers::store::join;
use cairn_shared::Time;
use cairn_shared::file_names::{is_nameless, is_numbered, key_and_value};
use cairn_shared::limits::ID_SEGMENTS;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::ignored::Ignored;
use super::listing::{DataFile, Files};

/// A schema evolves from the first files to the last, so both ends are opened.
const FROM_EACH_END: usize = 8;
const FROM_BETWEEN: usize = 16;
const FAULTS_TOLD: usize = 100;
const HIVE_NULL: &str = "__HIVE_DEFAULT_PARTITION__";

#[derive(Default)]
pub(super) struct DataSet {
    sample: Vec<DataFile>,
    pub files: u64,
    pub bytes: u64,
    pub modified: Option<Time>,
    pub keys: Vec<Field>,
    pub partitions: u64,
    /// What could not be listed or opened, by path.
    pub faults: Vec<(String, anyhow::Error)>,
    pub ignored: Ignored,
}

impl DataSet {
    pub(super) fn of(files: impl IntoIterator<Item = DataFile>) -> Self {
        let mut set = Self::default();
        files.into_iter().for_each(|file| set.add(file));
        set
    }

    pub(super) fn is_table(&self) -> bool {
        self.files > 0 || !self.faults.is_empty()
    }

    fn failed(path: String, error: anyhow::Error) -> Self {
        Self { faults: vec![(path, error)], ..Self::default() }
    }

    pub(super) fn add(&mut self, file: DataFile) {
        if let Some(cause) = file.fault {
            return self.absorb(Self::failed(file.path, anyhow!(cause)));
        }
        self.files += 1;
        self.bytes = self.bytes.saturating_add(file.bytes);
        self.modified = self.modified.max(file.modified);
        // Spark and Hive leave empty parts.
        if file.bytes > 0 {
            self.sample.push(file);
            self.thin_beyond(4 * FROM_BETWEEN);
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.sample.extend(other.sample);
        self.thin_beyond(4 * FROM_BETWEEN);
        self.files += other.files;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.modified = self.modified.max(other.modified);
        merge(&mut self.keys, other.keys);
        self.partitions += other.partitions;
        self.ignored.absorb(other.ignored);
        self.faults.extend(other.faults);
        self.faults.truncate(FAULTS_TOLD);
    }

    fn thin_beyond(&mut self, files: usize) {
        if self.sample.len() <= files {
            return;
        }
        self.sample.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let inner = FROM_EACH_END..self.sample.len() - FROM_EACH_END;
        let mut between: Vec<_> = self.sample.drain(inner).collect();
        // By hash, so that each crawl opens much the same files.
        between.sort_by_cached_key(|file| {
            let mut hasher = DefaultHasher::new();
            file.path.hash(&mut hasher);
            hasher.finish()
        });
        self.sample.extend(between.into_iter().take(FROM_BETWEEN));
    }

    /// The files to open, by path.
    pub(super) fn take_sample(&mut self) -> Vec<DataFile> {
        self.thin_beyond(2 * FROM_EACH_END + FROM_BETWEEN);
        self.sample.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        std::mem::take(&mut self.sample)
    }
}

/// What lies in the partition folders of a table.
#[derive(Default)]
pub(super) struct Partitions {
    pub set: DataSet,
    /// Dated folders that hold tables of their own, such as `2024/customers.csv`.
    pub refused: Vec<String>,
}

pub(super) struct Gathering<'a> {
    pub files: &'a Files,
    pub table: &'a str,
}

impl Gathering<'_> {
    pub(super) fn partitions(&self, parent: &str, names: &[String]) -> Partitions {
        self.all(parent, names, false, 0)
    }

    fn all(&self, parent: &str, names: &[String], in_hive: bool, depth: usize) -> Partitions {
        let one = |name: &String| match self.one(&join(parent, name), name, in_hive, depth) {
            Some(set) => Partitions { set, refused: Vec::new() },
            None => Partitions { set: DataSet::default(), refused: vec![name.clone()] },
        };
        names.par_iter().map(one).reduce(Partitions::default, |mut all, more| {
            all.set.absorb(more.set);
            all.refused.extend(more.refused);
            all
        })
    }

    fn one(&self, path: &str, name: &str, in_hive: bool, depth: usize) -> Option<DataSet> {
        let pair = key_and_value(name);
        let in_hive = in_hive || pair.is_some();
        (in_hive || is_numbered(name)).then_some(())?;
        let listing = match self.files.list(path) {
            Ok(_) if depth >= ID_SEGMENTS => Err(anyhow!("folders nest too deep here")),
            listing => listing,
        };
        let listing = match listing {
            Ok(listing) => listing,
            Err(error) => return Some(DataSet::failed(path.to_owned(), error)),
        };
        let is_plain = !listing.is_delta
            && listing.files.iter().all(|file| is_nameless(file.stem(), self.table));
        (in_hive || is_plain).then_some(())?;

        let mut set = DataSet::of(listing.files);
        set.ignored = listing.ignored;
        set.partitions = u64::from(set.files > 0);
        for (name, cause) in listing.closed {
            set.absorb(DataSet::failed(join(path, &name), anyhow!(cause)));
        }
        let below = self.all(path, &listing.folders, in_hive, depth + 1);
        below.refused.is_empty().then_some(())?;
        set.absorb(below.set);
        if let Some((key, value)) = pair.filter(|_| set.files > 0) {
            let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
            let kind = match value {
                HIVE_NULL => Kind::Unknown,
                _ => Value::text(&decoded(value)).read_alone().kind(),
            };
            let inner = std::mem::replace(&mut set.keys, vec![Field::new(decoded(key), kind)]);
            merge(&mut set.keys, inner);
        }
        Some(set)
    }
}
