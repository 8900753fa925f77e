//! Putting a file's concepts under their parents, before the catalog is looked at.

use std::collections::HashMap;

use cairn_shared::sheets::FILE_ROWS;

use super::{Concept, Kind, too_many_concepts};
use crate::fault::{Fault, Notes, Result};
use crate::{folded, plain};

/// Telling namesakes apart takes time that grows with the square of their number.
const MOST_NAMESAKES: usize = 500;

pub(super) struct Item {
    pub concept: Concept,
    pub parent: Option<usize>,
}

#[derive(Default)]
pub(super) struct Outline {
    items: Vec<Item>,
    by_key: HashMap<String, usize>,
    by_name: HashMap<String, Vec<usize>>,
    /// Every item, each after its parent.
    order: Vec<usize>,
}

impl Outline {
    pub fn new(concepts: Vec<Concept>, notes: &mut Notes) -> Result<Self> {
        let mut outline = Self::default();
        for concept in concepts {
            outline.add(Item { concept, parent: None })?;
        }
        // Categories first, so that a path finds them where they belong.
        let mut stated: Vec<usize> = (0..outline.items.len()).collect();
        stated.sort_by_key(|&index| {
            let category = outline.concept(index).filter(|c| c.kind == Some(Kind::Category));
            category.map_or(usize::MAX, |category| category.categories.len())
        });
        for index in stated {
            let parent = outline.find_parent(index, notes)?;
            if let Some(item) = outline.items.get_mut(index) {
                item.parent = parent;
            }
        }
        outline.put_in_order(notes);
        Ok(outline)
    }

    pub fn concept(&self, index: usize) -> Option<&Concept> {
        self.items.get(index).map(|item| &item.concept)
    }

    /// Parents before their children.
    pub fn in_order(&self) -> impl Iterator<Item = (usize, &Item)> {
        self.order.iter().filter_map(|&index| Some((index, self.items.get(index)?)))
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(&folded(name)).map_or(&[], Vec::as_slice)
    }

    /// The items that a key or a name may mean.
    pub fn meant_by(&self, reference: &str) -> &[usize] {
        self.by_key.get(reference).map_or_else(|| self.named(reference), std::slice::from_ref)
    }

    fn add(&mut self, mut item: Item) -> Result<usize> {
        if item.concept.exported_as.is_none() {
            item.concept.name = plain(&item.concept.name);
        }
        let (index, concept) = (self.items.len(), &item.concept);
        if index == FILE_ROWS {
            return Err(too_many_concepts());
        }
        if let Some(key) = &concept.key
            && let Some(first) = self.by_key.insert(key.clone(), index)
        {
            let line = self.concept(first).map_or(0, |first| first.line);
            let reason = format!("`{key}` is also the id in line {line}; each needs its own");
            return Err(Fault::new(reason).on_line(concept.line));
        }
        let namesakes = self.by_name.entry(folded(&concept.name)).or_default();
        if namesakes.len() == MOST_NAMESAKES {
            let reason = format!("more than {MOST_NAMESAKES} terms are called `{}`", concept.name);
            return Err(Fault::new(reason).on_line(concept.line));
        }
        namesakes.push(index);
        self.items.push(item);
        Ok(index)
    }

    fn imply(
        &mut self,
        name: &str,
        kind: Option<Kind>,
        parent: Option<usize>,
        line: usize,
    ) -> Result<usize> {
        let name = name.to_owned();
        let concept = Concept { line, name, kind, is_implied: true, ..Concept::default() };
        self.add(Item { concept, parent })
    }

    /// The item that a step of a path names. A first step may name one at any depth.
    fn step(
        &mut self,
        child: usize,
        name: &str,
        kind: Option<Kind>,
        above: Option<usize>,
    ) -> Result<usize> {
        let items = self.named(name).iter().filter_map(|&at| Some((at, self.items.get(at)?)));
        let fitting: Vec<_> = items
            .filter(|(at, item)| *at != child && (kind.is_none() || item.concept.kind == kind))
            .collect();
        let found = match fitting.as_slice() {
            [(only, item)] if above.is_none() && !item.concept.is_implied => Some(*only),
            all => all.iter().find(|(_, item)| item.parent == above).map(|(at, _)| *at),
        };
        let line = self.concept(child).map_or(0, |concept| concept.line);
        found.map_or_else(|| self.imply(name, kind, above, line), Ok)
    }

