//! The part of the tree that has been loaded, and the rows that it shows.

use std::collections::{BTreeMap, BTreeSet};

use cairn_shared::browse::{BrowseNode, BrowsePage};
use cairn_shared::id::EntryId;

/// Whose children: an entry's, or the whole catalog's.
pub type Parent = Option<EntryId>;

#[derive(Default)]
struct Level {
    nodes: Vec<BrowseNode>,
    total: usize,
    next: Option<String>,
    progress: Progress,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Progress {
    #[default]
    Waiting,
    Loading,
    Failed,
    Complete,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Item {
    System(String),
    Node(BrowseNode),
    /// Stands for the children that have not been loaded.
    Rest {
        parent: Parent,
        left: usize,
        progress: Progress,
    },
}

impl Item {
    /// Unique among the rows.
    pub fn key(&self) -> String {
        match self {
            Self::System(system) => system.clone(),
            Self::Node(node) => node.id.to_string(),
            Self::Rest { parent: Some(parent), .. } => format!("{parent}.*"),
            Self::Rest { parent: None, .. } => "*".to_owned(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    pub item: Item,
    pub depth: usize,
    /// None for a leaf.
    pub open: Option<bool>,
}

#[derive(Default)]
pub struct Outline {
    levels: BTreeMap<Parent, Level>,
    open: BTreeSet<EntryId>,
    closed_systems: BTreeSet<String>,
}

impl Outline {
    pub fn node(&self, id: &EntryId) -> Option<&BrowseNode> {
        self.levels.get(&id.parent())?.nodes.iter().find(|node| node.id == *id)
    }

    pub fn is_unread(&self, parent: &Parent) -> bool {
        self.levels.get(parent).is_none_or(|level| level.nodes.is_empty())
    }

    pub fn set_open(&mut self, item: &Item, open: bool) {
        match (item, open) {
            (Item::System(system), true) => _ = self.closed_systems.remove(system),
            (Item::System(system), false) => _ = self.closed_systems.insert(system.clone()),
            (Item::Node(node), true) => _ = self.open.insert(node.id.clone()),
            (Item::Node(node), false) => _ = self.open.remove(&node.id),
            (Item::Rest { .. }, _) => {}
        }
    }

    /// The cursor of the next page of a level, unless that is on its way or there is none.
    pub fn start_loading(&mut self, parent: &Parent) -> Option<String> {
        let level = self.levels.entry(parent.clone()).or_default();
        matches!(level.progress, Progress::Waiting | Progress::Failed).then(|| {
            level.progress = Progress::Loading;
            level.next.clone().unwrap_or_default()
        })
    }

    /// Takes a page, or `None` if it could not be had.
    pub fn finish_loading(&mut self, parent: Parent, page: Option<BrowsePage>) {
        let level = self.levels.entry(parent).or_default();
        level.progress = Progress::Failed;
        if let Some(BrowsePage { total, nodes, next }) = page {
            level.progress = if next.is_some() { Progress::Waiting } else { Progress::Complete };
            level.nodes.extend(nodes);
            (level.total, level.next) = (total, next);
        }
    }

    pub fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        let mut systems = BTreeMap::<&str, Vec<&BrowseNode>>::new();
        for node in self.nodes(&None) {
            systems.entry(node.id.system()).or_default().push(node);
        }
        for (system, nodes) in systems {
            let open = !self.closed_systems.contains(system);
            rows.push(Row { item: Item::System(system.to_owned()), depth: 0, open: Some(open) });
            for node in nodes.into_iter().filter(|_| open) {
                self.push_node(&mut rows, node, 1);
            }
        }
        rows.extend(self.rest(None, 0));
        rows
    }

    fn nodes(&self, parent: &Parent) -> &[BrowseNode] {
        self.levels.get(parent).map_or(&[], |level| &level.nodes)
    }

    fn push_node(&self, rows: &mut Vec<Row>, node: &BrowseNode, depth: usize) {
        let open = (node.children > 0).then(|| self.open.contains(&node.id));
        rows.push(Row { item: Item::Node(node.clone()), depth, open });
        if open == Some(true) {
            let parent = Some(node.id.clone());
            for child in self.nodes(&parent) {
                self.push_node(rows, child, depth + 1);
            }
            rows.extend(self.rest(parent, depth + 1));
        }
    }

    fn rest(&self, parent: Parent, depth: usize) -> Option<Row> {
        let level =
            self.levels.get(&parent).filter(|level| level.progress != Progress::Complete)?;
        let left = level.total.saturating_sub(level.nodes.len());
        Some(Row { item: Item::Rest { parent, left, progress: level.progress }, depth, open: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(id: &str, children: usize) -> BrowseNode {
        BrowseNode { id: id.parse().unwrap(), name: id.to_owned(), children, details: None }
    }

    fn page(nodes: Vec<BrowseNode>, total: usize, next: Option<&str>) -> Option<BrowsePage> {
        Some(BrowsePage { total, nodes, next: next.map(str::to_owned) })
    }

    #[test]
    fn rows_are_grouped_by_system_and_end_with_what_is_left() {
        let mut outline = Outline::default();
        outline.finish_loading(None, page(vec![node("a:x", 3), node("b:y", 0)], 2, None));
        outline.set_open(&Item::Node(node("a:x", 3)), true);
        outline.set_open(&Item::System("b".to_owned()), false);
        outline.finish_loading("a:x".parse().ok(), page(vec![node("a:x.t", 0)], 3, Some("c")));
        let rows: Vec<_> =
            outline.rows().iter().map(|row| format!("{} {}", row.depth, row.item.key())).collect();
        assert_eq!(rows, ["0 a", "1 a:x", "2 a:x.t", "2 a:x.*", "0 b"]);
    }

    #[test]
    fn a_page_is_asked_for_once_unless_it_failed() {
        let mut outline = Outline::default();
        outline.finish_loading(None, page(vec![node("a:x", 0)], 2, Some("c")));
        assert_eq!(outline.start_loading(&None).as_deref(), Some("c"));
        assert_eq!(outline.start_loading(&None), None);
        outline.finish_loading(None, None);
        assert_eq!(outline.start_loading(&None).as_deref(), Some("c"));
    }
}
