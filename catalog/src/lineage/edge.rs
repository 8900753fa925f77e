//! One edge: who says so, when they last did, and with which SQL and columns.

use cairn_shared::access::Role;
use cairn_shared::id::EntryId;
use cairn_shared::lineage::{Edge, EdgeAccount, EdgeOrigin};

use super::feeds::{Feed, Jobs};
use super::steps::{Row, Way};
use super::{JobAccount, OPENLINEAGE};
use crate::access::Target;
use crate::error::{Error, Result};
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

fn bare(origin: EdgeOrigin) -> EdgeAccount {
    let (source, job, last_seen, last_run, columns, sql, sql_withheld) = Default::default();
    EdgeAccount { origin, source, job, last_seen, last_run, columns, sql, sql_withheld }
}

fn with_sql(account: EdgeAccount, sql: Vec<String>, may_see: bool) -> EdgeAccount {
    match may_see {
        true => EdgeAccount { sql, ..account },
        false => EdgeAccount { sql_withheld: !sql.is_empty(), ..account },
    }
}

impl View<'_> {
    pub(crate) fn may_see_sql(&self, key: Key) -> bool {
        [Role::Reader, Role::Steward].into_iter().any(|role| self.may(role, &Target::Entry(key)))
    }

    fn job_account(&self, job: Key) -> Result<EdgeAccount> {
        let JobAccount { last_seen, last_run, sql, .. } =
            JobAccount::load(self.sql, job)?.unwrap_or_default();
        // One script may write several tables, so a right on one of them is not enough.
        let statement = "SELECT downstream FROM lineage WHERE upstream = ?1 AND teller = ?1";
        let outputs = self.sql.all(statement, params![job], |row| row.integer())?;
        let may_see = self.may_see_sql(job)
            || (!outputs.is_empty() && outputs.into_iter().all(|it| self.may_see_sql(it)));
        let job = self.sight.sees(job).then(|| self.lineage_node(job)).transpose()?;
        let account = EdgeAccount {
            job,
            last_seen: Some(last_seen),
            last_run,
            ..bare(EdgeOrigin::OpenLineage)
        };
        Ok(with_sql(account, sql, may_see))
    }

    /// `None` if the row is not about this edge.
    fn account(&self, row: Row, from: Key, to: Key) -> Result<Option<EdgeAccount>> {
        if row.source == OPENLINEAGE {
            let is_between = row.teller != to && self.state.tree.node(row.teller).is_entry();
            let is_on_it = row.upstream == from
                || (is_between && self.job_inputs(row.teller)?.contains(&from));
            return is_on_it.then(|| self.job_account(row.teller)).transpose();
        }
        if row.upstream != from {
            let is_between = self.sight.sees(row.upstream) && self.is_job(row.upstream);
            let is_on_it = is_between
                && self.table_steps(&[row.upstream], Way::Up)?.iter().any(|it| it.1 == from);
            let job = is_on_it.then(|| self.lineage_node(row.upstream)).transpose()?;
            return Ok(job.map(|job| EdgeAccount {
                job: Some(job),
                last_seen: row.drawn,
                ..bare(EdgeOrigin::Hand)
            }));
        }
        if row.source.is_empty() {
            return Ok(Some(EdgeAccount {
                last_seen: row.drawn,
                columns: row.columns,
                ..bare(EdgeOrigin::Hand)
            }));
        }
        let sql = if row.teller == to { self.crawled_sql(&row.source, to)? } else { Vec::new() };
        let last_seen = self.confirmed(&row.source, row.teller)?;
        let account =
            EdgeAccount { source: Some(row.source), last_seen, ..bare(EdgeOrigin::Crawl) };
        Ok(Some(with_sql(account, sql, self.may_see_sql(to))))
    }

    pub(super) fn edge(&self, from: &EntryId, to: &EntryId) -> Result<Edge> {
        let (to, from) = (self.find(to)?, self.find(from).map_err(|error| error.in_field("from"))?);
        let mut rows = self.rows_into(to)?;
        rows.sort_by_cached_key(|row| (row.source.clone(), self.rank(row.upstream)));
        let accounts = rows.into_iter().filter_map(|row| self.account(row, from, to).transpose());
        let accounts = accounts.collect::<Result<Vec<_>>>()?;
        if accounts.is_empty() {
            return Err(Error::not_found("edge"));
        }
        let has_columns = !self.is_job(from) && !self.is_job(to);
        let feed =
            if has_columns { self.feeds(to, &mut Jobs::new())?.of.remove(&from) } else { None }
                .unwrap_or_default();
        Ok(Edge {
            from: self.lineage_node(from)?,
            to: self.lineage_node(to)?,
            accounts,
            columns: Feed::pairs(&feed.links),
            unresolved: feed.unresolved,
            editable: self.may(Role::Steward, &Target::Entry(to)),
        })
    }
}
