//! The terms that a file's concepts name as related, or as their replacement.

use std::collections::{BTreeSet, HashMap, HashSet};

use cairn_shared::glossary::TERM;
use cairn_shared::id::EntryId;

use super::Kind;
use super::arrange::Outline;
use super::tree::Tree;
use crate::Lookup;
use crate::fault::Notes;
use crate::file::Room;

#[derive(Default)]
pub(super) struct Links {
    pub related: HashMap<EntryId, BTreeSet<EntryId>>,
    /// Those that list their related terms, and whose every one was found.
    pub whole: HashSet<EntryId>,
    pub replacements: HashMap<EntryId, Option<EntryId>>,
}

impl Links {
    pub fn new<L: Lookup>(
        lookup: &L,
        outline: &Outline,
        tree: &Tree,
        nodes: &HashMap<usize, usize>,
        notes: &mut Notes,
    ) -> Result<Self, L::Error> {
        // In the file, else in the glossary, else anywhere by its id.
        let terms_called = |reference: &str| -> Result<Vec<EntryId>, L::Error> {
            let is_term =
                |&node: &usize| tree.node(node).is_some_and(|n| n.kind == Some(Kind::Term));
            let in_file = outline.meant_by(reference).iter().filter_map(|index| nodes.get(index));
            let mut found: Vec<usize> = in_file.copied().filter(is_term).take(2).collect();
            if found.is_empty() {
                found.extend(tree.named(reference).map(|(node, _)| node).filter(is_term).take(2));
            }
            if let Some(id) = reference.parse().ok().filter(|_| found.is_empty()) {
                let term = lookup.entry(&id)?.filter(|entry| entry.kind == TERM);
                return Ok(term.map(|term| term.id).into_iter().collect());
            }
            Ok(found.into_iter().map(|node| tree.id(Some(node))).collect::<Result<_, _>>()?)
        };
        let (mut links, mut room) = (Self::default(), Room::default());
        for (index, item) in outline.in_order() {
            let (concept, id) = (&item.concept, tree.id(nodes.get(&index).copied())?);
            let mut find = |reference: &str| {
                let why = match terms_called(reference)?.as_slice() {
                    [only] if *only == id => "that is the term itself",
                    [only] => {
                        room.take(
                            only.segments().iter().map(|s| s.len() + Room::STRING_BYTES).sum(),
                        )?;
                        return Ok::<_, L::Error>(Some(only.clone()));
                    }
                    [] => "there is no such term",
                    _ => "several terms have that name",
                };
                notes.add(
                    concept.line,
                    format!("`{}` was not linked to `{reference}`: {why}.", concept.name),
                );
                Ok(None)
            };
            if let Some(replacement) = &concept.replaced_by {
                let found = replacement.as_deref().map(&mut find).transpose()?;
                if found != Some(None) {
                    links.replacements.insert(id.clone(), found.flatten());
                }
            }
            if let Some(related) = &concept.related {
                let found =
                    related.iter().map(|other| find(other)).collect::<Result<Vec<_>, _>>()?;
                links.whole.extend((!found.contains(&None)).then(|| id.clone()));
                links.related.insert(id, found.into_iter().flatten().collect());
            }
        }
        Ok(links)
    }
}
