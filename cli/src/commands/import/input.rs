//! Reads the records of a file or of standard input, one line at a time.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cairn_shared::limits::IMPORT_BYTES;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Where a record stands in the input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The position of its file on the command line.
    pub file: usize,
    /// Counted from 1.
    pub line: usize,
}

impl Place {
    pub fn named(self, files: &[PathBuf]) -> impl fmt::Display {
        let file = files.get(self.file).map(|path| name(path)).unwrap_or_default();
        format!("{file}, line {}", self.line)
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

fn open(path: &Path) -> io::Result<impl BufRead> {
    let raw: Box<dyn Read> =
        if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut raw = BufReader::new(raw);
    let bytes: Box<dyn Read> = if raw.fill_buf()?.starts_with(&GZIP_MAGIC) {
        Box::new(MultiGzDecoder::new(raw))
    } else {
        Box::new(raw)
    };
    // PowerShell saves redirected output as UTF-16 with a byte order mark.
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(BufReader::new(text))
}

/// Calls `each` with every line that is not blank, without its line ending.
pub fn for_each_record(
    files: &[PathBuf],
    mut each: impl FnMut(Place, &str) -> Result<()>,
) -> Result<()> {
    for (file, path) in files.iter().enumerate() {
        let mut input = open(path).with_context(|| format!("cannot read {}", name(path)))?;
        let mut buffer = Vec::new();
        for line in 1.. {
            let place = Place { file, line };
            let more = next_line(&mut input, &mut buffer).and_then(|text| match text {
                None => Ok(false),
                Some("") => Ok(true),
                Some(text) => each(place, text).map(|()| true),
            });
            if !more.with_context(|| place.named(files).to_string())? {
                break;
            }
        }
    }
    Ok(())
}

fn next_line<'a>(input: &mut impl BufRead, buffer: &'a mut Vec<u8>) -> Result<Option<&'a str>> {
    buffer.clear();
    if input.take(IMPORT_BYTES as u64).read_until(b'\n', buffer)? == 0 {
        return Ok(None);
    }
    ensure!(
        buffer.len() < IMPORT_BYTES,
        "the line is longer than a request may be ({} MiB); write one record a line",
        IMPORT_BYTES >> 20
    );
    let text = str::from_utf8(buffer).context("the text is not UTF-8; save the file as UTF-8")?;
    // Files that were joined with `cat` have a byte order mark where each one starts.
    Ok(Some(text.trim_start_matches('\u{feff}').trim_ascii_end()))
}
