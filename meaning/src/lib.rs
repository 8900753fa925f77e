//! The embedding model, all-MiniLM-L6-v2, run with rten. It reads text and knows no catalog.

mod encoder;
#[cfg(not(target_arch = "wasm32"))]
pub mod files;
mod lexicon;
#[cfg(not(target_arch = "wasm32"))]
mod neighbours;
mod vectors;

use anyhow::Result;
use cairn_shared::meaning::{Passage, Question, Reading, Vector};

use self::encoder::Encoder;
use self::lexicon::Lexicon;
use self::vectors::{add, quantized};

const QUESTION_TOKENS: usize = 64;
const PASSAGE_TOKENS: usize = 48;

/// An entry's names count once more, apart from the rest of its text, with this weight.
const TITLE: f32 = 0.8;

/// Up to this many words are a phrase and not yet a question.
const BRIEF_WORDS: f32 = 3.0;

/// A long English word breaks into pieces of this many letters or more, and noise into shorter ones.
const LETTERS_A_PIECE: f32 = 2.5;

pub struct Model {
    encoder: Encoder,
    lexicon: Lexicon,
}

impl Model {
    /// Takes the contents of the model's three files.
    pub fn load(weights: Vec<u8>, vocabulary: &str, lexicon: &[u8]) -> Result<Self> {
        Ok(Self { encoder: Encoder::load(weights, vocabulary)?, lexicon: Lexicon::load(lexicon)? })
    }

    pub fn embed(&self, passage: &Passage) -> Result<Vector> {
        let Passage { title, body } = passage;
        let mut vector = self.encoder.text(title, PASSAGE_TOKENS)?;
        if !body.is_empty() {
            let mut whole = self.encoder.text(&format!("{title}. {body}"), PASSAGE_TOKENS)?;
            add(&mut whole, TITLE, &vector);
            vector = whole;
        }
        Ok(quantized(&vector))
    }

    pub fn read(&self, question: &Question) -> Result<Reading> {
        let is_plausible = |word: &str| {
            let pieces = self.encoder.tokens(word).map_or(usize::MAX, |tokens| tokens.len());
            word.bytes().all(|byte| byte.is_ascii_lowercase())
                && (pieces <= 2 || word.len() as f32 >= LETTERS_A_PIECE * pieces as f32)
        };
        let senses = self.lexicon.senses(&question.words, is_plausible);
        let brevity = (BRIEF_WORDS / senses.len().max(1) as f32).min(1.0);
        let mut vector = self.encoder.text(&question.text, QUESTION_TOKENS)?;
        // Much of a short text's vector says only that it is short, which favours short entries.
        add(&mut vector, -brevity, &self.lexicon.mean);
        Ok(Reading { vector: quantized(&vector), brevity, senses })
    }
}
