//! The append-only record of every change, written in the change's own transaction.

use cairn_shared::admin::{AuditPage, AuditRecord, AuditRequest};

use crate::change::{Change, Outcome};
use crate::error::Result;
use crate::paging;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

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
        let (action, issued_by) = (format!("{subject}.{verb}"), self.issued_by.as_ref());
        self.sql.execute(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            params![self.now, &self.actor.user, issued_by, &action, entry, target, detail],
        )
    }
}

impl View<'_> {
    pub(crate) fn audit(&self, request: &AuditRequest) -> Result<AuditPage> {
        self.require_admin("read the audit log")?;
        let limit = paging::limit(request.limit, 100)?;
        let before = paging::read_cursor(request.cursor.as_deref())?.unwrap_or(u32::MAX);
        let mut rows = self.sql.all(
            "SELECT sequence, at, actor, issued_by, action, target, detail FROM audit \
             WHERE sequence < ? ORDER BY sequence DESC LIMIT ?",
            params![before, limit as u32 + 1],
            |row| {
                let sequence: u32 = row.integer()?;
                let (at, actor, issued_by) =
                    (row.time()?, row.string()?, row.optional(|r| r.string())?);
                let (action, target, detail) = (row.string()?, row.string()?, row.string()?);
                Ok((sequence, AuditRecord { at, actor, issued_by, action, target, detail }))
            },
        )?;
        let next = paging::end_page(&mut rows, limit, |(sequence, _)| Ok(*sequence))?;
        Ok(AuditPage { records: rows.into_iter().map(|(_, record)| record).collect(), next })
    }
}
