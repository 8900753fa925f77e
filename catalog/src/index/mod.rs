//! The inverted index: tantivy segments, stored in the same SQLite as the rows.
//!
//! A document's number is its entry's key, so a caller's visible set applies to postings as it is.
//! Each change writes one *run*, and marks older copies of its entries stale. A run is cut by term
//! into one or more segments, which lets a merge of any size proceed a segment at a time.

mod builder;
mod document;
mod indexer;
mod list;
mod merge;
mod posting;
mod run;
mod segment;
mod storage;
mod typos;

use std::sync::Arc;

use hashbrown::HashMap;

use self::builder::{RunBuilder, Written};
pub(crate) use self::document::{NAME_PART_BYTES, SHORTEST_INSIDE};
pub(crate) use self::indexer::{Indexer, Job};
pub(crate) use self::list::List;
pub(crate) use self::merge::Merge;
pub(crate) use self::posting::{Posting, Space};
use self::run::Run;
use self::segment::Segment;
pub(crate) use self::storage::Storage;
use self::typos::OneTypo;
use crate::error::Result;
use crate::host::Sql;

#[derive(Clone)]
pub(crate) struct Index {
    runs: Vec<Arc<Run>>,
    /// Segments that no run has any more.
    garbage: Vec<u32>,
    storage: Arc<Storage>,
}

impl Index {
    pub fn load(sql: &dyn Sql, storage: Arc<Storage>) -> Result<Self> {
        let mut segments: HashMap<u32, Vec<Arc<Segment>>> = HashMap::new();
        for (run, segment) in Segment::load_all(sql, &storage)? {
            storage.reserve_id(segment.id.max(run));
            segments.entry(run).or_default().push(Arc::new(segment));
        }
        let runs = Run::load_all(sql, |id| segments.remove(&id).unwrap_or_default())?;
        runs.iter().for_each(|run| storage.reserve_id(run.id));
        // What is left belongs to merged runs, or to a merge that a restart cut short.
        let garbage = segments.values().flatten().map(|segment| segment.id).collect();
        Ok(Self { runs: runs.into_iter().map(Arc::new).collect(), garbage, storage })
    }

    pub fn segment_count(&self) -> usize {
        self.runs.iter().map(|run| run.segments.len()).sum()
    }

    /// Stores what a change has indexed, in place of what was indexed of the same entries before.
    pub fn add_runs(&mut self, sql: &dyn Sql, runs: Vec<Written>) -> Result<()> {
        runs.into_iter().try_for_each(|run| self.add_run(sql, run))
    }

    fn add_run(&mut self, sql: &dyn Sql, Written { added, removed, files }: Written) -> Result<()> {
        let replaced = &added | &removed;
        for run in self.runs.iter_mut().filter(|run| !run.keys.is_disjoint(&replaced)) {
            let stale = &run.stale | (&run.keys & &replaced);
            if stale != run.stale {
                *run = Arc::new(run.with_stale(stale));
                run.save(sql)?;
            }
        }
        let Some(files) = files else { return Ok(()) };
        let (id, stale) = (self.storage.new_id(), &added & &removed);
        let postings = files.postings;
        let segment = Segment::save(sql, &self.storage, id, Vec::new(), &files)?;
        let run = Run::new(id, vec![Arc::new(segment)], postings, added, stale);
        run.save(sql)?;
        self.runs.push(Arc::new(run));
        Ok(())
    }

    /// Calls `each` with the postings of one term, once for each run that has it.
    pub fn exact<'a>(
        &'a self,
        space: Space,
        text: impl AsRef<[u8]>,
        mut each: impl FnMut(List<'a>),
    ) -> Result<()> {
        let term = space.term(text.as_ref());
        self.runs
            .iter()
            .try_for_each(|run| run.get(&term).map(|list| list.into_iter().for_each(&mut each)))
    }

    /// Calls `each` with the text and postings of every term that starts with `prefix`.
    pub fn prefixed<'a>(
        &'a self,
        space: Space,
        prefix: &str,
        mut each: impl FnMut(&[u8], List<'a>),
    ) -> Result<()> {
        let from = space.term(prefix.as_bytes());
        // No term holds this byte, as none holds anything but UTF-8 and ASCII separators.
        let to = [from.as_slice(), &[0xff]].concat();
        for run in &self.runs {
            for segment in run.segments_between(&from, &to) {
                let reader = segment.reader()?;
                let mut terms = reader.terms().range().ge(&from).lt(&to).into_stream()?;
                while let Some((term, info)) = terms.next() {
                    each(term.get(1..).unwrap_or_default(), List::new(run, reader, info.clone()));
                }
            }
        }
        Ok(())
    }

    /// Calls `each` for every term that is one slip of the fingers away from `word`.
    pub fn near<'a>(
        &'a self,
        spaces: &[Space],
        word: &str,
        mut each: impl FnMut(&[u8], List<'a>),
    ) -> Result<()> {
        let automaton = OneTypo::new(word);
        for (run, space) in
            self.runs.iter().flat_map(|run| spaces.iter().map(move |space| (run, space)))
        {
            let (from, to) = (space.term(&[]), space.term(&[0xff]));
            for segment in run.segments_between(&from, &to) {
                let reader = segment.reader()?;
                let mut terms =
                    reader.terms().search(&automaton).ge(&from).lt(&to).into_stream()?;
                while let Some((term, info)) = terms.next() {
                    each(term.get(1..).unwrap_or_default(), List::new(run, reader, info.clone()));
                }
            }
        }
        Ok(())
    }
}
