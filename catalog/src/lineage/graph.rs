//! The graph around an entry.

use std::ops::ControlFlow;

use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::{Lineage, LineageEdge, LineageNode, LineageRequest};
use hashbrown::{HashMap, HashSet};

use super::checked_depth;
use super::steps::{AT_ONCE, Way};
use crate::error::Result;
use crate::tree::Key;
use crate::view::View;

pub(super) struct Walk {
    pub way: Way,
    pub depth: u32,
    /// How many neighbours of each entry are followed.
    pub fold: usize,
}

impl View<'_> {
    /// Visits each step once, nearest first, with its distance. Passing through a job is free, so
    /// that distance counts steps from table to table. True if it was stopped.
    pub(super) fn walk(
        &self,
        start: &[Key],
        &Walk { way, depth, fold }: &Walk,
        mut visit: impl FnMut(Key, Key, u32) -> ControlFlow<()>,
    ) -> Result<bool> {
        let (mut reached, mut next) =
            (HashSet::<Key>::from_iter(start.iter().copied()), start.to_vec());
        for distance in 1..=depth {
            let mut level = std::mem::take(&mut next);
            while !level.is_empty() {
                let mut jobs = Vec::new();
                for keys in level.chunks(AT_ONCE) {
                    let steps = self.steps(keys, way)?;
                    let followed =
                        steps.chunk_by(|a, b| a.0 == b.0).flat_map(|it| it.iter().take(fold));
                    for &(near, far) in followed {
                        if visit(near, far, distance).is_break() {
                            return Ok(true);
                        }
                        if reached.insert(far) {
                            if self.is_job(far) { &mut jobs } else { &mut next }.push(far);
                        }
                    }
                }
                level = jobs;
            }
        }
        Ok(false)
    }

    /// Counts the edges of each node that the graph lacks.
    fn count_more(
        &self,
        nodes: &mut HashMap<Key, LineageNode>,
        edges: &HashSet<(Key, Key)>,
    ) -> Result<()> {
        for keys in Vec::from_iter(nodes.keys().copied()).chunks(AT_ONCE) {
            for way in [Way::Up, Way::Down] {
                for (near, far) in self.steps(keys, way)? {
                    if let Some(node) =
                        nodes.get_mut(&near).filter(|_| !edges.contains(&way.edge(near, far)))
                    {
                        *if way == Way::Up { &mut node.more_up } else { &mut node.more_down } += 1;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn lineage(&self, id: &EntryId, request: &LineageRequest) -> Result<Lineage> {
        let (depth, start) = (checked_depth(request.depth)?, self.find(id)?);
        let (mut keys, mut edges, mut truncated) =
            (HashSet::<Key>::from_iter([start]), HashSet::new(), false);
        for &way in Way::all(request.direction) {
            let walk = Walk { way, depth, fold: request.fold.unwrap_or(usize::MAX) };
            truncated |= self.walk(&[start], &walk, |near, far, _| {
                let is_full = keys.len() >= limits::LINEAGE_NODES && !keys.contains(&far);
                if is_full || edges.len() >= limits::LINEAGE_EDGES {
                    return ControlFlow::Break(());
                }
                keys.insert(far);
                edges.insert(way.edge(near, far));
                ControlFlow::Continue(())
            })?;
        }
        let nodes = keys.iter().map(|&key| Ok((key, self.lineage_node(key)?)));
        let mut nodes = nodes.collect::<Result<HashMap<_, _>>>()?;
        if request.fold.is_some() {
            self.count_more(&mut nodes, &edges)?;
        }
        let mut edges = Vec::from_iter(edges);
        edges.sort_by_cached_key(|&(from, to)| (self.rank(from), self.rank(to)));
        let id = |key| nodes.get(&key).map(|node| node.id.clone());
        let edge = |(from, to)| Some(LineageEdge { from: id(from)?, to: id(to)? });
        let edges = edges.into_iter().filter_map(edge).collect();
        let nodes =
            self.visible_in_order(keys).iter().filter_map(|key| nodes.remove(key)).collect();
        Ok(Lineage { nodes, edges, truncated })
    }
}
