//! Terms from A to Z, and each one's summary.

use std::collections::BTreeSet;

use cairn_shared::entry::LinkedTerm;
use cairn_shared::glossary::{TERM, Term, Terms, TermsRequest};
use cairn_shared::id::EntryId;

use crate::entries::Layer;
use crate::error::{Error, Result};
use crate::paging;
use crate::text::fold;
use crate::tree::{Key, ROOT, Tag};
use crate::view::View;

/// Entries may link to it, and whether any do is not for every steward to learn.
pub(crate) fn check_stays_a_term(before: &Layer, after: &Layer) -> Result<()> {
    if before.kind.as_deref() == Some(TERM) && after.kind != before.kind {
        let reason = "a term cannot change its type; deprecate or delete it instead";
        return Err(Error::invalid(reason).in_field("type"));
    }
    Ok(())
}

fn initial(folded_name: &str) -> String {
    let first = folded_name.chars().next().filter(|c| c.is_alphabetic());
    first.map_or("#".to_owned(), |letter| letter.to_uppercase().collect())
}

impl View<'_> {
    /// The visible terms at and below a node, in order of id.
    pub(crate) fn terms_under(&self, key: Key) -> impl Iterator<Item = Key> {
        let tree = &self.state.tree;
        let kind = tree.tags.find(&Tag::Type(TERM.to_owned()));
        let is_term = move |&key: &Key| {
            self.sight.sees(key) && kind.is_some() && tree.node(key).tags().first() == kind.as_ref()
        };
        self.outline.in_order(self.outline.span(key)).iter().copied().filter(is_term)
    }

    pub(super) fn find_or_root(&self, id: Option<&EntryId>) -> Result<Key> {
        id.map_or(Ok(ROOT), |id| self.find(id))
    }

    /// The name and the start of the definition of each of some distinct, visible terms.
    pub(crate) fn linked_terms(&self, terms: &[Key]) -> Result<Vec<LinkedTerm>> {
        self.map_cards(terms, |_, term, card| {
            let (id, name) = (self.state.tree.id(term)?, self.shown_name(term));
            Ok(LinkedTerm { id, name, description: card.excerpt.into(), status: card.status() })
        })
    }

    pub(crate) fn term(&self, key: Key) -> Result<Term> {
        let term = self.layers(key)?.merged().into_owned();
        Ok(Term {
            id: self.state.tree.id(key)?,
            name: self.shown_name(key),
            replaced_by: self.linked_terms(term.replaced_by.as_slice())?.pop(),
            definition: term.description.unwrap_or_default(),
            synonyms: term.synonyms.unwrap_or_default(),
            abbreviations: term.abbreviations.unwrap_or_default(),
            status: term.status,
            path: self.ancestors(key)?.into_iter().map(|ancestor| ancestor.name).collect(),
            uses: self.users_of(key)?.count_ones(..),
        })
    }

    pub(crate) fn terms(&self, request: &TermsRequest) -> Result<Terms> {
        let (tree, limit) = (&self.state.tree, paging::limit(request.limit, 100)?);
        let top = self.find_or_root(request.under.as_ref())?;
        let named = |key| (fold(tree.node(key).name()), self.outline.place(key).rank, key);
        let mut terms: Vec<_> =
            self.terms_under(top).filter(|&key| key != top).map(named).collect();
        let letters: BTreeSet<String> = terms.iter().map(|(name, ..)| initial(name)).collect();
        if let Some(letter) = request.letter.as_deref().filter(|letter| !letter.is_empty()) {
            let letter = initial(&fold(letter));
            terms.retain(|(name, ..)| initial(name) == letter);
        }
        let total = terms.len();
        if let Some((last, id)) =
            paging::read_cursor::<(String, EntryId)>(request.cursor.as_deref())?
        {
            let start = (&last, self.outline.rank_after(tree, &id));
            terms.retain(|(name, rank, _)| (name, *rank) >= start);
        }
        terms.sort_unstable();
        let (mut page, mut room) = (Vec::new(), paging::Room::new(limit));
        for &(.., key) in terms.iter().take(limit) {
            let term = self.term(key)?;
            if !room.admits(&term)? {
                break;
            }
            page.push(term);
        }
        let next = paging::end_page(&mut terms, page.len(), |(name, _, key)| {
            Ok((name.clone(), tree.id(*key)?))
        })?;
        Ok(Terms { total, terms: page, letters: letters.into_iter().collect(), next })
    }
}
