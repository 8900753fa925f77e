//! Writing the data access log. An answer that shows restricted values leaves only once its records
//! are stored.

use std::collections::BTreeSet;
use std::sync::Arc;

use cairn_shared::edit::{Field, FieldChange};
use cairn_shared::entry::{Column, Entry};
use cairn_shared::id::EntryId;
use cairn_shared::log::AccessOutcome;
use parking_lot::Mutex;

use crate::caller::Caller;
use crate::catalog::Catalog;
use crate::credentials::Credential;
use crate::error::Result;
use crate::state::State;
use crate::store::params;
use crate::view::View;

/// One record, without who and when.
pub(crate) struct Access {
    pub action: &'static str,
    pub target: String,
    pub detail: String,
    pub outcome: AccessOutcome,
}

/// The restricted aspects that one answer shows: a record for each entry.
pub(crate) struct Shown {
    action: &'static str,
    accesses: Vec<Access>,
}

/// The records of a [`Caller::deferring`].
pub(crate) type Withheld = Arc<Mutex<Vec<Access>>>;

impl Shown {
    pub fn new(action: &'static str) -> Self {
        Self { action, accesses: Vec::new() }
    }

    /// Notes that an entry's aspects of these types are shown.
    pub fn aspects<'a>(
        &mut self,
        state: &State,
        id: impl FnOnce() -> Result<EntryId>,
        kinds: impl IntoIterator<Item = &'a String>,
    ) -> Result<()> {
        let is_restricted = |kind: &&str| {
            state.aspect_types.get(*kind).is_some_and(|it| it.restricted == Some(true))
        };
        let kinds: BTreeSet<_> =
            kinds.into_iter().map(String::as_str).filter(is_restricted).collect();
        if !kinds.is_empty() {
            let (target, detail) = (id()?.to_string(), Vec::from_iter(kinds).join(", "));
            let outcome = AccessOutcome::Allowed;
            self.accesses.push(Access { action: self.action, target, detail, outcome });
        }
        Ok(())
    }

    pub fn entry(&mut self, state: &State, entry: &Entry) -> Result<()> {
        let mut kinds: Vec<&String> = entry.aspects.keys().collect();
        let mut pending: Vec<&Column> = entry.columns.iter().collect();
        while let Some(column) = pending.pop() {
            kinds.extend(column.aspects.keys());
            pending.extend(&column.fields);
        }
        self.aspects(state, || Ok(entry.id.clone()), kinds)
    }

    pub fn changes<'a>(
        &mut self,
        state: &State,
        id: &EntryId,
        changes: impl IntoIterator<Item = &'a FieldChange>,
    ) -> Result<()> {
        let kinds = changes.into_iter().filter_map(|change| match &change.field {
            Field::Aspect(kind) => Some(kind),
            _ => None,
        });
        self.aspects(state, || Ok(id.clone()), kinds)
    }
}

impl Catalog {
    /// Must not be called while the snapshot is held: a change may be waiting for it to commit.
    pub(crate) fn log_access(&self, credential: &Credential, accesses: &[Access]) -> Result<()> {
        if accesses.is_empty() {
            return Ok(());
        }
        let ((user, issued_by), viewing_as) = (credential.identity(), &credential.viewing_as);
        let aside = viewing_as.as_ref().map(|user| format!(" (viewing as {user})"));
        self.host.side_transaction(&mut |sql| {
            let now = self.now();
            accesses.iter().try_for_each(|Access { action, target, detail, outcome }| {
                let detail = format!("{detail}{}", aside.as_deref().unwrap_or_default());
                sql.execute(
                    "INSERT INTO data_access VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                    params![
                        now,
                        &user,
                        issued_by.as_ref(),
                        *action,
                        target,
                        &detail,
                        outcome.as_str()
                    ],
                )
            })
        })?;
        self.nudge_webhooks();
        Ok(())
    }
}

impl Caller {
    /// A read that notes the restricted values in its answer. If they cannot be logged, it fails.
    pub(crate) fn read_logged<T>(
        &self,
        action: &'static str,
        read: impl FnOnce(&View<'_>, &mut Shown) -> Result<T>,
    ) -> Result<T> {
        let mut shown = Shown::new(action);
        let answer = self.read(|view| read(view, &mut shown))?;
        self.log(shown)?;
        Ok(answer)
    }

    fn log(&self, Shown { accesses, .. }: Shown) -> Result<()> {
        match &self.withheld {
            _ if accesses.is_empty() => {}
            Some(withheld) => withheld.lock().extend(accesses),
            None => self.catalog.log_access(&*self.credential()?, &accesses)?,
        }
        Ok(())
    }

    /// The same caller, for an answer that is made of many reads. What they show is logged only by
    /// [`Self::log_as`], so an answer that holds no aspects leaves that call out.
    pub fn deferring(&self) -> Self {
        let mut caller = self.clone();
        caller.withheld = Some(Withheld::default());
        caller
    }

    /// Logs in one transaction what a [`Self::deferring`] caller has been shown.
    pub fn log_as(&self, action: &'static str) -> Result<()> {
        let withheld = self.withheld.as_ref().map(|withheld| std::mem::take(&mut *withheld.lock()));
        let mut targets = BTreeSet::new();
        let accesses =
            withheld.into_iter().flatten().filter(|it| targets.insert(it.target.clone()));
        let accesses: Vec<_> = accesses.map(|access| Access { action, ..access }).collect();
        self.catalog.log_access(&*self.credential()?, &accesses)
    }
}
