//! Policy tags and row policies: the rules on who reads which columns and rows.

use std::sync::Arc;

use cairn_shared::access::{Principal, Role};
use cairn_shared::limits;
use cairn_shared::record::{PolicyTagRecord, RowPolicyRecord};
use serde_json::json;

use crate::access::Target;
use crate::change::{Change, Outcome, check_name};
use crate::error::{Error, Result};
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

impl Change<'_> {
    pub(crate) fn apply_policy_tag(&mut self, record: PolicyTagRecord) -> Result<Outcome> {
        self.require_admin("define policy tags")?;
        let PolicyTagRecord { id, masking } = record;
        check_name(&id)
            .and(id.split('.').try_for_each(check_name))
            .map_err(|e| e.in_field("id"))?;
        masking.as_deref().map_or(Ok(()), check_name).map_err(|error| error.in_field("masking"))?;
        for ancestor in id.match_indices('.').filter_map(|(end, _)| id.get(..end)) {
            if !self.state.policy_tags.contains_key(ancestor) {
                self.put_policy_tag(ancestor, None)?;
            }
        }
        self.put_policy_tag(&id, masking)
    }

    fn put_policy_tag(&mut self, id: &str, masking: Option<String>) -> Result<Outcome> {
        let outcome = Outcome::of(self.state.policy_tags.get(id), Some(&masking));
        if outcome != Outcome::Unchanged {
            let row = params![id, masking.as_ref()];
            self.sql.execute("INSERT OR REPLACE INTO policy_tags VALUES (?, ?)", row)?;
            let detail = masking.as_deref().unwrap_or_default();
            self.audit("policy_tag", outcome, None, &format!("policy_tag:{id}"), detail)?;
            Arc::make_mut(&mut self.state.policy_tags).insert(id.to_owned(), masking);
        }
        Ok(outcome)
    }

    pub(crate) fn apply_row_policy(&mut self, record: &RowPolicyRecord) -> Result<Outcome> {
        let RowPolicyRecord { id, on, principals, filter, delete } = record;
        let key = self.existing(on).map_err(|error| error.in_field("on"))?;
        self.require(
            Role::Owner,
            &Target::Entry(key),
            format_args!("change row policies on `{on}`"),
        )?;
        check_name(id).map_err(|error| error.in_field("id"))?;
        for (index, principal) in principals.iter().enumerate() {
            self.require_known(principal)
                .map_err(|e| e.in_field(format!("principals[{index}]")))?;
        }
        if serde_json::to_string(principals)?.len() + filter.len() > limits::DEFINITION_BYTES {
            return Err(Error::invalid(format!(
                "a policy has at most {} bytes",
                limits::DEFINITION_BYTES
            )));
        }
        if !delete && filter.trim().is_empty() {
            return Err(
                Error::invalid("give a SQL condition; `TRUE` means every row").in_field("filter")
            );
        }
        let outcome = self.put_row_policy(key, id, (!delete).then_some((principals, filter)))?;
        self.refit_policies(key).map(|()| outcome)
    }

    /// A policy is its principals and its filter. `None` removes it.
    pub(crate) fn put_row_policy(
        &self,
        key: Key,
        id: &str,
        policy: Option<(&[Principal], &str)>,
    ) -> Result<Outcome> {
        let after = policy.map(|(who, filter)| (json!(who).to_string(), filter.to_owned()));
        let statement = "SELECT principals, filter FROM row_policies WHERE entry = ? AND id = ?";
        let before =
            self.sql.one(statement, params![key, id], |row| Ok((row.string()?, row.string()?)))?;
        match &after {
            Some((principals, filter)) => self.sql.execute(
                "INSERT OR REPLACE INTO row_policies VALUES (?, ?, ?, ?)",
                params![key, id, principals, filter],
            ),
            None => self
                .sql
                .execute("DELETE FROM row_policies WHERE entry = ? AND id = ?", params![key, id]),
        }?;
        let outcome = Outcome::of(before.as_ref(), after.as_ref());
        self.audit("row_policy", outcome, Some(key), &self.state.tree.id(key)?.to_string(), id)?;
        Ok(outcome)
    }

    pub(crate) fn drop_from_row_policies(&self, principal: &Principal) -> Result<()> {
        self.sql.execute(
            "UPDATE row_policies \
             SET principals = (SELECT json_group_array(value) FROM json_each(principals) WHERE value != ?) \
             WHERE ? IN (SELECT value FROM json_each(principals))",
            params![&principal.to_string(), &principal.to_string()],
        )
    }
}

impl View<'_> {
    pub(crate) fn row_policies(&self, key: Key) -> Result<Vec<RowPolicyRecord>> {
        let statement =
            "SELECT id, principals, filter FROM row_policies WHERE entry = ? ORDER BY id";
        self.sql.all(statement, params![key], |row| {
            let (id, principals, filter) = (row.string()?, row.json()?, row.string()?);
            Ok(RowPolicyRecord {
                id,
                on: self.state.tree.id(key)?,
                principals,
                filter,
                delete: false,
            })
        })
    }
}
