//! The little of an entry that a hit shows, stored apart so that a search never reads a schema.

use cairn_shared::glossary::TermStatus;
use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::Layer;
use crate::error::Result;
use crate::store::{ByteCache, Shelf, byte_cache, shelf};
use crate::text::head;
use crate::tree::Key;
use crate::view::View;

pub(super) const CARDS: Shelf = shelf!("cards");

const EXCERPT_BYTES: usize = 240;

/// Ends each name. It never occurs in UTF-8.
const NAME_END: u8 = 0xff;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Card<'a> {
    /// The start of the description, on one line.
    pub excerpt: &'a str,
    status: Option<u8>,
    /// Each column's depth, by ordinal.
    depths: &'a [u8],
    names: &'a [u8],
}

impl<'a> Card<'a> {
    pub(super) fn encode(entry: &Layer) -> Result<Vec<u8>> {
        let description = entry.description.as_deref().unwrap_or_default().trim();
        let mut words: Vec<&str> = head(description, EXCERPT_BYTES).split_whitespace().collect();
        let is_cut = description.len() > EXCERPT_BYTES;
        words.truncate(words.len() - usize::from(is_cut && words.len() > 1));
        let excerpt = words.join(" ") + if is_cut { "…" } else { "" };
        let (mut depths, mut names) = (Vec::new(), Vec::new());
        for (depth, column) in entry.all_columns() {
            depths.push(depth as u8);
            names.extend_from_slice(column.name.as_bytes());
            names.push(NAME_END);
        }
        let status = entry.status.map(|status| status as u8);
        Ok(postcard::to_allocvec(&Card {
            excerpt: &excerpt,
            status,
            depths: &depths,
            names: &names,
        })?)
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        Ok(postcard::from_bytes(bytes)?)
    }

    pub fn status(&self) -> Option<TermStatus> {
        TermStatus::ALL.get(usize::from(self.status?)).copied()
    }

    pub fn column_count(&self) -> usize {
        self.depths.len()
    }

    /// The dotted path of a column.
    pub fn column_path(&self, ordinal: usize) -> Option<String> {
        let end = memchr::memchr_iter(NAME_END, self.names).nth(ordinal)?;
        let names = self.names.get(..end)?.rsplit(|&byte| byte == NAME_END);
        let mut wanted = *self.depths.get(ordinal)?;
        let mut path = Vec::new();
        for (name, &depth) in names.zip(self.depths.get(..=ordinal)?.iter().rev()) {
            if depth == wanted {
                path.push(str::from_utf8(name).ok()?);
                let Some(above) = wanted.checked_sub(1) else { break };
                wanted = above;
            }
        }
        path.reverse();
        Some(path.join("."))
    }
}

/// Recently shown cards. They are the same for every caller.
pub(crate) struct Cards(ByteCache<Key>);

impl Cards {
    pub fn new(bytes: u64) -> Self {
        Self(byte_cache(bytes, 1024))
    }

    pub fn forget(&self, keys: &HashSet<Key>) {
        keys.iter().for_each(|key| drop(self.0.remove(key)));
    }
}

impl View<'_> {
    /// Makes something of the card of each of some distinct entries, in their order.
    pub(crate) fn map_cards<T>(
        &self,
        keys: &[Key],
        mut make: impl FnMut(usize, Key, &Card<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut made: Vec<Option<T>> = Vec::with_capacity(keys.len());
        let mut missing = Vec::new();
        for (index, &key) in keys.iter().enumerate() {
            let card = self.cards.0.get(&key);
            missing.extend(card.is_none().then_some((key, index)));
            made.push(card.map(|bytes| make(index, key, &Card::decode(&bytes)?)).transpose()?);
        }
        if !missing.is_empty() {
            missing.sort_unstable();
            let wanted: Vec<Key> = missing.iter().map(|&(key, _)| key).collect();
            CARDS.each_of(self.sql, &wanted, |key, bytes| {
                self.cards.0.insert(key, bytes.into());
                if let Some(&(_, index)) =
                    wanted.binary_search(&key).ok().and_then(|at| missing.get(at))
                    && let Some(place) = made.get_mut(index)
                {
                    *place = Some(make(index, key, &Card::decode(bytes)?)?);
                }
                Ok(())
            })?;
        }
        made.into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| crate::Error::storage("an entry has no card"))
    }
}
