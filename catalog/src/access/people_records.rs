//! Applying `user` and `group` records.

use std::collections::BTreeMap;
use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::access::{EVERYONE, FIRST_ADMIN, Principal, Role};
use cairn_shared::admin::PROVIDER_PREFIX;
use cairn_shared::record::{GroupRecord, Member, UserRecord};
use cairn_shared::source::RUNNER_PREFIX;

use super::people::{Group, User};
use crate::change::{Change, Outcome, check_name};
use crate::error::{Error, Result};
use crate::store::{as_stored, params};

type Members = BTreeMap<Principal, Option<Time>>;

fn check_identity(id: &str, name: Option<&str>) -> Result<()> {
    check_name(id).map_err(|error| error.in_field("id"))?;
    if id.starts_with("user:") || id.starts_with("group:") {
        return Err(Error::invalid("leave out the `user:` or `group:` here").in_field("id"));
    }
    if id.starts_with(RUNNER_PREFIX) {
        return Err(Error::invalid(format!("`{RUNNER_PREFIX}` is for runners")).in_field("id"));
    }
    name.filter(|name| !name.is_empty()).map_or(Ok(()), check_name).map_err(|e| e.in_field("name"))
}

/// A name that is left out stays, and an empty one is cleared.
fn renamed(given: Option<String>, before: Option<&String>) -> Option<String> {
    given.or_else(|| before.cloned()).filter(|name| !name.is_empty())
}

fn read_members(given: Vec<Member>) -> Result<Members> {
    let mut members = Members::new();
    for (index, member) in given.into_iter().enumerate() {
        let (principal, expires) = match member {
            Member::Lasting(principal) => (principal, None),
            Member::Expiring { principal, expires } => (principal, Some(as_stored(expires))),
        };
        check_name(principal.id()).map_err(|error| error.in_field(format!("members[{index}]")))?;
        // Listed twice, a member stays for the longer time.
        let listed = members.entry(principal).or_insert(expires);
        *listed = listed.zip(expires).map(|(first, second)| first.max(second));
    }
    Ok(members)
}

