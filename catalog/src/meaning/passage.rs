//! What the model reads of an entry: only what everyone who sees the entry sees. Aspects and linked
//! terms may be hidden from some, so they are never part of it.

use cairn_shared::meaning::{MODEL, Passage};
use sha2::{Digest, Sha256};

use crate::entries::Layer;
use crate::text::{Splitter, head};
use crate::tree::{Key, ROOT, Tree};

/// More than the model reads of either part.
const PART_BYTES: usize = 256;

pub(super) type TextHash = [u8; 16];

/// A name as words. Its numbers mean little, and without them a table's shards share one text.
fn spoken(name: &str) -> String {
    let mut words = Vec::new();
    Splitter::default().split(name, |run| match run.unspaced {
        true => words.push(run.whole().to_owned()),
        false => words.extend(run.words().map(|(_, word)| word.to_owned())),
    });
    words.retain(|word| !word.starts_with(char::is_numeric));
    words.join(" ")
}

pub(super) fn passage(tree: &Tree, key: Key, entry: &Layer) -> Passage {
    let node = tree.node(key);
    let parent = Some(tree.node(node.parent())).filter(|parent| parent.parent() != ROOT);
    let parent = parent.map_or("", |parent| parent.segment());
    let title = spoken(&format!("{parent} {}", entry.name.as_deref().unwrap_or(node.segment())));

    let description = entry.description.as_deref().unwrap_or_default();
    let description = head(description.trim(), PART_BYTES).trim_end_matches('.');
    let synonyms = entry.other_names().map(|synonym| spoken(synonym) + ", ");
    let description = (!description.is_empty()).then(|| format!("{description}. "));
    let columns = entry.all_columns().map(|(_, column)| spoken(&column.name) + ", ");
    let mut body = String::new();
    for piece in synonyms.chain(description).chain(columns) {
        body += &piece;
        if body.len() >= PART_BYTES {
            break;
        }
    }
    let cut = |text: &str| head(text, PART_BYTES).trim_end_matches([',', ' ']).to_owned();
    Passage { title: cut(&title), body: cut(&body) }
}

pub(super) fn text_hash(passage: &Passage) -> TextHash {
    let digest = Sha256::digest([MODEL, &passage.title, &passage.body].join("\0"));
    digest.first_chunk().copied().unwrap_or_default()
}
