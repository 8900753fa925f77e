//! A keep-alive HTTP client for loopback servers.
//!
//! A benchmark's client shares the cores with what it measures, so requests are encoded
//! beforehand and an exchange costs little more than one write and one read.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cairn_shared::admin::{SemanticState, Status};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const JSON: &str = "application/json";
pub const JSON_LINES: &str = "application/x-ndjson";

/// The bytes to send.
pub struct Request(Vec<u8>);

impl Request {
    pub fn get(to: SocketAddr, path: &str, token: Option<&str>) -> Self {
        Self(format!("{}\r\n", head("GET", to, path, token)).into())
    }

    pub fn with_body(
        method: &str,
        to: SocketAddr,
        path: &str,
        token: Option<&str>,
        (content_type, body): (&str, &[u8]),
    ) -> Self {
        let head = head(method, to, path, token);
        let head =
            format!("{head}content-type: {content_type}\r\ncontent-length: {}\r\n\r\n", body.len());
        Self([head.as_bytes(), body].concat())
    }

    pub fn import(to: SocketAddr, token: &str, lines: &[u8]) -> Self {
        Self::with_body("POST", to, "/api/v1/import", Some(token), (JSON_LINES, lines))
    }
}

fn head(method: &str, to: SocketAddr, path: &str, token: Option<&str>) -> String {
    let authorization = token.map(|token| format!("authorization: Bearer {token}\r\n"));
    format!("{method} {path} HTTP/1.1\r\nhost: {to}\r\n{}", authorization.unwrap_or_default())
}

pub fn json_lines(values: impl IntoIterator<Item = impl Serialize>) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for value in values {
        serde_json::to_writer(&mut lines, &value)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub fn open(address: SocketAddr) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(300)))?;
        Ok(Self(BufReader::with_capacity(64 * 1024, stream)))
    }

    /// Returns the body of a 2xx answer. Any other answer is an error.
    pub fn send(&mut self, request: &Request) -> Result<Vec<u8>> {
        self.0.get_mut().write_all(&request.0)?;
        let mut status = String::new();
        ensure!(self.0.read_line(&mut status)? > 0, "the server closed the connection");

        let mut length = status.starts_with("HTTP/1.1 204").then_some(0);
        let mut line = String::new();
        while self.0.read_line(&mut line)? > "\r\n".len() {
            if let Some((name, value)) = line.split_once(':')
                && name.eq_ignore_ascii_case("content-length")
            {
                length = Some(value.trim().parse()?);
            }
            line.clear();
        }
        let length = length.with_context(|| format!("{} without a length", status.trim()))?;
        let mut body = vec![0; length];
        self.0.read_exact(&mut body)?;
        let succeeded = status.starts_with("HTTP/1.1 2");
        ensure!(succeeded, "{}: {}", status.trim(), String::from_utf8_lossy(&body));
        Ok(body)
    }
}

/// Sends one request on a connection of its own.
pub fn call<T: DeserializeOwned>(address: SocketAddr, request: &Request) -> Result<T> {
    Ok(serde_json::from_slice(&Connection::open(address)?.send(request)?)?)
}

pub fn status(address: SocketAddr, admin_token: &str) -> Result<Status> {
    call(address, &Request::get(address, "/api/v1/status", Some(admin_token)))
}

/// Waits until every entry is embedded. Returns false if the catalog has no model.
pub fn wait_for_vectors(address: SocketAddr, admin_token: &str) -> Result<bool> {
    loop {
        match status(address, admin_token)?.semantic {
            SemanticState::Indexing => sleep(Duration::from_millis(250)),
            state => return Ok(state == SemanticState::Ready),
        }
    }
}