impl Change<'_> {
    pub(crate) fn apply_user(&mut self, record: UserRecord) -> Result<Outcome> {
        self.require_admin("change users")?;
        self.put_user(record)
    }

    /// The caller has checked the right to.
    pub(crate) fn put_user(&mut self, record: UserRecord) -> Result<Outcome> {
        let UserRecord { id, name, disabled, service } = record;
        check_identity(&id, name.as_deref())?;
        let before = self.state.people.users.get(&id);
        let user = User {
            name: renamed(name, before.and_then(|user| user.name.as_ref())),
            disabled: disabled.or(before.map(|user| user.disabled)).unwrap_or(false),
            service: service.or(before.map(|user| user.service)).unwrap_or(false),
        };
        if (user.disabled || user.service) && id == FIRST_ADMIN {
            let reason =
                "the first admin is the way back into a catalog, and must be able to sign in";
            return Err(Error::invalid(reason).in_field(if user.disabled {
                "disabled"
            } else {
                "service"
            }));
        }
        let outcome = Outcome::of(before, Some(&user));
        if outcome != Outcome::Unchanged {
            let row =
                params![&id, user.name.as_ref(), u32::from(user.disabled), u32::from(user.service)];
            self.sql.execute("INSERT OR REPLACE INTO users VALUES (?, ?, ?, ?)", row)?;
            if user.disabled {
                self.sql.execute("DELETE FROM credentials WHERE user = ?", params![&id])?;
            } else if user.service {
                self.end_sessions_of(&id)?;
            }
            let detail = if user.disabled { "disabled" } else { "" };
            self.audit("user", outcome, None, &format!("user:{id}"), detail)?;
            self.note_renaming(&Principal::User(id.clone()));
            Arc::make_mut(&mut self.state.people).users.insert(id, user);
        }
        Ok(outcome)
    }

    pub(crate) fn apply_group(&mut self, record: GroupRecord) -> Result<Outcome> {
        self.require_admin("change groups")?;
        let GroupRecord { id, name, members, delete } = record;
        check_identity(&id, name.as_deref())?;
        if id == EVERYONE {
            let reason = "`everyone` is built in, and always holds every signed-in user";
            return Err(Error::invalid(reason).in_field("id"));
        }
        if delete {
            return self.delete_group(&id);
        }
        let before = self.state.people.groups().get(&id);
        let members = members.map(read_members).transpose()?;
        let group = Group {
            name: renamed(name, before.and_then(|group| group.name.as_ref())),
            members: members.or_else(|| before.map(|g| g.members.clone())).unwrap_or_default(),
        };
        self.put_group(&id, Some(group))
    }

    /// Ends a group's grants and memberships, so a later group of the same name starts with none.
    pub(crate) fn delete_group(&mut self, id: &str) -> Result<Outcome> {
        let principal = Principal::Group(id.to_owned());
        for outer in self.state.people.direct_groups(&principal).to_vec() {
            if let Some(mut group) = self.state.people.groups().get(&outer).map(|g| Group::clone(g))
            {
                group.members.remove(&principal);
                self.put_group(&outer, Some(group))?;
            }
        }
        for held in self.state.grants.held_by(&principal).to_vec() {
            self.put_grant(&held, false)?;
        }
        self.drop_from_row_policies(&principal)?;
        self.put_group(id, None)
    }

    /// Changes a group, or makes it. The caller has checked the right to.
    pub(crate) fn amend_group(
        &mut self,
        id: &str,
        amend: impl FnOnce(&mut Group),
    ) -> Result<Outcome> {
        let before = self.state.people.groups().get(id);
        let mut group = before.map(|group| Group::clone(group)).unwrap_or_default();
        amend(&mut group);
        self.put_group(id, Some(group))
    }

    fn put_group(&mut self, id: &str, group: Option<Group>) -> Result<Outcome> {
        let before = self.state.people.groups().get(id).cloned();
        let outcome = Outcome::of(before.as_deref(), group.as_ref());
        if outcome == Outcome::Unchanged {
            return Ok(outcome);
        }
        match &group {
            Some(group) => {
                let row = params![id, group.name.as_ref()];
                self.sql.execute("INSERT OR REPLACE INTO groups VALUES (?, ?)", row)?;
            }
            None => self.sql.execute("DELETE FROM groups WHERE id = ?", params![id])?,
        }
        let target = format!("group:{id}");
        self.audit("group", outcome, None, &target, "")?;
        let nobody = Members::new();
        let old = before.as_ref().map_or(&nobody, |group| &group.members);
        let new = group.as_ref().map_or(&nobody, |group| &group.members);
        for member in old.keys().chain(new.keys().filter(|member| !old.contains_key(member))) {
            let (text, expires) = (member.to_string(), new.get(member));
            let outcome = Outcome::of(old.get(member), expires);
            let is_self_added = self.is_own(member) && !id.starts_with(PROVIDER_PREFIX);
            match expires {
                _ if outcome == Outcome::Unchanged => continue,
                Some(&expires) => self.sql.execute(
                    "INSERT OR REPLACE INTO members VALUES (?, ?, ?, ?)",
                    params![id, &text, expires, u32::from(is_self_added)],
                )?,
                None => self.sql.execute(
                    "DELETE FROM members WHERE group_id = ? AND member = ?",
                    params![id, &text],
                )?,
            }
            let detail = super::grant_records::until(text, expires.copied().flatten());
            self.audit("member", outcome, None, &target, &detail)?;
        }
        if before.as_ref().map(|group| &group.name) != group.as_ref().map(|group| &group.name) {
            self.note_renaming(&Principal::Group(id.to_owned()));
        }
        Arc::make_mut(&mut self.state.people).set_group(id, group);
        Ok(outcome)
    }

    /// Entries are found by their owners' names.
    fn note_renaming(&mut self, principal: &Principal) {
        let mut held = self.state.grants.held_by(principal).iter();
        self.owners_changed |= held.any(|held| held.role == Role::Owner);
    }
}
