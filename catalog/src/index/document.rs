//! Which terms an entry is found by. Nothing here depends on another entry or on a grant.

use cairn_shared::search::Place;
use serde_json::Value;

use super::posting::PLACES;
use super::{Posting, RunBuilder, Space};
use crate::aspects::each_scalar;
use crate::entries::{Layer, Notes};
use crate::text::{Run, Splitter, fold, fold_into, head, squash};
use crate::tree::Key;
use cairn_shared::glossary::TERM;

/// A part of a name is indexed, and looked up, by this much of its start.
pub(crate) const NAME_PART_BYTES: usize = 24;

/// Fewer letters than this turn up inside too many words by chance.
pub(crate) const SHORTEST_INSIDE: usize = 4;

/// BM25F's weight and usual length for each of [`PLACES`]. They are fixed, not measured from the
/// catalog, where hidden entries would move them.
const FIELDS: [(f32, f32); PLACES.len()] = [
    (3.0, 2.0),
    (2.0, 4.0),
    (1.0, 30.0),
    (3.0, 10.0),
    (2.0, 5.0),
    (1.0, 6.0),
    (0.1, 150.0),
    (0.1, 1.0),
];

type PerPlace = [u16; PLACES.len()];

struct Document<'a> {
    builder: &'a mut RunBuilder,
    /// How often the word of each posting occurs, by the posting's position.
    counts: Vec<PerPlace>,
    lengths: PerPlace,
}

fn bump(counts: &mut PerPlace, posting: Posting) {
    if let Some(count) = counts.get_mut(usize::from(posting.place_rank())) {
        *count = count.saturating_add(1);
    }
}

/// The words of a run, and the run itself if it has several.
fn each_form(run: Run<'_>, mut each: impl FnMut(&str)) {
    run.words().for_each(|(_, word)| each(word));
    if run.unspaced && run.is_split() {
        run.characters().for_each(each);
    } else if run.is_split() {
        each(run.whole());
    }
}

impl Document<'_> {
    fn note(&mut self, space: Space, text: &str, posting: Posting) {
        self.builder.note(space, text.as_bytes(), posting);
    }

    #[inline]
    fn word(&mut self, word: &str, posting: Posting) {
        bump(&mut self.lengths, posting);
        let Some(position) = self.builder.note(Space::Word, word.as_bytes(), posting) else {
            return;
        };
        if position >= self.counts.len() {
            self.counts.resize(position + 1, PerPlace::default());
        }
        if let Some(counts) = self.counts.get_mut(position) {
            bump(counts, posting);
        }
    }

    fn text(&mut self, splitter: &mut Splitter, text: &str, posting: Posting) {
        splitter.split(text, |run| each_form(run, |word| self.word(word, posting)));
    }

    fn name(&mut self, splitter: &mut Splitter, name: &str, place: Place, is_term: bool) {
        let posting = Posting::new(place, None);
        self.note(Space::Name, &squash(name), posting);
        self.text(splitter, name, posting);
        let mut previous = String::new();
        splitter.split(name, |run| {
            if is_term {
                each_form(run, |word| self.note(Space::GlossaryWord, word, posting));
            }
            let whole = run.whole();
            for (offset, word) in run.words() {
                let from =
                    |start: usize| head(whole.get(start..).unwrap_or_default(), NAME_PART_BYTES);
                // The first word of a short name is what someone who types its start most likely means.
                let share = word.len() * 20 / name.len().max(1)
                    + if previous.is_empty() && offset == 0 { 11 } else { 0 };
                self.note(Space::NameStart, from(offset), posting.with_strength(share as u32));
                for (inner, c) in word.char_indices().skip(1) {
                    if c.is_alphabetic() && from(offset + inner).len() >= SHORTEST_INSIDE {
                        self.note(Space::InsideName, from(offset + inner), posting);
                    }
                }
            }
            // `orderlines` finds `web_order_lines`.
            if !previous.is_empty() && whole.starts_with(char::is_alphabetic) {
                self.note(Space::Word, &format!("{previous}{whole}"), posting);
            }
            whole.clone_into(&mut previous);
        });
    }

    fn notes(&mut self, splitter: &mut Splitter, notes: &Notes, column: Option<usize>) {
        for (key, value) in notes.labels() {
            self.text(splitter, key, Posting::new(Place::Label, None));
            self.text(splitter, value, Posting::new(Place::Label, None));
        }
        for term in &notes.terms {
            self.note(Space::Link, &term.to_string(), Posting::new(Place::Name, column));
        }
        for (kind, aspect) in notes.aspects() {
            self.note(Space::AspectValue, &format!("{kind}\0"), Posting::default());
            for (field, value) in aspect {
                let is_flat = !matches!(value, Value::Object(_));
                each_scalar(value, &mut |text| {
                    if is_flat {
                        let term = format!("{kind}\0{field}\0{}", fold(text));
                        self.note(Space::AspectValue, &term, Posting::default());
                    }
                    splitter.split(text, |run| {
                        each_form(run, |word| {
                            self.note(
                                Space::AspectWord,
                                &format!("{word}\0{kind}"),
                                Posting::default(),
                            )
                        });
                    });
                });
            }
        }
    }
}

