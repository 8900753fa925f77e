//! Telling people what happened to their tasks and tables. The words are made on reading, for the reader.

use cairn_shared::Time;
use cairn_shared::access::Principal;
use cairn_shared::task::{Notification, Notifications, Step, Subject};
use chrono::TimeDelta;

use super::store::tasks_where;
use super::{Matter, Stored};
use crate::change::Change;
use crate::error::Result;
use crate::host::Sql;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

const SHOWN: usize = 50;
const KEPT: TimeDelta = TimeDelta::days(90);

#[derive(PartialEq)]
enum Happened {
    ToTask { task: u32, at: Time, actor: Option<String>, step: Step },
    ToSchema { entry: Key, at: Time, change: String },
}

pub(crate) fn forget_old_notifications(sql: &dyn Sql, now: Time) -> Result<()> {
    sql.execute("DELETE FROM notifications WHERE at < ?", params![now - KEPT])
}

/// The rows for some recipients, which the first parameter lists as JSON.
macro_rules! notifications {
    ($rest:literal) => {
        concat!(
            "SELECT sequence, task, at, actor, step, entry FROM notifications \
             WHERE recipient IN (SELECT value FROM json_each(?)) AND ",
            $rest,
            " LIMIT 200"
        )
    };
}

impl View<'_> {
    /// `None` for what is hidden by now, and for the reader's own doing.
    fn notification(&self, happened: &Happened) -> Result<Option<Notification>> {
        let (task, at, actor, step) = match happened {
            Happened::ToTask { task, at, actor, step } => (*task, *at, actor, *step),
            Happened::ToSchema { entry, .. } if !self.sight.sees(*entry) => return Ok(None),
            Happened::ToSchema { entry, at, change } => {
                let text = format!("The schema of {} changed: {change}", self.shown_name(*entry));
                let about = Subject::Schema { entry: self.state.tree.id(*entry)? };
                return Ok(Some(Notification { at: *at, about, text, unread: true }));
            }
        };
        let task = Stored::with_key(self.sql, task)?;
        let is_news =
            |task: &Stored| self.sees_task(task) && actor.as_ref() != Some(&self.sight.actor.user);
        let Some(task) = task.filter(is_news) else { return Ok(None) };
        let who = actor.as_ref().map_or("Cairn".into(), |id| self.state.people.user_party(id).name);
        let lead = match step {
            Step::Opened => String::new(),
            Step::Asked => format!("{who} needs an answer: "),
            Step::Resolved if task.matter == Matter::Question => format!("{who} answered: "),
            Step::Withdrawn => format!("{who} withdrew: "),
            Step::Reminded => "Reminder: ".to_owned(),
            Step::Escalated => "Overdue: ".to_owned(),
            Step::Expiring => "This access ends soon: ".to_owned(),
            Step::Revoked => format!("{who} ended this access: "),
            other => format!("{who} {other}: "),
        };
        let (text, kind) = (lead + &self.title(&task), task.matter.kind());
        let about = Subject::Task { task: task.id, kind, step };
        Ok(Some(Notification { at, about, text, unread: true }))
    }

    /// Reads on from a sequence number, and says the last that it read.
    fn gather(
        &self,
        statement: &'static str,
        mut sequence: u32,
        most: usize,
    ) -> Result<(Vec<(u32, Notification)>, u32)> {
        let recipients = serde_json::to_string(&Vec::from_iter(&self.sight.actor.principals))?;
        let (mut found, mut previous) = (Vec::new(), None);
        loop {
            let rows = self.sql.all(statement, params![&recipients, sequence], |row| {
                let (sequence, task) = (row.integer()?, row.optional(|row| row.integer())?);
                let (at, actor) = (row.time()?, row.optional(|row| row.string())?);
                let happened = match task {
                    Some(task) => Happened::ToTask { task, at, actor, step: row.parsed()? },
                    None => Happened::ToSchema { at, change: row.string()?, entry: row.integer()? },
                };
                Ok((sequence, happened))
            })?;
            if rows.is_empty() {
                return Ok((found, sequence));
            }
            for (number, happened) in rows {
                // Someone in two groups that were both told hears it once.
                if previous.as_ref() != Some(&happened) {
                    if found.len() == most {
                        return Ok((found, sequence));
                    }
                    found.extend(self.notification(&happened)?.map(|told| (number, told)));
                }
                (sequence, previous) = (number, Some(happened));
            }
        }
    }

    /// Oldest first, with the sequence number to go on from.
    pub(crate) fn notifications_after(
        &self,
        sequence: u32,
        most: usize,
    ) -> Result<(Vec<Notification>, u32)> {
        let (found, last) =
            self.gather(notifications!("sequence > ? ORDER BY sequence"), sequence, most)?;
        Ok((found.into_iter().map(|(_, notification)| notification).collect(), last))
    }

    pub(crate) fn notifications(&self) -> Result<Notifications> {
        let statement = "SELECT sequence FROM notifications_read WHERE user = ?";
        let read = self.sql.one(statement, params![&self.sight.actor.user], |row| row.integer())?;
        let (latest, _) =
            self.gather(notifications!("sequence < ? ORDER BY sequence DESC"), u32::MAX, SHOWN)?;
        let marked = |(sequence, told)| Notification { unread: Some(sequence) > read, ..told };
        let mut inbox = 0;
        let mut count = |task| {
            inbox += usize::from(self.is_in_inbox(&task));
            Ok(())
        };
        // Most people decide nothing, and every page that they open asks for this.
        if self.me().steward {
            Stored::each_pending(self.sql, count)?;
        } else {
            let own = tasks_where!("author = ? AND state = 'waiting'");
            let own = Stored::all(self.sql, own, params![&self.sight.actor.user])?;
            own.into_iter().try_for_each(&mut count)?;
        }
        Ok(Notifications { notifications: latest.into_iter().map(marked).collect(), inbox })
    }
}

impl Change<'_> {
    pub(crate) fn notify_of_entry(&self, who: &Principal, entry: Key, change: &str) -> Result<()> {
        self.sql.execute(
            "INSERT INTO notifications VALUES (NULL, ?, NULL, ?, NULL, ?, ?)",
            params![&who.to_string(), self.now, change, entry],
        )
    }

    pub(crate) fn read_notifications(&self) -> Result<()> {
        self.sql.execute(
            "INSERT OR REPLACE INTO notifications_read \
             SELECT ?, coalesce(max(sequence), 0) FROM notifications",
            params![&self.actor.user],
        )
    }
}
