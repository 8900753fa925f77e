//! The model's worker, as the catalog's [`Model`].

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use cairn_catalog::Result;
use cairn_catalog::host::{Answer, Model};
use cairn_shared::meaning::{Passage, Question, Reading, Vector};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use worker::Delay;
use worker::js_sys::{Date, Promise, Reflect};
use worker::send::SendFuture;
use worker::wasm_bindgen_futures::JsFuture;

use crate::host::storage_error;

/// Both workers share a thread, so embedding waits this long between texts while requests come.
const GIVING_WAY: Duration = Duration::from_millis(250);

/// Any timer lets waiting requests in.
const YIELDING: Duration = Duration::from_millis(1);

#[wasm_bindgen]
extern "C" {
    type Binding;

    #[wasm_bindgen(method, catch)]
    fn read(this: &Binding, question: &str) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn embed(this: &Binding, passage: &str) -> std::result::Result<JsValue, JsValue>;
}

pub struct ModelWorker {
    binding: Binding,
    memory_bytes: AtomicUsize,
    /// Milliseconds since 1970.
    last_request: AtomicU64,
}

impl ModelWorker {
    /// `None` if the worker was deployed without the model's.
    pub fn bound_in(env: &JsValue) -> Option<Self> {
        let binding = Reflect::get(env, &"MODEL".into()).ok().filter(|b| !b.is_undefined())?;
        let (memory_bytes, last_request) = Default::default();
        Some(Self { binding: binding.unchecked_into(), memory_bytes, last_request })
    }

    pub fn note_request(&self) {
        self.last_request.store(Date::now() as u64, Relaxed);
    }

    async fn answer<T: DeserializeOwned>(
        &self,
        call: std::result::Result<JsValue, JsValue>,
    ) -> Result<T> {
        // A call gives something like a promise, and not one.
        let answer = async { JsFuture::from(Promise::resolve(&call?)).await };
        let json = answer.await.map_err(storage_error)?.as_string().unwrap_or_default();
        let (result, memory_bytes) = serde_json::from_str(&json)?;
        self.memory_bytes.store(memory_bytes, Relaxed);
        Ok(result)
    }
}

impl Model for ModelWorker {
    fn read<'a>(&'a self, question: &'a Question) -> Answer<'a, Reading> {
        Box::pin(SendFuture::new(async {
            let reading = self.answer(self.binding.read(&serde_json::to_string(question)?)).await;
            reading.inspect_err(|error| worker::console_error!("the model failed: {error}"))
        }))
    }

    fn embed<'a>(&'a self, passage: &'a Passage) -> Answer<'a, Vector> {
        Box::pin(SendFuture::new(async {
            Delay::from(YIELDING).await;
            let quiet_for = (Date::now() as u64).saturating_sub(self.last_request.load(Relaxed));
            if Duration::from_millis(quiet_for) < GIVING_WAY {
                Delay::from(GIVING_WAY).await;
            }
            self.answer(self.binding.embed(&serde_json::to_string(passage)?)).await
        }))
    }

    fn memory_bytes(&self) -> Option<usize> {
        Some(self.memory_bytes.load(Relaxed)).filter(|&bytes| bytes > 0)
    }
}
