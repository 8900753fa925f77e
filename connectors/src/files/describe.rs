//! Opens the sample of a data set, and makes entries of what it holds.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use cairn_readers::format::{Empty, Format, SAMPLE_BYTES};
use cairn_readers::iceberg;
use cairn_readers::schema::{Field, Schema, columns, mark_partition, merge};
use cairn_readers::table::Table;
use cairn_shared::crawled::Figures;
use cairn_shared::file_names::is_part;
use cairn_shared::id::EntryId;
use rayon::prelude::*;

use super::data_set::DataSet;
use super::listing::{DataFile, Files};
use super::report::Outcome;

/// The files of a table share this much of what is read, with [`SAMPLE_BYTES`] for one at most.
const TABLE_SAMPLE_BYTES: u64 = 4 * SAMPLE_BYTES;

pub(super) struct Folder {
    pub id: EntryId,
    pub path: String,
    /// What the names of its files are compared with.
    pub name: String,
    /// The names of its tables and folders.
    pub taken: HashSet<String>,
}

pub(super) struct Job {
    pub folder: Arc<Folder>,
    /// `None` for the table that is the folder itself.
    pub name: Option<String>,
    pub path: String,
    pub set: DataSet,
}

struct Opened {
    file: DataFile,
    /// Never empty.
    schemas: Vec<Schema>,
}

impl Opened {
    fn column_names(&self) -> HashSet<&str> {
        let fields = self.schemas.iter().flat_map(|schema| &schema.fields);
        fields.map(|field| field.name.as_str()).collect()
    }
}

impl Job {
    pub(super) fn run(mut self, files: &Files) -> Vec<Outcome> {
        let id = self.name.as_ref().map_or(Ok(self.folder.id.clone()), |n| self.folder.id.child(n));
        let id = match id {
            Ok(id) => id,
            Err(error) => return vec![Outcome::problem(&self.path, None, &error.into())],
        };
        let sample = self.set.take_sample();
        if sample.is_empty() && self.set.faults.is_empty() {
            self.set.faults.push((self.path.clone(), Empty.into()));
        }
        let sampled_bytes = sample.iter().fold(0u64, |sum, file| sum.saturating_add(file.bytes));
        let is_whole = sampled_bytes == self.set.bytes;
        let share = SAMPLE_BYTES.min(TABLE_SAMPLE_BYTES / sample.len().max(1) as u64);
        let read = |file: DataFile| {
            (file.format.read(&files.stored(&file), files.options.hints(&file.path), share), file)
        };

        let (mut outcomes, mut opened, mut empty) = (Vec::new(), Vec::new(), Vec::new());
        let is_one_file = self.set.files == 1;
        for (schemas, file) in sample.into_par_iter().map(read).collect::<Vec<_>>() {
            match schemas {
                Ok(schemas) if !schemas.is_empty() => opened.push(Opened { file, schemas }),
                Ok(_document) if is_one_file => match iceberg::read_lone(&files.stored(&file)) {
                    Ok(table) => outcomes.extend(table.map(|table| found(table, &id, &file.path))),
                    Err(error) => self.set.faults.push((file.path, error)),
                },
                Ok(_document) => self.leave_out(&file),
                Err(error) if error.is::<Empty>() => empty.push((file.path, error)),
                Err(error) => self.set.faults.push((file.path, error)),
            }
        }
        if opened.is_empty() && self.set.faults.is_empty() {
            self.set.faults = empty;
        }
        let misfits = take_misfits(&mut opened);
        misfits.iter().for_each(|misfit| self.leave_out(&misfit.file));
        outcomes.extend(self.tables(&id, opened, is_whole));
        let mut faults = std::mem::take(&mut self.set.faults);
        if outcomes.is_empty() && !faults.is_empty() {
            outcomes.push(Outcome::Unknown(id.clone()));
        }
        let mut given = HashSet::new();
        for misfit in misfits {
            // Past the sample nobody knows which files are misfits, so their ids would come and go.
            match self.misfit_id(&misfit.file, &mut given).filter(|_| is_whole) {
                Some(own_id) => {
                    outcomes.extend(self.alone(&misfit.file).tables(&own_id, vec![misfit], true))
                }
                None => faults
                    .push((misfit.file.path, anyhow!("its columns are not those of its table"))),
            }
        }
        for (path, error) in faults {
            outcomes.push(Outcome::problem(&path, Some(id.clone()), &error));
        }
        outcomes
    }

    fn leave_out(&mut self, file: &DataFile) {
        self.set.files -= 1;
        self.set.bytes = self.set.bytes.saturating_sub(file.bytes);
    }

    fn alone(&self, file: &DataFile) -> Self {
        let (folder, name) = (self.folder.clone(), Some(file.name().to_owned()));
        Self { folder, name, path: file.path.clone(), set: DataSet::of([file.clone()]) }
    }

    /// `None` for a part, and for a file in a partition.
    fn misfit_id(&self, file: &DataFile, given: &mut HashSet<String>) -> Option<EntryId> {
        let parent = file.path.rsplit_once('/').map_or("", |(parent, _)| parent);
        (parent == self.folder.path && !is_part(file.stem(), &self.folder.name)).then_some(())?;
        let mut is_free =
            |name: &&str| !self.folder.taken.contains(*name) && given.insert((*name).into());
        self.folder.id.child([file.stem(), file.name()].into_iter().find(&mut is_free)?).ok()
    }

