//! The score that a question's words give each entry: as typed, by their stems, or by related words.

use cairn_shared::meaning::{Reading, Related, Sense};
use cairn_shared::search::Place;

use super::{Weights, at};
use crate::error::Result;
use crate::index::{Posting, Space};
use crate::search::matching::Matcher;
use crate::search::source::{Entries, Likeness, NAME_OR_TERM, Source, Via};
use crate::search::words::Word;
use crate::text::number_forms;
use crate::tree::{Key, KeySet, keys};

/// What another word of the same stem is worth, as a share of the word itself.
const SAME_STEM: f32 = 0.9;

/// A question has words enough of its own, so only each one's closest relations are looked up.
const RELATED_IN_A_SENTENCE: usize = 6;

/// A relation with a lower cosine helps the ranking, but would puzzle whoever read it as a hit's reason.
const WORTH_SHOWING: f32 = 0.48;

/// A word this close to the query's finds what a steward linked to a term, as its synonyms do.
const SYNONYM: f32 = 0.75;

/// By key.
pub(super) struct WordScores {
    pub scores: Vec<f32>,
    /// How many words of the entry's name were asked for, in hundredths. Empty for a brief query.
    pub name_words: Vec<u16>,
    /// The entries that have every word as typed, and those that have each in a name or a term.
    pub having_all: KeySet,
    pub named_by_all: KeySet,
    /// Whether any word is in the model's vocabulary or in a visible entry.
    pub knows_a_word: bool,
    /// Whether a word was taken for a slip or for part of another.
    pub has_guessed: bool,
}

/// How much of an entry is about a word, from 0 to 1.
#[inline]
fn strength(source: &Source<'_>, posting: Posting) -> f32 {
    match source.via {
        Via::Word | Via::Related(_) => posting.strength() as f32 / Posting::MAX_STRENGTH as f32,
        Via::WholeName => 0.8,
        Via::Term(_) => 0.6,
        Via::NameStart => 0.5,
        Via::InsideName | Via::Aspect(_) | Via::Owner => 0.3,
        Via::ShortNameStart => 0.15,
    }
}

fn each_within(
    source: &Source<'_>,
    within: &KeySet,
    mut each: impl FnMut(Key, Posting),
) -> Result<()> {
    match &source.entries {
        Entries::Listed(list) => list.each(|key, posting| {
            if within.contains(key as usize) {
                each(key, posting);
            }
        })?,
        Entries::Set(set) => keys(&(set & within)).for_each(|key| each(key, Posting::default())),
    }
    Ok(())
}

/// The best that one word does for each entry: its score in ten-thousandths, and its worth in the
/// entry's name in hundredths.
struct Best {
    by_key: Vec<(u16, u8)>,
    found: KeySet,
}

impl Best {
    #[inline]
    fn offer(&mut self, key: Key, source: &Source<'_>, posting: Posting, worth: f32) {
        if let Some((score, in_name)) = self.by_key.get_mut(key as usize) {
            *score = ((worth * strength(source, posting) * 10_000.0) as u16).max(*score);
            if posting.place() == Place::Name && matches!(source.via, Via::Word | Via::Related(_)) {
                *in_name = ((worth * 100.0) as u8).max(*in_name);
            }
            self.found.insert(key as usize);
        }
    }
}