impl RunBuilder {
    /// `path` is the system and each segment; `entry` is the merged layers.
    pub fn add_entry(&mut self, key: Key, path: &[&str], kind: &str, entry: &Layer) {
        let mut document = Document {
            builder: self,
            counts: Vec::with_capacity(512),
            lengths: PerPlace::default(),
        };
        let splitter = &mut Splitter::default();
        let (segment, ancestors) =
            path.split_last().map_or(("", path), |(last, rest)| (last, rest));
        for name in
            [segment].into_iter().chain(entry.name.as_deref().filter(|name| *name != segment))
        {
            document.name(splitter, name, Place::Name, kind == TERM);
        }
        for synonym in entry.other_names() {
            document.name(splitter, synonym, Place::Synonym, kind == TERM);
        }
        ancestors
            .iter()
            .for_each(|above| document.text(splitter, above, Posting::new(Place::Path, None)));
        document.text(splitter, kind, Posting::new(Place::Type, None));

        let mut folded = String::new();
        for (ordinal, (_, column)) in entry.all_columns().enumerate() {
            let posting = Posting::new(Place::Column, Some(ordinal));
            fold_into(&mut folded, &column.name);
            document.note(Space::Column, &folded, posting);
            document.text(splitter, &column.name, posting);
        }
        // Before the descriptions, which alone can use up an entry's share of the index.
        for (ordinal, notes) in entry.all_notes().enumerate().filter(|(_, notes)| !notes.is_empty())
        {
            document.notes(splitter, notes, ordinal.checked_sub(1));
        }
        let posting = Posting::new(Place::Description, None);
        splitter.split(entry.description.as_deref().unwrap_or_default(), |run| {
            each_form(run, |word| {
                document.word(word, posting);
                document.note(Space::Description, word, posting);
            });
        });
        for (ordinal, (_, column)) in entry.all_columns().enumerate() {
            if let Some(description) = &column.description {
                document.text(
                    splitter,
                    description,
                    Posting::new(Place::ColumnDescription, Some(ordinal)),
                );
            }
        }

        let Document { counts, lengths, .. } = document;
        let mut scales = [0.0; PLACES.len()];
        for ((scale, length), (weight, usual)) in scales.iter_mut().zip(lengths).zip(FIELDS) {
            *scale = weight / (0.1 + 0.9 * f32::from(length) / usual);
        }
        let strength = |counts: PerPlace| {
            let frequency: f32 =
                counts.into_iter().zip(scales).map(|(n, scale)| f32::from(n) * scale).sum();
            (frequency / (frequency + 1.2) * Posting::MAX_STRENGTH as f32 + 0.5) as u32
        };
        self.finish_entry(key, counts.into_iter().map(strength));
    }
}
