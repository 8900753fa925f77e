//! Page sizes and cursors. A cursor says where the last page ended in terms that the caller has
//! seen, never by a key or position, so it gives nothing away and survives changes.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cairn_shared::limits;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub(crate) fn limit(asked: Option<usize>, default: usize) -> Result<usize> {
    let too_large = || format!("a page has at most {} items", limits::LARGEST_PAGE);
    let limit = Some(asked.unwrap_or(default)).filter(|&limit| limit <= limits::LARGEST_PAGE);
    limit.ok_or_else(|| Error::invalid(too_large()).in_field("limit"))
}

pub(crate) fn bad_cursor() -> Error {
    Error::invalid("this is not the `next` of an earlier page of the same request")
        .in_field("cursor")
}

pub(crate) fn write_cursor(place: &impl Serialize) -> Result<String> {
    Ok(BASE64_URL_SAFE_NO_PAD.encode(postcard::to_allocvec(place)?))
}

pub(crate) fn read_cursor<T: DeserializeOwned>(cursor: Option<&str>) -> Result<Option<T>> {
    let read = |cursor| {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?;
        let (place, rest) = postcard::take_from_bytes(&bytes).ok()?;
        rest.is_empty().then_some(place)
    };
    cursor.filter(|cursor| !cursor.is_empty()).map(|c| read(c).ok_or_else(bad_cursor)).transpose()
}

/// Cuts `items`, which hold one more than `limit` if there are more, to a page, and gives the
/// cursor of the next.
pub(crate) fn end_page<T, C: Serialize>(
    items: &mut Vec<T>,
    limit: usize,
    cursor_after: impl FnOnce(&T) -> Result<C>,
) -> Result<Option<String>> {
    let has_more = items.len() > limit;
    items.truncate(limit);
    let Some(last) = items.last().filter(|_| has_more) else { return Ok(None) };
    write_cursor(&cursor_after(last)?).map(Some)
}

/// One page of items that are in order of `key`, with how many there are in all.
pub(crate) fn page_of<T, K: Ord + Serialize + DeserializeOwned>(
    mut items: Vec<T>,
    (asked, cursor): (Option<usize>, Option<&str>),
    key: impl Fn(&T) -> K,
) -> Result<(Vec<T>, usize, Option<String>)> {
    let total = items.len();
    if let Some(last) = read_cursor::<K>(cursor)? {
        items.drain(..items.partition_point(|item| key(item) <= last));
    }
    let next = end_page(&mut items, limit(asked, 50)?, |last| Ok(key(last)))?;
    Ok((items, total, next))
}

/// Fills a page whose items can each be large, so that it ends early rather than outgrow a worker.
pub(crate) struct Room {
    limit: usize,
    used: usize,
    bytes: usize,
}

impl Room {
    const BYTES: usize = 2 * 1024 * 1024;

    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0, bytes: 0 }
    }

    pub fn admits(&mut self, item: &impl Serialize) -> Result<bool> {
        let fits = self.used < self.limit && self.bytes < Self::BYTES;
        if fits {
            self.used += 1;
            self.bytes += serde_json::to_vec(item)?.len();
        }
        Ok(fits)
    }

    pub fn used(&self) -> usize {
        self.used
    }
}
