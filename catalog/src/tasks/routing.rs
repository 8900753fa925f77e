//! Who may decide a task, and in whose inbox it lies.

use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::access::{Principal, Role};
use cairn_shared::explain::DelegationRecord;
use cairn_shared::task::TaskState;

use super::{Matter, Stored};
use crate::access::{Actor, Target, in_force};
use crate::change::{Change, Outcome};
use crate::error::Result;
use crate::state::State;
use crate::store::params;
use crate::tree::Key;

#[derive(Clone, Copy)]
pub(crate) struct Routing<'a> {
    pub state: &'a State,
    pub now: Time,
}

impl<'a> Routing<'a> {
    /// Those with a role by a grant on this very node, who stand for anyone besides `except`.
    fn holders(self, key: Key, role: Role, except: Option<&str>) -> Vec<&'a Principal> {
        let is_someone = |principal: &&Principal| {
            self.state.people.users_of(principal, self.now).any(|user| Some(user) != except)
        };
        let held = self.state.grants.on(&Target::Entry(key)).iter();
        let held = held.filter(|held| held.role == role && in_force(held.expires, self.now));
        held.map(|held| &held.principal).filter(is_someone).collect()
    }

    /// For each node on the way up that has any, the holders of the first of `roles` that has any.
    fn levels(
        self,
        key: Key,
        roles: &[Role],
        except: Option<&str>,
    ) -> impl Iterator<Item = Vec<&'a Principal>> {
        self.state.tree.upward(key).filter_map(move |at| {
            roles.iter().map(|&role| self.holders(at, role, except)).find(|found| !found.is_empty())
        })
    }

    pub fn nearest_owners(
        self,
        key: Key,
        except: Option<&str>,
        levels: usize,
    ) -> Vec<&'a Principal> {
        distinct(self.levels(key, &[Role::Owner], except).take(levels).flatten())
    }

    /// Where an owner lets stewards decide. An owner further up cannot, for one who is nearer.
    pub fn delegation(self, key: Key) -> Option<Key> {
        for at in self.state.tree.upward(key) {
            if self.state.delegations.contains(&at) {
                return Some(at);
            }
            let mut held = self.state.grants.on(&Target::Entry(at)).iter();
            if held.any(|held| held.role == Role::Owner && in_force(held.expires, self.now)) {
                break;
            }
        }
        None
    }

    fn role_to_decide(self, task: &Stored) -> Role {
        match task.matter {
            Matter::Question | Matter::Proposal(_) => Role::Steward,
            Matter::Access { .. } if self.delegation(task.entry).is_some() => Role::Steward,
            _ => Role::Owner,
        }
    }

    /// Nobody decides what they asked for themselves.
    pub fn may_decide(self, actor: &Actor, task: &Stored) -> bool {
        let role = self.role_to_decide(task);
        !task.is_by(&actor.user)
            && actor.grant(self.state, role, &task.target(), self.now).is_some()
            && task.upstream().is_none_or(|upstream| self.sees(actor, upstream))
    }

    fn sees(self, actor: &Actor, key: Key) -> bool {
        actor.grant(self.state, Role::Viewer, &Target::Entry(key), self.now).is_some()
    }

    /// The nearest who may decide, and the next up once it is escalated. The admins come last.
    pub fn deciders(self, task: &Stored) -> Vec<Principal> {
        let (author, wanted) = (task.author.as_deref(), 1 + usize::from(task.escalated));
        let may_decide =
            |user: &&String| self.may_decide(&Actor::new(self.state, user, self.now), task);
        let assignee = task.assignee.as_ref().filter(may_decide).cloned().map(Principal::User);
        if let Some(assignee) = assignee.clone().filter(|_| !task.escalated) {
            return vec![assignee];
        }
        let roles: &[Role] = match task.matter {
            Matter::Question | Matter::Proposal(_) => &[Role::Steward, Role::Owner],
            _ => &[Role::Owner],
        };
        let admins = self.levels(task.entry, &[Role::Admin], author);
        let sees_all = |who: &&Principal| {
            task.upstream().is_none_or(|key| self.sees(&Actor::of(self.state, who, self.now), key))
        };
        let levels = self.levels(task.entry, roles, author).chain(admins);
        let levels = levels.map(|level| Vec::from_iter(level.into_iter().filter(sees_all)));
        let nearest = levels.filter(|level| !level.is_empty()).take(wanted).flatten();
        let is_delegated =
            matches!(task.matter, Matter::Access { .. }) && self.delegation(task.entry).is_some();
        let stewards = self.levels(task.entry, &[Role::Steward], author).take(is_delegated.into());
        let found = distinct(nearest.chain(stewards.flatten()));
        let others = found.into_iter().filter(|&found| Some(found) != assignee.as_ref()).cloned();
        assignee.iter().cloned().chain(others).collect()
    }

    pub fn is_in_inbox(self, actor: &Actor, task: &Stored) -> bool {
        match task.state {
            TaskState::Waiting => task.is_by(&actor.user),
            TaskState::Open => {
                self.may_decide(actor, task)
                    && self.deciders(task).iter().any(|one| actor.principals.contains(one))
            }
            _ => false,
        }
    }
}

fn distinct<'a>(principals: impl Iterator<Item = &'a Principal>) -> Vec<&'a Principal> {
    let mut seen = hashbrown::HashSet::new();
    principals.filter(|&principal| seen.insert(principal)).collect()
}

impl Change<'_> {
    pub(crate) fn apply_delegation(&mut self, record: &DelegationRecord) -> Result<Outcome> {
        let DelegationRecord { on, delete } = record;
        let key = self.existing(on).map_err(|error| error.in_field("on"))?;
        self.require(Role::Owner, &Target::Entry(key), format_args!("delegate on `{on}`"))?;
        let outcome = Outcome::of(self.state.delegations.get(&key), (!delete).then_some(&key));
        let delegations = Arc::make_mut(&mut self.state.delegations);
        if *delete {
            delegations.remove(&key);
            self.sql.execute("DELETE FROM delegations WHERE entry = ?", params![key])?;
        } else {
            delegations.insert(key);
            self.sql.execute("INSERT OR REPLACE INTO delegations VALUES (?)", params![key])?;
        }
        self.audit("delegation", outcome, None, &on.to_string(), "")?;
        Ok(outcome)
    }
}
