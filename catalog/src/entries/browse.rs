//! The tree, one level at a time. The way down to a visible entry shows as bare names.

use cairn_shared::browse::{BrowseNode, BrowsePage, BrowseRequest, NodeDetails};

use crate::error::{Error, Result};
use crate::paging;
use crate::tree::{Key, ROOT};
use crate::view::View;

impl View<'_> {
    /// Whether a node is visible, or lies above something that is.
    fn is_shown(&self, key: Key) -> bool {
        self.sight.sees(key) || {
            let (span, tops) = (self.outline.span(key), &self.sight.tops);
            let rank = |top: &Key| self.outline.place(*top).rank;
            let first_inside = tops.get(tops.partition_point(|top| rank(top) < span.start));
            first_inside.is_some_and(|top| span.contains(&rank(top)))
        }
    }

    pub(super) fn shown_children(&self, key: Key) -> impl Iterator<Item = Key> {
        self.state.tree.children(key).iter().copied().filter(|&child| self.is_shown(child))
    }

    pub(crate) fn browse(&self, request: &BrowseRequest) -> Result<BrowsePage> {
        let tree = &self.state.tree;
        let limit = paging::limit(request.limit, 200)?;
        let mut keys: Vec<Key> = match &request.parent {
            Some(id) => {
                let parent = tree.find(id).filter(|&key| self.is_shown(key));
                self.shown_children(parent.ok_or_else(|| Error::not_found("entry"))?).collect()
            }
            None => {
                tree.children(ROOT).iter().flat_map(|&system| self.shown_children(system)).collect()
            }
        };
        let total = keys.len();
        self.skip_to_cursor(&mut keys, request.cursor.as_deref())?;
        let next = paging::end_page(&mut keys, limit, |&last| tree.id(last))?;
        let visible: Vec<Key> = keys.iter().copied().filter(|&key| self.sight.sees(key)).collect();
        let details = self.map_cards(&visible, |_, key, card| {
            Ok(NodeDetails {
                kind: tree.kind(key).to_owned(),
                description: card.excerpt.to_owned(),
                classification: self.classification(key),
                columns: card.column_count(),
            })
        })?;
        let mut details = details.into_iter();
        let node = |key| {
            Ok(BrowseNode {
                id: tree.id(key)?,
                name: self.shown_name(key),
                children: self.shown_children(key).count(),
                details: if self.sight.sees(key) { details.next() } else { None },
            })
        };
        Ok(BrowsePage { total, nodes: keys.into_iter().map(node).collect::<Result<_>>()?, next })
    }
}
