//! All that the catalog asks of the place it runs in.

use std::fmt;
use std::pin::Pin;
use std::time::Duration;

use cairn_shared::Time;
use cairn_shared::meaning::{Passage, Question, Reading, Vector};

use crate::error::Result;

/// Cloudflare refuses a row of more than 2 MB, and local hosts do not. The catalog checks every
/// statement against this itself, so a fault shows on every host alike.
pub const ROW_BYTES: usize = 2_000_000;

/// A SQL parameter or column. Integers stay below 2^53, which the worker's SQL can carry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Blob(&'a [u8]),
}

/// Receives the columns of each row of a result. It never runs SQL itself.
pub type EachRow<'a> = &'a mut dyn FnMut(&[Value<'_>]) -> Result<()>;

/// A way to run SQLite statements.
pub trait Sql {
    /// Runs one statement with `?` parameters to its end.
    fn run(&self, statement: &'static str, params: &[Value<'_>], each: EachRow<'_>) -> Result<()>;
}

/// Its own [`Sql`] reads committed data, from any thread, also while a transaction is open.
pub trait Host: Sql + Send + Sync {
    /// Runs `work` in one transaction, and returns the error of `work` if it rolls back. What it
    /// wrote must be durable before any reply leaves. Transactions take turns.
    fn transaction(&self, work: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()>;

    /// A short transaction for a read or a task. It may have to wait for a long change, and other
    /// requests must not wait with it.
    fn side_transaction(&self, work: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()> {
        self.transaction(work)
    }

    fn now(&self) -> Time;

    /// Asks the host to call [`Catalog::work`](crate::Catalog::work) soon, outside this request.
    fn wake(&self);

    /// Runs a task beside requests and background work. It may be dropped when the host stops.
    fn spawn(&self, task: Pending<'static, ()>);

    /// Makes one HTTP request within [`HttpRequest::PATIENCE`], and follows no redirect.
    fn http(&self, request: HttpRequest) -> Pending<'static, Result<HttpReply, NoReply>>;

    /// `None` turns search by meaning off.
    fn model(&self) -> Option<&dyn Model>;

    /// The size of the wasm memory, where there is one.
    fn wasm_memory_bytes(&self) -> Option<usize> {
        None
    }
}

pub type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
pub type Answer<'a, T> = Pending<'a, Result<T>>;

pub struct HttpRequest {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    /// With one it is a POST, and otherwise a GET.
    pub body: Option<String>,
    /// The reply's body is cut off after this many bytes.
    pub reply_bytes: usize,
}

impl HttpRequest {
    /// For all of it, from finding the host to the last byte of the reply.
    pub const PATIENCE: Duration = Duration::from_secs(10);
}

pub struct HttpReply {
    pub status: u16,
    pub body: Vec<u8>,
}

/// It holds none of the client's own words, which may quote an address that is a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoReply {
    TimedOut,
    Broken,
}

impl fmt::Display for NoReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut => write!(f, "no answer in {} seconds", HttpRequest::PATIENCE.as_secs()),
            Self::Broken => f.write_str("no connection; check its address and its certificate"),
        }
    }
}

/// The embedding model, which may run elsewhere. The same text must always give the same answer.
pub trait Model: Send + Sync {
    /// Until it is, nothing is asked of it. The host calls `work` once it is.
    fn is_loaded(&self) -> bool {
        true
    }

    fn read<'a>(&'a self, question: &'a Question) -> Answer<'a, Reading>;

    /// This is background work, so it may give way to requests.
    fn embed<'a>(&'a self, passage: &'a Passage) -> Answer<'a, Vector>;

    /// What its isolate holds, where it has one of its own.
    fn memory_bytes(&self) -> Option<usize> {
        None
    }
}
