//! Holds the whole input on disk, stage by stage, and gives it back as requests.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use anyhow::{Context, Result};
use cairn_shared::limits::{IMPORT_BYTES, IMPORT_RECORDS};

use super::input::Place;
use super::stage::Stage;

/// Well under a request's limit: the edge worker has one thread, and searches wait for it.
const BATCH_BYTES: usize = 4 * 1024 * 1024;

/// The records of one request.
#[derive(Default)]
pub struct Batch {
    pub body: Vec<u8>,
    /// Where each line of the body came from.
    pub places: Vec<Place>,
    /// Its records only make way for later ones, and are not the user's own.
    pub is_stubs: bool,
}

impl Batch {
    fn push(&mut self, place: Place, line: &str) {
        self.body.extend_from_slice(line.as_bytes());
        self.body.push(b'\n');
        self.places.push(place);
    }

    fn has_room_for(&self, line: &str) -> bool {
        self.places.len() < IMPORT_RECORDS && self.body.len() + line.len() < BATCH_BYTES
    }
}

#[derive(Default)]
pub struct Spool {
    stages: BTreeMap<Stage, BufWriter<File>>,
    pub records: usize,
    bytes: usize,
}

impl Spool {
    pub fn push(&mut self, stage: Stage, place: Place, record: &str) -> io::Result<()> {
        let file = match self.stages.entry(stage) {
            Entry::Occupied(file) => file.into_mut(),
            Entry::Vacant(room) => room.insert(BufWriter::new(tempfile::tempfile()?)),
        };
        if stage != Stage::Stubs {
            self.records += 1;
            self.bytes += record.len() + 1;
        }
        writeln!(file, "{} {} {record}", place.file, place.line)
    }

    fn fits_one_request(&self) -> bool {
        self.records <= IMPORT_RECORDS && self.bytes <= IMPORT_BYTES
    }

    pub fn needs_stubs(&self) -> bool {
        !self.fits_one_request() && self.stages.contains_key(&Stage::Stubs)
    }

    /// Input that fits one request goes as one, in its own order, so it is applied whole.
    pub fn for_each_batch(
        mut self,
        mut is_stub_needed: impl FnMut(&str) -> bool,
        mut send: impl FnMut(&Batch) -> Result<()>,
    ) -> Result<()> {
        let mut batch = Batch::default();
        if self.fits_one_request() {
            self.stages.remove(&Stage::Stubs);
            let mut records = self.into_records()?.collect::<Result<Vec<_>>>()?;
            records.sort_by_key(|(_, place, _)| *place);
            records.into_iter().for_each(|(_, place, line)| batch.push(place, &line));
        } else {
            for record in self.into_records()? {
                let (stage, place, line) = record?;
                let is_stub = stage == Stage::Stubs;
                if is_stub && !is_stub_needed(&line) {
                    continue;
                }
                let belongs = batch.is_stubs == is_stub && batch.has_room_for(&line);
                if !belongs && !batch.places.is_empty() {
                    send(&std::mem::take(&mut batch))?;
                }
                batch.is_stubs = is_stub;
                batch.push(place, &line);
            }
        }
        send(&batch)
    }

    fn into_records(self) -> Result<impl Iterator<Item = Result<(Stage, Place, String)>>> {
        let mut stages = Vec::new();
        for (stage, writer) in self.stages {
            let mut file = writer.into_inner()?;
            file.rewind()?;
            stages.push(BufReader::new(file).lines().map(move |line| {
                let (place, record) = parse(&line?).context("a temporary file was damaged")?;
                Ok((stage, place, record))
            }));
        }
        Ok(stages.into_iter().flatten())
    }
}

fn parse(spooled: &str) -> Option<(Place, String)> {
    let mut parts = spooled.splitn(3, ' ');
    let place = Place { file: parts.next()?.parse().ok()?, line: parts.next()?.parse().ok()? };
    Some((place, parts.next()?.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The line numbers in each batch, when the last record is a definition.
    fn batches(records: usize, bytes_each: usize) -> Vec<Vec<usize>> {
        let mut spool = Spool::default();
        for line in 1..=records {
            let stage = if line == records { Stage::Definitions } else { Stage::Entries };
            spool.push(stage, Place { file: 0, line }, &"x".repeat(bytes_each - 1)).unwrap();
        }
        let mut batches = Vec::new();
        let keep = |batch: &Batch| {
            batches.push(batch.places.iter().map(|place| place.line).collect());
            Ok(())
        };
        spool.for_each_batch(|_| true, keep).unwrap();
        batches
    }

    #[test]
    fn input_at_the_limits_is_one_request_in_its_own_order() {
        assert_eq!(batches(IMPORT_RECORDS, 10), [Vec::from_iter(1..=IMPORT_RECORDS)]);
        assert_eq!(batches(4, IMPORT_BYTES / 4), [[1, 2, 3, 4]]);
    }

    #[test]
    fn larger_input_is_split_with_definitions_first() {
        let many = batches(IMPORT_RECORDS + 1, 10);
        assert_eq!((many[0][0], many[0].len()), (IMPORT_RECORDS + 1, IMPORT_RECORDS));
        assert_eq!(many[1..], [[IMPORT_RECORDS]]);
        assert_eq!(batches(3, 6 << 20), [[3], [1], [2]]);
    }
}
