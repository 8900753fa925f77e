//! How long the logs keep their records, and removing the older ones in the background.

use cairn_shared::Time;
use cairn_shared::log::{Log, RETENTION_DAYS, Retention};
use chrono::TimeDelta;
use parking_lot::Mutex;

use super::sequences;
use crate::caller::Caller;
use crate::catalog::Catalog;
use crate::change::{Change, Outcome};
use crate::editing::forget_history_through;
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::store::params;
use crate::tasks::forget_old_notifications;
use crate::view::View;

const SLICE: u32 = 2_000;
const BETWEEN_LOOKS: TimeDelta = TimeDelta::minutes(30);

/// When to look for old records next.
#[derive(Default)]
pub(crate) struct Pruning(Mutex<Time>);

/// Also its field in [`Retention`].
fn setting(log: Log) -> &'static str {
    match log {
        Log::AdminActivity => "admin_activity_days",
        Log::DataAccess => "data_access_days",
    }
}

fn days(sql: &dyn Sql, log: Log) -> Result<Option<u32>> {
    Ok(sql.meta(setting(log))?.and_then(|days| days.try_into().ok()).filter(|&days| days > 0))
}

impl View<'_> {
    fn retention(&self) -> Result<Retention> {
        self.require_admin("see how long the logs are kept")?;
        Ok(Retention {
            admin_activity_days: days(self.sql, Log::AdminActivity)?,
            data_access_days: days(self.sql, Log::DataAccess)?,
        })
    }
}

impl Change<'_> {
    fn set_retention(&self, wanted: Retention) -> Result<()> {
        self.require_admin("set how long the logs are kept")?;
        let Retention { admin_activity_days, data_access_days } = wanted;
        for (log, after) in
            [(Log::AdminActivity, admin_activity_days), (Log::DataAccess, data_access_days)]
        {
            if after.is_some_and(|days| !RETENTION_DAYS.contains(&days)) {
                let (least, most) = RETENTION_DAYS.into_inner();
                let reason = format!("give {least} to {most} days, or none to keep every record");
                return Err(Error::invalid(reason).in_field(setting(log)));
            }
            let before = days(self.sql, log)?;
            if before != after {
                self.sql.set_meta(setting(log), after.unwrap_or(0).into())?;
                let [before, after] = [before, after]
                    .map(|days| days.map_or("no limit".to_owned(), |days| format!("{days} days")));
                let detail = format!("from {before} to {after}");
                self.audit("retention", Outcome::Updated, None, setting(log), &detail)?;
            }
        }
        Ok(())
    }
}

impl Caller {
    pub fn retention(&self) -> Result<Retention> {
        self.read(|view| view.retention())
    }

    pub fn set_retention(&self, wanted: Retention) -> Result<()> {
        self.change(|change| change.set_retention(wanted))?;
        *self.catalog.pruning.0.lock() = Time::default();
        self.catalog.host.wake();
        Ok(())
    }
}

/// The last of the next records to remove. The newest record always stays, so that no sequence
/// number is used twice, and a log loses records only from its old end.
fn last_expired(sql: &dyn Sql, log: Log, now: Time) -> Result<Option<u32>> {
    let Some(days) = days(sql, log)? else { return Ok(None) };
    let statement = match log {
        Log::AdminActivity => {
            "SELECT sequence, at FROM audit WHERE sequence < ? ORDER BY 1 LIMIT ?"
        }
        Log::DataAccess => {
            "SELECT sequence, at FROM data_access WHERE sequence < ? ORDER BY 1 LIMIT ?"
        }
    };
    let newest = sequences(sql, log)?.end - 1;
    let oldest =
        sql.all(statement, params![newest, SLICE], |row| Ok((row.integer()?, row.time()?)))?;
    let expired = oldest.into_iter().take_while(|(_, at)| now - *at > TimeDelta::days(days.into()));
    Ok(expired.last().map(|(sequence, _)| sequence))
}

impl Catalog {
    /// Removes one slice of each log, if that is due. True if there may be more.
    pub(crate) fn prune_logs(&self) -> Result<bool> {
        let (now, mut next_look) = (self.now(), self.pruning.0.lock());
        if now < *next_look {
            return Ok(false);
        }
        let mut has_pruned = false;
        for log in [Log::AdminActivity, Log::DataAccess] {
            if last_expired(&*self.host, log, now)?.is_none() {
                continue;
            }
            has_pruned = true;
            self.host.transaction(&mut |sql| {
                // The setting may have changed while this waited for its turn.
                let Some(last) = last_expired(sql, log, now)? else { return Ok(()) };
                if log == Log::DataAccess {
                    return sql
                        .execute("DELETE FROM data_access WHERE sequence <= ?", params![last]);
                }
                forget_history_through(sql, last)?;
                sql.execute("DELETE FROM audit WHERE sequence <= ?", params![last])
            })?;
        }
        if !has_pruned {
            self.host.transaction(&mut |sql| forget_old_notifications(sql, now))?;
            *next_look = now + BETWEEN_LOOKS;
        }
        Ok(has_pruned)
    }
}
