//! Who may find a source's entries and who owns them: ordinary grants, on its outermost entries.

use cairn_shared::access::{Principal, Role};
use cairn_shared::limits;
use cairn_shared::source::Setup;

use super::registry::StoredSource;
use crate::access::{Held, Target};
use crate::change::{Change, Outcome};
use crate::error::{Error, Result};
use crate::store::params;
use crate::tree::Key;

impl StoredSource {
    fn roles(&self) -> impl Iterator<Item = (&Principal, Role)> {
        let viewers = self.viewers.iter().map(|viewer| (viewer, Role::Viewer));
        viewers.chain(self.owners.iter().map(|owner| (owner, Role::Owner)))
    }
}

fn lasting(top: Key, (principal, role): (&Principal, Role)) -> Held {
    Held { target: Target::Entry(top), principal: principal.clone(), role, expires: None }
}

impl Change<'_> {
    fn is_given_by_a_setup(&self, top: Key, (principal, role): (&Principal, Role)) -> Result<bool> {
        let statement = "SELECT 1 FROM setup_grants WHERE entry = ? AND principal = ? AND role = ?";
        Ok(self
            .sql
            .one(statement, params![top, &principal.to_string(), role.as_str()], |_| Ok(()))?
            .is_some())
    }

    /// Gives an entry the grants of a source's set-up if it `is_top`, and takes the others away. A
    /// grant that a person has made, or revoked, stays so.
    pub(super) fn fit_setup(
        &mut self,
        source: &StoredSource,
        key: Key,
        is_top: bool,
    ) -> Result<()> {
        let wanted = Vec::from_iter(source.roles().filter(|_| is_top));
        let given = "SELECT principal, role FROM setup_grants WHERE entry = ? AND source = ?";
        let given: Vec<(Principal, Role)> =
            self.sql
                .all(given, params![key, &source.name], |row| Ok((row.parsed()?, row.parsed()?)))?;
        let given = Vec::from_iter(given.iter().map(|(principal, role)| (principal, *role)));
        for &role in given.iter().filter(|role| !wanted.contains(role)) {
            self.sql.execute(
                "DELETE FROM setup_grants WHERE entry = ? AND principal = ? AND role = ? AND source = ?",
                params![key, &role.0.to_string(), role.1.as_str(), &source.name],
            )?;
            if !self.is_given_by_a_setup(key, role)? {
                self.put_grant(&lasting(key, role), false)?;
            }
        }
        for &role in wanted.iter().filter(|role| !given.contains(role)) {
            let is_a_persons = self.state.grants.find(&lasting(key, role)).is_some()
                && !self.is_given_by_a_setup(key, role)?;
            // A group may have been deleted since.
            if !is_a_persons && self.state.people.knows(role.0) {
                self.sql.execute(
                    "INSERT OR IGNORE INTO setup_grants VALUES (?, ?, ?, ?)",
                    params![key, &role.0.to_string(), role.1.as_str(), &source.name],
                )?;
                self.put_grant(&lasting(key, role), true)?;
            }
        }
        Ok(())
    }

    fn check_principals(&self, principals: &[Principal]) -> Result<()> {
        if principals.len() > limits::SOURCE_PRINCIPALS {
            let most = limits::SOURCE_PRINCIPALS;
            return Err(Error::invalid(format!("name at most {most}; a group can hold more")));
        }
        if let Some(managed) = principals.iter().find(|principal| principal.is_managed()) {
            return Err(Error::invalid(format!("`{managed}` gets its access by approval alone")));
        }
        principals.iter().try_for_each(|principal| self.require_known(principal))
    }

    pub(super) fn set_up(&mut self, name: &str, setup: Setup) -> Result<()> {
        let Setup { viewers, owners, approve } = setup;
        self.check_principals(&viewers).map_err(|error| error.in_field("viewers"))?;
        self.check_principals(&owners).map_err(|error| error.in_field("owners"))?;
        let before = StoredSource::load(self.sql, name)?;
        let mut source = StoredSource { viewers, owners, is_set_up: true, ..before.clone() };
        source.wanted.retain(|wanted| !approve.iter().any(|area| wanted.is_within(area)));
        source.areas.retain(|old| !approve.iter().any(|area| old.is_within(area)));
        source.areas.extend(approve.iter().cloned());
        if source.areas.len() > limits::SOURCE_AREAS {
            let reason = format!("a source has at most {} areas", limits::SOURCE_AREAS);
            return Err(Error::invalid(reason).in_field("approve"));
        }
        source.save(self.sql)?;

        let tops = "SELECT entry FROM reported WHERE source = ? AND top";
        for top in self.sql.all(tops, params![name], |row| row.integer())? {
            self.fit_setup(&source, top, true)?;
        }
        let roles = source.roles().map(|(principal, role)| format!("{role} {principal}"));
        let detail =
            Vec::from_iter(roles.chain(approve.iter().map(|id| format!("may write {id}"))));
        let outcome = Outcome::of(Some(&before), Some(&source));
        self.audit("source", outcome, None, &source.audit_target(), &detail.join(", "))?;
        if !approve.is_empty() && source.runner.is_some() {
            self.queue_crawl(&source, false, Some(self.actor.user.clone()))?;
        }
        Ok(())
    }

    pub(super) fn pause(&mut self, name: &str, paused: bool) -> Result<()> {
        let source = StoredSource { paused, ..StoredSource::load(self.sql, name)? };
        source.save(self.sql)?;
        let detail = if paused { "paused" } else { "resumed" };
        self.audit("source", Outcome::Updated, None, &source.audit_target(), detail)
    }
}
