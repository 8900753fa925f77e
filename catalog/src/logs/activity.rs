//! Writing the admin activity log: every change, in the change's own transaction.

use crate::change::{Change, Outcome};
use crate::error::Result;
use crate::store::params;
use crate::tree::Key;

impl Change<'_> {
    pub(crate) fn audit(
        &self,
        subject: &str,
        outcome: Outcome,
        entry: Option<Key>,
        target: &str,
        detail: &str,
    ) -> Result<()> {
        let verb = match outcome {
            Outcome::Created => "create",
            Outcome::Updated => "update",
            Outcome::Deleted => "delete",
            Outcome::Unchanged => return Ok(()),
        };
        self.audit_action(&format!("{subject}.{verb}"), entry, target, detail)
    }

    pub(crate) fn audit_action(
        &self,
        action: &str,
        entry: Option<Key>,
        target: &str,
        detail: &str,
    ) -> Result<()> {
        let issued_by = self.issued_by.as_ref();
        self.sql.execute(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            params![self.now, &self.actor.user, issued_by, action, entry, target, detail],
        )
    }
}
