//! Where the runs of jobs are kept.

use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::LastRun;
use cairn_shared::openlineage::{JobColumn, JobHistory};

use super::runs;
use crate::change::Change;
use crate::error::Result;
use crate::host::Sql;
use crate::lineage::{JobAccount, StatedColumn};
use crate::store::{Shelf, params, shelf};
use crate::tree::Key;

const HISTORIES: Shelf = shelf!("job_runs");

pub(super) fn load(sql: &dyn Sql, job: Key) -> Result<Option<JobHistory>> {
    let bytes = HISTORIES.get(sql, job)?;
    Ok((!bytes.is_empty()).then(|| serde_json::from_slice(&bytes)).transpose()?)
}

pub(super) fn save(sql: &dyn Sql, job: Key, history: &JobHistory) -> Result<()> {
    HISTORIES.replace(sql, job, &serde_json::to_vec(history)?)
}

impl JobAccount {
    /// `None` for an entry that no event has named as its job.
    pub(crate) fn load(sql: &dyn Sql, job: Key) -> Result<Option<Self>> {
        let Some(history) = load(sql, job)? else { return Ok(None) };
        let mut statements = Vec::new();
        for statement in runs::current(&history).flat_map(|run| &run.sql) {
            if !statements.contains(statement) {
                statements.push(statement.clone());
            }
        }
        let newest = runs::current(&history).next().or(history.runs.first());
        let last_run = history.runs.iter().find(|run| !runs::is_job_event(run));
        let stated =
            |JobColumn { input, from, output, to }| StatedColumn { output, to, input, from };
        Ok(Some(Self {
            last_seen: newest.map(|run| run.at).unwrap_or_default(),
            last_run: last_run.map(|run| LastRun { state: run.state, at: run.at }),
            sql: statements,
            dialect: runs::current(&history).find_map(|run| run.dialect.clone()),
            columns: runs::flow(&history).columns.into_iter().map(stated).collect(),
        }))
    }
}

impl Change<'_> {
    /// Holds an event that has no outputs to show a right by. It has no effect on anyone else.
    pub(super) fn keep_waiting(&self, job: &EntryId, news: JobHistory) -> Result<()> {
        let (user, job) = (&self.actor.user, &job.to_string());
        let statement = "SELECT history FROM waiting_runs WHERE user = ? AND job = ?";
        let before: Option<JobHistory> =
            self.sql.one(statement, params![user, job], |row| row.json())?;
        let mut after = before.clone().unwrap_or_default();
        runs::add(&mut after, news);
        runs::trim(&mut after, limits::WAITING_JOB_BYTES)?;
        if before.as_ref() == Some(&after) {
            return Ok(());
        }
        let after = &serde_json::to_string(&after)?;
        let statement = "INSERT OR REPLACE INTO waiting_runs VALUES (?, ?, ?)";
        self.sql.execute(statement, params![user, job, after])?;
        self.sql.execute(
            "DELETE FROM waiting_runs WHERE rowid IN \
             (SELECT rowid FROM waiting_runs WHERE user = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            params![user, limits::WAITING_JOBS],
        )
    }

    pub(super) fn take_waiting(&self, job: &EntryId) -> Result<Option<JobHistory>> {
        let statement = "DELETE FROM waiting_runs WHERE user = ? AND job = ? RETURNING history";
        self.sql.one(statement, params![&self.actor.user, &job.to_string()], |row| row.json())
    }
}
