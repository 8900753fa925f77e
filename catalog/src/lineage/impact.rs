//! Everything downstream of an entry or of one of its columns.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::{Affected, Impact, ImpactRequest};
use hashbrown::HashMap;

use super::checked_depth;
use super::columns::Trace;
use super::graph::Walk;
use super::steps::Way;
use crate::error::Result;
use crate::paging;
use crate::tree::Key;
use crate::view::View;

#[derive(Default)]
struct Reach {
    distance: u32,
    columns: BTreeSet<String>,
    possibly: bool,
}

#[derive(Default)]
struct Reached {
    entries: HashMap<Key, Reach>,
    truncated: bool,
}

impl View<'_> {
    /// Adds all that lies below some entries, which are `base` steps away themselves.
    fn spread(
        &self,
        reached: &mut Reached,
        start: &[Key],
        (base, depth): (u32, u32),
    ) -> Result<()> {
        let walk = Walk { way: Way::Down, depth: depth - base, fold: usize::MAX };
        let entries = &mut reached.entries;
        reached.truncated |= self.walk(start, &walk, |_, far, distance| {
            if entries.len() >= limits::IMPACT_ENTRIES {
                return ControlFlow::Break(());
            }
            let (distance, possibly) = (base + distance, base > 0);
            let reach = entries.entry(far).or_insert_with(|| Reach {
                distance,
                possibly,
                ..Reach::default()
            });
            if reach.possibly {
                reach.distance = reach.distance.min(distance);
            }
            ControlFlow::Continue(())
        })?;
        Ok(())
    }

    /// Past an edge whose columns are not known, everything may be affected.
    fn reach_of_column(&self, start: Key, column: &str, depth: u32) -> Result<Reached> {
        self.check_column(start, column)?;
        let mut trace = Trace::default();
        trace.follow(self, (start, column), Way::Down, depth)?;
        let mut reached = Reached { truncated: trace.truncated, ..Reached::default() };
        let mut doubtful = BTreeMap::<u32, Vec<Key>>::new();
        for ((_, to), passage) in trace.edges {
            let fresh = Reach { distance: passage.distance, possibly: true, ..Reach::default() };
            let reach = reached.entries.entry(to).or_insert(fresh);
            reach.distance = reach.distance.min(passage.distance);
            reach.possibly &= passage.links.is_empty();
            reach.columns.extend(passage.links.into_iter().filter_map(|link| link.to));
            if passage.unresolved.is_some() {
                doubtful.entry(passage.distance).or_default().push(to);
            }
        }
        for (distance, keys) in doubtful {
            self.spread(&mut reached, &self.visible_in_order(keys), (distance, depth))?;
        }
        Ok(reached)
    }

    fn mentions(&self, key: Key, text: &str) -> bool {
        let mut words = self.state.tree.node(key).name().to_owned() + "\n";
        self.state.tree.write_id(key, &mut words);
        self.owners(key).iter().for_each(|it| words += &format!("\n{}\n{}", it.name, it.principal));
        words.to_lowercase().contains(text)
    }

    pub(super) fn impact(
        &self,
        id: &EntryId,
        request: &ImpactRequest,
        limit: usize,
    ) -> Result<Impact> {
        let (start, tree) = (self.find(id)?, &self.state.tree);
        let depth = checked_depth(request.depth.or(Some(limits::LINEAGE_DEPTH)))?;
        let mut reached = Reached::default();
        match request.column.as_deref().filter(|column| !column.is_empty()) {
            Some(column) => reached = self.reach_of_column(start, column, depth)?,
            None => self.spread(&mut reached, &[start], (0, depth))?,
        }
        let text = request.q.as_deref().unwrap_or_default().trim().to_lowercase();
        let is_wanted = |key| key != start && (text.is_empty() || self.mentions(key, &text));
        let mut all =
            Vec::from_iter(reached.entries.into_iter().filter(|(key, _)| is_wanted(*key)));
        let mut types = BTreeMap::<&str, usize>::new();
        all.iter().for_each(|(key, _)| *types.entry(tree.kind(*key)).or_default() += 1);
        let kind = request.kind.as_deref().filter(|kind| !kind.is_empty());
        all.retain(|(key, _)| kind.is_none_or(|kind| tree.kind(*key).eq_ignore_ascii_case(kind)));
        let total = all.len();
        if let Some((distance, last)) =
            paging::read_cursor::<(u32, EntryId)>(request.cursor.as_deref())?
        {
            let first = (distance, self.outline.rank_after(tree, &last));
            all.retain(|(key, reach)| (reach.distance, self.rank(*key)) >= first);
        }
        all.sort_by_cached_key(|(key, reach)| (reach.distance, self.rank(*key)));
        let next =
            paging::end_page(&mut all, limit, |(key, reach)| Ok((reach.distance, tree.id(*key)?)))?;
        let affected = |(key, Reach { distance, columns, possibly })| {
            let (node, owners) = (self.lineage_node(key)?, self.owners(key));
            Ok(Affected { node, distance, owners, columns: Vec::from_iter(columns), possibly })
        };
        Ok(Impact {
            total,
            types: types.into_iter().map(|(kind, count)| (kind.to_owned(), count)).collect(),
            entries: all.into_iter().map(affected).collect::<Result<_>>()?,
            next,
            truncated: reached.truncated,
        })
    }
}
