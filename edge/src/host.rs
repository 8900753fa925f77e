//! The object's storage, clock and alarm, as the catalog's [`Host`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use cairn_catalog::host::{
    EachRow, Host, HttpReply, HttpRequest, Model, NoReply, Pending, Sql, Value,
};
use cairn_catalog::{Error, Result};
use cairn_shared::Time;
use wasm_bindgen::prelude::*;
use worker::js_sys::{self, Array, ArrayBuffer, Date, Object, Uint8Array};
use worker::send::SendFuture;
use worker::wasm_bindgen_futures::spawn_local;
use worker::web_sys;
use worker::worker_sys::{DurableObjectStorage, SqlStorageCursor};

use crate::model::ModelWorker;
use crate::outbound;

const WASM_PAGE_BYTES: usize = 64 * 1024;

const WATCHING: [&str; 2] = ["/healthz", "/api/v1/status"];

#[wasm_bindgen]
extern "C" {
    /// `worker::SqlStorage` copies every statement and parameter again on each call.
    type SqlStorage;

    #[wasm_bindgen(method, catch, variadic)]
    fn exec(
        this: &SqlStorage,
        statement: &JsValue,
        params: &Array,
    ) -> std::result::Result<SqlStorageCursor, JsValue>;
}

thread_local! {
    /// Each statement as a JavaScript string, by its address and length, so it crosses only once.
    static STATEMENTS: RefCell<HashMap<(usize, usize), JsValue>> = RefCell::default();
}

pub struct ObjectHost {
    storage: DurableObjectStorage,
    sql: SqlStorage,
    model: Option<ModelWorker>,
    /// Whether work was asked for since the last slice began.
    woken: AtomicBool,
}

impl ObjectHost {
    pub fn new(storage: DurableObjectStorage, model: Option<ModelWorker>) -> Self {
        Self { sql: storage.sql().unchecked_into(), storage, model, woken: AtomicBool::new(false) }
    }

    /// Embedding gives way to requests, but not to those that only watch its progress.
    pub fn note_request(&self, request: &web_sys::Request) {
        if let Some(model) = &self.model {
            let url = request.url();
            if !WATCHING.iter().any(|path| url.ends_with(path)) {
                model.note_request();
            }
        }
    }

    /// Does a slice of work, and sets the alarm for the next. There is only one alarm, so a wake-up
    /// that came during the slice must not be replaced by a later time.
    pub async fn work(&self, slice: impl Future<Output = Result<Duration>>) -> Result<()> {
        self.woken.store(false, Relaxed);
        let delay = slice.await?;
        self.wake_after(if self.woken.load(Relaxed) { Duration::ZERO } else { delay });
        Ok(())
    }

    fn wake_after(&self, delay: Duration) {
        let at = Date::new(&(Date::now() + delay.as_secs_f64() * 1e3).into());
        // The alarm is a write like any other, durable before the reply leaves: no need to await it.
        if let Err(error) = self.storage.set_alarm(at, Object::new()) {
            self.woken.store(false, Relaxed);
            worker::console_error!("could not schedule background work: {}", storage_error(error));
        }
    }
}

impl Sql for ObjectHost {
    fn run(&self, statement: &'static str, params: &[Value<'_>], each: EachRow<'_>) -> Result<()> {
        let params = params.iter().map(to_js).collect();
        let cursor = STATEMENTS.with_borrow_mut(|known| {
            let key = (statement.as_ptr().addr(), statement.len());
            self.sql.exec(known.entry(key).or_insert_with(|| statement.into()), &params)
        });
        let rows = cursor.map_err(storage_error)?.raw();

        // A cursor left unread makes the commit fail, so it is read to its end even after an error.
        let mut outcome = Ok(());
        loop {
            let step = rows.next().map_err(storage_error)?;
            if step.done() {
                return outcome;
            }
            outcome = outcome.and_then(|()| {
                let row: Array = step.value().unchecked_into();
                let cells = row.iter().map(Cell::from_js).collect::<Result<Vec<_>>>()?;
                each(&cells.iter().map(Cell::as_value).collect::<Vec<_>>())
            });
        }
    }
}

impl Host for ObjectHost {
    fn transaction(&self, work: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        let committed = self.storage.transaction_sync(&mut || {
            outcome = work(self);
            // Throwing is how the transaction is rolled back.
            if outcome.is_ok() { Ok(JsValue::UNDEFINED) } else { Err(JsValue::NULL) }
        });
        outcome?;
        committed.map(drop).map_err(storage_error)
    }

    fn now(&self) -> Time {
        Time::from_timestamp_millis(Date::now() as i64).unwrap_or_default()
    }

    fn wake(&self) {
        // Setting the alarm again before it has rung would only put it off.
        if !self.woken.swap(true, Relaxed) {
            self.wake_after(Duration::ZERO);
        }
    }

    fn spawn(&self, task: Pending<'static, ()>) {
        spawn_local(task);
    }

    fn http(&self, request: HttpRequest) -> Pending<'static, Result<HttpReply, NoReply>> {
        Box::pin(SendFuture::new(outbound::call(request)))
    }

    fn model(&self) -> Option<&dyn Model> {
        Some(self.model.as_ref()?)
    }

    fn wasm_memory_bytes(&self) -> Option<usize> {
        Some(std::arch::wasm32::memory_size::<0>() * WASM_PAGE_BYTES)
    }
}

fn to_js(value: &Value<'_>) -> JsValue {
    match *value {
        Value::Null => JsValue::NULL,
        Value::Integer(number) => (number as f64).into(),
        Value::Text(text) => text.into(),
        Value::Blob(bytes) => Uint8Array::new_from_slice(bytes).into(),
    }
}

/// One column of a row, copied into wasm memory.
enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Blob(Vec<u8>),
}

impl Cell {
    fn from_js(value: JsValue) -> Result<Self> {
        if let Some(number) = value.as_f64() {
            Ok(Self::Integer(number as i64))
        } else if let Some(text) = value.as_string() {
            Ok(Self::Text(text))
        } else if value.is_null() {
            Ok(Self::Null)
        } else if value.is_instance_of::<ArrayBuffer>() {
            Ok(Self::Blob(Uint8Array::new(&value).to_vec()))
        } else {
            Err(Error::storage("a column has a type that SQLite does not have"))
        }
    }

    fn as_value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(number) => Value::Integer(*number),
            Self::Text(text) => Value::Text(text),
            Self::Blob(bytes) => Value::Blob(bytes),
        }
    }
}

pub fn storage_error(thrown: JsValue) -> Error {
    match thrown.dyn_ref::<js_sys::Error>() {
        Some(error) => Error::storage(String::from(error.message())),
        None => Error::storage(format!("{thrown:?}")),
    }
}
