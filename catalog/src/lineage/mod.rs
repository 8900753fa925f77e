//! Lineage edges. A hidden entry is absent from the graph, and so is every path through it.

mod account;

use std::collections::{BTreeSet, VecDeque};

use cairn_shared::access::Role;
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::{Direction, Lineage, LineageEdge, LineageNode, LineageRequest};
use cairn_shared::record::LineageRecord;
use hashbrown::HashSet;

pub(crate) use self::account::{JobAccount, OPENLINEAGE, StatedColumn};
use crate::access::Target;
use crate::change::{Change, Outcome};
use crate::error::{Error, Result};
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

const DEFAULT_DEPTH: u32 = 3;

impl Change<'_> {
    /// An end that is not in the catalog yet is made, if the caller may make it.
    fn lineage_end(&mut self, id: &EntryId, delete: bool) -> Result<Key> {
        self.existing(id)
            .or_else(|unknown| if delete { Err(unknown) } else { self.make_placeholder(id) })
    }

    pub(crate) fn apply_lineage(&mut self, record: &LineageRecord) -> Result<Outcome> {
        let LineageRecord { from, to, delete, .. } = record;
        let downstream = self.lineage_end(to, *delete).map_err(|error| error.in_field("to"))?;
        self.require(
            Role::Steward,
            &Target::Entry(downstream),
            format_args!("say what feeds `{to}`"),
        )?;
        let upstream = self.lineage_end(from, *delete).map_err(|error| error.in_field("from"))?;
        let statement = match delete {
            true => "DELETE FROM lineage WHERE upstream = ? AND downstream = ? RETURNING 1",
            false => "INSERT OR IGNORE INTO lineage VALUES (?, ?, '', 0) RETURNING 1",
        };
        let outcome = match self.sql.one(statement, params![upstream, downstream], |_| Ok(()))? {
            None => Outcome::Unchanged,
            Some(()) if *delete => Outcome::Deleted,
            Some(()) => Outcome::Created,
        };
        self.audit("lineage", outcome, Some(downstream), &to.to_string(), &format!("from {from}"))?;
        Ok(outcome)
    }
}

impl View<'_> {
    /// The visible entries one edge away, in order of id.
    pub(crate) fn neighbours(&self, key: Key, upstream: bool) -> Result<Vec<Key>> {
        let statement = match upstream {
            true => "SELECT upstream FROM lineage WHERE downstream = ?",
            false => "SELECT downstream FROM lineage WHERE upstream = ?",
        };
        Ok(self.visible_in_order(self.sql.all(statement, params![key], |row| row.integer())?))
    }

    pub(crate) fn lineage(&self, id: &EntryId, request: &LineageRequest) -> Result<Lineage> {
        let depth = request.depth.unwrap_or(DEFAULT_DEPTH);
        if depth > limits::LINEAGE_DEPTH {
            let reason = format!("lineage goes at most {} steps deep", limits::LINEAGE_DEPTH);
            return Err(Error::invalid(reason).in_field("depth"));
        }
        let mut graph = Graph { start: self.find(id)?, ..Graph::default() };
        graph.nodes.insert(graph.start);
        for (upstream, unwanted) in [(true, Direction::Down), (false, Direction::Up)] {
            if request.direction != Some(unwanted) {
                graph.walk(self, upstream, depth)?;
            }
        }
        let tree = &self.state.tree;
        let node = |key| {
            let (kind, name) = (tree.kind(key).to_owned(), tree.node(key).name().to_owned());
            Ok(LineageNode {
                id: tree.id(key)?,
                kind,
                name,
                classification: self.classification(key),
                layer: None,
                more_up: 0,
                more_down: 0,
            })
        };
        let edge = |(from, to)| Ok(LineageEdge { from: tree.id(from)?, to: tree.id(to)? });
        let mut edges = graph.edges.into_iter().map(edge).collect::<Result<Vec<_>>>()?;
        edges.sort_unstable();
        let nodes =
            self.visible_in_order(graph.nodes).into_iter().map(node).collect::<Result<_>>()?;
        Ok(Lineage { nodes, edges, truncated: graph.truncated })
    }
}

#[derive(Default)]
struct Graph {
    start: Key,
    nodes: HashSet<Key>,
    edges: BTreeSet<(Key, Key)>,
    truncated: bool,
}

impl Graph {
    /// Nearest first. Passing through a job is free, so depth counts steps from table to table.
    fn walk(&mut self, view: &View<'_>, upstream: bool, depth: u32) -> Result<()> {
        let mut expanded = HashSet::new();
        let mut pending = VecDeque::from([(self.start, 0)]);
        while let Some((key, steps)) = pending.pop_front() {
            if steps == depth || !expanded.insert(key) {
                continue;
            }
            for next in view.neighbours(key, upstream)? {
                if self.nodes.len() >= limits::LINEAGE_NODES && !self.nodes.contains(&next) {
                    self.truncated = true;
                    return Ok(());
                }
                self.nodes.insert(next);
                self.edges.insert(if upstream { (next, key) } else { (key, next) });
                match view.state.tree.kind(next) {
                    "job" => pending.push_front((next, steps)),
                    _ => pending.push_back((next, steps + 1)),
                }
            }
        }
        Ok(())
    }
}
