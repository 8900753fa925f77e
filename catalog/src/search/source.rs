//! The ways in which a word can match an entry, and what each is worth.

use std::ops::RangeInclusive;

use cairn_shared::search::Place;

use crate::error::Result;
use crate::index::{List, Posting};
use crate::tree::{Key, KeySet};

/// A word counts by its best source, and this fraction of its points in the entry's own text tells
/// apart the entries that have the same best source, such as one term.
pub(super) const OWN_TEXT_SHARE: u16 = 32;

pub(super) const MOST_POINTS: u16 = 1_000 + 1_000 / OWN_TEXT_SHARE;

/// A word is worth this much or more when it is in the entry's name or in one of its terms.
pub(super) const NAME_OR_TERM: RangeInclusive<u16> = 560..=MOST_POINTS;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Via<'a> {
    /// The entry's whole name or synonym.
    WholeName,
    /// A whole word of its own text.
    Word,
    NameStart,
    /// So few letters that they may start a name by chance.
    ShortNameStart,
    InsideName,
    /// The name or a synonym of a visible term that it links to.
    Term(Key),
    /// An aspect of a type that the caller sees.
    Aspect(&'a str),
    Owner,
    /// This word, which shares a stem with the query's or is close to it in meaning.
    Related(&'a str),
}

/// How the term that matched differs from what was typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Same,
    OtherNumber,
    Guess,
}

#[derive(Clone)]
pub(super) enum Entries<'a> {
    Listed(List<'a>),
    Set(KeySet),
}

#[derive(Clone)]
pub(super) struct Source<'a> {
    pub entries: Entries<'a>,
    pub via: Via<'a>,
    pub likeness: Likeness,
}

impl<'a> Source<'a> {
    pub fn new(list: List<'a>, via: Via<'a>, likeness: Likeness) -> Self {
        Self { entries: Entries::Listed(list), via, likeness }
    }

    /// Names, then terms, columns and descriptions: the ranges do not overlap.
    #[inline]
    pub fn points(&self, posting: Posting) -> u16 {
        let strength = posting.strength() as u16;
        let points = match (self.via, posting.place()) {
            (Via::WholeName, Place::Name) => 1_000,
            (Via::WholeName, _) => 960,
            (Via::Word, Place::Name) => 800 + strength * 4,
            (Via::Word, Place::Synonym) => 740 + strength,
            (Via::NameStart, _) => 660 + strength * 2,
            (Via::Term(_), _) => 600,
            (Via::Word, Place::Column) => 420 + strength * 3,
            (Via::InsideName, _) => 390,
            (Via::Word, Place::Description) => 270 + strength * 3,
            (Via::ShortNameStart, _) => 250,
            (Via::Word, Place::Path | Place::Label) => 210 + strength,
            (Via::Aspect(_), _) => 200,
            (Via::Word, Place::ColumnDescription) => 80 + strength * 3,
            (Via::Word | Via::Owner, _) => 60,
            (Via::Related(_), _) => 20 + strength,
        };
        match self.likeness {
            Likeness::Same => points,
            Likeness::OtherNumber => points - 10,
            Likeness::Guess => points - 20,
        }
    }

    pub fn place(&self, posting: Posting) -> Place {
        match self.via {
            Via::Term(_) => Place::Term,
            Via::Aspect(_) => Place::Aspect,
            Via::Owner => Place::Owner,
            Via::Related(_) => Place::Related,
            _ => posting.place(),
        }
    }

    pub fn mark(&self, set: &mut KeySet) -> Result<()> {
        match &self.entries {
            Entries::Listed(list) => list.mark(set)?,
            Entries::Set(entries) => set.union_with(entries),
        }
        Ok(())
    }

    /// Calls `each` for those of the ascending `keys` that it has, with their positions in `keys`.
    pub fn seek_each(&self, keys: &[Key], mut each: impl FnMut(usize, Posting)) -> Result<()> {
        match &self.entries {
            Entries::Listed(list) => list.seek_each(keys, each)?,
            Entries::Set(entries) => {
                let found =
                    keys.iter().enumerate().filter(|(_, key)| entries.contains(**key as usize));
                found.for_each(|(position, _)| each(position, Posting::default()));
            }
        }
        Ok(())
    }
}
