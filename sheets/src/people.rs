//! Finding the user or group that a cell means.

use std::collections::HashMap;

use cairn_shared::access::{Party, Principal};

use crate::{Lookup, folded};

/// Who is meant, or why that cannot be told.
type Meant = Result<Principal, String>;

#[derive(Default)]
pub(crate) struct People(HashMap<String, Meant>);

impl People {
    /// Takes `user:ID`, `group:ID`, an id, a name, or `Name <id>`.
    pub fn find<L: Lookup>(&mut self, lookup: &L, text: &str) -> Result<Meant, L::Error> {
        if let Some(known) = self.0.get(text) {
            return Ok(known.clone());
        }
        let stated = text.parse::<Principal>().ok();
        let address = text.split_once('<').and_then(|(_, rest)| Some(rest.split_once('>')?.0));
        let wanted = stated.as_ref().map(Principal::id).or(address).unwrap_or(text).trim();
        let mut found = lookup.people(wanted)?;
        found.retain(|Party { principal, name }| {
            let is_same_kind = stated.as_ref().is_none_or(|stated| {
                std::mem::discriminant(stated) == std::mem::discriminant(principal)
            });
            is_same_kind && [principal.id(), name].map(folded).contains(&folded(wanted))
        });
        if found.iter().any(|party| party.principal.id() == wanted) {
            found.retain(|party| party.principal.id() == wanted);
        }
        let meant = match found.as_slice() {
            [only] => Ok(only.principal.clone()),
            [] => Err(format!("`{text}` is no user or group of this catalog")),
            [one, other, ..] => {
                Err(format!("`{text}` could be `{}` or `{}`", one.principal, other.principal))
            }
        };
        self.0.insert(text.to_owned(), meant.clone());
        Ok(meant)
    }
}
