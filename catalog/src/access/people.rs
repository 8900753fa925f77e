//! Users, groups and who is in which.

use std::collections::BTreeMap;
use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::access::{EVERYONE, Party, Principal};
use hashbrown::HashMap;

use crate::error::Result;
use crate::host::Sql;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct User {
    pub name: Option<String>,
    pub disabled: bool,
    pub service: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Group {
    pub name: Option<String>,
    /// Each with its expiry. A member need not be defined yet.
    pub members: BTreeMap<Principal, Option<Time>>,
}

#[derive(Clone, Default)]
pub(crate) struct People {
    pub users: BTreeMap<String, User>,
    groups: BTreeMap<String, Arc<Group>>,
    /// The groups that each principal is directly in.
    joined: HashMap<Principal, Vec<String>>,
}

impl People {
    pub fn load(sql: &dyn Sql) -> Result<Self> {
        let mut people = Self::default();
        sql.each("SELECT id, name, disabled, service FROM users", &[], |row| {
            let (id, name) = (row.string()?, row.optional(|row| row.string())?);
            let (disabled, service) = (row.integer::<u8>()? != 0, row.integer::<u8>()? != 0);
            people.users.insert(id, User { name, disabled, service });
            Ok(())
        })?;
        let mut groups = HashMap::new();
        sql.each("SELECT id, name FROM groups", &[], |row| {
            let (id, name) = (row.string()?, row.optional(|row| row.string())?);
            groups.insert(id, Group { name, members: BTreeMap::new() });
            Ok(())
        })?;
        sql.each("SELECT group_id, member, expires FROM members", &[], |row| {
            if let Some(group) = groups.get_mut(row.text()?) {
                group.members.insert(row.parsed()?, row.optional(|row| row.time())?);
            }
            Ok(())
        })?;
        groups.into_iter().for_each(|(id, group)| people.set_group(&id, Some(group)));
        Ok(people)
    }

    pub fn groups(&self) -> &BTreeMap<String, Arc<Group>> {
        &self.groups
    }

    pub(super) fn set_group(&mut self, id: &str, group: Option<Group>) {
        for member in self.groups.remove(id).iter().flat_map(|old| old.members.keys()) {
            if let Some(joined) = self.joined.get_mut(member) {
                joined.retain(|other| other != id);
            }
        }
        if let Some(group) = group {
            for member in group.members.keys() {
                self.joined.entry(member.clone()).or_default().push(id.to_owned());
            }
            self.groups.insert(id.to_owned(), Arc::new(group));
        }
    }

    pub fn direct_groups(&self, member: &Principal) -> &[String] {
        self.joined.get(member).map_or(&[], Vec::as_slice)
    }

    pub fn is_active(&self, user: &str) -> bool {
        self.users.get(user).is_some_and(|user| !user.disabled)
    }

    pub fn knows(&self, principal: &Principal) -> bool {
        match principal {
            Principal::User(id) => self.users.contains_key(id),
            Principal::Group(id) => id == EVERYONE || self.groups.contains_key(id),
        }
    }

    pub fn name<'a>(&'a self, principal: &'a Principal) -> &'a str {
        let name = match principal {
            Principal::User(id) => self.users.get(id).and_then(|user| user.name.as_deref()),
            Principal::Group(id) => self.groups.get(id).and_then(|group| group.name.as_deref()),
        };
        name.unwrap_or(principal.id())
    }

    pub fn party(&self, principal: &Principal) -> Party {
        Party { principal: principal.clone(), name: self.name(principal).to_owned() }
    }
}
