//! Giving vectors to the entries that have none, a slice at a time.

use cairn_shared::meaning::{DIMENSIONS, Passage, Vector};

use super::passage::{TextHash, passage, text_hash};
use super::{Sketch, from_bytes, to_bytes};
use crate::catalog::Catalog;
use crate::entries::Layers;
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::state::State;
use crate::store::params;
use crate::tree::Key;

/// A slice ends after this many texts for the model, or this many entries.
const SLICE_TEXTS: usize = 24;
const SLICE_ENTRIES: usize = 256;

pub(super) struct Embedded {
    pub key: Key,
    pub hash: TextHash,
    pub vector: Vector,
}

fn current_passage(sql: &dyn Sql, state: &State, key: Key) -> Result<Passage> {
    let layers = Layers::load(sql, key)?.unwrap_or_default();
    Ok(passage(&state.tree, key, &layers.merged()))
}

/// Stores a vector, unless its entry has one or has other text by now. Says whether it did.
pub(super) fn store(sql: &dyn Sql, state: &mut State, embedded: &Embedded) -> Result<bool> {
    let Embedded { key, hash, vector } = embedded;
    if vector.len() != DIMENSIONS {
        return Err(Error::invalid(format!("a vector has {DIMENSIONS} numbers")));
    }
    let is_wanted =
        state.signs.get(*key).is_none() && text_hash(&current_passage(sql, state, *key)?) == *hash;
    if is_wanted {
        let bytes = to_bytes(vector);
        let row = params![*key, hash.as_slice(), bytes.as_slice()];
        sql.execute("INSERT INTO vectors VALUES (?, ?, ?)", row)?;
        state.signs.set(*key, Some(Sketch::of(vector)));
    }
    Ok(is_wanted)
}

impl Catalog {
    /// Embeds a few of the entries that have no vector, and says whether there were any. It holds
    /// no lock while the model runs.
    pub(crate) async fn embed(&self) -> Result<bool> {
        let Some(model) = self.loaded_model() else { return Ok(false) };
        let mut done: Vec<Embedded> = Vec::new();
        let mut texts = 0;
        for key in self.unembedded() {
            let passage = current_passage(&*self.host, &self.snapshot.read().state, key)?;
            let hash = text_hash(&passage);
            let known = match done.iter().find(|other| other.hash == hash) {
                Some(other) => Some(other.vector.clone()),
                None => self.stored_vector(&hash)?,
            };
            texts += usize::from(known.is_none());
            let vector = match known {
                Some(vector) => vector,
                None => model.embed(&passage).await?,
            };
            done.push(Embedded { key, hash, vector });
            if texts == SLICE_TEXTS {
                break;
            }
        }
        if !done.is_empty() {
            self.derive(|sql, state| {
                let before = state.signs.clone();
                done.iter().try_for_each(|embedded| store(sql, state, embedded).map(drop))?;
                state.signs.save(sql, &before)
            })?;
        }
        Ok(!done.is_empty())
    }

    /// The first entries that have no vector.
    pub(crate) fn unembedded(&self) -> Vec<Key> {
        let snapshot = self.snapshot.read();
        let outline = snapshot.outline(self.now());
        let missing = outline.entries.difference(snapshot.state.signs.embedded());
        missing.take(SLICE_ENTRIES).map(|key| key as Key).collect()
    }

    /// The vector of any entry that has the same text.
    fn stored_vector(&self, hash: &TextHash) -> Result<Option<Vector>> {
        let statement = "SELECT vector FROM vectors WHERE hash = ? LIMIT 1";
        <dyn Sql>::one(&*self.host, statement, params![hash.as_slice()], |row| {
            row.blob().map(from_bytes)
        })
    }
}
