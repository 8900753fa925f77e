//! One column's path through the graph.

use std::collections::{BTreeMap, BTreeSet};

use cairn_shared::id::EntryId;
use cairn_shared::lineage::ColumnLineage;

use super::graph::Graph;

/// More would not be read as a picture; the impact list has them all.
const MOST_ENTRIES: usize = 300;

/// The path's use of one edge. An end without a column is a job, or is not known.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Strand {
    pub from: Option<String>,
    pub to: Option<String>,
    pub is_unresolved: bool,
}

#[derive(Default)]
pub struct Trace {
    /// Every node on the path, with those of its columns that are.
    pub columns: BTreeMap<usize, BTreeSet<String>>,
    pub strands: BTreeMap<(usize, usize), BTreeSet<Strand>>,
    /// The edges whose columns are not all known, and why.
    pub unresolved: Vec<(usize, usize, String)>,
    pub truncated: bool,
}

/// The entries on a path that are nearest to `start`, and how many steps away the furthest is.
pub fn nearest<'a>(path: &'a ColumnLineage, start: &'a EntryId) -> (BTreeSet<&'a EntryId>, u32) {
    let (mut found, mut depth) = (BTreeSet::from([start]), 0);
    for upward in [true, false] {
        let (mut side, mut steps) = (BTreeSet::from([start]), 0);
        loop {
            let ends = path.edges.iter().map(|edge| match upward {
                true => (&edge.to, &edge.from),
                false => (&edge.from, &edge.to),
            });
            let next = ends.filter(|(near, far)| side.contains(near) && !side.contains(far));
            let room = MOST_ENTRIES.saturating_sub(side.len());
            let next: Vec<_> = next.map(|(_, far)| far).take(room).collect();
            if next.is_empty() {
                break;
            }
            side.extend(next);
            steps += 1;
        }
        depth = depth.max(steps);
        found.append(&mut side);
    }
    (found, depth)
}

impl Trace {
    /// Adds to the graph any edge of the path that it lacks.
    pub fn through(graph: &mut Graph, path: &ColumnLineage, start: usize, column: &str) -> Self {
        let mut trace = Self { truncated: path.truncated, ..Self::default() };
        trace.columns.entry(start).or_default().insert(column.to_owned());
        for edge in &path.edges {
            let (Some(from), Some(to)) = (graph.position(&edge.from), graph.position(&edge.to))
            else {
                trace.truncated = true;
                continue;
            };
            let jobs = graph.jobs_between(from, to);
            let pairs = edge
                .columns
                .iter()
                .map(|pair| (Some(pair.from.clone()), Some(pair.to.clone()), false));
            let unknown = edge.unresolved.iter().map(|_| (None, None, true));
            for (source, target, is_unresolved) in pairs.chain(unknown) {
                if jobs.is_empty() {
                    graph.link(from, to);
                    let strand = Strand { from: source.clone(), to: target.clone(), is_unresolved };
                    trace.add(from, to, strand);
                }
                for &job in &jobs {
                    trace.add(from, job, Strand { from: source.clone(), to: None, is_unresolved });
                    trace.add(job, to, Strand { from: None, to: target.clone(), is_unresolved });
                }
            }
            trace.unresolved.extend(edge.unresolved.clone().map(|why| (from, to, why)));
        }
        trace
    }

    fn add(&mut self, from: usize, to: usize, strand: Strand) {
        self.columns.entry(from).or_default().extend(strand.from.clone());
        self.columns.entry(to).or_default().extend(strand.to.clone());
        self.strands.entry((from, to)).or_default().insert(strand);
    }
}
