//! From text to a unit vector.

use std::sync::Arc;

use anyhow::{Context, Result};
use cairn_shared::meaning::DIMENSIONS;
use rten::{ModelOptions, RunOptions, ThreadPool, ValueView, op_registry};
use rten_text::models::{Model as _, WordPiece};
use rten_text::normalizers::{self, BertOptions, Normalizer};
use rten_text::pre_tokenizers::{self, PreTokenizer};

use crate::vectors::{add, make_unit};

thread_local! {
    /// One thread for each caller: texts are too short to share out, and none waits for another.
    static POOL: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

pub struct Encoder {
    model: rten::Model,
    pieces: WordPiece,
    start: i32,
    end: i32,
}

impl Encoder {
    pub fn load(weights: Vec<u8>, vocabulary: &str) -> Result<Self> {
        let ids = vocabulary.lines().map(str::to_owned).zip(0..).collect();
        let pieces = WordPiece::from_vocab(ids, Default::default());
        let id = |token| pieces.get_token_id(token).context("the vocabulary is not BERT's");
        // Naming them keeps all other operators out of the worker.
        let operators = op_registry!(
            Add,
            Cast,
            Concat,
            DequantizeLinear,
            Div,
            DynamicQuantizeLinear,
            Erf,
            Gather,
            MatMul,
            MatMulInteger,
            Mul,
            Pow,
            ReduceMean,
            Reshape,
            Shape,
            Slice,
            Softmax,
            Sqrt,
            Sub,
            Transpose,
            Unsqueeze
        );
        let model = ModelOptions::with_ops(operators).prepack_weights(true).load(weights)?;
        Ok(Self { model, start: id("[CLS]")? as i32, end: id("[SEP]")? as i32, pieces })
    }

    pub fn tokens(&self, text: &str) -> Result<Vec<i32>> {
        let normalizer =
            normalizers::Bert::new(BertOptions { lowercase: true, strip_accents: true });
        let (text, _) = normalizer.normalize(text)?;
        let mut tokens = Vec::new();
        for word in pre_tokenizers::Bert::new().pre_tokenize(&text)? {
            self.pieces.encode_with_offsets(word, &mut |_, id| tokens.push(id as i32))?;
        }
        Ok(tokens)
    }

    /// A text runs alone. The model scales its numbers by the largest in a batch, so in company a
    /// vector would depend on other entries, hidden ones among them.
    pub fn text(&self, text: &str, most_tokens: usize) -> Result<Vec<f32>> {
        let mut tokens = self.tokens(text)?;
        tokens.truncate(most_tokens - 2);
        self.batch(&[&tokens])
    }

    /// The vectors, end to end, of texts that have the same number of tokens.
    pub fn batch(&self, texts: &[&[i32]]) -> Result<Vec<f32>> {
        let marked = texts.iter().flat_map(|tokens| [&[self.start], *tokens, &[self.end]].concat());
        let ids: Vec<i32> = marked.collect();
        let length = ids.len() / texts.len().max(1);
        let (ones, zeros) = (vec![1; ids.len()], vec![0; ids.len()]);
        let mut inputs = Vec::new();
        for (name, data) in
            [("input_ids", &ids), ("attention_mask", &ones), ("token_type_ids", &zeros)]
        {
            let input = ValueView::from_shape([texts.len(), length], data.as_slice())?;
            inputs.push((self.model.node_id(name)?, input.into()));
        }
        let options = RunOptions::default().with_thread_pool(Some(POOL.with(Arc::clone)));
        let output = self.model.node_id("last_hidden_state")?;
        let [states] = self.model.run_n(inputs, [output], Some(options))?;
        let (_, states) = states.into_shape_vec::<f32, 3>()?;

        let mut vectors = vec![0.0; texts.len() * DIMENSIONS];
        for (vector, text) in vectors.chunks_mut(DIMENSIONS).zip(states.chunks(length * DIMENSIONS))
        {
            text.chunks(DIMENSIONS).for_each(|token| add(vector, 1.0, token));
            make_unit(vector);
        }
        Ok(vectors)
    }
}
