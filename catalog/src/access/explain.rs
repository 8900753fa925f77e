//! Who can reach an entry, and through which grant.

use cairn_shared::access::{PRODUCT_GROUP, Principal, REQUEST_GROUP, Role};
use cairn_shared::explain::{Access, Route, Way};
use cairn_shared::id::EntryId;

use super::membership::sooner;
use super::{Held, Target, in_force};
use crate::error::Result;
use crate::products::Product;
use crate::tasks::Routing;
use crate::view::View;

pub(super) const MEMBERS_SHOWN: usize = 50;

fn route(principal: &Principal) -> Route {
    match principal {
        Principal::Group(id) if id.starts_with(REQUEST_GROUP) => Route::Request,
        Principal::Group(id) if id.starts_with(PRODUCT_GROUP) => Route::Product,
        _ => Route::Grant,
    }
}

impl View<'_> {
    fn way(&self, held: &Held, holder: &Principal) -> Result<Way> {
        let needed = if held.role == Role::Admin { Role::Admin } else { Role::Owner };
        Ok(Way {
            party: self.state.people.party(holder),
            role: held.role,
            on: held.target.resource(&self.state.tree)?,
            route: route(&held.principal),
            product: None,
            expires: held.expires,
            people: 1,
            members: Vec::new(),
            revocable: self.may(needed, &held.target),
        })
    }

    /// A grant as people think of it: approved requests one by one, and not as their group.
    pub(crate) fn ways_of(&self, held: &Held, members_shown: usize) -> Result<Vec<Way>> {
        let people = &self.state.people;
        let way = |holder: &Principal, until| {
            let shown = if matches!(holder, Principal::Group(_)) { members_shown } else { 0 };
            let (people, members) = people.roll(people.users_of(holder, self.now), shown);
            let expires = sooner(held.expires, until);
            Ok(Way { people, members, expires, ..self.way(held, holder)? })
        };
        if route(&held.principal) != Route::Request {
            return Ok(vec![way(&held.principal, None)?]);
        }
        let members = people.groups().get(held.principal.id()).into_iter().flat_map(|g| &g.members);
        let current = members.filter(|(_, until)| in_force(**until, self.now));
        current.map(|(member, until)| way(member, *until)).collect()
    }

    pub(crate) fn access(&self, id: &EntryId) -> Result<Access> {
        let (key, state, user) = (self.find(id)?, self.state, &self.sight.actor.user);
        let (target, me) = (Target::Entry(key), Principal::User(user.clone()));
        let reaching = || state.grants.giving(&state.tree, Role::Viewer, &target, self.now);

        let my_principals = state.people.principals_until(&me, self.now);
        let mut mine = Vec::new();
        for held in reaching() {
            let Some(&until) = my_principals.get(&held.principal) else { continue };
            let holder =
                if route(&held.principal) == Route::Request { &me } else { &held.principal };
            let mut way = Way { expires: sooner(held.expires, until), ..self.way(held, holder)? };
            if way.route == Route::Product {
                let product = Product::offering(self.sql, holder.id())?;
                let product = product.filter(|&product| self.sight.sees(product));
                way.product = product.map(|product| state.tree.id(product)).transpose()?;
            }
            mine.push(way);
        }

        let mut all = None;
        if self.may(Role::Owner, &target) {
            let ways = reaching().map(|held| self.ways_of(held, MEMBERS_SHOWN));
            all = Some(ways.collect::<Result<Vec<_>>>()?.concat());
        }

        let routing = Routing { state, now: self.now };
        let approvers = routing.nearest_owners(key, Some(user), 1);
        let delegated_on = routing.delegation(key).filter(|&on| self.sight.sees(on));
        Ok(Access {
            mine,
            all,
            approvers: approvers.into_iter().map(|owner| state.people.party(owner)).collect(),
            delegated_on: delegated_on.map(|on| state.tree.id(on)).transpose()?,
            classification: self.highest_classification(key),
        })
    }
}
