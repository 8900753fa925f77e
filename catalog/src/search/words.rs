//! Matching unquoted text: every word must be somewhere in the entry, as typed, in the other
//! number, or as part of its name. Only a word that matches nothing visible is guessed at.

use std::collections::BTreeMap;

use cairn_shared::search::Correction;

use super::matching::Matcher;
use super::pasted;
use super::source::{Entries, Likeness, Source, Via};
use crate::error::Result;
use crate::index::{List, NAME_PART_BYTES, SHORTEST_INSIDE, Space};
use crate::text::{Splitter, fold, head, number_forms, squash};
use crate::tree::{KeySet, keys};

/// A shorter word is one slip away from too many others.
const SHORTEST_TYPO: usize = 4;
const SHORTEST_START: usize = 3;

pub(super) struct Word<'a> {
    pub text: String,
    pub sources: Vec<Source<'a>>,
    /// How many visible entries have it.
    pub entries: usize,
}

type Sources<'a> = Vec<Source<'a>>;

fn digits(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_numeric())
}

impl<'a> Matcher<'a> {
    pub fn text(&mut self, text: &str, mut within: KeySet, wanted: bool) -> Result<KeySet> {
        let parts = pasted::parts(text);
        if parts.is_empty() {
            return self.wordless(text, within, wanted);
        }
        for part in parts {
            within = self.name(part, within, wanted)?;
        }
        Ok(within)
    }

    /// Punctuation on its own is passed over, unless it is the whole query.
    fn wordless(&mut self, text: &str, mut within: KeySet, wanted: bool) -> Result<KeySet> {
        if text != "*" && (!wanted || !self.typed.contains(char::is_alphanumeric)) {
            let mut sources = Sources::new();
            self.exact(Space::Name, &fold(text), Via::WholeName, Likeness::Same, &mut sources)?;
            within.intersect_with(&self.visible(&sources)?);
        }
        Ok(within)
    }

    /// Matches text with no dot or slash in it, such as `web_orders`.
    fn name(&mut self, name: &str, within: KeySet, wanted: bool) -> Result<KeySet> {
        // Each word, with the run of letters that it was cut from if there is more to that.
        let mut words: Vec<(String, Option<String>)> = Vec::new();
        Splitter::default().split(name, |run| {
            let whole = (run.is_split() && !run.unspaced).then(|| run.whole().to_owned());
            words.extend(run.words().map(|(_, word)| (word.to_owned(), whole.clone())));
        });
        let mut found = within.clone();
        let (first_word, corrections) = (self.words.len(), self.corrections.len());
        for (word, run) in &words {
            if found.is_clear() {
                break;
            }
            found.intersect_with(&self.word(word, run.as_deref(), wanted)?);
        }
        if words.len() > 1 {
            let is_doubtful = wanted && (found.is_clear() || self.corrections.len() > corrections);
            let mut named = self.whole_name(name, is_doubtful, first_word)?;
            named.intersect_with(&within);
            found.union_with(&named);
        }
        Ok(found)
    }

    /// The entries whose whole name is this but for separators or, if it `is_doubtful`, for a slip.
    fn whole_name(&mut self, name: &str, is_doubtful: bool, first_word: usize) -> Result<KeySet> {
        let (squashed, mut sources) = (squash(name), Sources::new());
        self.exact(Space::Name, &squashed, Via::WholeName, Likeness::Same, &mut sources)?;
        let named = self.visible(&sources)?;
        if !named.is_clear() || !is_doubtful || !self.may_guess() {
            return Ok(named);
        }
        for (meant, _) in self.typos(&[Space::Name], &squashed)? {
            self.exact(Space::Name, &meant, Via::WholeName, Likeness::Guess, &mut sources)?;
            self.meant_names.push(meant);
        }
        let named = self.visible(&sources)?;
        if let Some(key) = self.view.visible_in_order(keys(&named)).first() {
            let was_guessed =
                |c: &Correction| self.words.iter().skip(first_word).any(|w| w.text == c.typed);
            self.corrections.retain(|correction| !was_guessed(correction));
            let read_as = self.view.state.tree.node(*key).name().to_owned();
            self.corrections.push(Correction { typed: name.to_owned(), read_as });
            self.evidence.append(&mut sources);
        }
        Ok(named)
    }

