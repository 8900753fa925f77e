//! Queries as people might type them: one to three neighbouring words of real metadata.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::corpus::{self, Table};

const MEASURED: usize = 5_000;
const WARM_UP: usize = 10_000;

/// Words that nobody searches by; three of them are also operators.
const FILLERS: [&str; 24] = [
    "an", "and", "are", "as", "at", "be", "by", "for", "from", "has", "if", "in", "is", "it",
    "not", "of", "on", "or", "that", "the", "this", "to", "was", "with",
];

/// No query occurs twice, in one list or across the two.
pub struct Queries {
    pub measured: Vec<String>,
    pub warm_up: Vec<String>,
}

impl Queries {
    pub fn draw(corpus: &[Table], rng: &mut Rng) -> Result<Self> {
        let wanted = MEASURED + WARM_UP;
        let mut distinct = BTreeSet::new();
        for _ in 0..wanted * 100 {
            distinct.extend(draw_one(corpus, rng));
            if distinct.len() == wanted {
                break;
            }
        }
        ensure!(distinct.len() == wanted, "the tables have too few words for {wanted} queries");
        let mut measured = Vec::from_iter(distinct);
        rng.shuffle(&mut measured);
        Ok(Self { warm_up: measured.split_off(MEASURED), measured })
    }
}

fn draw_one(corpus: &[Table], rng: &mut Rng) -> Option<String> {
    let table = rng.choice(corpus)?;
    let text = match rng.u8(..10) {
        0..4 => table.path.last()?,
        4..7 => &rng.choice(corpus::flatten(&table.columns))?.name,
        7..9 => &table.description,
        _ => &rng.choice(corpus::flatten(&table.columns))?.description,
    };
    let words = words(text);
    let length = rng.choice([1, 1, 1, 2, 2, 3])?;
    Some(rng.choice(words.windows(length))?.join(" "))
}

/// The lower-case words of prose, `snake_case` or `camelCase`, without fillers and numbers.
pub fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower_case = false;
    for c in text.chars() {
        if after_lower_case && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        after_lower_case = c.is_lowercase();
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    let searched = |word: &&str| {
        word.len() > 1 && word.bytes().all(|b| b.is_ascii_lowercase()) && !FILLERS.contains(word)
    };
    words.filter(searched).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_and_prose_give_their_words() {
        let words = super::words("The netSales of ORDER_LINES, 2019 or v2");
        assert_eq!(words, ["net", "sales", "order", "lines"]);
    }
}
