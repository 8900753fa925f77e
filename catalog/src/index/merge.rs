//! Merging runs in the background, one segment of the result at a time. Searches use the old runs
//! until the last segment is stored, and a restart loses nothing but the merge's progress.

use std::sync::Arc;

use roaring::{MultiOps, RoaringBitmap};
use tantivy::InvertedIndexReader;
use tantivy::termdict::TermStreamer;

use super::run::Run;
use super::segment::{Segment, SegmentFiles, write_segment};
use super::{Index, List};
use crate::error::Result;
use crate::host::Sql;
use crate::store::params;

/// The work of one slice, counted in postings: about 20 ms in the worker.
const SLICE_WORK: usize = 1_000_000;
/// What opening one list costs, in postings.
const LIST_WORK: usize = 40;
const MOST_INPUTS: usize = 32;
/// While writes keep coming, fewer runs than this are left alone.
const FEWEST_BUSY_INPUTS: usize = 12;
/// Runs this small are always worth merging.
const SMALL_RUN: u64 = 20_000;
const GARBAGE_PER_SLICE: usize = 16;

pub(crate) struct Merge {
    id: u32,
    inputs: Vec<Arc<Run>>,
    written: Vec<Arc<Segment>>,
    postings: usize,
    next_term: Vec<u8>,
}

pub(crate) struct Slice {
    files: SegmentFiles,
    /// `None` after the last.
    next_term: Option<Vec<u8>>,
}

/// The terms of one run, from some term on.
struct Cursor<'a> {
    run: &'a Run,
    ahead: std::slice::Iter<'a, Arc<Segment>>,
    current: Option<(&'a InvertedIndexReader, TermStreamer<'a>)>,
}

impl<'a> Cursor<'a> {
    fn new(run: &'a Run, from: &[u8]) -> Result<Self> {
        let mut cursor = Self { run, ahead: run.segments_from(from).iter(), current: None };
        cursor.advance(from)?;
        Ok(cursor)
    }

    fn advance(&mut self, from: &[u8]) -> Result<()> {
        while !self.current.as_mut().is_some_and(|(_, terms)| terms.advance()) {
            let Some(segment) = self.ahead.next() else {
                self.current = None;
                break;
            };
            let reader = segment.reader()?;
            self.current = Some((reader, reader.terms().range().ge(from).into_stream()?));
        }
        Ok(())
    }

    fn term(&self) -> Option<&[u8]> {
        self.current.as_ref().map(|(_, terms)| terms.key())
    }

    fn list(&self) -> Option<List<'a>> {
        self.current
            .as_ref()
            .map(|(reader, terms)| List::new(self.run, reader, terms.value().clone()))
    }
}

impl Merge {
    pub fn next_slice(&mut self) -> Result<Slice> {
        let from = &self.next_term;
        let mut cursors =
            self.inputs.iter().map(|run| Cursor::new(run, from)).collect::<Result<Vec<_>>>()?;
        let mut next_term = None;
        let files = write_segment(|segment| {
            let (mut term, mut postings, mut lists) = (Vec::new(), Vec::new(), 0);
            while let Some(lowest) = cursors.iter().filter_map(Cursor::term).min() {
                if segment.postings + lists * LIST_WORK >= SLICE_WORK {
                    next_term = Some(lowest.to_vec());
                    break;
                }
                lowest.clone_into(&mut term);
                postings.clear();
                for cursor in cursors.iter_mut().filter(|cursor| cursor.term() == Some(&term)) {
                    if let Some(list) = cursor.list() {
                        list.each(|key, posting| postings.push((key, posting)))?;
                    }
                    cursor.advance(from)?;
                    lists += 1;
                }
                postings.sort_by_key(|&(key, _)| key);
                segment.term(&term, &postings)?;
            }
            Ok(())
        })?;
        Ok(Slice { files, next_term })
    }
}

impl Index {
    pub fn has_garbage(&self) -> bool {
        !self.garbage.is_empty()
    }

    pub fn has_work(&self) -> bool {
        self.has_garbage() || !self.runs_to_merge(true).is_empty()
    }

    /// The smallest runs, up to the first that is too large to be worth rewriting for them.
    fn runs_to_merge(&self, is_quiet: bool) -> Vec<Arc<Run>> {
        let mut runs = self.runs.clone();
        runs.sort_by_cached_key(|run| run.live_postings());
        let (mut smaller, mut count) = (0, 0);
        for (position, run) in runs.iter().take(MOST_INPUTS).enumerate() {
            let size = run.live_postings();
            let (fewest, largest) =
                if is_quiet { (2, smaller * 4) } else { (FEWEST_BUSY_INPUTS, smaller / 4) };
            if position + 1 >= fewest && size <= largest.max(SMALL_RUN) {
                count = position + 1;
            }
            smaller += size;
        }
        let mostly_stale = |run: &&Arc<Run>| is_quiet && run.stale.len() * 3 > run.keys.len();
        match runs.iter().find(mostly_stale) {
            Some(run) if count == 0 => vec![run.clone()],
            _ => runs.into_iter().take(count).collect(),
        }
    }

    pub fn plan_merge(&self, is_quiet: bool) -> Option<Merge> {
        let mut inputs = Some(self.runs_to_merge(is_quiet)).filter(|inputs| !inputs.is_empty())?;
        // Keys mostly rise from run to run, which leaves little to sort.
        inputs.sort_by_key(|run| run.keys.min());
        Some(Merge {
            id: self.storage.new_id(),
            inputs,
            written: Vec::new(),
            postings: 0,
            next_term: Vec::new(),
        })
    }

    /// Stores a slice. After the last one, the new run takes the place of its inputs.
    pub fn save_slice(
        &mut self,
        sql: &dyn Sql,
        mut merge: Merge,
        slice: Slice,
    ) -> Result<Option<Merge>> {
        let first_term = std::mem::take(&mut merge.next_term);
        merge.written.push(Arc::new(Segment::save(
            sql,
            &self.storage,
            merge.id,
            first_term,
            &slice.files,
        )?));
        merge.postings += slice.files.postings;
        if let Some(next_term) = slice.next_term {
            return Ok(Some(Merge { next_term, ..merge }));
        }
        let keys = merge.inputs.iter().map(|run| run.live_keys()).union();
        // Entries may have changed while the merge ran.
        let mut still_live = RoaringBitmap::new();
        for run in
            self.runs.extract_if(.., |run| merge.inputs.iter().any(|input| input.id == run.id))
        {
            still_live |= run.live_keys();
            self.garbage.extend(run.segments.iter().map(|segment| segment.id));
            sql.execute("DELETE FROM runs WHERE id = ?", params![run.id])?;
        }
        if still_live.is_empty() {
            self.garbage.extend(merge.written.iter().map(|segment| segment.id));
        } else {
            let stale = &keys - still_live;
            let run = Run::new(merge.id, merge.written, merge.postings, keys, stale);
            run.save(sql)?;
            self.runs.push(Arc::new(run));
        }
        Ok(None)
    }

    pub fn collect_some_garbage(&mut self, sql: &dyn Sql) -> Result<()> {
        let segments = self.garbage.split_off(self.garbage.len().saturating_sub(GARBAGE_PER_SLICE));
        if !segments.is_empty() {
            self.storage.forget(&segments);
        }
        segments.into_iter().try_for_each(|id| Segment::delete(sql, id))
    }
}
