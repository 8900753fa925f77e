//! What a row held when it was exported, short enough for one cell.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::cells::Heading;
use crate::fault::{Fault, Result};

/// The version of the format. As a letter, it also keeps spreadsheets from seeing a number.
const PREFIX: &str = "v1";

type Checksum = [u8; 4];

/// A row without one counts as having been empty.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    /// Of each cell and each label that was not empty: its place, and its text.
    texts: BTreeMap<Checksum, Checksum>,
    /// An id on each line. In full, because a term may move, and then only its old id finds it.
    pub terms: String,
}

fn checksum(text: &str) -> Checksum {
    crc32fast::hash(text.as_bytes()).to_le_bytes()
}

/// `item` is empty for the cell as a whole.
fn place(heading: &Heading, item: &str) -> Checksum {
    checksum(&format!("{}\n{item}", heading.title()))
}

impl Baseline {
    pub fn record(&mut self, heading: &Heading, item: &str, text: &str) {
        if !text.is_empty() {
            self.texts.insert(place(heading, item), checksum(text));
        }
    }

    pub fn held(&self, heading: &Heading, item: &str, text: &str) -> bool {
        self.texts.get(&place(heading, item)).copied() == (!text.is_empty()).then(|| checksum(text))
    }

    pub fn write(&self) -> Result<String> {
        let mut bytes = postcard::to_allocvec(self).map_err(Fault::new)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes)))
    }

    pub fn read(cell: &str) -> Result<Self> {
        let intact = || {
            let bytes = URL_SAFE_NO_PAD.decode(cell.strip_prefix(PREFIX)?).ok()?;
            let (content, sum) = bytes.split_last_chunk()?;
            postcard::from_bytes(content)
                .ok()
                .filter(|_| crc32fast::hash(content).to_le_bytes() == *sum)
        };
        intact().ok_or_else(|| {
            Fault::new("this cell was changed; restore it, or export the sheet again")
        })
    }
}
