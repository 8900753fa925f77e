//! The only way in: everything that a signed-in user can ask of the catalog.

use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::access::{Check, CheckRequest, Resource};
use cairn_shared::admin::Status;
use cairn_shared::browse::{BrowsePage, BrowseRequest};
use cairn_shared::edit::{Edits, History, PageRequest, Report};
use cairn_shared::entry::Entry;
use cairn_shared::glossary::{LinkSuggestions, LinkSuggestionsRequest, Terms, TermsRequest, Uses};
use cairn_shared::home::{Home, SavedSearch};
use cairn_shared::id::EntryId;
use cairn_shared::meaning::{EntryVector, VectorPage, VectorSummary, VectorsRequest};
use cairn_shared::record::{EntryRecord, ImportSummary};
use cairn_shared::search::{SearchPage, SearchRequest, SuggestRequest, Suggestions};
use cairn_shared::types::{Grants, People, PeopleRequest, Types};

use crate::catalog::Catalog;
use crate::change::Change;
use crate::credentials::{Credential, Secret};
use crate::error::{Error, Result};
use crate::logs::Withheld;
use crate::search;
use crate::state::Snapshot;
use crate::store::FORMAT;
use crate::transfer::Export;
use crate::view::View;

/// Someone who has shown a secret. It is checked again on each call, against the very state that
/// the call then works on.
#[derive(Clone)]
pub struct Caller {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) secret: Secret,
    pub(crate) withheld: Option<Withheld>,
}

impl Catalog {
    pub fn caller(self: &Arc<Self>, secret: Secret) -> Result<Caller> {
        self.authenticate(&self.snapshot.read(), &secret, self.now())?;
        Ok(Caller { catalog: self.clone(), secret, withheld: None })
    }
}