    fn find_parent(&mut self, index: usize, notes: &mut Notes) -> Result<Option<usize>> {
        let Some(Item { concept, .. }) = self.items.get_mut(index) else { return Ok(None) };
        let (line, name, categories) =
            (concept.line, concept.name.clone(), concept.categories.clone());
        let mut parents = std::mem::take(&mut concept.parents);
        // An address of something outside the file is no name for a category.
        parents.retain(|parent| {
            let is_known = !parent.starts_with('<') || !self.meant_by(parent).is_empty();
            if !is_known {
                notes.add(line, format!("The parent {parent} of `{name}` is not in the file."));
            }
            is_known
        });
        let mut parents = parents.into_iter();
        let first = parents.next();
        for other in parents {
            let shown = self.meant_by(&other).first().and_then(|&at| self.concept(at));
            let shown = shown.map_or(&other, |concept| &concept.name);
            notes.add(
                line,
                format!("`{name}` can have one parent only, so `{shown}` becomes a related term."),
            );
            if let Some(item) = self.items.get_mut(index) {
                item.concept.related.get_or_insert_default().push(other);
            }
        }
        if let Some(parent) =
            first.as_ref().map(|first| self.stated_parent(index, first)).transpose()?.flatten()
        {
            if self
                .concept(parent)
                .is_some_and(|p| !categories.is_empty() && p.categories != categories)
            {
                let category = categories.join(" > ");
                notes.add(
                    line,
                    format!("`{name}` stands below its parent, whatever is in `{category}`."),
                );
            }
            return Ok(Some(parent));
        }
        let categories = categories.iter().map(|name| (name.as_str(), Some(Kind::Category)));
        let path = first.iter().flat_map(|path| path.split(" > ")).map(|name| (name.trim(), None));
        let mut steps = categories.chain(path);
        steps.try_fold(None, |above, (name, kind)| self.step(index, name, kind, above).map(Some))
    }

    /// The parent, if it has a row of its own. Of several namesakes, one in the same category.
    fn stated_parent(&self, child: usize, reference: &str) -> Result<Option<usize>> {
        let Some(concept) = self.concept(child) else { return Ok(None) };
        let meant = self.meant_by(reference).iter().filter_map(|&at| Some((at, self.concept(at)?)));
        let mut meant: Vec<_> =
            meant.filter(|(at, other)| *at != child && !other.is_implied).collect();
        if meant.iter().any(|(_, other)| other.categories == concept.categories) {
            meant.retain(|(_, other)| other.categories == concept.categories);
        }
        if let [(_, one), (_, other), ..] = meant.as_slice() {
            let reason = format!(
                "the parent `{reference}` could be the one in line {} or in line {}; give its \
                 path, as in `Finance > {reference}`",
                one.line, other.line
            );
            return Err(Fault::new(reason).on_line(concept.line));
        }
        Ok(meant.first().map(|(at, _)| *at))
    }

    fn put_in_order(&mut self, notes: &mut Notes) {
        // For each item, the one whose way up first passed it.
        let mut reached_from: HashMap<usize, usize> = HashMap::new();
        for start in 0..self.items.len() {
            let (mut way, mut next) = (Vec::new(), Some(start));
            while let Some(index) = next.filter(|index| !reached_from.contains_key(index)) {
                reached_from.insert(index, start);
                way.push(index);
                let Some(item) = self.items.get_mut(index) else { break };
                if item.parent.take_if(|above| reached_from.get(above) == Some(&start)).is_some() {
                    let name = &item.concept.name;
                    notes.add(
                        item.concept.line,
                        format!("`{name}` would stand below itself, so its parent was left out."),
                    );
                }
                next = item.parent;
            }
            self.order.extend(way.into_iter().rev());
        }
    }
}
