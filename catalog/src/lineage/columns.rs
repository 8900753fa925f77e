//! Following one column through the graph.

use std::collections::{BTreeMap, BTreeSet};

use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::{ColumnEdges, ColumnLineage, ColumnLineageRequest};
use hashbrown::{HashMap, HashSet};

use super::checked_depth;
use super::feeds::{Feed, Feeds, Jobs, Link};
use super::steps::Way;
use crate::error::{Error, Result};
use crate::tree::Key;
use crate::view::View;

/// Whether two paths name the same column, or one is a field of the other.
pub(super) fn overlaps(a: &str, b: &str) -> bool {
    a.split('.').zip(b.split('.')).all(|(a, b)| a == b || a.to_lowercase() == b.to_lowercase())
}

/// What a column does on one edge.
#[derive(Default)]
pub(super) struct Passage {
    /// Where it was first met.
    pub distance: u32,
    pub links: BTreeSet<Link>,
    pub unresolved: Option<String>,
}

#[derive(Default)]
pub(super) struct Trace {
    /// Upstream end first.
    pub edges: HashMap<(Key, Key), Passage>,
    pub truncated: bool,
    feeds: HashMap<Key, Feeds>,
    jobs: Jobs,
    bytes: usize,
}

impl Trace {
    /// `None` once the work that one request may do is used up.
    fn feed(&mut self, view: &View<'_>, (from, to): (Key, Key)) -> Result<Option<&Feed>> {
        if !self.feeds.contains_key(&to) {
            if self.feeds.len() >= limits::TRACED_TABLES || self.bytes >= limits::TRACED_BYTES {
                self.truncated = true;
                return Ok(None);
            }
            let feeds = view.feeds(to, &mut self.jobs)?;
            self.bytes += feeds.bytes;
            self.feeds.insert(to, feeds);
        }
        Ok(self.feeds.get(&to).and_then(|feeds| feeds.of.get(&from)))
    }

    pub fn follow(
        &mut self,
        view: &View<'_>,
        (start, column): (Key, &str),
        way: Way,
        depth: u32,
    ) -> Result<()> {
        let mut reached = HashSet::<_>::from_iter([(start, column.to_owned())]);
        let mut level = BTreeMap::from([(start, vec![column.to_owned()])]);
        for distance in 1..=depth {
            let mut next = BTreeMap::<Key, Vec<String>>::new();
            for (near, far) in view.table_steps(&Vec::from_iter(level.keys().copied()), way)? {
                let Some(feed) = self.feed(view, way.edge(near, far))? else { continue };
                let ends = |link: &Link| {
                    let (here, there) = way.edge(Some(link.from.clone()), link.to.clone());
                    let columns = level.get(&near).into_iter().flatten();
                    here.filter(|here| columns.into_iter().any(|column| overlaps(column, here)))
                        .map(|_| there)
                };
                let taken = Vec::from_iter(
                    feed.links.iter().filter_map(|it| Some((it.clone(), ends(it)?))),
                );
                let unresolved = feed.unresolved.clone();
                if taken.is_empty() && unresolved.is_none() {
                    continue;
                }
                let fresh = || Passage { distance, unresolved, ..Passage::default() };
                let passage = self.edges.entry(way.edge(near, far)).or_insert_with(fresh);
                for (link, there) in taken {
                    passage.links.insert(link);
                    let there = there.filter(|there| reached.insert((far, there.clone())));
                    there.into_iter().for_each(|there| next.entry(far).or_default().push(there));
                }
            }
            level = next;
        }
        Ok(())
    }
}

impl View<'_> {
    /// A misspelt column must not look like one that nothing depends on.
    pub(super) fn check_column(&self, key: Key, column: &str) -> Result<()> {
        let layers = self.layers(key)?;
        let merged = layers.merged();
        let mut paths = merged.columns_with_paths().map(|(path, _)| path.join("."));
        let is_whole = merged.columns.iter().any(|column| column.kind.is_some());
        let is_it = |path: String| path.to_lowercase() == column.to_lowercase();
        if column.is_empty() || (is_whole && !paths.any(is_it)) {
            return Err(Error::invalid(format!("it has no column `{column}`")).in_field("column"));
        }
        Ok(())
    }

    pub(super) fn column_lineage(
        &self,
        id: &EntryId,
        request: &ColumnLineageRequest,
    ) -> Result<ColumnLineage> {
        let (depth, start, mut trace) =
            (checked_depth(request.depth)?, self.find(id)?, Trace::default());
        self.check_column(start, &request.column)?;
        for &way in Way::all(request.direction) {
            trace.follow(self, (start, &request.column), way, depth)?;
        }
        let mut edges = Vec::from_iter(trace.edges);
        edges.sort_by_key(|((from, to), _)| (self.rank(*from), self.rank(*to)));
        let tree = &self.state.tree;
        let shown = |((from, to), Passage { links, unresolved, .. })| {
            Ok(ColumnEdges {
                from: tree.id(from)?,
                to: tree.id(to)?,
                columns: Feed::pairs(&links),
                unresolved,
            })
        };
        let mut edges = edges.into_iter().map(shown).collect::<Result<Vec<_>>>()?;
        edges.retain(|edge| !edge.columns.is_empty() || edge.unresolved.is_some());
        Ok(ColumnLineage { edges, truncated: trace.truncated })
    }
}
