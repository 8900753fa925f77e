//! Gathers the postings of one change in memory, and writes them as a segment.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use roaring::RoaringBitmap;

use super::segment::{SegmentFiles, write_segment};
use super::{Posting, Space};
use crate::error::Result;
use crate::tree::Key;

/// About 6 MB while they are sorted.
const RUN_POSTINGS: usize = 250_000;

/// No real table comes near this; 8 MiB of random letters would otherwise not fit the worker.
pub(super) const ENTRY_POSTINGS: usize = 200_000;

#[derive(Default)]
pub(crate) struct RunBuilder {
    pub(super) added: RoaringBitmap,
    pub(super) removed: RoaringBitmap,
    hasher: RandomState,
    table: HashTable<u32>,
    terms: Vec<Term>,
    term_bytes: Vec<u8>,
    /// Each posting with its term's number, entry after entry.
    postings: Vec<(u32, Posting)>,
    /// Each entry with the end of its postings.
    entries: Vec<(Key, usize)>,
    /// Where the postings of the entry being added start.
    entry_start: usize,
}

#[derive(Clone, Copy)]
struct Term {
    start: u32,
    end: u32,
    /// The position of its latest posting.
    latest: u32,
    count: u32,
}

impl Term {
    #[inline]
    fn bytes(self, all: &[u8]) -> &[u8] {
        all.get(self.start as usize..self.end as usize).unwrap_or_default()
    }
}

impl RunBuilder {
    pub fn is_full(&self) -> bool {
        self.postings.len() >= RUN_POSTINGS
    }

    pub fn remove_entry(&mut self, key: Key) {
        self.removed.insert(key);
    }

    /// Notes a term in the entry being added, keeping its strongest place. Returns the position of
    /// its posting among the entry's.
    #[inline]
    pub(super) fn note(&mut self, space: Space, text: &[u8], posting: Posting) -> Option<usize> {
        let Self { hasher, table, terms, term_bytes, postings, entry_start, .. } = self;
        let hash = |space: u8, text: &[u8]| hasher.hash_one(text) ^ u64::from(space);
        let split = |id: &u32| {
            terms.get(*id as usize).and_then(|term| term.bytes(term_bytes).split_first())
        };
        let wanted = hash(space as u8, text);
        let found = table.find(wanted, |id| split(id) == Some((&(space as u8), text))).copied();
        if let Some(term) = found.and_then(|id| terms.get(id as usize))
            && term.latest as usize >= *entry_start
        {
            let (_, earlier) = postings.get_mut(term.latest as usize)?;
            if posting.place_rank() < earlier.place_rank() {
                *earlier = posting;
            }
            return Some(term.latest as usize - *entry_start);
        }
        let position =
            Some(postings.len() - *entry_start).filter(|&count| count < ENTRY_POSTINGS)?;
        let id = match found {
            Some(id) => id,
            None => {
                let (id, start) = (terms.len() as u32, term_bytes.len() as u32);
                table.insert_unique(wanted, id, |id| {
                    split(id).map_or(0, |(&space, text)| hash(space, text))
                });
                term_bytes.push(space as u8);
                term_bytes.extend_from_slice(text);
                terms.push(Term { start, end: term_bytes.len() as u32, latest: 0, count: 0 });
                id
            }
        };
        let term = terms.get_mut(id as usize)?;
        (term.latest, term.count) = (postings.len() as u32, term.count + 1);
        postings.push((id, posting));
        Some(position)
    }

    /// Ends the entry being added. `strengths` go with its postings by position.
    pub(super) fn finish_entry(&mut self, key: Key, strengths: impl Iterator<Item = u32>) {
        for ((_, posting), strength) in
            self.postings.iter_mut().skip(self.entry_start).zip(strengths)
        {
            *posting = posting.with_strength(strength.max(posting.strength()));
        }
        self.entry_start = self.postings.len();
        self.entries.push((key, self.entry_start));
        self.added.insert(key);
    }

    pub(super) fn write(self) -> Result<SegmentFiles> {
        let Self { mut terms, term_bytes, postings, entries, .. } = self;
        let starts = [0].into_iter().chain(entries.iter().map(|&(_, end)| end));
        let mut spans: Vec<_> =
            entries.iter().zip(starts).map(|(&(key, end), start)| (key, start..end)).collect();
        spans.sort_unstable_by_key(|(key, _)| *key);

        // A counting sort by term, in which `latest` moves through each term's stretch.
        let mut end = 0;
        for term in &mut terms {
            (term.latest, end) = (end, end + term.count);
        }
        let mut sorted = vec![(0, Posting::default()); postings.len()];
        for (key, span) in spans {
            for &(id, posting) in postings.get(span).unwrap_or_default() {
                if let Some(term) = terms.get_mut(id as usize)
                    && let Some(place) = sorted.get_mut(term.latest as usize)
                {
                    (*place, term.latest) = ((key, posting), term.latest + 1);
                }
            }
        }
        drop(postings);
        terms.sort_unstable_by_key(|term| term.bytes(&term_bytes));
        write_segment(|segment| {
            terms.iter().try_for_each(|term| {
                let stretch = (term.latest - term.count) as usize..term.latest as usize;
                segment.term(term.bytes(&term_bytes), sorted.get(stretch).unwrap_or_default())
            })
        })
    }
}
