//! Asking for access, and getting it: a membership, with an end, of a group that holds the grant.

use std::cmp::Reverse;

use cairn_shared::access::{Principal, REQUEST_GROUP, Role};
use cairn_shared::classification::Classification;
use cairn_shared::glossary::is_vocabulary;
use cairn_shared::task::{Act, Action, NewRequest, Opens, Step, TaskState};
use chrono::TimeDelta;

use super::store::{require_note, tasks_where};
use super::{Matter, Opening, Stored};
use crate::access::{Held, Target, holds_data, holds_restricted, later};
use crate::change::Change;
use crate::credentials::random_text;
use crate::error::{Error, ErrorKind, Result};
use crate::products::Product;
use crate::state::State;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

/// How long before its end the holder of some access is told.
const NOTICE: TimeDelta = TimeDelta::days(7);

pub(crate) fn check_role(role: Role) -> Result<()> {
    match role {
        Role::Viewer | Role::Reader | Role::Writer => Ok(()),
        _ => Err(Error::invalid("use one of: viewer, reader, writer").in_field("role")),
    }
}

fn check_days(days: u32, level: Classification) -> Result<u32> {
    let most = level.most_days();
    let reason = || format!("access to {level} data lasts from 1 to {most} days");
    (1..=most)
        .contains(&days)
        .then_some(days)
        .ok_or_else(|| Error::invalid(reason()).in_field("days"))
}

/// The groups of approved requests that hold a role on an entry.
fn request_groups(state: &State, key: Key, role: Role) -> impl Iterator<Item = &Held> {
    let held = state.grants.on(&Target::Entry(key)).iter().map(AsRef::as_ref);
    held.filter(move |held: &&Held| {
        held.role == role
            && matches!(&held.principal, Principal::Group(id) if id.starts_with(REQUEST_GROUP))
    })
}

impl View<'_> {
    /// The visible entries that a group's grants, or else a grant on `key`, reach.
    fn reached(&self, key: Key, group: Option<&str>) -> Vec<Key> {
        let tops = group.map_or_else(|| vec![key], |group| self.granted_to(group));
        self.visible_in_order(tops.into_iter().flat_map(|top| self.at_or_below(top)))
    }

    fn level_of(&self, keys: &[Key]) -> Classification {
        keys.iter().map(|&key| self.classification(key)).max().unwrap_or_default()
    }

    pub(super) fn opens(&self, task: &Stored, named: usize) -> Result<Opens> {
        let (group, subscribers) = match &task.matter {
            Matter::Access { group, .. } => (group.as_deref(), None),
            Matter::Consent { group, .. } => {
                let (people, group) = (&self.state.people, Principal::Group(group.clone()));
                (None, Some(people.roll(people.users_of(&group, self.now), 0).0))
            }
            _ => (None, None),
        };
        let mut reached = self.reached(task.entry, group);
        let classification = self.level_of(&reached);
        reached.retain(|&key| holds_data(&self.state.tree, key));
        reached.sort_by_cached_key(|&key| Reverse(self.classification(key)));
        Ok(Opens {
            total: reached.len(),
            entries: self.briefs(reached.into_iter().take(named))?,
            classification,
            most_days: classification.most_days(),
            subscribers,
        })
    }

    /// Whether what an approval gave is still in force.
    pub(super) fn is_active(&self, task: &Stored) -> bool {
        let gives = |group: &str| self.granted_to(group).contains(&task.entry);
        match (&task.matter, &task.author) {
            _ if task.state != TaskState::Approved => false,
            (Matter::Access { group: Some(group), expires, .. }, Some(user)) => {
                let is_member = self.state.people.member_until(group, user, self.now).is_some();
                is_member && gives(group) && *expires > Some(self.now)
            }
            (Matter::Consent { group, .. }, _) => gives(group),
            _ => false,
        }
    }
}

