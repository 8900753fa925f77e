//! The admin's lists of every user, group and grant.

use cairn_shared::access::{Principal, Role};
use cairn_shared::admin::{
    AllGrants, AllGrantsRequest, Group, Groups, GroupsRequest, HeldGrant, Members, MembersRequest,
    Membership, PROVIDER_PREFIX, User, UserKind, Users, UsersRequest,
};
use hashbrown::HashSet;

use super::{Actor, Held, Target, in_force, people};
use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::paging::page_of;
use crate::store::params;
use crate::text::fold;
use crate::view::View;

/// Whether one of some texts holds what was typed.
pub(crate) fn text_filter(typed: &str) -> impl Fn([&str; 2]) -> bool + use<> {
    let wanted = fold(typed.trim());
    move |texts| wanted.is_empty() || texts.iter().any(|text| fold(text).contains(&wanted))
}

impl View<'_> {
    fn users(&self, UsersRequest { q, kind, limit, cursor }: &UsersRequest) -> Result<Users> {
        self.require_admin("list users")?;
        let (state, matches) = (self.state, text_filter(q));
        let admins = state.grants.giving(&state.tree, Role::Admin, &Target::CATALOG, self.now);
        let admins: HashSet<_> =
            state.people.users_of_all(admins.map(|held| &held.principal), self.now).collect();
        let is_wanted = |&(id, user): &(&String, &people::User)| {
            matches([id, user.name.as_deref().unwrap_or_default()])
                && kind.is_none_or(|kind| match kind {
                    UserKind::Person => !user.disabled && !user.service,
                    UserKind::Service => user.service,
                    UserKind::Admin => admins.contains(id.as_str()),
                    UserKind::Disabled => user.disabled,
                })
        };
        let found = state.people.users.iter().filter(is_wanted).collect();
        let (page, total, next) =
            page_of(found, (*limit, cursor.as_deref()), |(id, _)| (*id).clone())?;
        let shown = |(id, user): (&String, &people::User)| {
            let link =
                self.sql.one("SELECT 1 FROM identities WHERE user = ?", params![id], |_| Ok(()))?;
            Ok(User {
                id: id.clone(),
                name: user.name.as_ref().unwrap_or(id).clone(),
                disabled: user.disabled,
                service: user.service,
                admin: admins.contains(id.as_str()),
                linked: link.is_some(),
            })
        };
        Ok(Users { users: page.into_iter().map(shown).collect::<Result<_>>()?, total, next })
    }

    fn shown_group(&self, id: &str, group: &people::Group) -> Group {
        Group {
            id: id.to_owned(),
            name: group.name.as_deref().unwrap_or(id).to_owned(),
            members: group.members.values().filter(|&&end| in_force(end, self.now)).count(),
            from_provider: id.starts_with(PROVIDER_PREFIX),
        }
    }

    fn groups(&self, GroupsRequest { q, member, limit, cursor }: &GroupsRequest) -> Result<Groups> {
        self.require_admin("list groups")?;
        let matches = text_filter(q);
        let member = member.as_ref().map(|member| Actor::of(self.state, member, self.now));
        let found = self.state.people.groups().iter().filter(|(id, group)| {
            let principal = Principal::Group((*id).clone());
            !principal.is_managed()
                && member.as_ref().is_none_or(|member| member.principals.contains(&principal))
                && matches([id, group.name.as_deref().unwrap_or_default()])
        });
        let (page, total, next) =
            page_of(found.collect(), (*limit, cursor.as_deref()), |(id, _)| (*id).clone())?;
        let groups = page.into_iter().map(|(id, group)| self.shown_group(id, group)).collect();
        Ok(Groups { groups, total, next })
    }

    fn members(
        &self,
        id: &str,
        MembersRequest { q, limit, cursor }: &MembersRequest,
    ) -> Result<Members> {
        self.require_admin("list a group's members")?;
        let (people, matches) = (&self.state.people, text_filter(q));
        let group = people.groups().get(id).ok_or_else(|| Error::not_found("group"))?;
        let found = group.members.iter().filter(|(member, end)| {
            in_force(**end, self.now) && matches([member.id(), people.name(member)])
        });
        let (page, total, next) =
            page_of(found.collect(), (*limit, cursor.as_deref()), |(who, _)| (*who).clone())?;
        let members = page
            .into_iter()
            .map(|(who, &expires)| Membership { party: people.party(who), expires });
        Ok(Members { group: self.shown_group(id, group), members: members.collect(), total, next })
    }

    fn all_grants(&self, request: &AllGrantsRequest) -> Result<AllGrants> {
        self.require_admin("list every grant")?;
        let AllGrantsRequest { principal, on, role, limit, cursor } = request;
        let (state, tree) = (self.state, &self.state.tree);
        let holder = principal.as_ref().map(|who| Actor::of(state, who, self.now).principals);
        let under =
            on.as_ref().map(|on| self.target(on)).transpose().map_err(|e| e.in_field("on"))?;
        let is_wanted = |held: &&Held| {
            let is_there = !matches!(held.target, Target::Entry(key) if held.target != Target::CATALOG && !self.sight.sees(key));
            is_there
                && in_force(held.expires, self.now)
                && role.is_none_or(|role| role == held.role)
                // A disabled user is in no group, but their own grants are still there to revoke.
                && holder.as_ref().is_none_or(|all| all.contains(&held.principal) || principal.as_ref() == Some(&held.principal))
                && under.as_ref().is_none_or(|under| held.target.upward(tree).any(|at| at == *under))
        };
        let mut found: Vec<&Held> = state.grants.all().filter(is_wanted).collect();
        let key =
            |held: &&Held| (held.principal.clone(), held.role.to_string(), held.target.to_string());
        found.sort_by_cached_key(key);
        let (page, total, next) = page_of(found, (*limit, cursor.as_deref()), key)?;
        let shown = |held: &Held| {
            let (party, on) = (state.people.party(&held.principal), held.target.resource(tree)?);
            Ok(HeldGrant { party, role: held.role, on, expires: held.expires })
        };
        Ok(AllGrants { grants: page.into_iter().map(shown).collect::<Result<_>>()?, total, next })
    }
}

impl Caller {
    pub fn users(&self, request: &UsersRequest) -> Result<Users> {
        self.read(|view| view.users(request))
    }

    pub fn groups(&self, request: &GroupsRequest) -> Result<Groups> {
        self.read(|view| view.groups(request))
    }

    pub fn members(&self, id: &str, request: &MembersRequest) -> Result<Members> {
        self.read(|view| view.members(id, request))
    }

    pub fn all_grants(&self, request: &AllGrantsRequest) -> Result<AllGrants> {
        self.read(|view| view.all_grants(request))
    }
}