    /// One table or, of workbooks, one for each sheet.
    fn tables(&self, id: &EntryId, opened: Vec<Opened>, is_whole: bool) -> Vec<Outcome> {
        let mut sheets = BTreeMap::<Option<String>, Vec<(&DataFile, &Schema)>>::new();
        for Opened { file, schemas } in &opened {
            for schema in schemas {
                sheets.entry(schema.sheet.clone()).or_default().push((file, schema));
            }
        }
        let outcome = |(sheet, parts): (Option<String>, Vec<_>)| {
            let own_id = match &sheet {
                Some(sheet) if self.name.is_none() && self.folder.taken.contains(sheet) => {
                    id.child(&format!("{sheet} (sheet)"))?
                }
                Some(sheet) => id.child(sheet)?,
                None => id.clone(),
            };
            let mut table = self.table(&parts, is_whole)?;
            if sheet.is_some() {
                table.details.figures.bytes = None;
            }
            table.details.fact("Sheet", sheet);
            anyhow::Ok(found(table, &own_id, &self.path))
        };
        let or_problem = |outcome: Result<_>| {
            outcome.unwrap_or_else(|error| Outcome::problem(&self.path, Some(id.clone()), &error))
        };
        sheets.into_iter().map(outcome).map(or_problem).collect()
    }

    fn table(&self, parts: &[(&DataFile, &Schema)], is_whole: bool) -> Result<Table> {
        let schemas = || parts.iter().map(|(_, schema)| *schema);
        let fields = schemas().map(|schema| schema.fields.clone()).reduce(|mut all, more| {
            merge(&mut all, more);
            all
        });
        let mut fields = fields.unwrap_or_default();
        let is_stored = |key: &&Field| fields.iter().any(|field| field.name == key.name);
        let added: Vec<_> = self.set.keys.iter().filter(|key| !is_stored(key)).cloned().collect();
        fields.extend(added);
        let mut table = Table {
            description: schemas().rev().find_map(|schema| schema.description.clone()),
            columns: columns(fields)?,
            ..Table::default()
        };
        let keys: Vec<_> = self.set.keys.iter().map(|key| key.name.as_str()).collect();
        keys.iter().for_each(|key| mark_partition(&mut table.columns, key));

        let formats: BTreeSet<_> = parts.iter().map(|(file, _)| file.format).collect();
        let formats: Vec<_> = formats.into_iter().map(Format::name).collect();
        let ambiguous: BTreeSet<_> = schemas().flat_map(|s| s.ambiguous.iter().cloned()).collect();
        let details = &mut table.details;
        details.fact("Format", formats.join(", "));
        details.fact("Partitioned by", keys.join(", "));
        if schemas().any(|schema| schema.lacks_header) {
            details.fact("Header", "none found; set `header_row` if there is one".to_owned());
        }
        if !ambiguous.is_empty() {
            let names = Vec::from_iter(ambiguous).join(", ");
            details.fact("Ambiguous", format!("{names}; set `decimal_comma` or `day_first`"));
        }
        details.figures = self.figures(parts, is_whole);
        Ok(table)
    }

    fn figures(&self, parts: &[(&DataFile, &Schema)], is_whole: bool) -> Figures {
        let set = &self.set;
        let rows = parts.iter().try_fold(0u64, |sum, (_, schema)| sum.checked_add(schema.rows?));
        let read: u128 = parts.iter().map(|(file, _)| u128::from(file.bytes)).sum();
        let scaled =
            |rows| (u128::from(rows) * u128::from(set.bytes)).checked_div(read)?.try_into().ok();
        let rows = if is_whole { rows } else { rows.and_then(scaled) };
        Figures {
            rows,
            rows_are_estimated: rows.is_some() && !(is_whole && set.faults.is_empty()),
            bytes: Some(set.bytes),
            files: Some(set.files),
            partitions: (set.partitions > 0).then_some(set.partitions),
            modified: set.modified,
            ..Figures::default()
        }
    }
}

fn found(mut table: Table, id: &EntryId, path: &str) -> Outcome {
    table.details.fact("Path", path.to_owned());
    Outcome::Found(Box::new(table.into_crawled(id.clone())))
}

/// Takes out the files that share under half their columns with the most typical one.
fn take_misfits(opened: &mut Vec<Opened>) -> Vec<Opened> {
    if opened.len() < 2 {
        return Vec::new();
    }
    let names: Vec<_> = opened.iter().map(Opened::column_names).collect();
    let fits = |a: &HashSet<&str>, b: &HashSet<&str>| {
        a.intersection(b).count() * 2 >= a.len().min(b.len())
    };
    // On a tie the last wins, which in reverse is the first file.
    let typical = names.iter().rev().max_by_key(|a| names.iter().filter(|b| fits(a, b)).count());
    let verdicts: Vec<_> = names.iter().map(|own| typical.is_some_and(|t| fits(t, own))).collect();
    let mut verdicts = verdicts.into_iter();
    opened.extract_if(.., |_| verdicts.next() == Some(false)).collect()
}
