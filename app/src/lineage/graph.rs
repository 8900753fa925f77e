//! Several answers about lineage, joined into one graph.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use cairn_shared::id::EntryId;
use cairn_shared::lineage::{Direction, JOB, Lineage, LineageNode};

pub struct Node {
    pub entry: LineageNode,
    /// Positions in the graph, ascending.
    up: Vec<usize>,
    down: Vec<usize>,
}

impl Node {
    pub fn is_job(&self) -> bool {
        self.entry.kind == JOB
    }

    pub fn neighbours(&self, side: Direction) -> &[usize] {
        if side == Direction::Up { &self.up } else { &self.down }
    }

    /// How many of its neighbours on that side the graph lacks.
    pub fn lacking(&self, side: Direction) -> usize {
        let all = if side == Direction::Up { self.entry.more_up } else { self.entry.more_down };
        all.saturating_sub(self.neighbours(side).len())
    }
}

/// In its nodes, `more_up` and `more_down` count all neighbours, also those that are here.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub truncated: bool,
    positions: BTreeMap<EntryId, usize>,
}

/// How a node is reached from another.
pub struct Reach {
    pub node: usize,
    /// The neighbour that is one step nearer.
    pub by: usize,
    /// Steps from table to table.
    pub distance: u32,
}

impl Graph {
    pub fn of(answer: Lineage) -> Self {
        let mut graph = Self { truncated: answer.truncated, ..Self::default() };
        for entry in answer.nodes {
            graph.add(entry);
        }
        for edge in &answer.edges {
            if let (Some(from), Some(to)) = (graph.position(&edge.from), graph.position(&edge.to)) {
                graph.link(from, to);
            }
        }
        for node in &mut graph.nodes {
            node.entry.more_up += node.up.len();
            node.entry.more_down += node.down.len();
        }
        graph
    }

    pub fn position(&self, id: &EntryId) -> Option<usize> {
        self.positions.get(id).copied()
    }

    pub fn entry(&self, at: usize) -> Option<&LineageNode> {
        Some(&self.nodes.get(at)?.entry)
    }

    pub fn neighbours(&self, at: usize, side: Direction) -> &[usize] {
        self.nodes.get(at).map_or(&[], |node| node.neighbours(side))
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.flat_map(|(from, node)| node.down.iter().map(move |&to| (from, to)))
    }

    fn add(&mut self, entry: LineageNode) -> usize {
        let at = *self.positions.entry(entry.id.clone()).or_insert(self.nodes.len());
        match self.nodes.get_mut(at) {
            Some(Node { entry: known, .. }) => {
                known.more_up = known.more_up.max(entry.more_up);
                known.more_down = known.more_down.max(entry.more_down);
            }
            None => self.nodes.push(Node { entry, up: Vec::new(), down: Vec::new() }),
        }
        at
    }

    pub fn link(&mut self, from: usize, to: usize) {
        fn include(list: Option<&mut Vec<usize>>, node: usize) {
            if let Some(list) = list
                && let Err(place) = list.binary_search(&node)
            {
                list.insert(place, node);
            }
        }
        include(self.nodes.get_mut(from).map(|node| &mut node.down), to);
        include(self.nodes.get_mut(to).map(|node| &mut node.up), from);
    }

    /// Adds the nodes of `other` that are `wanted`, and the edges among them.
    pub fn absorb(&mut self, other: &Self, wanted: &dyn Fn(usize) -> bool) {
        let add = |(at, node): (usize, &Node)| wanted(at).then(|| self.add(node.entry.clone()));
        let moved: Vec<_> = other.nodes.iter().enumerate().map(add).collect();
        for (from, to) in other.edges() {
            if let (Some(&Some(from)), Some(&Some(to))) = (moved.get(from), moved.get(to)) {
                self.link(from, to);
            }
        }
    }

    /// The jobs that read `from` and write `to`.
    pub fn jobs_between(&self, from: usize, to: usize) -> Vec<usize> {
        let is_between = |&at: &usize| {
            self.nodes.get(at).is_some_and(|node| node.is_job() && node.up.contains(&from))
        };
        self.neighbours(to, Direction::Up).iter().copied().filter(is_between).collect()
    }

    /// Everything on one side of `start`, nearest first, by the edges that are `followed`.
    pub fn reach(
        &self,
        start: usize,
        side: Direction,
        followed: &dyn Fn(usize, usize) -> bool,
    ) -> Vec<Reach> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::from([start]));
        let mut queue = VecDeque::from([(start, 0)]);
        while let Some((by, steps)) = queue.pop_front() {
            for &node in self.neighbours(by, side) {
                let (from, to) = if side == Direction::Up { (node, by) } else { (by, node) };
                if followed(from, to) && seen.insert(node) {
                    found.push(Reach { node, by, distance: steps + 1 });
                    match self.nodes.get(node).is_some_and(Node::is_job) {
                        true => queue.push_front((node, steps)),
                        false => queue.push_back((node, steps + 1)),
                    }
                }
            }
        }
        found
    }
}
