//! Nodes are packed into pages, which are also how they are stored: a cold worker reads a few
//! hundred rows instead of one for each entry.

use cairn_shared::Time;
use cairn_shared::classification::Classification;
use cairn_shared::entry::Medallion;
use serde::{Deserialize, Serialize};

use super::{Key, ROOT, TagId};

pub(super) const PAGE_NODES: u32 = 256;

/// What the tree knows of an entry besides its place.
pub(crate) struct Facts<'a> {
    pub name: &'a str,
    /// The type first.
    pub tags: &'a [TagId],
    /// The one of its tags that is the label `domain`.
    pub domain: Option<TagId>,
    pub layer: Option<Medallion>,
    pub own_classification: Classification,
    pub column_classification: Classification,
    pub created: Time,
    pub updated: Time,
}

impl<'a> Facts<'a> {
    /// Just enough for a node to count as an entry until its own facts are known.
    pub fn stand_in(tags: &'a [TagId], now: Time) -> Self {
        let (own_classification, column_classification) = Default::default();
        Self {
            name: "",
            tags,
            domain: None,
            layer: None,
            own_classification,
            column_classification,
            created: now,
            updated: now,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Page {
    slots: Vec<Slot>,
    text: String,
    tags: Vec<TagId>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Slot {
    parent: Key,
    /// The segment starts here, and the name follows it unless they are the same.
    text_start: u32,
    segment_len: u16,
    name_len: u16,
    tags_start: u32,
    /// Zero for a node that is no entry.
    tags_len: u16,
    /// Each is one more than its number, or zero.
    domain: u32,
    layer: u8,
    own_classification: u8,
    column_classification: u8,
    /// Seconds since 1970.
    created: u32,
    updated: u32,
}

fn seconds(time: Time) -> u32 {
    time.timestamp().clamp(0, u32::MAX.into()) as u32
}

impl Page {
    pub fn with_root() -> Self {
        let mut page = Self::default();
        page.push(ROOT, "");
        page
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn node(&self, index: usize) -> Option<Node<'_>> {
        Some(Node { slot: self.slots.get(index)?, page: self })
    }

    pub fn all_tags(&self) -> impl Iterator<Item = TagId> {
        self.tags.iter().copied()
    }

    pub fn push(&mut self, parent: Key, segment: &str) {
        let (text_start, segment_len) = (self.text.len() as u32, segment.len() as u16);
        self.slots.push(Slot { parent, text_start, segment_len, ..Slot::default() });
        self.text.push_str(segment);
    }

    pub fn set_place(&mut self, index: usize, parent: Key, segment: &str) {
        if let Some(slot) = self.slots.get_mut(index) {
            let (text_start, segment_len) = (self.text.len() as u32, segment.len() as u16);
            *slot = Slot { parent, text_start, segment_len, name_len: 0, ..*slot };
            self.text.push_str(segment);
        }
    }

    pub fn set_facts(&mut self, index: usize, facts: Option<Facts<'_>>) {
        let Some(node) = self.node(index) else { return };
        let (segment, parent) = (node.segment().to_owned(), node.parent());
        let (text_start, segment_len) = (self.text.len() as u32, segment.len() as u16);
        let mut slot = Slot { parent, text_start, segment_len, ..Slot::default() };
        self.text.push_str(&segment);
        if let Some(facts) = facts {
            if facts.name != segment {
                slot.name_len = facts.name.len() as u16;
                self.text.push_str(facts.name);
            }
            slot.tags_start = self.tags.len() as u32;
            slot.tags_len = facts.tags.len() as u16;
            self.tags.extend_from_slice(facts.tags);
            slot.domain = facts.domain.map_or(0, |tag| tag + 1);
            slot.layer = facts.layer.map_or(0, |layer| layer as u8 + 1);
            slot.own_classification = facts.own_classification as u8;
            slot.column_classification = facts.column_classification as u8;
            (slot.created, slot.updated) = (seconds(facts.created), seconds(facts.updated));
        }
        if let Some(place) = self.slots.get_mut(index) {
            *place = slot;
        }
    }

    /// A copy without the text and tags that edits left behind.
    pub fn compacted(&self) -> Self {
        let mut copy = Self { slots: Vec::with_capacity(self.slots.len()), ..Self::default() };
        for slot in &self.slots {
            let node = Node { slot, page: self };
            let (text_start, tags_start) = (copy.text.len() as u32, copy.tags.len() as u32);
            copy.slots.push(Slot { text_start, tags_start, ..*slot });
            copy.text.push_str(node.text(0, slot.segment_len + slot.name_len));
            copy.tags.extend_from_slice(node.tags());
        }
        copy.text.shrink_to_fit();
        copy.tags.shrink_to_fit();
        copy
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    slot: &'a Slot,
    page: &'a Page,
}

fn classification(level: u8) -> Classification {
    Classification::ALL.get(usize::from(level)).copied().unwrap_or_default()
}

impl<'a> Node<'a> {
    pub(super) const NONE: Node<'static> = Node {
        slot: &Slot {
            parent: ROOT,
            text_start: 0,
            segment_len: 0,
            name_len: 0,
            tags_start: 0,
            tags_len: 0,
            domain: 0,
            layer: 0,
            own_classification: 0,
            column_classification: 0,
            created: 0,
            updated: 0,
        },
        page: &Page { slots: Vec::new(), text: String::new(), tags: Vec::new() },
    };

    fn text(self, skip: u16, len: u16) -> &'a str {
        let start = self.slot.text_start as usize + usize::from(skip);
        self.page.text.get(start..start + usize::from(len)).unwrap_or_default()
    }

    /// False for the root, a system, and a retired entry.
    pub fn is_entry(self) -> bool {
        self.slot.tags_len > 0
    }

    pub fn parent(self) -> Key {
        self.slot.parent
    }

    pub fn segment(self) -> &'a str {
        self.text(0, self.slot.segment_len)
    }

    pub fn name(self) -> &'a str {
        match self.slot.name_len {
            0 => self.segment(),
            len => self.text(self.slot.segment_len, len),
        }
    }

    #[inline]
    pub fn tags(self) -> &'a [TagId] {
        let start = self.slot.tags_start as usize;
        self.page.tags.get(start..start + usize::from(self.slot.tags_len)).unwrap_or_default()
    }

    pub fn own_domain(self) -> Option<TagId> {
        self.slot.domain.checked_sub(1)
    }

    pub fn own_layer(self) -> Option<Medallion> {
        Medallion::ALL.get(usize::from(self.slot.layer.checked_sub(1)?)).copied()
    }

    pub fn own_classification(self) -> Classification {
        classification(self.slot.own_classification)
    }

    pub fn column_classification(self) -> Classification {
        classification(self.slot.column_classification)
    }

    pub fn created_seconds(self) -> u32 {
        self.slot.created
    }

    pub fn updated_seconds(self) -> u32 {
        self.slot.updated
    }
}
