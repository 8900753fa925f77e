use std::hash::Hash;
use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

/// Stored bytes kept in memory, up to a total size.
pub(crate) type ByteCache<K> = Cache<K, Arc<[u8]>, ByLength>;

pub(crate) fn byte_cache<K: Eq + Hash>(total_bytes: u64, usual_bytes: usize) -> ByteCache<K> {
    Cache::with_weighter(total_bytes as usize / usual_bytes, total_bytes, ByLength)
}

#[derive(Clone)]
pub(crate) struct ByLength;

impl<K> Weighter<K, Arc<[u8]>> for ByLength {
    fn weight(&self, _: &K, bytes: &Arc<[u8]>) -> u64 {
        // The cache's own bookkeeping counts too.
        bytes.len() as u64 + 96
    }
}