    fn word(&mut self, word: &str, run: Option<&str>, wanted: bool) -> Result<KeySet> {
        let mut sources = Sources::new();
        let mut forms = self.whole_word(word, Likeness::Same, &mut sources)?;
        if let Some(run) = run {
            forms.extend(self.whole_word(run, Likeness::Same, &mut sources)?);
        }
        if !wanted {
            return self.visible(&sources);
        }
        let is_unfinished = self.unfinished.is_some_and(|last| fold(last).ends_with(word));
        self.name_parts(word, is_unfinished, &mut sources)?;
        let mut found = self.visible(&sources)?;
        if found.is_clear() && self.may_guess() {
            sources.clear();
            forms.extend(self.guess(word, &number_forms(word), &mut sources)?);
            found = self.visible(&sources)?;
        }
        self.highlight.extend(forms);
        self.count_word(word, sources, &found);
        Ok(found)
    }

    pub fn count_word(&mut self, text: &str, sources: Sources<'a>, found: &KeySet) {
        if !found.is_clear() && self.words.iter().all(|word| word.text != text) {
            self.words.push(Word { text: text.to_owned(), sources, entries: found.count_ones(..) });
        }
    }

    fn may_guess(&mut self) -> bool {
        self.guesses_left.checked_sub(1).inspect(|&left| self.guesses_left = left).is_some()
    }

