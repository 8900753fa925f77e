//! The catalog's host on one machine: a SQLite file, the system clock and a wake-up signal.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cairn_catalog::host::{
    EachRow, Host, HttpReply, HttpRequest, Model, NoReply, Pending, Sql, Value,
};
use cairn_catalog::{Error, Result};
use cairn_shared::Time;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
use tokio::sync::Notify;

use super::model::LocalModel;
use super::outbound;

/// One process owns the file, so SQLite may keep its locks in memory. That saves two system calls
/// on every read.
const VFS: &str = if cfg!(unix) { "unix-excl" } else { "win32" };

/// Page caches are small (in KiB): the system caches the file, and the catalog its index.
const WRITER: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA wal_autocheckpoint = 8000;
    PRAGMA journal_size_limit = 67108864;
    PRAGMA cache_size = -8192;";
const READER: &str = "
    PRAGMA query_only = ON;
    PRAGMA cache_size = -2048;";
const CACHED_STATEMENTS: usize = 128;

pub struct NativeHost {
    path: PathBuf,
    /// Grows to the number of threads that have read at once.
    idle_readers: Mutex<Vec<Connection>>,
    writer: Mutex<Connection>,
    model: Option<Arc<LocalModel>>,
    work_wanted: Arc<Notify>,
}

impl NativeHost {
    pub fn open(
        path: &Path,
        model: Option<Arc<LocalModel>>,
        work_wanted: Arc<Notify>,
    ) -> rusqlite::Result<Self> {
        let writer = Mutex::new(connect(path, WRITER)?);
        Ok(Self {
            path: path.to_owned(),
            idle_readers: Mutex::default(),
            writer,
            model,
            work_wanted,
        })
    }
}

fn connect(path: &Path, settings: &str) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags_and_vfs(path, flags, VFS)?;
    connection.execute_batch(settings)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    Ok(connection)
}

/// A panic rolls its transaction back, so a connection is sound even behind a poisoned lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sql for NativeHost {
    fn run(&self, statement: &'static str, params: &[Value<'_>], each: EachRow<'_>) -> Result<()> {
        let idle = lock(&self.idle_readers).pop();
        let reader =
            idle.map_or_else(|| connect(&self.path, READER), Ok).map_err(Error::storage)?;
        let outcome = Statements(&reader).run(statement, params, each);
        lock(&self.idle_readers).push(reader);
        outcome
    }
}

impl Host for NativeHost {
    fn transaction(&self, work: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()> {
        let mut writer = lock(&self.writer);
        let transaction = writer
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .map_err(Error::storage)?;
        work(&Statements(&transaction))?;
        transaction.commit().map_err(Error::storage)
    }

    fn side_transaction(&self, work: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()> {
        tokio::task::block_in_place(|| self.transaction(work))
    }

    fn spawn(&self, task: Pending<'static, ()>) {
        tokio::spawn(task);
    }

    fn http(&self, request: HttpRequest) -> Pending<'static, Result<HttpReply, NoReply>> {
        Box::pin(outbound::call(request))
    }

    fn now(&self) -> Time {
        chrono::Utc::now()
    }

    fn wake(&self) {
        self.work_wanted.notify_one();
    }

    fn model(&self) -> Option<&dyn Model> {
        Some(self.model.as_deref().filter(|model| !model.has_failed())?)
    }
}

struct Statements<'a>(&'a Connection);

impl Sql for Statements<'_> {
    fn run(&self, statement: &'static str, params: &[Value<'_>], each: EachRow<'_>) -> Result<()> {
        let mut statement = self.0.prepare_cached(statement).map_err(Error::storage)?;
        let params = rusqlite::params_from_iter(params.iter().map(parameter));
        let mut rows = statement.query(params).map_err(Error::storage)?;
        while let Some(row) = rows.next().map_err(Error::storage)? {
            let columns = (0..row.as_ref().column_count())
                .map(|index| column(row.get_ref(index).map_err(Error::storage)?))
                .collect::<Result<Vec<_>>>()?;
            each(&columns)?;
        }
        Ok(())
    }
}

fn parameter<'a>(value: &Value<'a>) -> ValueRef<'a> {
    match *value {
        Value::Null => ValueRef::Null,
        Value::Integer(number) => ValueRef::Integer(number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Blob(bytes) => ValueRef::Blob(bytes),
    }
}

fn column(value: ValueRef<'_>) -> Result<Value<'_>> {
    Ok(match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Text(bytes) => Value::Text(str::from_utf8(bytes).map_err(Error::storage)?),
        ValueRef::Blob(bytes) => Value::Blob(bytes),
        ValueRef::Real(_) => return Err(Error::storage("the catalog stores no real numbers")),
    })
}
