//! A task's row, and the steps that change it.

use std::ops::ControlFlow;

use cairn_shared::Time;
use cairn_shared::access::{Principal, Role};
use cairn_shared::classification::Classification;
use cairn_shared::limits;
use cairn_shared::task::{Proposal, Step, TaskKind, TaskState};
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::Routing;
use crate::access::Target;
use crate::change::{Change, Outcome};
use crate::credentials::random_text;
use crate::error::{Error, Result};
use crate::host::{Sql, Value};
use crate::store::{Row, params};
use crate::tree::Key;

/// What a task is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Matter {
    Access {
        role: Role,
        days: u32,
        /// The name of a product's access group.
        offer: Option<String>,
        /// The group that gives the access. On a plain entry, approval settles it.
        group: Option<String>,
        expires: Option<Time>,
    },
    /// The names are as its author gave them: the table's owner may not see the product.
    Consent {
        role: Role,
        product: String,
        offer: String,
        group: String,
    },
    Question,
    Proposal(Proposal),
    Review(Classification),
    Finding {
        title: String,
        /// The other end of the edge that it is about. It is absent for those who cannot see that.
        upstream: Option<Key>,
    },
}

impl Matter {
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::Access { .. } => TaskKind::Access,
            Self::Consent { .. } => TaskKind::Consent,
            Self::Question => TaskKind::Question,
            Self::Proposal(_) => TaskKind::Proposal,
            Self::Review(_) => TaskKind::Review,
            Self::Finding { .. } => TaskKind::Finding,
        }
    }

    /// How long until the first reminder, and until it is due.
    fn patience(&self) -> (TimeDelta, TimeDelta) {
        let (reminder, due) = if let Self::Review(_) = self { (23, 30) } else { (3, 7) };
        (TimeDelta::days(reminder), TimeDelta::days(due))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Stored {
    pub key: u32,
    /// Random, so that it counts nothing.
    pub id: String,
    pub state: TaskState,
    pub entry: Key,
    /// `None` is the catalog itself.
    pub author: Option<String>,
    pub assignee: Option<String>,
    pub created: Time,
    pub due: Time,
    pub remind: Option<Time>,
    pub escalated: bool,
    /// The condition that the catalog opened it for, while that lasts.
    pub standing: Option<String>,
    pub text: String,
    pub matter: Matter,
}

/// The statement that reads the tasks which pass a condition.
macro_rules! tasks_where {
    ($condition:literal) => {
        concat!(
            "SELECT key, id, state, entry, author, assignee, created, due, remind, escalated, \
             standing, text, matter FROM tasks WHERE ",
            $condition
        )
    };
}
pub(super) use tasks_where;

impl Stored {
    fn read(row: &mut Row<'_>) -> Result<Self> {
        Ok(Self {
            key: row.integer()?,
            id: row.string()?,
            state: row.parsed()?,
            entry: row.integer()?,
            author: row.optional(|row| row.string())?,
            assignee: row.optional(|row| row.string())?,
            created: row.time()?,
            due: row.time()?,
            remind: row.optional(|row| row.time())?,
            escalated: row.integer::<u8>()? != 0,
            standing: row.optional(|row| row.string())?,
            text: row.string()?,
            matter: row.json()?,
        })
    }

    pub(super) fn all(
        sql: &dyn Sql,
        statement: &'static str,
        params: &[Value<'_>],
    ) -> Result<Vec<Self>> {
        sql.all(statement, params, Self::read)
    }

    pub(super) fn with_key(sql: &dyn Sql, key: u32) -> Result<Option<Self>> {
        Ok(Self::all(sql, tasks_where!("key = ?"), params![key])?.pop())
    }

    /// Reads tasks a batch at a time. The statement takes `value`, then the last key read.
    pub(super) fn scan(
        sql: &dyn Sql,
        statement: &'static str,
        value: Value<'_>,
        mut last: u32,
        mut visit: impl FnMut(Self) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        loop {
            let batch = Self::all(sql, statement, params![value, last])?;
            let Some(end) = batch.last() else { return Ok(()) };
            last = end.key;
            for task in batch {
                if visit(task)?.is_break() {
                    return Ok(());
                }
            }
        }
    }

    pub(super) const PENDING: &str = tasks_where!("pending = ? AND key > ? ORDER BY key LIMIT 200");

    pub fn each_pending(sql: &dyn Sql, mut visit: impl FnMut(Self) -> Result<()>) -> Result<()> {
        let visit = |task| visit(task).map(ControlFlow::Continue);
        Self::scan(sql, Self::PENDING, Value::Integer(1), 0, visit)
    }

    pub fn pending_on(sql: &dyn Sql, entry: Key) -> Result<Vec<Self>> {
        Self::all(sql, tasks_where!("entry = ? AND +pending = 1"), params![entry])
    }

    pub fn is_by(&self, user: &str) -> bool {
        self.author.as_deref() == Some(user)
    }

    pub fn upstream(&self) -> Option<Key> {
        if let Matter::Finding { upstream, .. } = self.matter { upstream } else { None }
    }

    pub fn target(&self) -> Target {
        Target::Entry(self.entry)
    }

    /// Gives those who decide it their full time again.
    pub(super) fn restart_clock(&mut self, now: Time) {
        let (reminder, due) = self.matter.patience();
        (self.remind, self.due) = (Some(now + reminder), now + due);
    }
}

pub(crate) struct Opening<'a> {
    pub entry: Key,
    pub matter: Matter,
    pub text: &'a str,
    pub standing: Option<String>,
}

pub(crate) fn check_note(text: &str) -> Result<()> {
    if text.len() > limits::NOTE_BYTES {
        return Err(Error::invalid(format!("this is longer than {} bytes", limits::NOTE_BYTES)));
    }
    Ok(())
}

pub(crate) fn require_note(text: &str, what: &str) -> Result<()> {
    if text.trim().is_empty() {
        Err(Error::invalid(format!("say {what}")))
    } else {
        check_note(text)
    }
}

impl Change<'_> {
    /// `None` when it is the catalog that acts.
    fn person(&self) -> Option<&String> {
        (!self.actor.principals.is_empty()).then_some(&self.actor.user)
    }

    pub(crate) fn open_task(&mut self, opening: Opening<'_>) -> Result<Stored> {
        let Opening { entry, matter, text, standing } = opening;
        let is_personal = !matches!(matter, Matter::Review(_) | Matter::Finding { .. });
        let author = self.person().filter(|_| is_personal).cloned();
        let pending = "SELECT count(*) FROM tasks WHERE author = ? AND +pending = 1";
        if self.sql.one(pending, params![author.as_ref()], |row| row.integer())?
            >= Some(limits::PENDING_TASKS)
        {
            let most = limits::PENDING_TASKS;
            return Err(Error::invalid(format!("you have {most} tasks pending; withdraw some")));
        }
        let last = self.sql.one("SELECT coalesce(max(key), 0) FROM tasks", &[], |r| r.integer())?;
        let mut task = Stored {
            key: last.unwrap_or(0_u32) + 1,
            id: random_text::<8>()?,
            state: TaskState::Open,
            entry,
            author,
            assignee: None,
            created: self.now,
            due: self.now,
            remind: None,
            escalated: false,
            standing,
            text: text.trim().to_owned(),
            matter,
        };
        task.restart_clock(self.now);
        self.step(&task, Step::Opened, "")?;
        Ok(task)
    }

    pub(crate) fn save_task(&self, task: &Stored) -> Result<()> {
        self.sql.execute(
            "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                task.key,
                &task.id,
                u32::from(task.state.is_pending()),
                task.state.as_str(),
                task.entry,
                task.author.as_ref(),
                task.assignee.as_ref(),
                task.created,
                task.due,
                task.remind,
                u32::from(task.escalated),
                task.standing.as_ref(),
                &task.text,
                &serde_json::to_string(&task.matter)?,
            ],
        )
    }

    pub(crate) fn close_task(
        &self,
        task: &mut Stored,
        state: TaskState,
        step: Step,
        note: &str,
    ) -> Result<()> {
        (task.state, task.remind) = (state, None);
        self.step(task, step, note)
    }

    /// Stores a task as it is now, records what happened to it, and tells those whom that concerns.
    pub(crate) fn step(&self, task: &Stored, step: Step, note: &str) -> Result<()> {
        self.save_task(task)?;
        let (person, word) = (self.person(), step.as_str());
        self.sql.execute(
            "INSERT INTO task_events VALUES (?, ?, ?, ?, ?)",
            params![task.key, self.now, person, word, note.trim()],
        )?;
        let outcome = if step == Step::Opened { Outcome::Created } else { Outcome::Updated };
        let on = task.target().resource(&self.state.tree)?.to_string();
        self.audit(
            task.matter.kind().as_str(),
            outcome,
            None,
            &on,
            &format!("{} {word}", task.id),
        )?;

        let is_for_deciders = match step {
            Step::Opened | Step::Assigned | Step::Escalated => true,
            Step::Reminded => task.state == TaskState::Open,
            Step::Commented | Step::Withdrawn => person == task.author.as_ref(),
            _ => false,
        };
        let recipients = match is_for_deciders {
            true => Routing { state: &self.state, now: self.now }.deciders(task),
            false => task.author.iter().cloned().map(Principal::User).collect(),
        };
        recipients.iter().try_for_each(|recipient| {
            self.sql.execute(
                "INSERT INTO notifications VALUES (NULL, ?, ?, ?, ?, ?, NULL)",
                params![&recipient.to_string(), task.key, self.now, person, word],
            )
        })
    }
}