impl Change<'_> {
    /// Says the request's id.
    pub(crate) fn request_access(
        &mut self,
        view: &View<'_>,
        request: &NewRequest,
    ) -> Result<String> {
        let NewRequest { on, role, reason, days, group } = request;
        let key = view.find(on).map_err(|error| error.in_field("on"))?;
        check_role(*role)?;
        if *role != Role::Viewer && is_vocabulary(self.state.tree.kind(key)) {
            let reason = "a glossary holds no data; ask for the tables that are linked to a term";
            return Err(Error::invalid(reason).in_field("on"));
        }
        require_note(reason, "why you need it").map_err(|error| error.in_field("reason"))?;
        let (offer, group) = match (Product::load(self.sql, key)?, group) {
            (Some(product), name) => {
                let offered = product.offer(*role, name.as_deref())?;
                (Some(offered.name.clone()), Some(offered.group.clone()))
            }
            (None, None) => (None, None),
            (None, Some(_)) => {
                return Err(
                    Error::invalid("only a data product has access groups").in_field("group")
                );
            }
        };
        let level = view.level_of(&view.reached(key, group.as_deref()));
        let days = check_days(days.unwrap_or(level.usual_days()), level)?;

        let is_the_same = |task: &Stored| {
            task.is_by(&self.actor.user)
                && matches!(&task.matter, Matter::Access { role: r, group: g, .. } if r == role && *g == group)
        };
        if let Some(pending) = Stored::pending_on(self.sql, key)?.into_iter().find(is_the_same) {
            if pending.text != reason.trim() {
                let (ids, note) = (Vec::new(), reason.clone());
                let act = Act { ids, action: Action::Comment, note, days: None, to: None };
                self.act_on(view, &pending.id, &act)?;
            }
            return Ok(pending.id);
        }
        let matter = Matter::Access { role: *role, days, offer, group, expires: None };
        Ok(self.open_task(Opening { entry: key, matter, text: reason, standing: None })?.id)
    }

    /// A group that gives this role on this entry, and nothing else.
    fn request_group(&mut self, key: Key, role: Role) -> Result<String> {
        let State { grants, people, .. } = &self.state;
        let gives_no_more = |held: &&Held| {
            held.expires.is_none()
                && grants.held_by(&held.principal).len() == 1
                && people.direct_groups(&held.principal).is_empty()
        };
        if let Some(held) = request_groups(&self.state, key, role).find(gives_no_more) {
            return Ok(held.principal.id().to_owned());
        }
        let id = format!("{REQUEST_GROUP}{}", random_text::<8>()?);
        self.amend_group(&id, |group| group.name = Some("Approved requests".to_owned()))?;
        let principal = Principal::Group(id.clone());
        self.put_grant(&Held { target: Target::Entry(key), principal, role, expires: None }, true)?;
        Ok(id)
    }

    pub(super) fn approve_request(
        &mut self,
        view: &View<'_>,
        task: &mut Stored,
        act: &Act,
    ) -> Result<()> {
        let (Matter::Access { role, days: asked, group, expires, .. }, Some(user)) =
            (&mut task.matter, &task.author)
        else {
            return Err(Error::storage("a request has no author"));
        };
        if !self.state.people.is_active(user) {
            return Err(Error::new(ErrorKind::Conflict, "its author is disabled; deny it instead"));
        }
        if act.days == Some(0) {
            return Err(Error::invalid("give at least one day").in_field("days"));
        }
        // The data may have been classified higher since it was asked for.
        let mut level = view.level_of(&view.reached(task.entry, group.as_deref()));
        // A product's owner need not see its tables.
        let mut bundled = group.iter().flat_map(|group| view.granted_to(group));
        if bundled.any(|table| holds_restricted(&self.state.tree, table)) {
            level = Classification::Restricted;
        }
        let days = act.days.unwrap_or(*asked).min(*asked).min(level.most_days());
        let until = self.now + TimeDelta::days(days.into());
        let id = match group.clone() {
            Some(offered) => self.require_product_group(offered)?,
            None => self.request_group(task.entry, *role)?,
        };
        self.amend_group(&id, |group| {
            let end = group.members.entry(Principal::User(user.clone())).or_insert(Some(until));
            *end = later(*end, Some(until));
        })?;
        (*group, *expires) = (Some(id), Some(until));
        task.state = TaskState::Approved;
        task.remind = Some(until - NOTICE).filter(|&notice| notice > self.now);
        self.step(task, Step::Approved, &act.note)
    }

    /// Takes a user out of a group, and ends the approvals on `key` that put them there.
    pub(crate) fn end_membership(
        &mut self,
        key: Key,
        group: &str,
        user: &str,
        step: Step,
        note: &str,
    ) -> Result<()> {
        let member = Principal::User(user.to_owned());
        if self.state.people.groups().contains_key(group) {
            self.amend_group(group, |group| _ = group.members.remove(&member))?;
        }
        let approved = tasks_where!("author = ? AND +entry = ? AND state = 'approved'");
        for mut task in Stored::all(self.sql, approved, params![user, key])? {
            if let Matter::Access { group: Some(given), expires, .. } = &mut task.matter
                && given == group
                && *expires > Some(self.now)
            {
                *expires = Some(self.now);
                self.close_task(&mut task, TaskState::Approved, step, note)?;
            }
        }
        Ok(())
    }

    pub(crate) fn revoke_request(
        &mut self,
        view: &View<'_>,
        key: Key,
        role: Role,
        user: &str,
    ) -> Result<()> {
        request_groups(view.state, key, role).try_for_each(|held| {
            self.end_membership(key, held.principal.id(), user, Step::Revoked, "")
        })
    }

    /// An author no longer wants what they were given.
    pub(super) fn give_up(&mut self, task: &Stored, note: &str) -> Result<()> {
        match (&task.matter, &task.author) {
            (Matter::Access { group: Some(group), .. }, Some(user)) => {
                self.end_membership(task.entry, group, user, Step::Withdrawn, note)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn note_consent_withdrawn(&mut self, key: Key, group: &str) -> Result<()> {
        let approved = tasks_where!("entry = ? AND state = 'approved' ORDER BY key");
        let gave_it =
            |task: &Stored| matches!(&task.matter, Matter::Consent { group: g, .. } if g == group);
        let consent = Stored::all(self.sql, approved, params![key])?.into_iter().rfind(gave_it);
        consent.map_or(Ok(()), |task| self.step(&task, Step::Revoked, ""))
    }
}
