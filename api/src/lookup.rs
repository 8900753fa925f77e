//! What the readers and writers of files ask of the catalog, answered as the caller.

use cairn_catalog::{Caller, Error, ErrorKind};
use cairn_shared::access::{CheckRequest, Party, Resource, Role};
use cairn_shared::browse::{BrowseNode, BrowseRequest};
use cairn_shared::entry::Entry;
use cairn_shared::glossary::TermsRequest;
use cairn_shared::id::EntryId;
use cairn_shared::limits::LARGEST_PAGE;
use cairn_shared::record::AspectTypeRecord;
use cairn_shared::types::PeopleRequest;
use cairn_sheets::{Fault, Lookup};

use crate::reply::Failure;

/// A file need not show what is read to make it, so its handler says what to log.
pub(crate) struct Seen(pub Caller);

impl Seen {
    pub fn by(caller: &Caller) -> Self {
        Self(caller.deferring())
    }
}

impl From<Fault> for Failure {
    fn from(Fault { detail, place, is_too_large }: Fault) -> Self {
        let kind = if is_too_large { ErrorKind::TooLarge } else { ErrorKind::Invalid };
        Error { line: place.line, field: place.column, ..Error::new(kind, detail) }.into()
    }
}

/// Follows a cursor to the end. `page` gives a page's items and its `next`.
fn gather<T>(
    page: impl Fn(Option<String>) -> Result<(Vec<T>, Option<String>), Error>,
) -> Result<Vec<T>, Failure> {
    let (mut all, mut next) = page(None)?;
    while next.is_some() {
        let more;
        (more, next) = page(next)?;
        all.extend(more);
    }
    Ok(all)
}

impl Lookup for Seen {
    type Error = Failure;

    fn entry(&self, id: &EntryId) -> Result<Option<Entry>, Failure> {
        match self.0.entry(id) {
            Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    fn children(&self, id: &EntryId) -> Result<Vec<BrowseNode>, Failure> {
        gather(|cursor| {
            let (parent, limit) = (Some(id.clone()), Some(LARGEST_PAGE));
            self.0.browse(&BrowseRequest { parent, limit, cursor }).map(|p| (p.nodes, p.next))
        })
    }

    fn terms_named(&self, name: &str) -> Result<Vec<EntryId>, Failure> {
        let wanted = name.to_lowercase();
        gather(|cursor| {
            let (letter, limit) = (Some(name.chars().take(1).collect()), Some(LARGEST_PAGE));
            let page = self.0.terms(&TermsRequest { under: None, letter, limit, cursor })?;
            let named = page.terms.into_iter().filter(|term| term.name.to_lowercase() == wanted);
            Ok((named.map(|term| term.id).collect(), page.next))
        })
    }

    fn people(&self, text: &str) -> Result<Vec<Party>, Failure> {
        Ok(self.0.people(&PeopleRequest { q: text.to_owned(), limit: Some(LARGEST_PAGE) })?.people)
    }

    fn aspect_types(&self) -> Result<Vec<AspectTypeRecord>, Failure> {
        Ok(self.0.types()?.aspect_types)
    }

    fn owns_catalog(&self) -> Result<bool, Failure> {
        let request = CheckRequest { role: Role::Owner, on: Resource::Catalog, user: None };
        Ok(self.0.check(&request)?.allowed)
    }
}