impl<'a> Matcher<'a> {
    pub(super) fn word_scores(
        &mut self,
        reading: &'a Reading,
        weights: &Weights,
        within: &KeySet,
    ) -> Result<WordScores> {
        let (tree, is_brief) = (&self.view.state.tree, reading.brevity >= 1.0);
        let visible = &self.view.sight.entries;
        let mut all = WordScores {
            scores: vec![0.0; tree.len()],
            name_words: vec![0; if is_brief { 0 } else { tree.len() }],
            having_all: within.clone(),
            named_by_all: within.clone(),
            knows_a_word: false,
            has_guessed: false,
        };
        let mut best = Best { by_key: vec![(0, 0); tree.len()], found: tree.empty_set() };
        for sense in &reading.senses {
            let mut sources = self.as_typed(sense, is_brief, &mut all)?;
            let mut named = tree.empty_set();
            for source in &sources {
                each_within(source, visible, |key, posting| {
                    best.offer(key, source, posting, 1.0);
                    if is_brief && NAME_OR_TERM.contains(&source.points(posting)) {
                        named.insert(key as usize);
                    }
                })?;
            }
            all.having_all.intersect_with(&best.found);
            all.knows_a_word |= !best.found.is_clear() || !sense.forms.is_empty();

            let typed = [number_forms(&sense.word), vec![sense.word.clone()]].concat();
            for source in self.relations(&sense.forms, &typed)? {
                each_within(&source, visible, |key, posting| {
                    best.offer(key, &source, posting, SAME_STEM)
                })?;
                sources.push(source);
            }
            let entries = best.found.count_ones(..);

            let most = if is_brief { usize::MAX } else { RELATED_IN_A_SENTENCE };
            for Related { forms, cosine, worth } in sense.related.iter().take(most) {
                for source in self.relations(forms, &typed)? {
                    let names_a_term =
                        is_brief && *cosine >= SYNONYM && matches!(source.via, Via::Term(_));
                    each_within(&source, within, |key, posting| {
                        best.offer(key, &source, posting, worth * weights.related);
                        named.extend(names_a_term.then_some(key as usize));
                    })?;
                    sources.extend((*cosine >= WORTH_SHOWING).then_some(source));
                }
            }
            all.named_by_all.intersect_with(&named);
            let word = Word { text: sense.word.clone(), sources, entries };
            // English says how rare a word is even where a catalog is too small to.
            let weight =
                weights.words * (sense.rarity + self.rarity(&word) as f32) / 2.0 / 10_000.0;
            for key in keys(&best.found) {
                let (score, in_name) = at(&best.by_key, key);
                best.by_key.get_mut(key as usize).into_iter().for_each(|best| *best = (0, 0));
                if let Some(sum) = all.scores.get_mut(key as usize) {
                    *sum += weight * f32::from(score);
                }
                if let Some(sum) = all.name_words.get_mut(key as usize) {
                    *sum += u16::from(in_name);
                }
            }
            best.found.clear();
            self.words.push(word);
        }
        Ok(all)
    }

    /// Where keyword search finds a word, but that an English word is never taken for a slip.
    fn as_typed(
        &mut self,
        sense: &Sense,
        is_brief: bool,
        all: &mut WordScores,
    ) -> Result<Vec<Source<'a>>> {
        let mut sources = Vec::new();
        let mut forms = self.whole_word(&sense.word, Likeness::Same, &mut sources)?;
        if is_brief {
            self.name_parts(&sense.word, false, &mut sources)?;
            if sense.forms.is_empty() && self.visible(&sources)?.is_clear() {
                // Two steps lead from one real word to another too easily: `lodgers` to `longer`.
                let others =
                    if sense.is_plausible { Vec::new() } else { number_forms(&sense.word) };
                forms.extend(self.guess(&sense.word, &others, &mut sources)?);
                all.has_guessed |= !self.visible(&sources)?.is_clear();
            }
        }
        self.highlight.extend(forms);
        Ok(sources)
    }

    /// Where some words that share a stem are, but for those that count as `typed`.
    fn relations(&self, forms: &'a [String], typed: &[String]) -> Result<Vec<Source<'a>>> {
        // The vocabulary lacks most plurals.
        let plural = forms.iter().find(|form| !form.ends_with('s'));
        let plural = plural.map(|form| (form, format!("{form}s")));
        let plural = plural.filter(|(_, plural)| !forms.contains(plural));
        let mut sources = Vec::new();
        for (shown, form) in forms.iter().map(|form| (form, form.clone())).chain(plural) {
            if !typed.contains(&form) {
                self.exact(Space::Word, &form, Via::Related(shown), Likeness::Same, &mut sources)?;
                self.linked_to_term_named(&form, &mut sources)?;
            }
        }
        Ok(sources)
    }

    /// One word of a longer name would be two steps from the query, which is too far.
    fn linked_to_term_named(&self, name: &str, sources: &mut Vec<Source<'a>>) -> Result<()> {
        let (mut terms, mut named) = (Vec::new(), Vec::new());
        self.exact(Space::GlossaryWord, name, Via::Word, Likeness::Same, &mut terms)?;
        if terms.is_empty() {
            return Ok(());
        }
        self.exact(Space::Name, name, Via::WholeName, Likeness::Same, &mut named)?;
        self.linked_to(&(&self.visible(&terms)? & &self.visible(&named)?), sources)
    }
}
