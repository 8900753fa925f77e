//! What passes between the catalog and the embedding model, which may be in different workers,
//! and how vectors travel from one catalog to another.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::id::EntryId;

/// Part of the hash of every embedded text. It must change with whatever changes a vector.
pub const MODEL: &str = "all-MiniLM-L6-v2 quantized 1";

pub const DIMENSIONS: usize = 384;

/// Words that say nothing of what is looked for.
const STOP_WORDS: &str = "\
    a all also an and any are as at be been both but by can could did do does each find for \
    from give had has have how i if in into is it its list many me more most much my no not of \
    on or our please provide return s should show such tell than that the their them then \
    there these they this those to was we were what when where which who whom whose will with \
    would you your";

pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    WORDS.contains(word)
}

/// [`DIMENSIONS`] numbers, scaled to fill a byte. Only its direction means anything.
pub type Vector = Vec<i8>;

/// What the model reads of an entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// Its parent's name and its own.
    pub title: String,
    /// Its synonyms, description and columns.
    pub body: String,
}

/// What the model reads of a query.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// The words of the text that say something, in lower case.
    pub words: Vec<String>,
}

/// What the model makes of a [`Question`]. It knows nothing of any catalog.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub vector: Vector,
    /// 1 for up to three words, and nearer 0 the more there are.
    pub brevity: f32,
    /// One for each word, but only the first of those that share a stem.
    pub senses: Vec<Sense>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sense {
    pub word: String,
    /// An inverse frequency in English, from about 2 to 8.
    pub rarity: f32,
    /// Whether it is made of parts that English words have, as a slip or a code is not.
    pub is_plausible: bool,
    /// The words of the model's vocabulary that share its stem.
    pub forms: Vec<String>,
    /// Closest first.
    pub related: Vec<Related>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Related {
    /// Words that share a stem.
    pub forms: Vec<String>,
    /// Between it and the word that it is related to.
    pub cosine: f32,
    /// What finding one is worth, as a share of finding the word itself.
    pub worth: f32,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct VectorsRequest {
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct VectorPage {
    pub vectors: Vec<EntryVector>,
    pub next: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct EntryVector {
    pub id: EntryId,
    /// Of the model and the text that was embedded, in Base64.
    pub hash: String,
    /// Signed bytes, in Base64.
    pub vector: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct VectorSummary {
    pub stored: usize,
    /// Those whose entry is missing, has other text, or has a vector already.
    pub skipped: usize,
}
