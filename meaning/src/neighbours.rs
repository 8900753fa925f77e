//! Works out the lexicon from the model, which takes a few seconds.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use cairn_shared::meaning::{DIMENSIONS, is_stop_word};
use rten::FloatOperators;
use rten_tensor::TensorView;

use crate::encoder::Encoder;
use crate::lexicon::{Family, Lexicon, Word, stem};
use crate::vectors::{add, make_unit};

const NEIGHBOURS: usize = 16;
const BATCH: usize = 128;

/// Few words are this close to any other, so the rest need no sorting.
const LEAST_COSINE: f32 = 0.25;

pub fn lexicon(encoder: &Encoder, vocabulary: &str) -> Result<Lexicon> {
    let is_word = |text: &str| {
        text.len() >= 3 && text.bytes().all(|byte| byte.is_ascii_lowercase()) && !is_stop_word(text)
    };
    let words: Vec<(i32, &str)> = (0..).zip(vocabulary.lines()).filter(|w| is_word(w.1)).collect();
    let (mean, vectors) = centred_vectors(encoder, &words)?;

    let mut by_stem = BTreeMap::<String, Vec<usize>>::new();
    for (index, (_, text)) in words.iter().enumerate() {
        by_stem.entry(stem(text)).or_default().push(index);
    }
    let mut family_of = vec![0; words.len()];
    for (position, members) in (0..).zip(by_stem.values()) {
        for &member in members {
            *family_of.get_mut(member).context("a word is out of range")? = position;
        }
    }
    let neighbours = neighbours(&vectors, &family_of)?;

    let word = |&index: &usize| {
        Some(Word { text: words.get(index)?.1.into(), neighbours: neighbours.get(index)?.clone() })
    };
    let family = |(stem, members): (String, Vec<usize>)| {
        let place = words.get(*members.first()?)?.0 - words.first()?.0;
        let words = members.iter().filter_map(word).collect();
        Some(Family { stem: stem.into(), place: place as u16, words })
    };
    Ok(Lexicon { mean, families: by_stem.into_iter().filter_map(family).collect() })
}

/// The mean of the words' vectors, and each one's direction from it.
fn centred_vectors(encoder: &Encoder, words: &[(i32, &str)]) -> Result<(Vec<f32>, Vec<f32>)> {
    let mut vectors = Vec::with_capacity(words.len() * DIMENSIONS);
    for batch in words.chunks(BATCH) {
        let texts: Vec<_> = batch.iter().map(|(id, _)| std::slice::from_ref(id)).collect();
        vectors.extend(encoder.batch(&texts)?);
    }
    let mut mean = vec![0.0; DIMENSIONS];
    vectors.chunks(DIMENSIONS).for_each(|vector| add(&mut mean, 1.0 / words.len() as f32, vector));
    for vector in vectors.chunks_mut(DIMENSIONS) {
        add(vector, -1.0, &mean);
        make_unit(vector);
    }
    Ok((mean, vectors))
}

type Neighbours = Box<[(u16, u8)]>;

fn neighbours(vectors: &[f32], family_of: &[u16]) -> Result<Vec<Neighbours>> {
    let matrix = |rows| TensorView::from_data(&[<[f32]>::len(rows) / DIMENSIONS, DIMENSIONS], rows);
    let all = matrix(vectors);
    let mut found = Vec::with_capacity(family_of.len());
    for (rows, owners) in vectors.chunks(4 * BATCH * DIMENSIONS).zip(family_of.chunks(4 * BATCH)) {
        let cosines = matrix(rows).matmul(all.transposed())?.into_data();
        let rows = cosines.chunks(family_of.len()).zip(owners);
        found.extend(rows.map(|(cosines, &own)| closest(cosines, family_of, own)));
    }
    Ok(found)
}

fn closest(cosines: &[f32], family_of: &[u16], own: u16) -> Neighbours {
    let near = family_of.iter().zip(cosines).filter(|(_, cosine)| **cosine >= LEAST_COSINE);
    let mut near: Vec<_> = near.collect();
    near.sort_by(|a, b| b.1.total_cmp(a.1));
    let mut closest: Vec<(u16, u8)> = Vec::new();
    for (&family, cosine) in near {
        if closest.len() == NEIGHBOURS {
            break;
        }
        if family != own && closest.iter().all(|&(other, _)| other != family) {
            closest.push((family, (cosine * 100.0).round() as u8));
        }
    }
    closest.into()
}
