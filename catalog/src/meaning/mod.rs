//! Each entry's vector. The host runs the model; this decides what it reads, and keeps the result.
//!
//! A vector is a row in SQL. Only its signs, 48 bytes, are held in memory: they pick the few
//! vectors that a search reads.

mod embedding;
mod passage;
mod signs;
mod transfer;

use cairn_shared::admin::SemanticState;
use cairn_shared::meaning::Vector;

use self::passage::{passage, text_hash};
use self::signs::Sketch;
pub(crate) use self::signs::{Probe, Signs};
use crate::change::Change;
use crate::entries::Layer;
use crate::error::Result;
use crate::host::Model;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

fn to_bytes(vector: &[i8]) -> Vec<u8> {
    vector.iter().map(|number| number.cast_unsigned()).collect()
}

fn from_bytes(bytes: &[u8]) -> Vector {
    bytes.iter().map(|byte| byte.cast_signed()).collect()
}

/// The sums are of integers, so the result is the same on every host.
fn cosine(query: &[i8], query_square: i32, stored: &[u8]) -> f32 {
    let (mut dot, mut square) = (0, 0);
    for (&a, &b) in query.iter().zip(stored) {
        let b = i32::from(b.cast_signed());
        dot += i32::from(a) * b;
        square += b * b;
    }
    dot as f32 / (query_square as f32 * square as f32).sqrt().max(1.0)
}

impl View<'_> {
    /// Only entries that the caller sees can make it `indexing`.
    pub(crate) fn semantic_state(&self, model: Option<&dyn Model>) -> SemanticState {
        let is_embedded = || self.sight.entries.is_subset(self.state.signs.embedded());
        match model {
            None => SemanticState::Off,
            Some(model) if model.is_loaded() && is_embedded() => SemanticState::Ready,
            Some(_) => SemanticState::Indexing,
        }
    }

    /// Calls `each` with the cosine to `query` of each of some entries that has a vector.
    pub(crate) fn cosines(
        &self,
        query: &[i8],
        keys: &[Key],
        mut each: impl FnMut(Key, f32),
    ) -> Result<()> {
        let square = query.iter().map(|&number| i32::from(number).pow(2)).sum();
        let statement =
            "SELECT v.key, vector FROM json_each(?) CROSS JOIN vectors v ON v.key = value";
        self.sql.each(statement, params![&serde_json::to_string(keys)?], |row| {
            each(row.integer()?, cosine(query, square, row.blob()?));
            Ok(())
        })
    }
}

impl Change<'_> {
    /// Drops an entry's vector if the text that it was made from has changed.
    pub(crate) fn review_vector(&mut self, key: Key, entry: &Layer) -> Result<()> {
        if !self.state.signs.embedded().contains(key as usize) {
            return Ok(());
        }
        let hash = text_hash(&passage(&self.state.tree, key, entry));
        let statement = "DELETE FROM vectors WHERE key = ? AND hash != ? RETURNING key";
        if self.sql.one(statement, params![key, hash.as_slice()], |_| Ok(()))?.is_some() {
            self.state.signs.set(key, None);
        }
        Ok(())
    }
}
