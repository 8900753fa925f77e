//! A few lines that say who holds which role. They never ask the product.

use std::collections::BTreeSet;

pub const ROLES: [&str; 5] = ["viewer", "reader", "writer", "steward", "owner"];

/// The day on which something ends.
pub type End = Option<i64>;

#[derive(Debug, Clone, PartialEq)]
pub struct Grant {
    pub principal: String,
    pub role: &'static str,
    pub on: String,
    pub end: End,
    /// Whether an approved request gave it.
    pub requested: bool,
}

#[derive(Clone, Default)]
pub struct Model {
    pub day: i64,
    /// Group, member, and when the membership ends.
    pub members: Vec<(String, String, End)>,
    pub grants: Vec<Grant>,
}

pub fn gives(held: &str, wanted: &str) -> bool {
    let implied =
        [("writer", "reader"), ("owner", "steward"), ("admin", "steward"), ("admin", "owner")];
    held == wanted || wanted == "viewer" || implied.contains(&(held, wanted))
}

pub fn covers(on: &str, id: &str) -> bool {
    on == "*" || format!("{id}.").starts_with(&format!("{on}."))
}

impl Model {
    fn lasts(&self, end: End) -> bool {
        end.is_none_or(|end| end > self.day)
    }

    pub fn is_in(&self, user: &str, principal: &str) -> bool {
        let mut held = BTreeSet::from([user, "group:everyone"]);
        while let Some((group, ..)) = self.members.iter().find(|(group, member, end)| {
            self.lasts(*end) && held.contains(member.as_str()) && !held.contains(group.as_str())
        }) {
            held.insert(group);
        }
        held.contains(principal)
    }

    /// When a grant stops reaching the user: at its own end, or that of their last way into it.
    pub fn end_for(&self, user: &str, grant: &Grant) -> End {
        let ends = self.members.iter().filter_map(|(.., end)| *end).filter(|&day| day > self.day);
        let is_out = |&day: &i64| !Self { day, ..self.clone() }.is_in(user, &grant.principal);
        ends.filter(is_out).chain(grant.end).min()
    }

    pub fn reaching(&self, id: &str) -> Vec<&Grant> {
        self.grants.iter().filter(|grant| self.lasts(grant.end) && covers(&grant.on, id)).collect()
    }

    /// Every grant by which the user holds the role.
    pub fn ways(&self, user: &str, role: &str, id: &str) -> Vec<&Grant> {
        let mut ways = self.reaching(id);
        ways.retain(|grant| gives(grant.role, role) && self.is_in(user, &grant.principal));
        ways
    }

    pub fn holds(&self, user: &str, role: &str, id: &str) -> bool {
        !self.ways(user, role, id).is_empty()
    }
}
