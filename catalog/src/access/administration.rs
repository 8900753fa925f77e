//! Adding one user, group or member. Unlike a record, none of these replaces what is there.

use cairn_shared::access::Principal;
use cairn_shared::admin::{Invitation, MemberChange, NewGroup, NewUser, PROVIDER_PREFIX};
use cairn_shared::record::{GroupRecord, UserRecord};

use crate::caller::Caller;
use crate::change::Change;
use crate::error::{Error, ErrorKind, Result};
use crate::store::as_stored;

fn taken(id: &str) -> Error {
    Error::new(ErrorKind::Conflict, format!("`{id}` exists already")).in_field("id")
}

impl Change<'_> {
    fn invite(&mut self, NewUser { id, name, service }: &NewUser) -> Result<Invitation> {
        self.require_admin("add users")?;
        let id = id.trim();
        if let Some(known) =
            self.state.people.users.keys().find(|known| known.eq_ignore_ascii_case(id))
        {
            return Err(taken(known));
        }
        let (name, service) = (name.clone(), *service);
        self.put_user(UserRecord {
            id: id.to_owned(),
            name,
            disabled: None,
            service: Some(service),
        })?;
        Ok(Invitation { link: (!service).then(|| self.issue_sign_in_link(id)).transpose()? })
    }

    fn create_group(&mut self, NewGroup { id, name }: &NewGroup) -> Result<()> {
        self.require_admin("add groups")?;
        let principal = Principal::Group(id.trim().to_owned());
        if principal.is_managed() {
            return Err(Error::invalid("the catalog keeps such groups itself").in_field("id"));
        }
        if self.state.people.knows(&principal) {
            return Err(taken(principal.id()));
        }
        let record = GroupRecord {
            id: principal.id().to_owned(),
            name: name.clone(),
            ..GroupRecord::default()
        };
        self.apply_group(record).map(drop)
    }

    fn change_member(
        &mut self,
        id: &str,
        MemberChange { principal, expires, delete }: &MemberChange,
    ) -> Result<()> {
        self.require_admin("change groups")?;
        if !self.state.people.groups().contains_key(id) {
            return Err(Error::not_found("group"));
        }
        if *delete {
            return self.amend_group(id, |group| _ = group.members.remove(principal)).map(drop);
        }
        if id.starts_with(PROVIDER_PREFIX) {
            return Err(Error::invalid("the sign-in provider says who is in this group"));
        }
        if Principal::Group(id.to_owned()).is_managed() {
            return Err(Error::invalid("only an approved request adds someone to this group"));
        }
        self.require_known(principal).map_err(|error| error.in_field("principal"))?;
        let expires = expires.map(as_stored);
        if expires.is_some_and(|end| end <= self.now) {
            return Err(Error::invalid("this time has already passed").in_field("expires"));
        }
        self.amend_group(id, |group| _ = group.members.insert(principal.clone(), expires)).map(drop)
    }
}

impl Caller {
    pub fn invite(&self, user: &NewUser) -> Result<Invitation> {
        self.change(|change| change.invite(user))
    }

    pub fn unlink(&self, user: &str) -> Result<()> {
        self.change(|change| change.unlink(user))
    }

    pub fn create_group(&self, group: &NewGroup) -> Result<()> {
        self.change(|change| change.create_group(group))
    }

    pub fn change_member(&self, group: &str, member: &MemberChange) -> Result<()> {
        self.change(|change| change.change_member(group, member))
    }
}
