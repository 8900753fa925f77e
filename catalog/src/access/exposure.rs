//! What data a grant on an entry reaches, and how sensitive that is.

use cairn_shared::classification::Classification;
use cairn_shared::glossary::{CATEGORY, GLOSSARY, TERM};
use cairn_shared::product::{self, DATA_PRODUCT};
use cairn_shared::task::Brief;

use crate::entries::inherited;
use crate::error::Result;
use crate::tree::{Key, ROOT, Tree};
use crate::view::View;

const WITHOUT_DATA: [&str; 9] =
    ["project", "database", "dataset", "schema", "folder", GLOSSARY, CATEGORY, TERM, DATA_PRODUCT];

/// True of a custom type too, since nothing says otherwise.
pub(crate) fn holds_data(tree: &Tree, key: Key) -> bool {
    let node = tree.node(key);
    let has_columns = node.column_classification() != Classification::Unclassified;
    // What a contract describes stands below its product, and is no table anywhere.
    let system = tree.upward(key).map(|above| tree.node(above)).find(|it| it.parent() == ROOT);
    node.is_entry()
        && (has_columns || !WITHOUT_DATA.contains(&tree.kind(key)))
        && system.is_none_or(|system| system.segment() != product::SYSTEM)
}

/// Whether an entry or one below it is Restricted. It needs no outline, so a change can ask.
pub(crate) fn holds_restricted(tree: &Tree, key: Key) -> bool {
    let mut pending = vec![key];
    while let Some(next) = pending.pop() {
        let node = tree.node(next);
        if node.own_classification().max(node.column_classification()) == Classification::Restricted
        {
            return true;
        }
        pending.extend_from_slice(tree.children(next));
    }
    inherited(tree, key).0 == Classification::Restricted
}

impl View<'_> {
    /// The visible ones among an entry and all below it, in order of id.
    pub(crate) fn at_or_below(&self, key: Key) -> impl Iterator<Item = Key> {
        let subtree = self.outline.in_order(self.outline.span(key));
        subtree.iter().copied().filter(|&below| self.sight.sees(below))
    }

    pub(crate) fn highest_classification(&self, key: Key) -> Classification {
        self.at_or_below(key).map(|below| self.classification(below)).max().unwrap_or_default()
    }

    pub(crate) fn brief(&self, key: Key) -> Result<Brief> {
        Ok(Brief {
            id: self.state.tree.id(key)?,
            kind: self.state.tree.kind(key).to_owned(),
            name: self.shown_name(key),
            classification: self.classification(key),
        })
    }

    pub(crate) fn briefs(&self, keys: impl IntoIterator<Item = Key>) -> Result<Vec<Brief>> {
        keys.into_iter().map(|key| self.brief(key)).collect()
    }
}
