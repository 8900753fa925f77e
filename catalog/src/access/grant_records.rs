//! Applying `grant` records.

use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::access::{EVERYONE, FIRST_ADMIN, Principal, Resource, Role};
use cairn_shared::edit::Field;
use cairn_shared::record::GrantRecord;
use serde_json::json;

use super::exposure::holds_restricted;
use super::{Held, Target, in_force};
use crate::change::{Change, Outcome};
use crate::editing::Difference;
use crate::error::{Error, Result};
use crate::store::{as_stored, params};
use crate::tree::ROOT;

/// Adds an expiry to an audit record's detail.
pub(super) fn until(what: String, expires: Option<Time>) -> String {
    match expires {
        Some(expires) => format!("{what} until {expires}"),
        None => what,
    }
}

fn roles_for(target: &Target) -> &'static [Role] {
    use Role::{Admin, FineGrainedReader, MaskedReader, Owner, Reader, Steward, Viewer, Writer};
    match target {
        Target::Entry(_) => &[Viewer, Reader, Writer, Steward, Owner, Admin],
        Target::AspectType(_) => &[Viewer, Reader, Steward, Owner],
        Target::PolicyTag(_) => &[MaskedReader, FineGrainedReader, Owner],
    }
}

impl Change<'_> {
    fn target(&self, on: &Resource) -> Result<Target> {
        match on {
            Resource::Catalog => Ok(Target::CATALOG),
            Resource::Entry(id) => self.existing(id).map(Target::Entry),
            Resource::AspectType(id) if self.sees_aspect_type(id) => {
                Ok(Target::AspectType(id.clone()))
            }
            Resource::AspectType(_) => Err(self.unknown("aspect type")),
            Resource::PolicyTag(id) if self.state.policy_tags.contains_key(id) => {
                Ok(Target::PolicyTag(id.clone()))
            }
            Resource::PolicyTag(_) => Err(self.unknown("policy tag")),
        }
    }

    pub(crate) fn require_known(&self, principal: &Principal) -> Result<()> {
        if self.state.people.knows(principal) {
            return Ok(());
        }
        Err(Error::invalid(format!("`{principal}` is not defined; import its record first")))
    }

    /// An admin's import may hold any grant, so that every export can be imported again.
    pub(crate) fn apply_grant(&mut self, record: GrantRecord) -> Result<Outcome> {
        self.grant(record, !self.is_admin())
    }

    fn check_new_grant(&mut self, held: &Held) -> Result<()> {
        if held.principal.is_managed() {
            let reason = "this group gets its access by approval or consent alone";
            return Err(Error::invalid(reason).in_field("principal"));
        }
        if let (Target::Entry(key), None) = (&held.target, held.expires)
            && held.role.includes(Role::Reader)
            && *self
                .restricted
                .entry(*key)
                .or_insert_with(|| holds_restricted(&self.state.tree, *key))
        {
            let reason = "Restricted data is never granted without an end";
            return Err(Error::invalid(reason).in_field("expires"));
        }
        Ok(())
    }

    pub(super) fn grant(&mut self, record: GrantRecord, is_strict: bool) -> Result<Outcome> {
        let GrantRecord { principal, role, on, expires, delete } = record;
        let target = self.target(&on).map_err(|error| error.in_field("on"))?;
        let needed = if role == Role::Admin { Role::Admin } else { Role::Owner };
        self.require(needed, &target, format_args!("grant or revoke `{role}` on `{on}`"))?;
        if !roles_for(&target).contains(&role) {
            let roles: Vec<_> = roles_for(&target).iter().map(|role| role.as_str()).collect();
            let reason = format!("`{on}` takes these roles: {}", roles.join(", "));
            return Err(Error::invalid(reason).in_field("role"));
        }
        if !delete {
            self.require_known(&principal).map_err(|error| error.in_field("principal"))?;
        }
        let is_first_admin = principal == Principal::User(FIRST_ADMIN.into());
        if is_first_admin
            && role == Role::Admin
            && target == Target::CATALOG
            && (delete || expires.is_some())
        {
            let reason = "the first admin is the way back into a catalog, and keeps that role";
            return Err(Error::invalid(reason).in_field("principal"));
        }
        let held = Held { target, principal, role, expires: expires.map(as_stored) };
        if is_strict && !delete && self.state.grants.find(&held) != Some(&held) {
            self.check_new_grant(&held)?;
        }
        self.put_grant(&held, !delete)
    }

    /// Whether giving something to this principal is giving it to oneself.
    pub(super) fn is_own(&self, principal: &Principal) -> bool {
        *principal != Principal::Group(EVERYONE.into()) && self.actor.principals.contains(principal)
    }

    pub(crate) fn put_grant(&mut self, held: &Held, granted: bool) -> Result<Outcome> {
        let outcome = Outcome::of(self.state.grants.find(held), granted.then_some(held));
        if outcome == Outcome::Unchanged {
            return Ok(outcome);
        }
        // History keeps the end too, so that a revert does not bring a role back for ever.
        let standing = |held: Option<&Held>| match held {
            Some(held) if in_force(held.expires, self.now) => {
                held.expires.map_or(json!(true), |end| json!(end))
            }
            _ => json!(null),
        };
        let (before, after) =
            (standing(self.state.grants.find(held)), standing(granted.then_some(held)));
        let (target, principal) = (held.target.to_string(), held.principal.to_string());
        let is_to_self = granted && self.is_own(&held.principal);
        let grants = Arc::make_mut(&mut self.state.grants);
        if granted {
            let row = params![
                &target,
                &principal,
                held.role.as_str(),
                held.expires,
                u32::from(is_to_self)
            ];
            self.sql.execute("INSERT OR REPLACE INTO grants VALUES (?, ?, ?, ?, ?)", row)?;
            grants.add(held.clone());
        } else {
            self.sql.execute(
                "DELETE FROM grants WHERE target = ? AND principal = ? AND role = ?",
                params![&target, &principal, held.role.as_str()],
            )?;
            grants.remove(held);
        }
        self.owners_changed |= held.role == Role::Owner;
        let entry = if let Target::Entry(key) = held.target { Some(key) } else { None };
        let on = held.target.resource(&self.state.tree)?.to_string();
        let mut detail = until(format!("{} for {principal}", held.role), held.expires);
        detail.extend(is_to_self.then_some(" (self-granted)"));
        self.audit("grant", outcome, entry, &on, &detail)?;
        let field = match held.role {
            Role::Owner => Some(Field::Owner(held.principal.clone())),
            Role::Steward => Some(Field::Steward(held.principal.clone())),
            _ => None,
        };
        // Who owns and who stewards an entry is there for all its viewers to see; other grants are not.
        if let Some((key, field)) =
            entry.filter(|&key| key != ROOT && before.is_null() != after.is_null()).zip(field)
        {
            self.remember(key, Outcome::Updated, &[Difference::of_field(field, before, after)])?;
        }
        Ok(outcome)
    }
}
