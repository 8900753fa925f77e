//! Edges that are drawn by hand or imported, and every edge as such a record.

use cairn_shared::access::Role;
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::ColumnPair;
use cairn_shared::record::LineageRecord;

use super::OPENLINEAGE;
use super::steps::Way;
use crate::access::Target;
use crate::change::{Change, Outcome, check_name};
use crate::error::{Error, Result};
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

/// `None` for no columns.
fn stored_columns(columns: &[ColumnPair]) -> Result<Option<String>> {
    for (index, ColumnPair { from, to }) in columns.iter().enumerate() {
        check_name(from)
            .and(check_name(to))
            .map_err(|e| e.in_field(format!("columns[{index}]")))?;
    }
    let json = serde_json::to_string(&std::collections::BTreeSet::from_iter(columns))?;
    if json.len() > limits::DEFINITION_BYTES {
        let reason = format!("an edge's columns have at most {} bytes", limits::DEFINITION_BYTES);
        return Err(Error::invalid(reason).in_field("columns"));
    }
    Ok((!columns.is_empty()).then_some(json))
}

impl Change<'_> {
    /// An end that is not in the catalog yet is made, if the caller may make it.
    fn lineage_end(&mut self, id: &EntryId, delete: bool) -> Result<Key> {
        self.existing(id)
            .or_else(|unknown| if delete { Err(unknown) } else { self.make_placeholder(id) })
    }

    pub(crate) fn apply_lineage(&mut self, record: &LineageRecord) -> Result<Outcome> {
        let LineageRecord { from, to, columns, delete } = record;
        let downstream = self.lineage_end(to, *delete).map_err(|error| error.in_field("to"))?;
        self.require(
            Role::Steward,
            &Target::Entry(downstream),
            format_args!("say what feeds `{to}`"),
        )?;
        let upstream = self.lineage_end(from, *delete).map_err(|error| error.in_field("from"))?;
        let before = self.sql.one(
            "SELECT columns FROM lineage WHERE upstream = ? AND downstream = ? AND source = ''",
            params![upstream, downstream],
            |row| row.optional(|row| row.string()),
        )?;
        let after = (!delete).then(|| stored_columns(columns)).transpose()?;
        let outcome = Outcome::of(before.as_ref(), after.as_ref());
        match after {
            _ if outcome == Outcome::Unchanged => {}
            Some(columns) => self.sql.execute(
                "INSERT OR REPLACE INTO lineage VALUES (?, ?, '', 0, ?, ?)",
                params![upstream, downstream, self.now, columns.as_ref()],
            )?,
            None => self.sql.execute(
                "DELETE FROM lineage WHERE upstream = ? AND downstream = ? AND source = ''",
                params![upstream, downstream],
            )?,
        }
        self.audit("lineage", outcome, Some(downstream), &to.to_string(), &format!("from {from}"))?;
        Ok(outcome)
    }
}

impl View<'_> {
    /// The edges into an entry. An admin's export has OpenLineage's as their jobs' own records.
    pub(crate) fn lineage_records(&self, key: Key) -> Result<Vec<LineageRecord>> {
        let mut upstream = Vec::from_iter(self.steps(&[key], Way::Up)?.into_iter().map(|it| it.1));
        if upstream.is_empty() {
            return Ok(Vec::new());
        }
        let mut rows = self.rows_into(key)?;
        rows.retain(|row| row.source != OPENLINEAGE);
        let mut drawn: hashbrown::HashMap<Key, Vec<ColumnPair>> = hashbrown::HashMap::new();
        rows.into_iter().for_each(|row| drawn.entry(row.upstream).or_default().extend(row.columns));
        if self.is_admin() {
            upstream.retain(|from| drawn.contains_key(from));
        }
        let tree = &self.state.tree;
        let record = |from| {
            let columns = drawn.remove(&from).unwrap_or_default();
            Ok(LineageRecord { from: tree.id(from)?, to: tree.id(key)?, columns, delete: false })
        };
        upstream.into_iter().map(record).collect()
    }
}
