//! What a caller can ask about tasks, reviews, products and access.

use cairn_shared::explain::{Access, Effects, GrantChanges, HandOver, HandedOver};
use cairn_shared::id::EntryId;
use cairn_shared::product::{
    Bundle, Contract, ContractReport, Listing, Listings, ListingsRequest, NewProduct,
};
use cairn_shared::review::{Review, Verdicts};
use cairn_shared::task::{
    Act, Action, Decision, NewRequest, NewTask, Notifications, Task, Tasks, TasksRequest,
};

use crate::caller::Caller;
use crate::catalog::Catalog;
use crate::change::Change;
use crate::error::Result;
use crate::view::View;

impl Catalog {
    /// Gives a change its actor's view of the entries and grants from before it. Only the view's
    /// SQL shows what the change has written.
    pub(crate) fn with_view<T>(
        &self,
        change: &mut Change<'_>,
        work: impl FnOnce(&mut Change<'_>, &View<'_>) -> Result<T>,
    ) -> Result<T> {
        let snapshot = self.snapshot.read();
        let view = View { sql: change.sql, ..self.view(&snapshot, &change.actor.user, change.now) };
        work(change, &view)
    }
}

impl Caller {
    pub(crate) fn govern<T>(
        &self,
        dry_run: bool,
        work: impl FnOnce(&mut Change<'_>, &View<'_>) -> Result<T>,
    ) -> Result<T> {
        self.attempt(dry_run, |change| self.catalog.with_view(change, work))
    }

    pub fn request_access(&self, request: &NewRequest) -> Result<Task> {
        self.govern(false, |change, view| view.task(&change.request_access(view, request)?))
    }

    pub fn open_task(&self, request: &NewTask) -> Result<Task> {
        self.govern(false, |change, view| view.task(&change.ask_stewards(view, request)?))
    }

    pub fn decide(&self, id: &str, action: Action, decision: &Decision) -> Result<Task> {
        let Decision { note, days } = decision.clone();
        let act = Act { ids: Vec::new(), action, note, days, to: None };
        self.govern(false, |change, view| change.act_on(view, id, &act))?;
        self.task(id)
    }

    pub fn act(&self, act: &Act) -> Result<()> {
        self.govern(false, |change, view| change.act(view, act))
    }

    pub fn task(&self, id: &str) -> Result<Task> {
        self.read(|view| view.task(id))
    }

    pub fn tasks(&self, request: &TasksRequest) -> Result<Tasks> {
        self.read(|view| view.tasks(request))
    }

    pub fn notifications(&self) -> Result<Notifications> {
        self.read(|view| view.notifications())
    }

    pub fn read_notifications(&self) -> Result<()> {
        self.change(|change| change.read_notifications())
    }

    pub fn review(&self, id: &str) -> Result<Review> {
        self.read(|view| view.review(id))
    }

    pub fn give_verdicts(&self, id: &str, verdicts: &Verdicts) -> Result<()> {
        self.govern(false, |change, view| change.give_verdicts(view, id, verdicts))
    }

    pub fn access(&self, id: &EntryId) -> Result<Access> {
        self.read(|view| view.access(id))
    }

    pub fn change_grants(&self, changes: &GrantChanges) -> Result<Effects> {
        self.govern(changes.dry_run, |change, view| change.change_grants(view, &changes.grants))
    }

    pub fn hand_over(&self, leaver: &str, request: &HandOver) -> Result<HandedOver> {
        self.govern(request.dry_run, |change, view| change.hand_over(view, leaver, request))
    }

    pub fn listings(&self, request: &ListingsRequest) -> Result<Listings> {
        self.read(|view| view.listings(request))
    }

    pub fn listing(&self, id: &EntryId) -> Result<Listing> {
        self.read(|view| view.listing(id))
    }

    pub fn create_product(&self, request: &NewProduct) -> Result<EntryId> {
        self.govern(false, |change, view| change.create_product(view, request))
    }

    pub fn import_contract(&self, contract: Contract, dry_run: bool) -> Result<ContractReport> {
        self.govern(dry_run, |change, view| change.import_contract(view, contract))
    }

    pub fn bundle(&self, id: &EntryId, bundle: &Bundle) -> Result<()> {
        self.govern(false, |change, view| change.bundle(view, id, bundle))
    }
}
