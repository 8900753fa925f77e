//! Asks for all that a scope needs. Answers are kept, so each step asks only for what is new.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cairn_shared::entry::{Column, Entry};
use cairn_shared::id::EntryId;
use cairn_shared::lineage::{ColumnLineage, Direction};
use cairn_shared::problem::Problem;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::graph::Graph;
use super::scope::{Expansion, Scope};
use super::trace::{Trace, nearest};
use crate::address::Address;
use crate::{api, links};

/// Folds nothing, and still has the answer count what it lacks.
const UNFOLDED: usize = 10_000;
const WHOLE_PATH: u32 = 100;

pub struct Loaded {
    pub scope: Scope,
    pub graph: Graph,
    pub root: usize,
    /// The columns of the nodes that are open.
    pub columns: BTreeMap<usize, Vec<String>>,
    pub trace: Option<Trace>,
}

#[derive(Clone, Copy)]
pub struct Loader {
    /// The last one stays while the next loads.
    pub loaded: RwSignal<Option<Arc<Loaded>>>,
    pub problem: RwSignal<Option<Problem>>,
    pub is_busy: RwSignal<bool>,
    pub retry: Trigger,
    answers: StoredValue<BTreeMap<String, String>>,
}

/// Dotted, each field after the one that holds it.
pub fn column_paths(columns: &[Column]) -> Vec<String> {
    let mut paths = Vec::new();
    for Column { name, fields, .. } in columns {
        paths.push(name.clone());
        paths.extend(column_paths(fields).into_iter().map(|field| format!("{name}.{field}")));
    }
    paths
}

impl Loader {
    pub fn follow(scope: Memo<Scope>) -> Self {
        let loader = Self {
            loaded: RwSignal::new(None),
            problem: RwSignal::new(None),
            is_busy: RwSignal::new(true),
            retry: Trigger::new(),
            answers: StoredValue::new(BTreeMap::new()),
        };
        Effect::new(move || {
            loader.retry.track();
            loader.is_busy.set(true);
            let asked = scope.get();
            spawn_local(async move {
                let outcome = loader.load(asked.clone()).await;
                if scope.try_get_untracked() == Some(asked) {
                    loader.is_busy.set(false);
                    loader.problem.set(outcome.as_ref().err().cloned());
                    if let Ok(loaded) = outcome {
                        loader.loaded.set(Some(Arc::new(loaded)));
                    }
                }
            });
        });
        loader
    }

    async fn text(self, path: String) -> Result<String, Problem> {
        if let Some(text) = self.answers.try_with_value(|all| all.get(&path).cloned()).flatten() {
            return Ok(text);
        }
        let text = api::get_text(&path).await?;
        self.answers.try_update_value(|all| all.insert(path, text.clone()));
        Ok(text)
    }

    async fn around(
        self,
        id: &EntryId,
        direction: Direction,
        depth: u32,
        fold: usize,
    ) -> Result<Graph, Problem> {
        let request = Address::new(links::entry(id) + "/lineage").and("direction", direction);
        let text = self.text(request.and("depth", depth).and("fold", fold).href()).await?;
        Ok(Graph::of(api::parse(&text)?))
    }

    async fn load(self, scope: Scope) -> Result<Loaded, Problem> {
        let mut graph = self.around(&scope.root, scope.direction, scope.depth, scope.fold).await?;
        let mut waiting: Vec<_> = scope.expansions.iter().collect();
        self.expand(&mut graph, &mut waiting).await?;
        let mut trace = None;
        if let Some((id, column)) = &scope.column {
            let path = self.path(&mut graph, id, column, scope.direction).await?;
            self.expand(&mut graph, &mut waiting).await?;
            trace = graph.position(id).map(|at| Trace::through(&mut graph, &path, at, column));
        }
        let mut columns = BTreeMap::new();
        for id in &scope.opened {
            if let Some(at) = graph.position(id) {
                let entry: Entry = api::parse(&self.text(links::entry(id)).await?)?;
                columns.insert(at, column_paths(&entry.columns));
            }
        }
        let root = graph.position(&scope.root).unwrap_or(0);
        Ok(Loaded { scope, graph, root, columns, trace })
    }

    /// An expansion waits until its node is in the graph. That of a node which has been folded
    /// away, or is hidden from this user, is never asked for.
    async fn expand(self, graph: &mut Graph, waiting: &mut Vec<&Expansion>) -> Result<(), Problem> {
        while let Some(next) = waiting.iter().position(|step| graph.position(&step.id).is_some()) {
            let Expansion { id, side, limit } = waiting.remove(next);
            graph.absorb(&self.around(id, *side, 1, *limit).await?, &|_| true);
        }
        Ok(())
    }

    /// A column's path. The entries and jobs on it are added to the graph.
    async fn path(
        self,
        graph: &mut Graph,
        id: &EntryId,
        column: &str,
        direction: Direction,
    ) -> Result<ColumnLineage, Problem> {
        let request = Address::new(links::entry(id) + "/lineage/columns").and("column", column);
        let request = request.and("direction", direction).and("depth", WHOLE_PATH);
        let path: ColumnLineage = api::parse(&self.text(request.href()).await?)?;
        let (needed, depth) = nearest(&path, id);
        if needed.iter().any(|id| graph.position(id).is_none()) {
            let all = self.around(id, direction, depth.max(1), UNFOLDED).await?;
            let mut wanted: BTreeSet<_> = needed.iter().filter_map(|id| all.position(id)).collect();
            for edge in &path.edges {
                if let (Some(from), Some(to)) = (all.position(&edge.from), all.position(&edge.to))
                    && wanted.contains(&from)
                    && wanted.contains(&to)
                {
                    wanted.extend(all.jobs_between(from, to));
                }
            }
            graph.absorb(&all, &|at| wanted.contains(&at));
        }
        Ok(path)
    }
}
