//! Picking a page of the matches. Whatever the sort, ties break by id.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use cairn_shared::id::EntryId;
use cairn_shared::search::Sort;
use serde::{Deserialize, Serialize};

use super::Page;
use super::scores::Scores;
use crate::error::Result;
use crate::paging;
use crate::text::compare_names;
use crate::tree::Key;
use crate::view::View;

/// The last hit of a page, by what the caller has seen of it.
#[derive(Serialize, Deserialize)]
struct Cursor {
    sort: u8,
    number: u32,
    name: String,
    id: EntryId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Name<'a>(&'a str);

impl Ord for Name<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        compare_names(self.0, other.0)
    }
}

impl PartialOrd for Name<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A match with its score.
pub(super) type Ranked = (Key, u32);

impl View<'_> {
    /// The `count` lowest matches by `value` and then id, from `start` (a value and a rank) on.
    fn lowest<V: Ord + Copy>(
        &self,
        scores: &Scores,
        count: usize,
        start: Option<(V, u32)>,
        value: impl Fn(Ranked) -> V,
    ) -> Vec<Ranked> {
        let mut kept: BinaryHeap<((V, u32), Ranked)> = BinaryHeap::with_capacity(count + 1);
        let mut worst: Option<(V, u32)> = None;
        for ranked in scores.keys.iter().copied().zip(scores.scores.iter().copied()) {
            let value = value(ranked);
            if worst.is_some_and(|(worst, _)| value > worst) {
                continue;
            }
            let position = (value, self.outline.place(ranked.0).rank);
            if start.is_none_or(|start| position >= start)
                && worst.is_none_or(|worst| position < worst)
            {
                kept.push((position, ranked));
                if kept.len() > count {
                    kept.pop();
                    worst = kept.peek().map(|(position, _)| *position);
                }
            }
        }
        kept.into_sorted_vec().into_iter().map(|(_, ranked)| ranked).collect()
    }

    pub(super) fn first_of(
        &self,
        scores: &Scores,
        page: &Page<'_>,
    ) -> Result<(Vec<Ranked>, Option<String>)> {
        let (tree, sort) = (&self.state.tree, page.sort as u8);
        let cursor = paging::read_cursor::<Cursor>(page.cursor)?;
        if cursor.as_ref().is_some_and(|cursor| cursor.sort != sort) {
            return Err(paging::bad_cursor());
        }
        let start =
            cursor.as_ref().map(|cursor| (cursor, self.outline.rank_after(tree, &cursor.id)));
        let number = |(key, score): Ranked| match page.sort {
            Sort::Relevance => !score,
            Sort::Newest => !tree.node(key).updated_seconds(),
            Sort::Oldest => tree.node(key).updated_seconds(),
            Sort::Name => 0,
        };
        let name =
            |(key, _): Ranked| if page.sort == Sort::Name { tree.node(key).name() } else { "" };
        let mut first = if page.sort == Sort::Name {
            let start = start.map(|(cursor, rank)| (Name(&cursor.name), rank));
            self.lowest(scores, page.limit + 1, start, |ranked| Name(name(ranked)))
        } else {
            self.lowest(
                scores,
                page.limit + 1,
                start.map(|(cursor, rank)| (cursor.number, rank)),
                number,
            )
        };
        let next = paging::end_page(&mut first, page.limit, |&last| {
            Ok(Cursor {
                sort,
                number: number(last),
                name: name(last).to_owned(),
                id: tree.id(last.0)?,
            })
        })?;
        Ok((first, next))
    }
}
