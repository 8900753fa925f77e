//! A prefix in a bucket of S3 or Cloud Storage.

mod gcs;
mod s3;
mod s3_client;
mod s3_settings;

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use cairn_shared::Time;
use cairn_shared::crawled::Fact;
use ureq::http::StatusCode;

use super::{Item, Store};
use crate::Environment;

pub struct Cloud {
    /// `s3` or `gcs`.
    pub system: &'static str,
    pub bucket: String,
    /// With no slash at either end. It is the store's top.
    pub prefix: String,
    pub store: Box<dyn Store>,
}

/// Opens `s3://bucket/prefix` or `gs://bucket/prefix`. It calls no service.
pub fn open(location: &str, env: &Environment) -> Result<Option<Cloud>> {
    let Some((scheme @ ("s3" | "gs"), rest)) = location.split_once("://") else { return Ok(None) };
    let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_');
    ensure!(
        bucket.starts_with(char::is_alphanumeric) && bucket.chars().all(is_allowed),
        "write a bucket as {scheme}://BUCKET/PREFIX, and give credentials in the environment"
    );
    let (bucket, prefix) = (bucket.to_owned(), prefix.trim_matches('/').to_owned());
    let top = Top(prefix.clone());
    let (system, store): (_, Box<dyn Store>) = match scheme {
        "s3" => ("s3", Box::new(s3::S3::new(&bucket, top, env)?)),
        _ => ("gcs", Box::new(gcs::Gcs::new(&bucket, top, env)?)),
    };
    Ok(Some(Cloud { system, bucket, prefix, store }))
}

/// Turns a store's paths into keys.
struct Top(String);

impl Top {
    fn key(&self, path: &str) -> String {
        let slash = if self.0.is_empty() || path.is_empty() { "" } else { "/" };
        format!("{}{slash}{path}", self.0)
    }

    /// What the keys in a folder start with.
    fn folder_prefix(&self, folder: &str) -> String {
        let key = self.key(folder);
        if key.is_empty() { key } else { key + "/" }
    }
}

/// `None` for the nameless folder that a doubled slash makes.
fn folder_item(prefix: &str, key: &str) -> Option<Item> {
    let name = key.strip_prefix(prefix)?.strip_suffix('/')?;
    (!name.is_empty()).then(|| Item::Folder { name: name.to_owned() })
}

/// `None` for the objects that consoles and Hadoop leave to mark a folder.
fn file_item(prefix: &str, key: &str, bytes: u64, modified: Option<Time>) -> Option<Item> {
    let name = key.strip_prefix(prefix)?;
    let is_marker = name.is_empty() || name.ends_with('/') || name.ends_with("_$folder$");
    (!is_marker).then(|| Item::File { name: name.to_owned(), bytes, modified })
}

/// `fetch` sends the `Range` header that it is given.
fn read_range(
    range: Range<u64>,
    fetch: impl FnOnce(&str) -> Result<(StatusCode, Vec<u8>)>,
) -> Result<Vec<u8>> {
    const CHANGED: &str = "the file changed while it was read";
    if range.is_empty() {
        return Ok(Vec::new());
    }
    let (status, body) = fetch(&format!("bytes={}-{}", range.start, range.end - 1))?;
    let range = usize::try_from(range.start)?..usize::try_from(range.end)?;
    if status != StatusCode::PARTIAL_CONTENT {
        return body.get(range).map(<[u8]>::to_vec).context(CHANGED);
    }
    ensure!(body.len() == range.len(), CHANGED);
    Ok(body)
}

fn fact(name: &str, value: impl Into<String>) -> Fact {
    Fact { name: name.to_owned(), value: value.into() }
}

fn days(count: u64) -> String {
    format!("{count} day{}", if count == 1 { "" } else { "s" })
}

/// Stands in for settings that take more rights to read than the files do.
const NOT_ALLOWED: &str = "unknown: the crawler may not read them";
