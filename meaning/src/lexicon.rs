//! The English words of the model's vocabulary: how rare each is, and which are close in meaning.

use anyhow::Result;
use cairn_shared::meaning::{Related, Sense};
use frostem::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

/// The places in the vocabulary, which is in order of frequency, that unlisted words are given.
const COMMON: f32 = 100.0;
const RARE: f32 = 28_000.0;

/// A neighbour is worth nothing at the first cosine, and as much as the word itself at the second.
const UNRELATED: f32 = 0.1;
const SYNONYMOUS: f32 = 0.6;

#[derive(Serialize, Deserialize)]
pub struct Lexicon {
    /// The mean vector of all the words.
    pub mean: Vec<f32>,
    /// In order of stem.
    pub families: Vec<Family>,
}

/// The words that share a stem, commonest first.
#[derive(Serialize, Deserialize)]
pub struct Family {
    pub stem: Box<str>,
    /// The place of its commonest word among the vocabulary's words.
    pub place: u16,
    pub words: Box<[Word]>,
}

#[derive(Serialize, Deserialize)]
pub struct Word {
    pub text: Box<str>,
    /// Other families by position, closest first, each with its cosine in hundredths.
    pub neighbours: Box<[(u16, u8)]>,
}

pub fn stem(word: &str) -> String {
    Stemmer::new(Algorithm::English).stem(word).into_owned()
}

/// By Zipf's law, a word's place gives its inverse frequency.
fn rarity(place: f32) -> f32 {
    (1.5 + place / 10.0).ln()
}

impl Family {
    fn forms(&self) -> Vec<String> {
        self.words.iter().map(|word| word.text.to_string()).collect()
    }
}

impl Lexicon {
    pub fn load(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes).map_err(anyhow::Error::msg)
    }

    pub fn senses(&self, words: &[String], is_plausible: impl Fn(&str) -> bool) -> Vec<Sense> {
        let (mut stems, mut senses) = (Vec::new(), Vec::new());
        for word in words {
            let stem = stem(word);
            if stems.contains(&stem) {
                continue;
            }
            let found = self.families.binary_search_by(|family| (*family.stem).cmp(&stem));
            let family = found.ok().and_then(|position| self.families.get(position));
            let is_common = word.len() < 3 || word.starts_with(char::is_numeric);
            let unlisted = if is_common { COMMON } else { RARE };
            let rarity = rarity(family.map_or(unlisted, |family| family.place.into()));
            senses.push(Sense {
                word: word.clone(),
                rarity,
                is_plausible: family.is_some() || is_plausible(word),
                forms: family.map(Family::forms).unwrap_or_default(),
                related: family.map(|family| self.related(family, word)).unwrap_or_default(),
            });
            stems.push(stem);
        }
        senses
    }

    /// A form that is not listed borrows the neighbours of the commonest that is.
    fn related(&self, family: &Family, text: &str) -> Vec<Related> {
        let word = family.words.iter().find(|word| *word.text == *text).or(family.words.first());
        let related = |&(position, cosine): &(u16, u8)| {
            let other = self.families.get(usize::from(position))?;
            let cosine = f32::from(cosine) / 100.0;
            let closeness = (cosine - UNRELATED) / (SYNONYMOUS - UNRELATED);
            // A commoner word says less.
            let weight = rarity(other.place.into()) / rarity(family.place.into());
            let worth = closeness.min(1.0) * weight.min(1.0);
            (worth > 0.0).then(|| Related { forms: other.forms(), cosine, worth })
        };
        word.into_iter().flat_map(|word| &word.neighbours).filter_map(related).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family(place: u16, words: &[(&str, &[(u16, u8)])]) -> Family {
        let word =
            |&(text, near): &(&str, &[_])| Word { text: text.into(), neighbours: near.into() };
        Family { stem: stem(words[0].0).into(), place, words: words.iter().map(word).collect() }
    }

    #[test]
    fn an_unlisted_form_borrows_neighbours_and_a_stem_counts_once() {
        let families = vec![
            family(9_000, &[("salary", &[])]),
            family(10, &[("time", &[])]),
            family(5_000, &[("wage", &[(0, 80), (1, 80), (1, 5)]), ("waged", &[])]),
        ];
        let words = ["wages", "wage", "xqzv"].map(str::to_owned);
        let senses = Lexicon { mean: Vec::new(), families }.senses(&words, |_| false);

        let [wages, noise] = senses.as_slice() else { panic!("{senses:?}") };
        assert_eq!(wages.forms, ["wage", "waged"]);
        let [salary, time] = wages.related.as_slice() else { panic!("{wages:?}") };
        assert_eq!((salary.forms[0].as_str(), salary.worth), ("salary", 1.0));
        assert!(time.worth < 0.2);
        assert!(wages.is_plausible && !noise.is_plausible && noise.rarity > wages.rarity);
    }
}
