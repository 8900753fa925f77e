//! Gathers the postings of one change in memory, and writes them as a segment.

use std::hash::BuildHasher;
use std::mem;
use std::ops::Range;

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
pub(super) struct RunBuilder {
    added: RoaringBitmap,
    removed: RoaringBitmap,
    hasher: RandomState,
    table: HashTable<Slot>,
    /// Where each term is in `term_bytes`, by its number.
    terms: Vec<Range<u32>>,
    term_bytes: Vec<u8>,
    /// Each posting with its term's number, entry after entry.
    postings: Vec<(u32, Posting)>,
    /// Each entry with the end of its postings.
    entries: Vec<(Key, usize)>,
    /// Where the postings of the entry being added start.
    entry_start: usize,
}

/// A run that is ready to be stored.
pub(crate) struct Written {
    pub(super) added: RoaringBitmap,
    pub(super) removed: RoaringBitmap,
    /// `None` if nothing was added.
    pub(super) files: Option<SegmentFiles>,
}

/// All that noting a word again needs, in one place: this lookup is the bulk of an import's work.
struct Slot {
    sketch: Sketch,
    number: u32,
    /// The position of the term's latest posting.
    latest: u32,
}

/// A term's space, length and two ends. It tells apart any terms of up to [`SKETCH_BYTES`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sketch(u64, u64);

const SKETCH_BYTES: usize = 12;

impl Sketch {
    #[inline]
    fn new(space: Space, text: &[u8]) -> Self {
        let last = text.last_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes));
        let first = match (text.first_chunk(), text.first_chunk()) {
            (Some(eight), _) => u64::from_le_bytes(*eight),
            (None, Some(four)) => u32::from_le_bytes(*four).into(),
            (None, None) => text.iter().fold(0, |first, &byte| first << 8 | u64::from(byte)),
        };
        Self(first, u64::from(last) << 32 | (text.len() as u64) << 8 | space as u64)
    }
}

fn bytes_of<'a>(terms: &[Range<u32>], all: &'a [u8], number: u32) -> &'a [u8] {
    let range = terms.get(number as usize).map(|range| range.start as usize..range.end as usize);
    range.and_then(|range| all.get(range)).unwrap_or_default()
}

impl RunBuilder {
    pub fn is_full(&self) -> bool {
        self.postings.len() >= RUN_POSTINGS
    }

    pub fn holds(&self, key: Key) -> bool {
        self.added.contains(key)
    }

    pub fn remove_entry(&mut self, key: Key) {
        self.removed.insert(key);
    }

    /// Notes a term in the entry being added, keeping its strongest place. Returns the position of
    /// its posting among the entry's.
    #[inline]
    pub(super) fn note(&mut self, space: Space, text: &[u8], posting: Posting) -> Option<usize> {
        let Self { hasher, table, terms, term_bytes, postings, entry_start, .. } = self;
        let sketch = Sketch::new(space, text);
        let text_of =
            |slot: &Slot| bytes_of(terms, term_bytes, slot.number).get(1..).unwrap_or_default();
        let hash = |sketch, text: &[u8]| {
            if text.len() <= SKETCH_BYTES { hasher.hash_one(sketch) } else { hasher.hash_one(text) }
        };
        let is_same = |slot: &Slot| {
            slot.sketch == sketch && (text.len() <= SKETCH_BYTES || text_of(slot) == text)
        };
        let (latest, position) = (postings.len() as u32, postings.len() - *entry_start);
        let wanted = hash(sketch, text);
        let number = match table.find_mut(wanted, is_same) {
            Some(slot) if slot.latest as usize >= *entry_start => {
                let (_, earlier) = postings.get_mut(slot.latest as usize)?;
                if posting.place_rank() < earlier.place_rank() {
                    *earlier = posting;
                }
                return Some(slot.latest as usize - *entry_start);
            }
            _ if position >= ENTRY_POSTINGS => return None,
            Some(slot) => {
                slot.latest = latest;
                slot.number
            }
            None => {
                let (number, start) = (terms.len() as u32, term_bytes.len() as u32);
                table.insert_unique(wanted, Slot { sketch, number, latest }, |slot| {
                    hash(slot.sketch, text_of(slot))
                });
                term_bytes.push(space as u8);
                term_bytes.extend_from_slice(text);
                terms.push(start..term_bytes.len() as u32);
                number
            }
        };
        postings.push((number, posting));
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

    pub(super) fn write(mut self) -> Result<Written> {
        let (added, removed) = (mem::take(&mut self.added), mem::take(&mut self.removed));
        let files = (!added.is_empty()).then(|| self.segment()).transpose()?;
        Ok(Written { added, removed, files })
    }

    fn segment(self) -> Result<SegmentFiles> {
        let Self { table, terms, term_bytes, postings, entries, .. } = self;
        drop(table);
        let starts = [0].into_iter().chain(entries.iter().map(|&(_, end)| end));
        let mut spans: Vec<_> =
            entries.iter().zip(starts).map(|(&(key, end), start)| (key, start..end)).collect();
        spans.sort_unstable_by_key(|(key, _)| *key);

        // A counting sort by term. Each term's stretch starts empty, and grows as it is filled.
        let mut stretches = vec![0..0_u32; terms.len()];
        for &(number, _) in &postings {
            stretches.get_mut(number as usize).into_iter().for_each(|counted| counted.end += 1);
        }
        let mut start = 0;
        for stretch in &mut stretches {
            (*stretch, start) = (start..start, start + stretch.end);
        }
        let mut sorted = vec![(0, Posting::default()); postings.len()];
        for (key, span) in spans {
            for &(number, posting) in postings.get(span).unwrap_or_default() {
                if let Some(stretch) = stretches.get_mut(number as usize)
                    && let Some(place) = sorted.get_mut(stretch.end as usize)
                {
                    (*place, stretch.end) = ((key, posting), stretch.end + 1);
                }
            }
        }
        drop(postings);
        let term = |(number, stretch)| (bytes_of(&terms, &term_bytes, number), stretch);
        let mut in_order: Vec<(&[u8], Range<u32>)> = (0..).zip(stretches).map(term).collect();
        in_order.sort_unstable_by_key(|(term, _)| *term);
        write_segment(|segment| {
            in_order.into_iter().try_for_each(|(term, stretch)| {
                segment.term(
                    term,
                    sorted.get(stretch.start as usize..stretch.end as usize).unwrap_or_default(),
                )
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_that_differ_in_any_one_byte_stay_apart() {
        let mut builder = RunBuilder::default();
        let mut expected = 0;
        for len in 0..40 {
            let variants =
                (0..len).map(|at| (0..len).map(|i| if i == at { b'b' } else { b'a' }).collect());
            for term in variants.chain([vec![b'a'; len]]) {
                for space in [Space::Word, Space::Name] {
                    assert_eq!(builder.note(space, &term, Posting::default()), Some(expected));
                    assert_eq!(builder.note(space, &term, Posting::default()), Some(expected));
                    expected += 1;
                }
            }
        }
    }
}
