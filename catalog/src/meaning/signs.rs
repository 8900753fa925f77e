//! The signs of every vector, in pages that a clone shares and that are stored as they are.

use std::sync::Arc;

use cairn_shared::meaning::DIMENSIONS;

use crate::error::Result;
use crate::host::Sql;
use crate::store::{Shelf, shelf};
use crate::tree::{Key, KeySet};

const PAGES: Shelf = shelf!("sign_pages");
const PAGE_KEYS: usize = 256;
const WORDS: usize = DIMENSIONS / u64::BITS as usize;

/// One bit for each number of a vector. An entry without a vector has no bit set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sketch([u64; WORDS]);

fn bits(vector: &[i8], test: impl Fn(i8) -> bool) -> [u64; WORDS] {
    let mut words = [0; WORDS];
    for (word, numbers) in words.iter_mut().zip(vector.chunks(u64::BITS as usize)) {
        *word = numbers.iter().fold(0, |bits, &number| bits << 1 | u64::from(test(number)));
    }
    words
}

impl Sketch {
    pub fn of(vector: &[i8]) -> Self {
        let mut signs = bits(vector, |number| number >= 0);
        // One bit of 384 is given up, so that no vector looks like none.
        signs[0] |= 1;
        Self(signs)
    }
}

/// A query's signs, and which of its numbers are large enough for their signs to be more than noise.
pub(crate) struct Probe {
    signs: Sketch,
    large: [u64; WORDS],
    step: f32,
}

impl Probe {
    pub fn of(vector: &[i8]) -> Self {
        let mut sizes: Vec<u8> = vector.iter().map(|number| number.unsigned_abs()).collect();
        sizes.sort_unstable();
        let median = sizes.get(sizes.len() / 2).copied().unwrap_or_default();
        let large = bits(vector, |number| number.unsigned_abs() >= median);
        let count: u32 = large.iter().map(|word| word.count_ones()).sum();
        Self { signs: Sketch::of(vector), large, step: 2.0 / count.max(1) as f32 }
    }

    /// The share of signs that agree, less the share that differ, is about the cosine.
    #[inline]
    pub fn estimate(&self, sketch: &Sketch) -> f32 {
        let words = self.signs.0.iter().zip(sketch.0).zip(self.large);
        let differing: u32 = words.map(|((a, b), large)| ((a ^ b) & large).count_ones()).sum();
        1.0 - differing as f32 * self.step
    }
}

type Page = [Sketch; PAGE_KEYS];

#[derive(Clone, Default)]
pub(crate) struct Signs {
    pages: Arc<Vec<Option<Arc<Page>>>>,
    embedded: Arc<KeySet>,
}

impl Signs {
    /// `keys` is one more than the highest key.
    pub fn load(sql: &dyn Sql, keys: usize) -> Result<Self> {
        let (mut pages, mut embedded) =
            (vec![None; keys.div_ceil(PAGE_KEYS)], KeySet::with_capacity(keys));
        PAGES.each_of(sql, &Vec::from_iter(0..pages.len() as u32), |number, bytes| {
            let mut page = [Sketch::default(); PAGE_KEYS];
            let words = page.iter_mut().flat_map(|sketch| &mut sketch.0);
            words.zip(bytes.as_chunks().0).for_each(|(word, b)| *word = u64::from_le_bytes(*b));
            let slots = (number as usize * PAGE_KEYS..).zip(&page);
            embedded.extend(slots.filter(|slot| *slot.1 != Sketch::default()).map(|slot| slot.0));
            if let Some(place) = pages.get_mut(number as usize) {
                *place = Some(Arc::new(page));
            }
            Ok(())
        })?;
        Ok(Self { pages: Arc::new(pages), embedded: Arc::new(embedded) })
    }

    /// Writes the pages that differ from those of the signs that these were cloned from.
    pub fn save(&self, sql: &dyn Sql, original: &Self) -> Result<()> {
        for (number, page) in self.pages.iter().enumerate() {
            let before = original.pages.get(number).and_then(Option::as_ref);
            if let Some(page) = page
                && !before.is_some_and(|before| Arc::ptr_eq(before, page))
            {
                let words = page.iter().flat_map(|sketch| sketch.0);
                let bytes: Vec<u8> = words.flat_map(u64::to_le_bytes).collect();
                PAGES.replace(sql, number as u32, &bytes)?;
            }
        }
        Ok(())
    }

    /// The keys that have a vector. The set may be shorter than the tree.
    pub fn embedded(&self) -> &KeySet {
        &self.embedded
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&Sketch> {
        let page = self.pages.get(key as usize / PAGE_KEYS)?.as_ref()?;
        page.get(key as usize % PAGE_KEYS).filter(|sketch| sketch.0[0] != 0)
    }

    pub fn set(&mut self, key: Key, sketch: Option<Sketch>) {
        let (key, pages) = (key as usize, Arc::make_mut(&mut self.pages));
        pages.resize(pages.len().max(key / PAGE_KEYS + 1), None);
        let blank = || Arc::new([Sketch::default(); PAGE_KEYS]);
        let page = pages.get_mut(key / PAGE_KEYS).map(|page| page.get_or_insert_with(blank));
        if let Some(slot) = page.and_then(|page| Arc::make_mut(page).get_mut(key % PAGE_KEYS)) {
            *slot = sketch.unwrap_or_default();
        }
        let embedded = Arc::make_mut(&mut self.embedded);
        embedded.grow(key + 1);
        embedded.set(key, sketch.is_some());
    }
}
