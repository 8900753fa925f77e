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
    pub(super) fn grant_setup(&mut self, source: &StoredSource, top: Key) -> Result<()> {
        for role in source.roles() {
            // A group may have been deleted since.
            if self.state.people.knows(role.0) {
                self.put_grant(&lasting(top, role), true)?;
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
        let dropped = Vec::from_iter(before.roles().filter(|&r| source.roles().all(|it| it != r)));
        for top in self.sql.all(tops, params![name], |row| row.integer())? {
            let others = "SELECT record FROM reported JOIN sources ON name = source \
                          WHERE entry = ? AND source != ? AND top";
            let others: Vec<StoredSource> =
                self.sql.all(others, params![top, name], |r| r.json())?;
            for &role in &dropped {
                if others.iter().flat_map(StoredSource::roles).all(|other| other != role) {
                    self.put_grant(&lasting(top, role), false)?;
                }
            }
            self.grant_setup(&source, top)?;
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
