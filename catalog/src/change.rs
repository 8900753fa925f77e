//! One change in progress: a transaction, and a private copy of the state to go with it.

use std::fmt::Display;
use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::access::Role;
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::record::ImportSummary;
use hashbrown::{HashMap, HashSet};

use crate::access::{Actor, Target};
use crate::editing::Reporter;
use crate::error::{Error, ErrorKind, Result};
use crate::host::Sql;
use crate::index::{Indexer, Job};
use crate::state::State;
use crate::tree::{Key, Tree};

/// Each feature adds its writes to this type.
pub(crate) struct Change<'a> {
    pub sql: &'a dyn Sql,
    pub state: State,
    pub actor: Actor,
    pub issued_by: Option<String>,
    pub now: Time,
    /// The entries whose stored form this change has replaced.
    pub rewritten: HashSet<Key>,
    pub owners_changed: bool,
    /// For the entries that were granted on: whether they hold Restricted data.
    pub restricted: HashMap<Key, bool>,
    /// Present while the caller wants to be told what changed.
    pub reporter: Option<Reporter>,
    /// Rights are judged by the grants from before the change, so its order does not matter.
    before: &'a State,
    is_admin: bool,
    indexer: Indexer,
}

pub(crate) struct Finished {
    pub state: State,
    pub rewritten: HashSet<Key>,
    pub owners_changed: bool,
}

/// What a record did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Created,
    Updated,
    Unchanged,
    Deleted,
}

impl Outcome {
    pub fn count(self, summary: &mut ImportSummary) {
        *match self {
            Self::Created => &mut summary.created,
            Self::Updated => &mut summary.updated,
            Self::Unchanged => &mut summary.unchanged,
            Self::Deleted => &mut summary.deleted,
        } += 1;
        summary.records += 1;
    }

    pub fn of<T: PartialEq + ?Sized>(before: Option<&T>, after: Option<&T>) -> Self {
        match (before, after) {
            _ if before == after => Self::Unchanged,
            (None, _) => Self::Created,
            (_, None) => Self::Deleted,
            _ => Self::Updated,
        }
    }
}

/// Checks a short text that names something.
pub(crate) fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty() {
        Err(Error::invalid("this cannot be empty"))
    } else if name.contains(char::is_control) {
        Err(Error::invalid("this cannot hold line breaks or other control characters"))
    } else {
        check_length(name)
    }
}

pub(crate) fn check_length(text: &str) -> Result<()> {
    if text.len() > limits::NAME_BYTES {
        return Err(Error::invalid(format!("this is longer than {} bytes", limits::NAME_BYTES)));
    }
    Ok(())
}

pub(crate) fn check_count(count: usize, field: &str) -> Result<()> {
    if count > limits::AT_ONCE {
        let reason = format!("a request takes at most {}", limits::AT_ONCE);
        return Err(Error::new(ErrorKind::TooLarge, reason).in_field(field));
    }
    Ok(())
}

impl<'a> Change<'a> {
    pub fn new(
        sql: &'a dyn Sql,
        before: &'a State,
        actor: Actor,
        issued_by: Option<String>,
        now: Time,
    ) -> Self {
        Self {
            sql,
            state: before.clone(),
            is_admin: actor.is_admin(before, now),
            actor,
            issued_by,
            now,
            indexer: Indexer::default(),
            rewritten: HashSet::new(),
            owners_changed: false,
            restricted: HashMap::new(),
            reporter: None,
            before,
        }
    }

    pub fn finish(mut self) -> Result<Finished> {
        self.state.index.add_runs(self.sql, self.indexer.finish()?)?;
        if !Arc::ptr_eq(&self.state.tree, &self.before.tree) {
            Arc::make_mut(&mut self.state.tree).save(self.sql, &self.before.tree)?;
        }
        self.state.signs.save(self.sql, &self.before.signs)?;
        let Self { state, rewritten, owners_changed, .. } = self;
        Ok(Finished { state, rewritten, owners_changed })
    }

    pub fn index(&mut self, job: Job) -> Result<()> {
        self.state.index.add_runs(self.sql, self.indexer.take(job)?)
    }

    pub fn tree_mut(&mut self) -> &mut Tree {
        Arc::make_mut(&mut self.state.tree)
    }

    /// Whether the node was made by this change, and so has nothing stored yet.
    pub fn is_new(&self, key: Key) -> bool {
        key as usize >= self.before.tree.len()
    }

    pub fn has_rewritten(&self, key: Key) -> bool {
        self.rewritten.contains(&key)
    }

    pub fn is_admin(&self) -> bool {
        self.is_admin
    }

    /// For work on an entry that this change makes, and on which no earlier grant can give a right.
    pub fn as_admin<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let was_admin = std::mem::replace(&mut self.is_admin, true);
        let outcome = work(self);
        self.is_admin = was_admin;
        outcome
    }

    pub fn may(&self, role: Role, target: &Target) -> bool {
        let (tree, principals) = (&self.state.tree, &self.actor.principals);
        (self.is_admin && Role::Admin.includes(role))
            || self.before.grants.decide(tree, principals, role, target, self.now).is_some()
    }

    pub fn require(&self, role: Role, target: &Target, to: impl Display) -> Result<()> {
        let refusal = || Error::forbidden(format!("you need the role `{role}` to {to}"));
        self.may(role, target).then_some(()).ok_or_else(refusal)
    }

    pub fn require_admin(&self, to: &str) -> Result<()> {
        self.is_admin
            .then_some(())
            .ok_or_else(|| Error::forbidden(format!("only an admin may {to}")))
    }

    pub fn sees(&self, key: Key) -> bool {
        self.state.tree.node(key).is_entry() && self.may(Role::Viewer, &Target::Entry(key))
    }

    pub fn sees_aspect_type(&self, id: &str) -> bool {
        if self.is_admin {
            return self.state.aspect_types.contains_key(id);
        }
        self.actor.sees_aspect_type(self.before, id, self.now)
    }

    /// The error for a name that leads nowhere. Nothing is hidden from an admin, so for them it
    /// is plain bad input.
    pub fn unknown(&self, what: &str) -> Error {
        if self.is_admin {
            return Error::invalid(format!("there is no such {what}; import its record first"));
        }
        Error::not_found(what)
    }

    pub fn existing(&self, id: &EntryId) -> Result<Key> {
        self.state.tree.find(id).filter(|&key| self.sees(key)).ok_or_else(|| self.unknown("entry"))
    }
}
