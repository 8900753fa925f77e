//! Telling which of a file's concepts the glossary has already.

use std::collections::{HashMap, HashSet};

use cairn_shared::glossary::segment_for;
use cairn_shared::id::EntryId;

use super::arrange::{Item, Outline};
use super::tree::{Node, Spot, Tree};
use super::{Concept, Kind};
use crate::fault::{Fault, Notes, Result};

const SEGMENT_CHARS: usize = 60;

#[derive(Default)]
pub(super) struct Matching {
    /// The node of each item of the outline.
    pub nodes: HashMap<usize, usize>,
    claimed: HashSet<usize>,
    /// A node, its new parent, and the line that asks for the move.
    pub moves: Vec<(usize, Spot, usize)>,
}

impl Matching {
    /// Adds a node to the tree for each concept that has none.
    pub fn new(outline: &Outline, tree: &mut Tree, notes: &mut Notes) -> Result<Self> {
        let mut matching = Self::default();
        let is_export = outline.in_order().any(|(_, item)| item.concept.exported_as.is_some());
        for (index, Item { concept, parent }) in outline.in_order() {
            // An export gives a parent's id where its name is unclear, and its row may be gone.
            let is_reference = is_export && concept.is_implied && parent.is_none();
            let by_id = || {
                let id = format!("glossary:{}", concept.name).parse::<EntryId>().ok()?;
                tree.at(id.segments()).filter(|_| is_reference)
            };
            let exported = concept.exported_as.as_ref().map_or_else(by_id, |path| tree.at(path));
            if let Some(node) = exported.filter(|&node| matching.claimed.insert(node)) {
                matching.nodes.insert(index, node);
            }
        }
        let mut places = HashMap::new();
        for (index, item) in outline.in_order() {
            let (concept, line) = (&item.concept, item.concept.line);
            let parent = item.parent.and_then(|above| matching.nodes.get(&above).copied());
            let is_placed = parent.is_some() || concept.has_place;
            let is_unique = outline.named(&concept.name).len() == 1 || concept.is_implied;
            let known = match matching.nodes.get(&index) {
                Some(&node) => Some(node),
                None => matching.by_name(tree, concept, parent, is_unique, notes)?,
            };
            let node = known.unwrap_or_else(|| tree.add(new_node(concept, parent)));
            tree.id(Some(node)).map_err(|fault| fault.on_line(line))?;
            if is_placed && tree.node(node).is_some_and(|node| node.parent != parent) {
                matching.moves.push((node, parent, line));
            }
            if let Some(first) = places.insert((parent, crate::folded(&concept.name)), line) {
                notes.add(
                    line,
                    format!("`{}` is also in line {first}; both are kept.", concept.name),
                );
            }
            matching.nodes.insert(index, node);
            matching.claimed.insert(node);
        }
        Ok(matching)
    }

    /// A namesake below the same parent is the same thing. One elsewhere is too, unless the file
    /// and the glossary each put it below something: a "Margin" in Printing is not Finance's.
    fn by_name(
        &self,
        tree: &Tree,
        concept: &Concept,
        parent: Spot,
        is_unique: bool,
        notes: &mut Notes,
    ) -> Result<Option<usize>> {
        let is_free = |(index, node): &(usize, &Node)| {
            let fits =
                node.kind.is_some() && concept.kind.is_none_or(|kind| Some(kind) == node.kind);
            fits && !self.claimed.contains(index)
        };
        let namesakes: Vec<_> = tree.named(&concept.name).filter(is_free).collect();
        if let Some((sibling, _)) = namesakes.iter().find(|(_, node)| node.parent == parent) {
            return Ok(Some(*sibling));
        }
        let name = &concept.name;
        match namesakes.as_slice() {
            [(only, node)] if is_unique && (parent.is_none() || node.parent.is_none()) => {
                return Ok(Some(*only));
            }
            [(one, _), (other, _), ..] if concept.is_implied && parent.is_none() => {
                let (one, other) = (tree.id(Some(*one))?, tree.id(Some(*other))?);
                let reason = format!(
                    "`{name}` could be `{one}` or `{other}`; give its path, with ` > ` between the names"
                );
                return Err(Fault::new(reason).on_line(concept.line));
            }
            [(other, _), ..] => {
                let other = tree.id(Some(*other))?;
                notes.add(
                    concept.line,
                    format!("`{name}` is new, though `{other}` has that name too."),
                );
            }
            [] => {}
        }
        Ok(None)
    }
}

fn new_node(concept: &Concept, parent: Spot) -> Node {
    let exported = concept.exported_as.as_ref().and_then(|path| path.last().cloned());
    let from_name = || segment_for(&concept.name).chars().take(SEGMENT_CHARS).collect();
    let kind = concept.kind.unwrap_or(if concept.is_implied { Kind::Category } else { Kind::Term });
    Node {
        name: concept.name.clone(),
        kind: Some(kind),
        parent,
        segment: exported.unwrap_or_else(from_name),
        is_new: true,
    }
}
