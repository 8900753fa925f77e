//! The data that is linked to a term.

use cairn_shared::edit::PageRequest;
use cairn_shared::glossary::{Link, Use, Uses};
use cairn_shared::id::EntryId;

use crate::error::Result;
use crate::index::Space;
use crate::paging;
use crate::tree::{Key, KeySet, keys};
use crate::view::View;

const MOST_LINKS: usize = 100;

impl View<'_> {
    /// The visible entries that link to a term, or to a term below it.
    pub(super) fn users_of(&self, top: Key) -> Result<KeySet> {
        let (mut found, mut lists) = (self.state.tree.empty_set(), Vec::new());
        for term in self.terms_under(top) {
            self.state.index.exact(Space::Link, term.to_string(), |list| lists.push(list))?;
        }
        lists.iter().try_for_each(|list| list.mark(&mut found))?;
        Ok(&found & &self.sight.entries)
    }

    fn use_of(&self, top: Key, key: Key) -> Result<Use> {
        let (tree, span, layers) = (&self.state.tree, self.outline.span(top), self.layers(key)?);
        let (entry, mut links) = (layers.merged(), Vec::new());
        let columns = entry.columns_with_paths().map(|(path, column)| (path, &column.notes));
        for (path, notes) in [(Vec::new(), &entry.notes)]
            .into_iter()
            .chain(columns)
            .filter(|(_, notes)| !notes.terms.is_empty())
        {
            let terms = notes
                .terms
                .iter()
                .copied()
                .filter(|&term| span.contains(&self.outline.place(term).rank));
            for term in self.visible_in_order(terms).into_iter().take(MOST_LINKS - links.len()) {
                let column = path.iter().map(|&name| name.to_owned()).collect();
                links.push(Link { column, term: tree.id(term)?, term_name: self.shown_name(term) });
            }
        }
        let (kind, classification) = (tree.kind(key).to_owned(), self.classification(key));
        Ok(Use {
            id: tree.id(key)?,
            kind,
            name: self.shown_name(key),
            classification,
            owners: self.owners(key),
            links,
        })
    }

    pub(crate) fn uses(&self, id: &EntryId, request: &PageRequest) -> Result<Uses> {
        let (top, limit) = (self.find(id)?, paging::limit(request.limit, 50)?);
        let mut users = self.visible_in_order(keys(&self.users_of(top)?));
        let total = users.len();
        self.skip_to_cursor(&mut users, request.cursor.as_deref())?;
        let next = paging::end_page(&mut users, limit, |&last| self.state.tree.id(last))?;
        Ok(Uses {
            total,
            entries: users.into_iter().map(|key| self.use_of(top, key)).collect::<Result<_>>()?,
            next,
        })
    }
}
