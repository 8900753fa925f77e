//! Segment files in SQL, read through a cache of small pieces.

use std::fmt;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    DirectoryLock, FileHandle, FileSlice, Lock, OwnedBytes, RamDirectory, WatchCallback,
    WatchHandle, WritePtr,
};
use tantivy::{Directory, HasLen};

use crate::error::{Error, Result};
use crate::host::Host;
use crate::store::{ByteCache, Shelf, byte_cache, shelf};

/// Small, because most posting lists are; two fill four pages of SQLite.
const PIECE_BYTES: usize = 8_000;

/// All the files of a segment, end to end.
pub(super) const FILES: Shelf = shelf!("segment_files", PIECE_BYTES);

pub(crate) struct Storage {
    host: Arc<dyn Host>,
    pieces: ByteCache<(u32, u32)>,
    /// Runs and segments share one sequence, and no id comes back while its pieces may be cached.
    last_id: AtomicU32,
}

impl Storage {
    pub fn new(host: Arc<dyn Host>, cache_bytes: u64) -> Self {
        Self { host, pieces: byte_cache(cache_bytes, PIECE_BYTES), last_id: AtomicU32::new(0) }
    }

    pub(super) fn new_id(&self) -> u32 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn reserve_id(&self, id: u32) {
        self.last_id.fetch_max(id, Ordering::Relaxed);
    }

    pub(super) fn forget(&self, segments: &[u32]) {
        self.pieces.retain(|(segment, _), _| !segments.contains(segment));
    }

    fn read(&self, segment: u32, range: Range<usize>) -> Result<OwnedBytes> {
        let (first, end) =
            ((range.start / PIECE_BYTES) as u32, range.end.div_ceil(PIECE_BYTES) as u32);
        let skip = range.start % PIECE_BYTES;
        let wanted = skip..skip + range.len();
        let mut bytes = Vec::new();
        let mut next = first;
        while let Some(piece) = (next < end).then(|| self.pieces.get(&(segment, next))).flatten() {
            if end - first == 1 && wanted.end <= piece.len() {
                return Ok(OwnedBytes::new(piece).slice(wanted));
            }
            bytes.reserve_exact((end - next) as usize * PIECE_BYTES);
            bytes.extend_from_slice(&piece);
            next += 1;
        }
        if next < end {
            bytes.reserve_exact((end - next) as usize * PIECE_BYTES);
            FILES.pieces(&*self.host, segment, next..end, |piece| {
                self.pieces.insert((segment, next), piece.into());
                bytes.extend_from_slice(piece);
                next += 1;
            })?;
        }
        if bytes.len() < wanted.end {
            return Err(Error::storage(format!("index segment {segment} is cut short")));
        }
        Ok(OwnedBytes::new(bytes).slice(wanted))
    }
}

pub(super) struct StoredFiles {
    pub storage: Arc<Storage>,
    pub segment: u32,
    pub len: usize,
}

impl fmt::Debug for StoredFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "segment {}", self.segment)
    }
}

impl HasLen for StoredFiles {
    fn len(&self) -> usize {
        self.len
    }
}

impl FileHandle for StoredFiles {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        if range.is_empty() {
            return Ok(OwnedBytes::empty());
        }
        self.storage.read(self.segment, range).map_err(io::Error::other)
    }
}

/// One stored segment as a tantivy directory. Cairn keeps its own list of segments, so tantivy's
/// goes to memory and is thrown away.
#[derive(Debug, Clone)]
pub(super) struct SegmentDirectory {
    /// By extension.
    pub files: Vec<(&'static str, FileSlice)>,
    pub scratch: RamDirectory,
}

impl Directory for SegmentDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        match self.files.iter().find(|(extension, _)| path.extension() == Some(extension.as_ref()))
        {
            Some((_, file)) => Ok(Arc::new(file.clone())),
            None => self.scratch.get_file_handle(path),
        }
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.scratch.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.get_file_handle(path).is_ok())
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        self.scratch.open_write(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.scratch.atomic_read(path)
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        self.scratch.atomic_write(path, data)
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn acquire_lock(&self, _: &Lock) -> Result<DirectoryLock, LockError> {
        Ok(DirectoryLock::from(Box::new(())))
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
