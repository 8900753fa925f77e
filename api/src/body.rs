//! Reading a request's body, within a limit.

use std::mem;

use axum::body::{Body, Bytes, HttpBody};
use cairn_catalog::{Error, ErrorKind};
use http_body_util::BodyExt;

use crate::reply::Failure;

const PIECE_BYTES: usize = 64 * 1024;

/// A body that fails once it is longer than its limit.
struct Limited {
    body: Body,
    limit: usize,
    read: usize,
}

impl Limited {
    fn new(body: Body, limit: usize) -> Result<Self, Error> {
        let limited = Self { body, limit, read: 0 };
        limited.check(limited.announced()).map(|()| limited)
    }

    /// How much is still to come, at least.
    fn announced(&self) -> usize {
        self.body.size_hint().lower().try_into().unwrap_or(usize::MAX)
    }

    fn check(&self, length: usize) -> Result<(), Error> {
        let reason = || format!("this request can have at most {} bytes", self.limit);
        (length <= self.limit).ok_or_else(|| Error::new(ErrorKind::TooLarge, reason()))
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        let cut_short = |error| Error::invalid(format!("the request was cut short: {error}"));
        let frame = self.body.frame().await.transpose().map_err(cut_short)?;
        let data = frame.map(|frame| frame.into_data().unwrap_or_default());
        self.read += data.as_ref().map_or(0, Bytes::len);
        self.check(self.read).map(|()| data)
    }
}

/// Reads a body into one buffer. It never holds two copies, which the worker has no room for.
pub(crate) async fn read_body(body: Body, limit: usize) -> Result<Vec<u8>, Failure> {
    let mut body = Limited::new(body, limit)?;
    let mut bytes = Vec::with_capacity(body.announced());
    while let Some(data) = body.next().await? {
        bytes.extend_from_slice(&data);
    }
    Ok(bytes)
}

/// Reads a body in pieces, cut at line breaks. Small pieces fit the gaps in the worker's memory,
/// which never shrinks, where one large buffer would often grow it by its whole size.
pub(crate) async fn read_lines(body: Body, limit: usize) -> Result<Vec<Vec<u8>>, Failure> {
    let (mut body, mut pieces, mut open) = (Limited::new(body, limit)?, Vec::new(), Vec::new());
    while let Some(data) = body.next().await? {
        let is_due = open.len() + data.len() >= PIECE_BYTES;
        let mut parts = data.rsplitn(if is_due { 2 } else { 1 }, |&byte| byte == b'\n');
        let (tail, lines) = (parts.next().unwrap_or_default(), parts.next());
        if let Some(lines) = lines {
            open.reserve_exact(lines.len());
            open.extend_from_slice(lines);
            open.shrink_to_fit();
            pieces.push(mem::take(&mut open));
        }
        open.extend_from_slice(tail);
    }
    open.shrink_to_fit();
    pieces.push(open);
    Ok(pieces)
}