    /// The visible entries that any of the sources has.
    pub fn visible(&self, sources: &[Source<'a>]) -> Result<KeySet> {
        let mut found = self.view.state.tree.empty_set();
        sources.iter().try_for_each(|source| source.mark(&mut found))?;
        found.intersect_with(&self.view.sight.entries);
        Ok(found)
    }

    pub fn exact(
        &self,
        space: Space,
        text: &str,
        via: Via<'a>,
        likeness: Likeness,
        sources: &mut Sources<'a>,
    ) -> Result<()> {
        self.view
            .state
            .index
            .exact(space, text, |list| sources.push(Source::new(list, via, likeness)))
    }

    /// Gathers every place that has a word in either number, and returns the forms it looked for.
    pub fn whole_word(
        &self,
        word: &str,
        likeness: Likeness,
        sources: &mut Sources<'a>,
    ) -> Result<Vec<String>> {
        let mut forms = number_forms(word);
        forms.insert(0, word.to_owned());
        let mut terms = Sources::new();
        for form in &forms {
            let likeness = if form != word && likeness == Likeness::Same {
                Likeness::OtherNumber
            } else {
                likeness
            };
            self.exact(Space::Word, form, Via::Word, likeness, sources)?;
            self.exact(Space::Name, form, Via::WholeName, likeness, sources)?;
            self.exact(Space::GlossaryWord, form, Via::Word, likeness, &mut terms)?;
            self.aspect_word(form, likeness, sources)?;
        }
        if !terms.is_empty() {
            self.linked_to(&self.visible(&terms)?, sources)?;
        }
        if let Some(owners) = self.view.outline.owners_by_word.get(word) {
            let entries = Entries::Set(self.view.owned_by(|owner| owners.contains(&owner)));
            sources.push(Source { entries, via: Via::Owner, likeness });
        }
        Ok(forms)
    }

    /// Gathers the entries that link to any of some visible terms, or to a term below one.
    pub fn linked_to(&self, terms: &KeySet, sources: &mut Sources<'a>) -> Result<()> {
        let terms =
            self.view.visible_in_order(keys(terms).flat_map(|term| self.view.terms_under(term)));
        terms.into_iter().try_for_each(|term| {
            self.exact(Space::Link, &term.to_string(), Via::Term(term), Likeness::Same, sources)
        })
    }

    pub fn name_parts(
        &self,
        word: &str,
        is_unfinished: bool,
        sources: &mut Sources<'a>,
    ) -> Result<()> {
        let (index, start) = (&self.view.state.index, head(word, NAME_PART_BYTES));
        let is_long = word.len() >= SHORTEST_INSIDE;
        let is_number = word.starts_with(char::is_numeric);
        if is_unfinished || is_long || (word.len() >= SHORTEST_START && !is_number) {
            let via = if is_unfinished || is_long { Via::NameStart } else { Via::ShortNameStart };
            index.prefixed(Space::NameStart, start, |term, list| {
                // The word itself has been found as a whole word already.
                sources.extend(
                    (term != word.as_bytes()).then(|| Source::new(list, via, Likeness::Same)),
                );
            })?;
        }
        if is_long && !is_number {
            index.prefixed(Space::InsideName, start, |_, list| {
                sources.push(Source::new(list, Via::InsideName, Likeness::Same))
            })?;
        }
        Ok(())
    }

    /// Takes a word for the start of a longer one, for a slip in it or in one of its other forms,
    /// or for part of a column's name.
    pub fn guess(
        &mut self,
        word: &str,
        other_forms: &[String],
        sources: &mut Sources<'a>,
    ) -> Result<Vec<String>> {
        let index = &self.view.state.index;
        if word.len() < SHORTEST_START || word.starts_with(char::is_numeric) {
            return Ok(Vec::new());
        }
        index.prefixed(Space::Word, word, |_, list| {
            sources.push(Source::new(list, Via::Word, Likeness::Guess))
        })?;
        if !self.visible(sources)?.is_clear() {
            return Ok(Vec::new());
        }
        let mut meant = Vec::new();
        for form in [word].into_iter().chain(other_forms.iter().map(String::as_str)) {
            if meant.is_empty() && word.chars().count() >= SHORTEST_TYPO {
                meant = self.typos(&[Space::Name, Space::Word], form)?;
            }
        }
        if let Some((read_as, _)) =
            meant.iter().min_by_key(|(_, entries)| std::cmp::Reverse(*entries))
        {
            self.corrections.push(Correction { typed: word.to_owned(), read_as: read_as.clone() });
        } else if word.len() >= SHORTEST_INSIDE {
            let letters = |name: &[u8]| {
                name.iter()
                    .copied()
                    .filter(|b| !b.is_ascii_punctuation() && *b != b' ')
                    .collect::<Vec<u8>>()
            };
            let finder = memchr::memmem::Finder::new(word);
            index.prefixed(Space::Column, "", |name, list| {
                let has_word = name.len() > word.len() && finder.find(&letters(name)).is_some();
                sources.extend(has_word.then(|| Source::new(list, Via::Word, Likeness::Guess)));
            })?;
        }
        let mut forms = Vec::new();
        for (other, _) in meant {
            forms.extend(self.whole_word(&other, Likeness::Guess, sources)?);
        }
        Ok(forms)
    }

    /// The terms of visible entries that are one slip away, each with how many entries have it. A
    /// different number is a different name, not a slip.
    fn typos(&self, spaces: &[Space], word: &str) -> Result<Vec<(String, usize)>> {
        let mut near: BTreeMap<String, Vec<Source<'a>>> = BTreeMap::new();
        let note = |term: &[u8], list: List<'a>| {
            if let Some(term) =
                str::from_utf8(term).ok().filter(|term| digits(term).eq(digits(word)))
            {
                near.entry(term.to_owned()).or_default().push(Source::new(
                    list,
                    Via::Word,
                    Likeness::Guess,
                ));
            }
        };
        self.view.state.index.near(spaces, head(word, 128), note)?;
        let counted = near
            .into_iter()
            .map(|(term, sources)| Ok((term, self.visible(&sources)?.count_ones(..))));
        counted.filter(|counted| !matches!(counted, Ok((_, 0)))).collect()
    }
}
