//! What a term and a posting hold.

use cairn_shared::search::Place;

/// The first byte of a term, which says what the rest is. All spaces share one dictionary.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Space {
    /// `word \0 type`: a word in an aspect. Kept apart by type, since a type may be restricted.
    AspectWord = b'a',
    /// A column's whole name, folded.
    Column = b'c',
    /// A word of the entry's description.
    Description = b'd',
    /// A word of a glossary term's name or synonyms.
    GlossaryWord = b'g',
    /// The rest of a word of a name, from somewhere in its middle.
    InsideName = b'i',
    /// The key of a linked term, in decimal.
    Link = b'l',
    /// A whole name or synonym, squashed.
    Name = b'n',
    /// The rest of a name's run of letters, from the start of one of its words.
    NameStart = b's',
    /// `type \0 field \0 value`: a top-level value of an aspect, folded. `type \0` marks its presence.
    AspectValue = b'v',
    /// A word anywhere in the entry's own text.
    Word = b'w',
}

impl Space {
    pub(super) fn term(self, text: &[u8]) -> Vec<u8> {
        [&[self as u8], text].concat()
    }
}

/// Strongest first; a posting keeps the first of them in which its word occurs.
pub(super) const PLACES: [Place; 8] = [
    Place::Name,
    Place::Synonym,
    Place::Column,
    Place::Description,
    Place::Path,
    Place::Label,
    Place::ColumnDescription,
    Place::Type,
];

/// All that ranking and explaining need to know of one term in one entry, worked out from that
/// entry alone. It is stored where tantivy keeps a term's frequency.
///
/// From the lowest bit: 5 of strength, 3 of place, then the column's ordinal plus one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Posting(u32);

impl Posting {
    pub const MAX_STRENGTH: u32 = 31;

    pub(super) fn new(place: Place, column: Option<usize>) -> Self {
        let place = PLACES.iter().position(|&known| known == place).unwrap_or(0) as u32;
        Self(column.map_or(0, |ordinal| ordinal as u32 + 1) << 8 | place << 5)
    }

    pub(super) fn with_strength(self, strength: u32) -> Self {
        Self(self.0 & !Self::MAX_STRENGTH | strength.min(Self::MAX_STRENGTH))
    }

    /// A frequency is never zero.
    pub(super) fn to_frequency(self) -> u32 {
        self.0 + 1
    }

    #[inline]
    pub(super) fn from_frequency(frequency: u32) -> Self {
        Self(frequency.wrapping_sub(1))
    }

    #[inline]
    pub(super) fn place_rank(self) -> u8 {
        self.0 as u8 >> 5
    }

    pub fn place(self) -> Place {
        PLACES.get(usize::from(self.place_rank())).copied().unwrap_or(Place::Type)
    }

    /// How much of the entry is about the word: BM25F's saturated frequency.
    pub fn strength(self) -> u32 {
        self.0 & Self::MAX_STRENGTH
    }

    pub fn column(self) -> Option<usize> {
        (self.0 as usize >> 8).checked_sub(1)
    }
}
