//! The categories and terms below an entry: those that are there, and those that an import adds.

use std::collections::HashMap;

use cairn_shared::glossary::{CATEGORY, TERM};
use cairn_shared::id::EntryId;

use super::Kind;
use crate::fault::{Fault, Result};
use crate::{Lookup, folded};

/// A node's position. `None` is the entry that the tree stands below.
pub(super) type Spot = Option<usize>;

pub(super) struct Node {
    pub name: String,
    /// `None` for an entry of any other type.
    pub kind: Option<Kind>,
    pub parent: Spot,
    pub segment: String,
    pub is_new: bool,
}

pub(super) struct Tree {
    top: EntryId,
    nodes: Vec<Node>,
    by_segment: HashMap<(Spot, String), usize>,
    /// For each segment that was wanted twice, the number that it was last given.
    last_numbers: HashMap<(Spot, String), usize>,
    /// Only those that were there before.
    by_name: HashMap<String, Vec<usize>>,
}

impl Tree {
    pub fn empty(top: EntryId) -> Self {
        let (nodes, by_segment, last_numbers, by_name) = Default::default();
        Self { top, nodes, by_segment, last_numbers, by_name }
    }

    /// Its nodes are in order of id, so each comes before those below it.
    pub fn load<L: Lookup>(lookup: &L, top: &EntryId) -> Result<Self, L::Error> {
        let mut tree = Self::empty(top.clone());
        let below = |id: &EntryId, parent: Spot| {
            lookup.children(id).map(|all| all.into_iter().rev().map(move |child| (parent, child)))
        };
        let mut waiting: Vec<_> = below(top, None)?.collect();
        while let Some((parent, child)) = waiting.pop() {
            let kind = match child.details.as_ref().map(|details| details.kind.as_str()) {
                Some(TERM) => Some(Kind::Term),
                Some(CATEGORY | "folder") => Some(Kind::Category),
                _ => None,
            };
            let (name, segment) = (child.name, child.id.last_segment().to_owned());
            tree.by_name.entry(folded(&name)).or_default().push(tree.nodes.len());
            let index = tree.add(Node { name, kind, parent, segment, is_new: false });
            if child.children > 0 && kind.is_some() {
                waiting.extend(below(&child.id, Some(index))?);
            }
        }
        Ok(tree)
    }

    pub fn nodes(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate()
    }

    pub fn node(&self, index: usize) -> Option<&Node> {
        self.nodes.get(index)
    }

    /// Those that had this name before the import.
    pub fn named(&self, name: &str) -> impl Iterator<Item = (usize, &Node)> + use<'_> {
        let indexes = self.by_name.get(&folded(name)).into_iter().flatten();
        indexes.filter_map(|&index| Some((index, self.node(index)?)))
    }

    pub fn at(&self, segments: &[String]) -> Option<usize> {
        let step =
            |above, segment: &String| self.by_segment.get(&(above, segment.clone())).copied();
        segments.iter().try_fold(None, |above, segment| step(above, segment).map(Some))?
    }

    /// The node itself, then each above it.
    pub fn upward(&self, from: Spot) -> impl Iterator<Item = usize> {
        std::iter::successors(from, |&index| self.node(index)?.parent)
    }

    pub fn id(&self, spot: Spot) -> Result<EntryId> {
        let below = self.upward(spot).filter_map(|index| self.node(index));
        let mut segments: Vec<_> = below.map(|node| node.segment.clone()).collect();
        segments.extend(self.top.segments().iter().rev().cloned());
        segments.reverse();
        EntryId::new(self.top.system(), segments).map_err(Fault::new)
    }

    /// The segment, with a number after it if it is taken.
    fn claim(&mut self, parent: Spot, wanted: &str, index: usize) -> String {
        let mut segment = wanted.to_owned();
        while self.by_segment.contains_key(&(parent, segment.clone())) {
            let number = self.last_numbers.entry((parent, wanted.to_owned())).or_insert(1);
            *number += 1;
            segment = format!("{wanted}_{number}");
        }
        self.by_segment.insert((parent, segment.clone()), index);
        segment
    }

    pub fn add(&mut self, node: Node) -> usize {
        let index = self.nodes.len();
        let segment = self.claim(node.parent, &node.segment, index);
        self.nodes.push(Node { segment, ..node });
        index
    }

    /// Returns the node's id before and after.
    pub fn relocate(&mut self, index: usize, parent: Spot) -> Result<(EntryId, EntryId)> {
        let from = self.id(Some(index))?;
        if self.upward(parent).any(|above| above == index) {
            return Err(Fault::new(format!("`{from}` cannot move below itself")));
        }
        let segment = self.claim(parent, from.last_segment(), index);
        if let Some(node) = self.nodes.get_mut(index) {
            (node.parent, node.segment) = (parent, segment);
        }
        Ok((from, self.id(Some(index))?))
    }
}
