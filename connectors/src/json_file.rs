//! The JSON files that other tools write, plain or gzipped, with or without a byte order mark.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;

const HEAD_BYTES: u64 = 256 * 1024;

/// Whether it is a file whose name ends in one of `extensions`, perhaps followed by `.gz`.
pub fn is_named(path: &Path, extensions: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit_once('.');
    extension.is_some_and(|(_, extension)| extensions.contains(&extension)) && path.is_file()
}

/// The name of a file or folder, up to its first dot.
pub fn stem(path: &Path) -> String {
    path.file_prefix().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn unreadable(path: &Path) -> String {
    format!("{} cannot be read", path.display())
}

pub fn open(path: &Path) -> Result<impl BufRead + use<>> {
    let file = File::open(path).with_context(|| unreadable(path))?;
    let is_gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let bytes: Box<dyn Read> =
        if is_gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(BufReader::new(text))
}

/// As much of a file's start as can be read, to recognise it by.
pub fn head(path: &Path) -> String {
    let mut head = Vec::new();
    if let Ok(file) = open(path) {
        // Whatever is wrong further on is reported when the file is read in full.
        let _ = file.take(HEAD_BYTES).read_to_end(&mut head);
    }
    String::from_utf8_lossy(&head).into_owned()
}

/// The first text that stands under `key`, at any depth, in the start of a document.
pub fn first_text(head: &str, key: &str) -> Option<String> {
    let (_, after) = head.split_once(&format!("\"{key}\""))?;
    let value = after.trim_start().strip_prefix(':')?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_reader(open(path)?).with_context(|| unreadable(path))
}
