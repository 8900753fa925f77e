use std::sync::Arc;

use roaring::RoaringBitmap;

use super::List;
use super::segment::Segment;
use crate::error::Result;
use crate::host::Sql;
use crate::store::params;
use crate::tree::KeySet;

/// The postings of some entries, as they were at one time.
pub(super) struct Run {
    pub id: u32,
    /// In order of term.
    pub segments: Vec<Arc<Segment>>,
    pub postings: usize,
    pub keys: RoaringBitmap,
    /// The keys that have been indexed again, or retired, since.
    pub stale: RoaringBitmap,
    /// The same, for testing one posting after another.
    pub stale_set: KeySet,
}

fn to_bytes(keys: &RoaringBitmap) -> Result<Vec<u8>> {
    let (mut keys, mut bytes) = (keys.clone(), Vec::new());
    keys.optimize();
    keys.serialize_into(&mut bytes)?;
    Ok(bytes)
}

impl Run {
    pub fn new(
        id: u32,
        segments: Vec<Arc<Segment>>,
        postings: usize,
        keys: RoaringBitmap,
        stale: RoaringBitmap,
    ) -> Self {
        let stale_set = stale.iter().rev().map(|key| key as usize).collect();
        Self { id, segments, postings, keys, stale, stale_set }
    }

    pub fn with_stale(&self, stale: RoaringBitmap) -> Self {
        Self::new(self.id, self.segments.clone(), self.postings, self.keys.clone(), stale)
    }

    pub fn load_all(
        sql: &dyn Sql,
        mut segments_of: impl FnMut(u32) -> Vec<Arc<Segment>>,
    ) -> Result<Vec<Self>> {
        sql.all("SELECT id, postings, keys, stale FROM runs", &[], |row| {
            let (id, postings) = (row.integer()?, row.integer()?);
            let keys = RoaringBitmap::deserialize_from(row.blob()?)?;
            Ok(Self::new(
                id,
                segments_of(id),
                postings,
                keys,
                RoaringBitmap::deserialize_from(row.blob()?)?,
            ))
        })
    }

    pub fn save(&self, sql: &dyn Sql) -> Result<()> {
        let (keys, stale) = (to_bytes(&self.keys)?, to_bytes(&self.stale)?);
        let row = params![self.id, self.postings as i64, keys.as_slice(), stale.as_slice()];
        sql.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", row)
    }

    pub fn live_keys(&self) -> RoaringBitmap {
        &self.keys - &self.stale
    }

    /// About how many postings a merge would keep.
    pub fn live_postings(&self) -> u64 {
        self.postings as u64 * (self.keys.len() - self.stale.len()) / self.keys.len().max(1)
    }

    /// The segments that may hold a term from `from` on.
    pub fn segments_from(&self, from: &[u8]) -> &[Arc<Segment>] {
        let after = self.segments.partition_point(|segment| segment.first_term.as_slice() <= from);
        self.segments.get(after.saturating_sub(1)..).unwrap_or_default()
    }

    pub fn segments_between<'a>(
        &'a self,
        from: &[u8],
        to: &[u8],
    ) -> impl Iterator<Item = &'a Arc<Segment>> {
        self.segments_from(from)
            .iter()
            .take_while(move |segment| segment.first_term.as_slice() < to)
    }

    pub fn get(&self, term: &[u8]) -> Result<Option<List<'_>>> {
        let Some(segment) = self.segments_from(term).first() else { return Ok(None) };
        let reader = segment.reader()?;
        Ok(reader.terms().get(term)?.map(|info| List::new(self, reader, info)))
    }
}
