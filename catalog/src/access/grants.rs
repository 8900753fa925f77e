//! The grants, and the one function that decides by them.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::access::{Grant, Principal, Resource, Role};
use hashbrown::{HashMap, HashSet};

use super::in_force;
use crate::error::Result;
use crate::host::Sql;
use crate::tree::{Key, ROOT, Tree};

/// A [`Resource`] by its permanent key. The whole catalog is the root entry.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Entry(Key),
    AspectType(String),
    PolicyTag(String),
}

impl Target {
    pub const CATALOG: Self = Self::Entry(ROOT);

    /// This target, then each one whose grants flow down to it.
    pub(super) fn upward(&self, tree: &Tree) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.clone()), |target| match target {
            Self::Entry(ROOT) => None,
            Self::Entry(key) => Some(Self::Entry(tree.node(*key).parent())),
            Self::AspectType(_) => Some(Self::CATALOG),
            Self::PolicyTag(id) => Some(
                id.rsplit_once('.')
                    .map_or(Self::CATALOG, |(above, _)| Self::PolicyTag(above.into())),
            ),
        })
    }

    pub fn resource(&self, tree: &Tree) -> Result<Resource> {
        Ok(match self {
            Self::Entry(ROOT) => Resource::Catalog,
            Self::Entry(key) => Resource::Entry(tree.id(*key)?),
            Self::AspectType(id) => Resource::AspectType(id.clone()),
            Self::PolicyTag(id) => Resource::PolicyTag(id.clone()),
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(key) => key.fmt(f),
            Self::AspectType(id) => write!(f, "aspect_type:{id}"),
            Self::PolicyTag(id) => write!(f, "policy_tag:{id}"),
        }
    }
}

impl FromStr for Target {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.split_once(':') {
            Some(("aspect_type", id)) => Self::AspectType(id.to_owned()),
            Some(("policy_tag", id)) => Self::PolicyTag(id.to_owned()),
            _ => Self::Entry(text.parse()?),
        })
    }
}

/// A grant as the catalog holds it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Held {
    pub target: Target,
    pub principal: Principal,
    pub role: Role,
    pub expires: Option<Time>,
}

impl Held {
    pub fn to_grant(&self, tree: &Tree) -> Result<Grant> {
        let (principal, on) = (self.principal.clone(), self.target.resource(tree)?);
        Ok(Grant { principal, role: self.role, on, expires: self.expires })
    }
}

type List = Arc<Vec<Arc<Held>>>;

#[derive(Clone, Default)]
pub(crate) struct Grants {
    /// Each list is in order of role, then principal, so the deciding grant never depends on history.
    on: HashMap<Target, List>,
    held: HashMap<Principal, List>,
}

impl Grants {
    pub fn load(sql: &dyn Sql) -> Result<Self> {
        let mut grants = Self::default();
        sql.each("SELECT target, principal, role, expires FROM grants", &[], |row| {
            let (target, principal, role) = (row.parsed()?, row.parsed()?, row.parsed()?);
            grants.add(Held { target, principal, role, expires: row.optional(|row| row.time())? });
            Ok(())
        })?;
        Ok(grants)
    }

    pub fn all(&self) -> impl Iterator<Item = &Held> {
        self.on.values().flat_map(|list| list.iter().map(Arc::as_ref))
    }

    pub fn on(&self, target: &Target) -> &[Arc<Held>] {
        self.on.get(target).map_or(&[], |list| list)
    }

    pub fn held_by(&self, principal: &Principal) -> &[Arc<Held>] {
        self.held.get(principal).map_or(&[], |list| list)
    }

    fn position(&self, like: &Held) -> Result<usize, usize> {
        let list = self.on(&like.target);
        list.binary_search_by(|held| {
            (held.role, &held.principal).cmp(&(like.role, &like.principal))
        })
    }

    /// The grant of the same role to the same principal on the same target, whatever its expiry.
    pub fn find(&self, like: &Held) -> Option<&Held> {
        self.on(&like.target).get(self.position(like).ok()?).map(Arc::as_ref)
    }

    pub(super) fn add(&mut self, held: Held) {
        self.remove(&held);
        let (Ok(position) | Err(position)) = self.position(&held);
        let held = Arc::new(held);
        Arc::make_mut(self.held.entry(held.principal.clone()).or_default()).push(held.clone());
        Arc::make_mut(self.on.entry(held.target.clone()).or_default()).insert(position, held);
    }

    pub(super) fn remove(&mut self, like: &Held) {
        let Ok(position) = self.position(like) else { return };
        if let (Some(on), Some(held)) =
            (self.on.get_mut(&like.target), self.held.get_mut(&like.principal))
        {
            let removed = Arc::make_mut(on).remove(position);
            Arc::make_mut(held).retain(|other| !Arc::ptr_eq(other, &removed));
        }
    }

    /// The grants in force that give a role on a target, nearest first.
    ///
    /// A role on the whole catalog covers every entry, but opens no restricted aspect type and no
    /// policy tag: of the roles there, only `admin` reaches those.
    pub fn giving<'a>(
        &'a self,
        tree: &Tree,
        role: Role,
        target: &Target,
        now: Time,
    ) -> impl Iterator<Item = &'a Held> {
        let is_entry = matches!(target, Target::Entry(_));
        let above = target.upward(tree).flat_map(|level| self.on(&level)).map(Arc::as_ref);
        above.filter(move |held| {
            let reaches = is_entry || held.target != Target::CATALOG || held.role == Role::Admin;
            held.role.includes(role) && in_force(held.expires, now) && reaches
        })
    }

    /// The nearest grant that gives one of `principals` a role on a target, if any does.
    pub fn decide(
        &self,
        tree: &Tree,
        principals: &HashSet<Principal>,
        role: Role,
        target: &Target,
        now: Time,
    ) -> Option<&Held> {
        self.giving(tree, role, target, now).find(|held| principals.contains(&held.principal))
    }
}
