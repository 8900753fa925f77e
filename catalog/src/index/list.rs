use tantivy::InvertedIndexReader;
use tantivy::postings::{BlockSegmentPostings, TermInfo};
use tantivy::schema::IndexRecordOption;

use super::Posting;
use super::run::Run;
use crate::error::Result;
use crate::tree::{Key, KeySet};

/// Where the postings of one term in one run are. They are read anew for each pass over them, so a
/// query of any number of words holds one list at a time. They include hidden entries.
#[derive(Clone)]
pub(crate) struct List<'a> {
    stale: &'a KeySet,
    reader: &'a InvertedIndexReader,
    info: TermInfo,
}

impl<'a> List<'a> {
    pub(super) fn new(run: &'a Run, reader: &'a InvertedIndexReader, info: TermInfo) -> Self {
        Self { stale: &run.stale_set, reader, info }
    }

    fn open(&self, option: IndexRecordOption) -> Result<BlockSegmentPostings> {
        Ok(self.reader.read_block_postings_from_terminfo(&self.info, option)?)
    }

    #[inline]
    fn is_live(&self, key: Key) -> bool {
        !self.stale.contains(key as usize)
    }

    /// Adds its keys to a set that is as long as the tree.
    pub fn mark(&self, set: &mut KeySet) -> Result<()> {
        const BITS: usize = usize::BITS as usize;
        let (mut blocks, words) = (self.open(IndexRecordOption::Basic)?, set.as_mut_slice());
        while !blocks.docs().is_empty() {
            for &key in blocks.docs() {
                if let Some(word) = words.get_mut(key as usize / BITS) {
                    *word |= usize::from(self.is_live(key)) << (key as usize % BITS);
                }
            }
            blocks.advance();
        }
        Ok(())
    }

    #[inline]
    pub fn each(&self, mut each: impl FnMut(Key, Posting)) -> Result<()> {
        let mut blocks = self.open(IndexRecordOption::WithFreqs)?;
        while !blocks.docs().is_empty() {
            for (&key, &frequency) in blocks.docs().iter().zip(blocks.freqs()) {
                if self.is_live(key) {
                    each(key, Posting::from_frequency(frequency));
                }
            }
            blocks.advance();
        }
        Ok(())
    }

    /// Whether looking up so many keys is quicker than reading every posting.
    pub fn is_quicker_to_seek(&self, keys: usize) -> bool {
        keys * 16 < self.info.doc_freq as usize
    }

    /// Calls `each` for those of the ascending `keys` that it has, with their positions in `keys`.
    pub fn seek_each(&self, keys: &[Key], mut each: impl FnMut(usize, Posting)) -> Result<()> {
        let mut blocks = self.open(IndexRecordOption::WithFreqs)?;
        for (position, &key) in keys.iter().enumerate() {
            let at = blocks.seek(key);
            match (blocks.docs().get(at), blocks.freqs().get(at)) {
                (Some(&found), Some(&frequency)) if found == key && self.is_live(key) => {
                    each(position, Posting::from_frequency(frequency));
                }
                (Some(_), _) => {}
                (None, _) => break,
            }
        }
        Ok(())
    }
}
