//! Random choices, and text made of few words, so that visible and hidden entries share them.

use super::model::{GROUPS, USERS};

/// Several are one typo apart, or one inside another.
const WORDS: [&str; 20] = [
    "order", "orders", "border", "sales", "scales", "stock", "restock", "customer", "customs",
    "payment", "payroll", "margin", "origin", "region", "legion", "ledger", "email", "daily",
    "café", "売上",
];

/// Pairs of these make rare words, many of which stand only in hidden entries.
const SYLLABLES: [&str; 7] = ["kal", "kel", "mor", "mir", "tan", "zub", "vex"];

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.u32(..bound as u32) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// From none to `most` of the items, each at most once.
    pub fn some<T: Clone>(&mut self, items: &[T], most: usize) -> Vec<T> {
        let mut items = items.to_vec();
        let count = self.below(most.min(items.len()) + 1);
        (0..count).map(|_| items.swap_remove(self.below(items.len()))).collect()
    }

    pub fn word(&mut self) -> String {
        if self.one_in(4) {
            return [self.pick(&SYLLABLES), self.pick(&SYLLABLES)].concat();
        }
        self.pick(&WORDS).to_owned()
    }

    pub fn words(&mut self, most: usize, separator: &str) -> String {
        let count = 1 + self.below(most);
        (0..count).map(|_| self.word()).collect::<Vec<_>>().join(separator)
    }

    pub fn misspelt_word(&mut self) -> String {
        let mut letters: Vec<char> = self.word().chars().collect();
        let place = self.below(letters.len() - 1);
        match self.below(3) {
            0 => letters.swap(place, place + 1),
            1 => letters[place] = self.pick(&['a', 'e', 'i', 'x']),
            _ => drop(letters.remove(place)),
        }
        letters.into_iter().collect()
    }

    pub fn part_of_a_word(&mut self) -> String {
        self.word().chars().skip(self.below(2)).take(1 + self.below(5)).collect()
    }

    pub fn classification(&mut self) -> &'static str {
        self.pick(&["Public", "Internal", "Confidential", "Restricted"])
    }

    pub fn status(&mut self) -> &'static str {
        self.pick(&["draft", "approved", "deprecated"])
    }

    pub fn layer(&mut self) -> &'static str {
        self.pick(&["bronze", "silver", "gold"])
    }

    pub fn principal(&mut self) -> String {
        match self.one_in(2) {
            true => format!("user:{}", self.pick(&USERS)),
            false => format!("group:{}", self.pick(&GROUPS)),
        }
    }

    pub fn time(&mut self) -> String {
        format!("202{}-0{}-1{}T08:00:00Z", self.below(4), 1 + self.below(9), self.below(3))
    }
}
