//! Reading a request's body, within a limit.

use std::io::Read;
use std::mem;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::CONTENT_ENCODING;
use cairn_catalog::{Error, ErrorKind};
use flate2::read::MultiGzDecoder;
use http_body_util::{BodyExt, LengthLimitError, Limited};

use crate::reply::Failure;

const PIECE_BYTES: usize = 64 * 1024;

fn too_large(limit: usize) -> Error {
    Error::new(ErrorKind::TooLarge, format!("this request can have at most {limit} bytes"))
}

/// The pieces of a body, which fails once it is longer than its limit.
struct Pieces {
    body: Limited<Body>,
    limit: usize,
}

impl Pieces {
    /// One that announces too much is refused before any of it is read.
    fn new(body: Body, limit: usize) -> Result<Self, Error> {
        let fits = body.size_hint().lower() <= limit as u64;
        fits.then(|| Self { body: Limited::new(body, limit), limit })
            .ok_or_else(|| too_large(limit))
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        match self.body.frame().await.transpose() {
            Ok(frame) => Ok(frame.map(|frame| frame.into_data().unwrap_or_default())),
            Err(error) if error.is::<LengthLimitError>() => Err(too_large(self.limit)),
            Err(error) => Err(Error::invalid(format!("the request was cut short: {error}"))),
        }
    }
}

/// Reads a body into one buffer. It never holds two copies, which the worker has no room for.
pub(crate) async fn read_body(body: Body, limit: usize) -> Result<Vec<u8>, Failure> {
    let mut body = Pieces::new(body, limit)?;
    let mut bytes = Vec::from(body.next().await?.unwrap_or_default());
    bytes.reserve_exact(body.body.size_hint().lower() as usize);
    while let Some(data) = body.next().await? {
        bytes.extend_from_slice(&data);
    }
    Ok(bytes)
}

/// Reads a body that may be gzipped. The limit holds both before and after it is unpacked.
pub(crate) async fn read_unpacked(request: Request, limit: usize) -> Result<Vec<u8>, Failure> {
    let (head, body) = request.into_parts();
    let bytes = read_body(body, limit).await?;
    let encoding = head.headers.get(CONTENT_ENCODING).map(|it| it.as_bytes().to_ascii_lowercase());
    match encoding.as_deref() {
        None | Some(b"identity") => Ok(bytes),
        Some(b"gzip" | b"x-gzip") => {
            let mut plain = Vec::new();
            let read = MultiGzDecoder::new(&*bytes).take(limit as u64 + 1).read_to_end(&mut plain);
            read.map_err(|error| Error::invalid(format!("this is not gzip: {error}")))?;
            if plain.len() > limit { Err(too_large(limit).into()) } else { Ok(plain) }
        }
        Some(_) => Err(Failure::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "the only content encoding that this call takes is gzip",
        )),
    }
}

/// Reads a body in pieces, cut at line breaks. Small pieces fit the gaps in the worker's memory,
/// which never shrinks, where one large buffer would often grow it by its whole size.
pub(crate) async fn read_lines(body: Body, limit: usize) -> Result<Vec<Vec<u8>>, Failure> {
    let (mut body, mut pieces, mut open) = (Pieces::new(body, limit)?, Vec::new(), Vec::new());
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
