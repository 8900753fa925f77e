//! All that the catalog asks of the place it runs in.

use std::pin::Pin;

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
    /// wrote must be durable before any reply leaves. The catalog opens one at a time.
    fn transaction(&self, work: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()>;

    fn now(&self) -> Time;

    /// Asks the host to call [`Catalog::work`](crate::Catalog::work) soon, outside this request.
    fn wake(&self);

    /// `None` turns search by meaning off.
    fn model(&self) -> Option<&dyn Model>;

    /// The size of the wasm memory, where there is one.
    fn wasm_memory_bytes(&self) -> Option<usize> {
        None
    }
}

pub type Answer<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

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
