//! One step along the stored edges, as the caller sees them.

use cairn_shared::Time;
use cairn_shared::lineage::{ColumnPair, Direction, JOB, LineageNode};
use hashbrown::HashMap;

use super::OPENLINEAGE;
use crate::error::Result;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

/// How many entries' edges are read with one statement.
pub(super) const AT_ONCE: usize = 250;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Up,
    Down,
}

impl Way {
    pub fn all(direction: Option<Direction>) -> &'static [Self] {
        match direction.unwrap_or_default() {
            Direction::Up => &[Self::Up],
            Direction::Down => &[Self::Down],
            Direction::Both => &[Self::Up, Self::Down],
        }
    }

    /// The two ends of a step, the upstream one first.
    pub fn edge<T>(self, near: T, far: T) -> (T, T) {
        if self == Self::Up { (far, near) } else { (near, far) }
    }
}

/// One party's word that `upstream` feeds an entry.
pub(super) struct Row {
    pub upstream: Key,
    /// Empty for an edge that was drawn.
    pub source: String,
    pub teller: Key,
    pub drawn: Option<Time>,
    pub columns: Vec<ColumnPair>,
}

impl View<'_> {
    pub(super) fn is_job(&self, key: Key) -> bool {
        self.state.tree.kind(key) == JOB
    }

    pub(super) fn rank(&self, key: Key) -> u32 {
        self.outline.place(key).rank
    }

    /// Each edge at these entries, with its job if OpenLineage told of it, and else with the root.
    fn each_edge(&self, keys: &[Key], way: Way, mut each: impl FnMut(Key, Key, Key)) -> Result<()> {
        let statement = match way {
            Way::Up => {
                "SELECT downstream, upstream, iif(source = ?2, teller, 0) \
                 FROM json_each(?1) CROSS JOIN lineage ON downstream = value"
            }
            Way::Down => {
                "SELECT upstream, downstream, iif(source = ?2, teller, 0) \
                 FROM json_each(?1) CROSS JOIN lineage ON upstream = value"
            }
        };
        keys.chunks(AT_ONCE).try_for_each(|keys| {
            self.sql.each(statement, params![&serde_json::to_string(keys)?, OPENLINEAGE], |row| {
                each(row.integer()?, row.integer()?, row.integer()?);
                Ok(())
            })
        })
    }

    /// Each of these entries with each visible neighbour, in order of their ids. An OpenLineage
    /// event says that its inputs feed its outputs, so that edge shows even if the job is hidden.
    pub(super) fn steps(&self, keys: &[Key], way: Way) -> Result<Vec<(Key, Key)>> {
        let (mut steps, mut hidden_jobs) = (Vec::new(), HashMap::<Key, Vec<Key>>::new());
        self.each_edge(keys, way, |near, far, job| {
            if self.sight.sees(far) {
                steps.push((near, far));
            } else if job == far && self.state.tree.node(job).is_entry() {
                hidden_jobs.entry(far).or_default().push(near);
            }
        })?;
        self.each_edge(&Vec::from_iter(hidden_jobs.keys().copied()), way, |near, far, job| {
            let nears = hidden_jobs.get(&job).filter(|_| job == near && self.sight.sees(far));
            steps.extend(nears.into_iter().flatten().map(|&near| (near, far)));
        })?;
        steps.sort_by_cached_key(|&(near, far)| (self.rank(near), self.rank(far)));
        steps.dedup();
        Ok(steps)
    }

    /// Like [`Self::steps`], but on through jobs to the next tables.
    pub(super) fn table_steps(&self, keys: &[Key], way: Way) -> Result<Vec<(Key, Key)>> {
        let (mut found, mut passed) = (Vec::new(), hashbrown::HashSet::new());
        let mut steps = self.steps(keys, way)?;
        while !steps.is_empty() {
            let mut waiting = HashMap::<Key, Vec<Key>>::new();
            for (near, far) in steps.into_iter().filter(|&step| passed.insert(step)) {
                match self.is_job(far) {
                    true => waiting.entry(far).or_default().push(near),
                    false => found.push((near, far)),
                }
            }
            let onward = self.steps(&Vec::from_iter(waiting.keys().copied()), way)?.into_iter();
            let nears = |job| waiting.get(&job).into_iter().flatten();
            steps =
                onward.flat_map(|(job, far)| nears(job).map(move |&near| (near, far))).collect();
        }
        found.sort_by_cached_key(|&(near, far)| (self.rank(near), self.rank(far)));
        Ok(found)
    }

    /// Hidden upstream ends are among them.
    pub(super) fn rows_into(&self, key: Key) -> Result<Vec<Row>> {
        let statement =
            "SELECT upstream, source, teller, drawn, columns FROM lineage WHERE downstream = ?";
        self.sql.all(statement, params![key], |row| {
            Ok(Row {
                upstream: row.integer()?,
                source: row.string()?,
                teller: row.integer()?,
                drawn: row.optional(|row| row.time())?,
                columns: row.optional(|row| row.json())?.unwrap_or_default(),
            })
        })
    }

    pub(super) fn lineage_node(&self, key: Key) -> Result<LineageNode> {
        let (tree, node) = (&self.state.tree, self.state.tree.node(key));
        Ok(LineageNode {
            id: tree.id(key)?,
            kind: tree.kind(key).to_owned(),
            name: node.name().to_owned(),
            classification: self.classification(key),
            layer: self.outline.layer(key, node),
            more_up: 0,
            more_down: 0,
        })
    }
}
