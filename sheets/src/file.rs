//! From the bytes of an upload to a workbook or a text.

use std::borrow::Cow;
use std::io::Read;

use cairn_shared::sheets::UNPACKED_BYTES;
use flate2::read::MultiGzDecoder;

use crate::fault::{Fault, Result};

const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub(crate) enum File<'a> {
    Workbook(&'a [u8]),
    Text(Cow<'a, str>),
}

impl<'a> File<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        if bytes.starts_with(ZIP) {
            Ok(Self::Workbook(bytes))
        } else if bytes.starts_with(COMPOUND_FILE) {
            Err(Fault::new(
                "this is an .xls workbook, or one with a password; save it as a plain .xlsx",
            ))
        } else if bytes.starts_with(GZIP) {
            Ok(Self::Text(text(&gunzip(bytes)?)?.into_owned().into()))
        } else {
            text(bytes).map(Self::Text)
        }
    }
}

fn gunzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut unpacked = Vec::new();
    MultiGzDecoder::new(bytes)
        .take(UNPACKED_BYTES as u64)
        .read_to_end(&mut unpacked)
        .map_err(|error| Fault::new(format!("the gzipped file is damaged: {error}")))?;
    Room::default().take(unpacked.len())?;
    Ok(unpacked)
}

fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let is_bad = |c| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER);
    if let Some((before, _)) = text.split_once(is_bad) {
        let reason = "the text is not UTF-8; save the file as UTF-8 (in Excel: \"CSV UTF-8\")";
        return Err(Fault::new(reason).on_line(before.split('\n').count()));
    }
    if text.trim().is_empty() {
        return Err(Fault::new("the file is empty"));
    }
    Ok(text)
}

/// The memory that a file may still take. Compression, shared strings and prefixes each let a
/// small file stand for a huge one.
pub(crate) struct Room(usize);

impl Default for Room {
    fn default() -> Self {
        Self(UNPACKED_BYTES)
    }
}

impl Room {
    /// About what a string costs besides its text.
    pub const STRING_BYTES: usize = 32;

    pub fn take(&mut self, bytes: usize) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).filter(|&left| left > 0).ok_or_else(|| {
            let mib = UNPACKED_BYTES >> 20;
            Fault::too_large(format!("unpacked, a file must be under {mib} MiB; split it"))
        })?;
        Ok(())
    }

    pub fn keep(&mut self, text: &str) -> Result<String> {
        self.take(text.len() + Self::STRING_BYTES).map(|()| text.to_owned())
    }
}
