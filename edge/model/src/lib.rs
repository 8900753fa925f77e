//! The model's worker. It is apart from the catalog's because the two do not fit one isolate.

#![cfg(target_arch = "wasm32")]

use serde::Serialize;
use wasm_bindgen::prelude::*;

const WASM_PAGE_BYTES: usize = 64 * 1024;

/// Calls take JSON, and answer with JSON: the result, and the memory that the isolate holds.
#[wasm_bindgen]
pub struct Model {
    model: cairn_meaning::Model,
    /// The files stay in JavaScript's memory too.
    file_bytes: usize,
}

fn thrown(error: anyhow::Error) -> JsError {
    JsError::new(&format!("{error:#}"))
}

#[wasm_bindgen]
impl Model {
    #[wasm_bindgen(constructor)]
    pub fn new(weights: Vec<u8>, vocabulary: &str, lexicon: &[u8]) -> Result<Self, JsError> {
        let file_bytes = weights.len() + vocabulary.len() + lexicon.len();
        let model = cairn_meaning::Model::load(weights, vocabulary, lexicon).map_err(thrown)?;
        Ok(Self { model, file_bytes })
    }

    pub fn read(&self, question: &str) -> Result<String, JsError> {
        self.answer(self.model.read(&serde_json::from_str(question)?))
    }

    pub fn embed(&self, passage: &str) -> Result<String, JsError> {
        self.answer(self.model.embed(&serde_json::from_str(passage)?))
    }
}

impl Model {
    fn answer(&self, result: anyhow::Result<impl Serialize>) -> Result<String, JsError> {
        let memory = std::arch::wasm32::memory_size::<0>() * WASM_PAGE_BYTES + self.file_bytes;
        Ok(serde_json::to_string(&(result.map_err(thrown)?, memory))?)
    }
}
