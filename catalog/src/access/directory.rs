//! Finding people to name in a grant, and listing the grants on one thing.

use cairn_shared::access::{EVERYONE, Principal, Resource, Role};
use cairn_shared::types::{Grantee, Grants, People, PeopleRequest};

use super::in_force;
use crate::error::{Error, Result};
use crate::paging;
use crate::text::fold;
use crate::view::View;

impl View<'_> {
    /// Names that start with the text come first.
    pub(crate) fn people(&self, request: &PeopleRequest) -> Result<People> {
        let (people, wanted) = (&self.state.people, fold(request.q.trim()));
        let users = people
            .users
            .iter()
            .filter(|(_, user)| !user.disabled)
            .map(|(id, _)| Principal::User(id.clone()));
        let groups = people
            .groups()
            .keys()
            .map(String::as_str)
            .chain([EVERYONE])
            .map(|id| Principal::Group(id.into()))
            .filter(|group| !group.is_managed());
        let ranked = |principal: Principal| {
            let name = fold(people.name(&principal));
            let is_match = name.contains(&wanted) || fold(principal.id()).contains(&wanted);
            is_match.then(|| (!name.starts_with(&wanted), name, principal))
        };
        let mut found: Vec<_> = users.chain(groups).filter_map(ranked).collect();
        found.sort_unstable();
        found.truncate(paging::limit(request.limit, 20)?);
        Ok(People { people: found.iter().map(|(.., principal)| people.party(principal)).collect() })
    }

    pub(crate) fn grants(&self, on: &Resource) -> Result<Grants> {
        let target = self.target(on)?;
        if !self.may(Role::Owner, &target) {
            return Err(Error::forbidden("only an admin or an owner may list its grants"));
        }
        let held =
            self.state.grants.on(&target).iter().filter(|held| in_force(held.expires, self.now));
        let grants = held.map(|held| Grantee {
            party: self.state.people.party(&held.principal),
            role: held.role,
            expires: held.expires,
        });
        Ok(Grants { grants: grants.collect() })
    }
}
