//! A file in a store, read as a stream of bytes or of text.

use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::store::Store;

/// What guesses about a file's form are made from.
pub(crate) const HEAD_BYTES: u64 = 64 << 10;
const LARGEST_FETCH: u64 = 4 << 20;

#[derive(Clone)]
pub struct StoredFile {
    pub store: Arc<dyn Store>,
    pub path: String,
    pub bytes: u64,
}

impl StoredFile {
    pub(crate) fn range(&self, range: Range<u64>) -> Result<Vec<u8>> {
        ensure!(range.start <= range.end && range.end <= self.bytes, "it is cut short");
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let bytes = self.store.read(&self.path, range.clone())?;
        ensure!(bytes.len() as u64 == range.end - range.start, "it changed while it was read");
        Ok(bytes)
    }

    pub(crate) fn reader(&self, position: u64) -> FileReader {
        FileReader { file: self.clone(), position, fetch: HEAD_BYTES, held: Cursor::default() }
    }

    /// Its bytes, unpacked if they are gzip's, whatever the file's name.
    pub(crate) fn unpacked(&self) -> Result<Box<dyn Read>> {
        let (head, all) = peek(self.reader(0))?;
        let is_gzip = head.starts_with(&[0x1f, 0x8b]);
        Ok(if is_gzip { Box::new(MultiGzDecoder::new(all)) } else { Box::new(all) })
    }

    /// Its text as UTF-8.
    pub(crate) fn text(&self, encoding: Option<&'static Encoding>) -> Result<Box<dyn Read>> {
        let (head, all) = peek(self.unpacked()?)?;
        let encoding = encoding.unwrap_or_else(|| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&head, (head.len() as u64) < HEAD_BYTES);
            detector.guess(None, Utf8Detection::Allow)
        });
        let mut decoder = DecodeReaderBytesBuilder::new();
        Ok(Box::new(decoder.encoding(Some(encoding)).bom_override(true).strip_bom(true).build(all)))
    }
}

/// The start of a stream, and the whole stream.
pub(crate) fn peek<R: Read>(mut stream: R) -> Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(stream)))
}

/// Fetches ever larger ranges, so that a header costs little and a whole file few requests.
pub(crate) struct FileReader {
    file: StoredFile,
    position: u64,
    fetch: u64,
    held: Cursor<Vec<u8>>,
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.held.read(buffer)?;
        if count > 0 || buffer.is_empty() || self.position >= self.file.bytes {
            return Ok(count);
        }
        let end = self.file.bytes.min(self.position.saturating_add(self.fetch));
        let fetched = self.file.range(self.position..end);
        self.held = Cursor::new(fetched.map_err(|error| io::Error::other(format!("{error:#}")))?);
        (self.position, self.fetch) = (end, LARGEST_FETCH.min(self.fetch * 4));
        self.held.read(buffer)
    }
}

/// An unsigned number in groups of seven bits, as Avro and Thrift write it.
pub(crate) fn varint(stream: &mut impl Read) -> Result<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let mut byte = 0;
        stream.read_exact(std::slice::from_mut(&mut byte))?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    bail!("a number in it has no end")
}

/// Keeps a library's panic over one damaged file from ending a whole crawl.
pub(crate) fn contained<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(anyhow!("it is damaged")))
}