impl Caller {
    pub(crate) fn read<T>(&self, read: impl FnOnce(&View<'_>) -> Result<T>) -> Result<T> {
        let snapshot = self.catalog.snapshot.read();
        let now = self.catalog.now();
        let credential = self.catalog.authenticate(&snapshot, &self.secret, now)?;
        read(&self.catalog.view(&snapshot, credential.reader(), now))
    }

    pub(crate) fn credential(&self) -> Result<Arc<Credential>> {
        self.catalog.authenticate(&self.catalog.snapshot.read(), &self.secret, self.catalog.now())
    }

    pub(crate) fn identify(
        &self,
    ) -> impl FnOnce(&Snapshot, Time) -> Result<(String, Option<String>)> {
        |snapshot, now| {
            let credential = self.catalog.authenticate(snapshot, &self.secret, now)?;
            match &credential.viewing_as {
                Some(user) => Err(Error::forbidden(format!(
                    "nothing can be changed while you view the catalog as `{user}`"
                ))),
                None => Ok(credential.identity()),
            }
        }
    }

    pub(crate) fn change<T>(&self, work: impl FnOnce(&mut Change<'_>) -> Result<T>) -> Result<T> {
        self.catalog.change(self.identify(), work)
    }

    fn report(
        &self,
        dry_run: bool,
        work: impl FnOnce(&mut Change<'_>) -> Result<()>,
    ) -> Result<Report> {
        let work = |change: &mut Change<'_>| change.reporting(work);
        let report = self.attempt(dry_run, work)?;
        // A report holds the values from before the change.
        self.read_logged("aspect.edit", |view, shown| {
            report.entries.iter().try_for_each(|it| shown.changes(view.state, &it.id, &it.changes))
        })?;
        Ok(report)
    }

    /// Makes a change or, in a dry run, only works it out.
    pub(crate) fn attempt<T>(
        &self,
        dry_run: bool,
        work: impl FnOnce(&mut Change<'_>) -> Result<T>,
    ) -> Result<T> {
        if dry_run { self.catalog.rehearse(self.identify(), work) } else { self.change(work) }
    }

    /// Waits for nothing but the model. Should that fail, keyword search answers.
    pub async fn search(&self, request: &SearchRequest) -> Result<SearchPage> {
        let asked = (self.catalog.loaded_model())
            .and_then(|model| Some((model, search::question(request, self.catalog.now())?)));
        let reading = match &asked {
            Some((model, question)) => model.read(question).await.ok(),
            None => None,
        };
        let model = self.catalog.host.model().filter(|_| asked.is_none() || reading.is_some());
        let (page, asked) = self.read(|view| {
            Ok((
                view.search(request, reading.as_ref(), model)?,
                view.restricted_types_asked(&request.q),
            ))
        })?;
        self.log_search(asked).map(|()| page)
    }

    pub fn vectors(&self, request: &VectorsRequest) -> Result<VectorPage> {
        self.read(|view| view.vectors(request))
    }

    pub fn add_vectors(&self, vectors: &[EntryVector]) -> Result<VectorSummary> {
        self.change(|change| change.add_vectors(vectors))
    }

    pub fn suggest(&self, request: &SuggestRequest) -> Result<Suggestions> {
        let (found, asked) = self
            .read(|view| Ok((view.suggest(request)?, view.restricted_types_asked(&request.q))))?;
        self.log_search(asked).map(|()| found)
    }

    pub fn browse(&self, request: &BrowseRequest) -> Result<BrowsePage> {
        self.read(|view| view.browse(request))
    }

    pub fn entry(&self, id: &EntryId) -> Result<Entry> {
        self.read_logged("aspect.read", |view, shown| {
            let entry = view.entry(id)?;
            shown.entry(view.state, &entry).map(|()| entry)
        })
    }

    pub fn check(&self, request: &CheckRequest) -> Result<Check> {
        self.read(|view| view.check(request))
    }

    pub fn status(&self) -> Result<Status> {
        self.read(|view| {
            view.require_admin("see the catalog's status")?;
            let model = self.catalog.host.model();
            Ok(Status {
                entries: view.sight.entry_count,
                semantic: view.semantic_state(model),
                format: FORMAT,
                segments: view.state.index.segment_count(),
                merging: view.state.index.has_work(),
                wasm_memory_bytes: self.catalog.host.wasm_memory_bytes(),
                model_memory_bytes: model.and_then(|model| model.memory_bytes()),
            })
        })
    }

    /// Applies JSON Lines, whole or not at all.
    /// A line break stands between each piece and the next.
    pub fn import(&self, pieces: &[Vec<u8>]) -> Result<ImportSummary> {
        self.change(|change| change.import(&Vec::from_iter(pieces.iter().map(Vec::as_slice))))
    }

    /// Applies several imports and then moves entries, all at once, and reports on it. An error's
    /// line counts on through the records of each part, and then through the moves.
    pub fn import_and_move(
        &self,
        parts: &[Vec<String>],
        moves: &[(EntryId, EntryId)],
        dry_run: bool,
    ) -> Result<Report> {
        self.report(dry_run, |change| change.import_and_move(parts, moves))
    }

    pub fn edit(&self, request: &Edits) -> Result<Report> {
        let mut skipped = 0;
        let work = |change: &mut Change<'_>| change.edit(request).map(|count| skipped = count);
        let report = self.report(request.dry_run, work)?;
        Ok(Report { skipped, ..report })
    }

    pub fn create(&self, record: EntryRecord) -> Result<()> {
        self.change(|change| change.create(record))
    }

    pub fn move_entry(&self, id: &EntryId, to: &EntryId) -> Result<()> {
        self.change(|change| change.move_entry(id, to))
    }

    pub fn history(&self, id: &EntryId, request: &PageRequest) -> Result<History> {
        self.read_logged("aspect.history", |view, shown| {
            let history = view.history(id, request)?;
            let changes = history.events.iter().flat_map(|event| &event.changes);
            shown.changes(view.state, id, changes).map(|()| history)
        })
    }

    pub fn terms(&self, request: &TermsRequest) -> Result<Terms> {
        self.read(|view| view.terms(request))
    }

    pub fn uses(&self, id: &EntryId, request: &PageRequest) -> Result<Uses> {
        self.read(|view| view.uses(id, request))
    }

    pub fn link_suggestions(&self, request: &LinkSuggestionsRequest) -> Result<LinkSuggestions> {
        self.read(|view| view.link_suggestions(request))
    }

    pub fn types(&self) -> Result<Types> {
        self.read(|view| Ok(view.types()))
    }

    pub fn people(&self, request: &PeopleRequest) -> Result<People> {
        self.read(|view| view.people(request))
    }

    pub fn grants(&self, on: &Resource) -> Result<Grants> {
        self.read(|view| view.grants(on))
    }

    pub fn home(&self) -> Result<Home> {
        self.read(|view| view.home())
    }

    pub fn star(&self, id: &EntryId, starred: bool) -> Result<()> {
        self.change(|change| change.star(id, starred))
    }

    pub fn visit(&self, id: &EntryId) -> Result<()> {
        self.change(|change| change.visit(id))
    }

    pub fn save_search(&self, search: &SavedSearch) -> Result<()> {
        self.change(|change| change.save_search(search))
    }

    pub fn forget_search(&self, name: &str) -> Result<()> {
        self.change(|change| change.forget_search(name))
    }

    pub fn export(&self) -> Export {
        Export::new(self.clone())
    }
}
