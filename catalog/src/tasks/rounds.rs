//! What the catalog does by itself: it reminds, escalates, and opens and closes reviews and findings.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use cairn_shared::Time;
use cairn_shared::access::FIRST_ADMIN;
use cairn_shared::task::{Step, TaskState};
use chrono::{Months, TimeDelta};
use hashbrown::HashMap;
use parking_lot::Mutex;

use super::store::tasks_where;
use super::{Matter, Opening, Stored};
use crate::catalog::Catalog;
use crate::change::Change;
use crate::error::Result;
use crate::store::params;
use crate::tree::{Key, ROOT};
use crate::view::View;

/// How the logs name the catalog itself. No user can have this id.
pub(crate) const CATALOG: &str = "user:cairn";

const BETWEEN_ROUNDS: TimeDelta = TimeDelta::hours(1);
const AFTER_A_CHANGE: TimeDelta = TimeDelta::seconds(1);
/// A burst of changes is followed by one round, but cannot put it off for longer than this.
const LONGEST_BURST: TimeDelta = TimeDelta::seconds(10);
const BETWEEN_REMINDERS: TimeDelta = TimeDelta::days(7);

/// So that requests are answered between the slices of a long round.
const CHORES_A_SLICE: usize = 20;

#[derive(Default)]
pub(crate) struct Rounds {
    schedule: Mutex<Schedule>,
    /// What the latest round found and has not done yet.
    chores: Mutex<VecDeque<Chore>>,
}

#[derive(Default)]
struct Schedule {
    next: Time,
    /// The first change since the latest round.
    burst_began: Option<Time>,
}

impl Rounds {
    /// Asks for a round soon. True if none was that near.
    pub fn hasten(&self, now: Time) -> bool {
        let mut schedule = self.schedule.lock();
        let latest = *schedule.burst_began.get_or_insert(now) + LONGEST_BURST;
        let next = latest.min(now + AFTER_A_CHANGE);
        mem::replace(&mut schedule.next, next) > next
    }

    /// Whether a round is due. If so, it counts as begun.
    fn begin(&self, now: Time) -> bool {
        let mut schedule = self.schedule.lock();
        let is_due = schedule.next <= now;
        if is_due {
            *schedule = Schedule { next: now + BETWEEN_ROUNDS, burst_began: None };
        }
        is_due
    }
}

/// Something that calls for a task for as long as it holds.
pub(crate) struct Condition {
    pub entry: Key,
    pub standing: String,
    pub matter: Matter,
    pub text: &'static str,
    /// How long after a closed task was opened the next one is.
    pub again_after: Option<Months>,
}

/// A task goes by its key, since a person may change it before its chore is done.
enum Chore {
    Remind(u32),
    /// Its condition has ended.
    End(u32),
    /// The next task for its condition is due.
    Release(u32),
    Open(Box<Condition>),
}

/// The little that a round reads of each task that was opened for a condition.
struct Standing {
    key: u32,
    created: Time,
    is_pending: bool,
    is_signed: bool,
}

impl View<'_> {
    fn chores(&self) -> Result<VecDeque<Chore>> {
        let due = "SELECT key FROM tasks WHERE remind <= ? ORDER BY remind";
        let mut chores =
            self.sql.all(due, params![self.now], |row| row.integer().map(Chore::Remind))?;
        let mut standing = HashMap::new();
        let statement = "SELECT entry, standing, key, created, pending, \
                         NOT pending AND json_extract(matter, '$.review') IS NOT NULL \
                         FROM tasks WHERE standing IS NOT NULL AND standing NOT LIKE 'flow %'";
        self.sql.each(statement, &[], |row| {
            let condition: (Key, String) = (row.integer()?, row.string()?);
            let (key, created) = (row.integer()?, row.time()?);
            let (is_pending, is_signed) = (row.integer::<u8>()? != 0, row.integer::<u8>()? != 0);
            standing.insert(condition, Standing { key, created, is_pending, is_signed });
            Ok(())
        })?;
        let findings = self.findings().into_iter().chain(self.troubled_sources()?);
        for condition in findings.chain(self.reviews_called_for()) {
            let Some(task) = standing.remove(&(condition.entry, condition.standing.clone())) else {
                chores.push(Chore::Open(condition.into()));
                continue;
            };
            let next = condition.again_after.and_then(|wait| task.created.checked_add_months(wait));
            if !task.is_pending && next.is_some_and(|next| next <= self.now) {
                chores.extend([Chore::Release(task.key), Chore::Open(condition.into())]);
            }
        }
        // A signed review counts for its whole period, also if nobody reads the data for a while.
        let ended = standing.into_values().filter(|task| !task.is_signed);
        chores.extend(ended.map(|task| Chore::End(task.key)));
        Ok(chores.into())
    }
}

impl Change<'_> {
    fn do_chore(&mut self, chore: Chore) -> Result<()> {
        match chore {
            Chore::Remind(key) => {
                let due = tasks_where!("key = ? AND remind <= ?");
                let task = Stored::all(self.sql, due, params![key, self.now])?.pop();
                task.map_or(Ok(()), |task| self.remind(task))
            }
            Chore::End(key) => {
                // It may have been signed since the round looked.
                let is_signed = |task: &Stored| {
                    !task.state.is_pending() && matches!(task.matter, Matter::Review(_))
                };
                let task = Stored::with_key(self.sql, key)?.filter(|task| !is_signed(task));
                task.map_or(Ok(()), |task| self.release(task))
            }
            Chore::Release(key) => self.release_task(key),
            Chore::Open(condition) => {
                let Condition { entry, standing, matter, text, .. } = *condition;
                self.open_task(Opening { entry, matter, text, standing: Some(standing) }).map(drop)
            }
        }
    }

    /// The condition that it was opened for has ended.
    pub(crate) fn release_task(&self, key: u32) -> Result<()> {
        Stored::with_key(self.sql, key)?.map_or(Ok(()), |task| self.release(task))
    }

    fn release(&self, mut task: Stored) -> Result<()> {
        task.standing = None;
        if !task.state.is_pending() {
            return self.save_task(&task);
        }
        self.close_task(&mut task, TaskState::Done, Step::Resolved, "This no longer applies.")
    }

    fn remind(&self, mut task: Stored) -> Result<()> {
        if let Matter::Access { group: Some(group), expires: Some(end), .. } = &task.matter {
            let user = task.author.as_deref().unwrap_or_default();
            // It may have been renewed or revoked since.
            let is_ending =
                self.state.people.member_until(group, user, self.now) == Some(Some(*end));
            task.remind = None;
            return if is_ending {
                self.step(&task, Step::Expiring, "")
            } else {
                self.save_task(&task)
            };
        }
        let is_due = task.due <= self.now;
        task.remind = Some(if is_due { self.now + BETWEEN_REMINDERS } else { task.due });
        if task.entry != ROOT && !self.state.tree.node(task.entry).is_entry() {
            return self.close_task(
                &mut task,
                TaskState::Withdrawn,
                Step::Withdrawn,
                "Its entry was deleted.",
            );
        }
        let escalates = is_due && !task.escalated && task.state == TaskState::Open;
        task.escalated |= escalates;
        self.step(&task, if escalates { Step::Escalated } else { Step::Reminded }, "")
    }
}

impl Catalog {
    /// Begins a round if one is due, does a slice of its chores, and says when to call again.
    pub(crate) fn make_round(&self) -> Result<Duration> {
        let now = self.now();
        // What fails is found again by the next round.
        let has_more = self.do_slice(now).inspect_err(|_| _ = self.rounds.hasten(now))?;
        let next = if has_more { now } else { self.rounds.schedule.lock().next };
        Ok((next - now).to_std().unwrap_or_default())
    }

    /// Says whether any chores are left.
    fn do_slice(&self, now: Time) -> Result<bool> {
        let mut chores = self.rounds.chores.lock();
        // Taken out, so that nothing is left to follow a slice that fails.
        let mut left = mem::take(&mut *chores);
        if self.rounds.begin(now) {
            left = self.view(&self.snapshot.read(), FIRST_ADMIN, now).chores()?;
        }
        if left.is_empty() {
            return Ok(false);
        }
        let mut slice = left.drain(..left.len().min(CHORES_A_SLICE));
        let work = |change: &mut Change<'_>| slice.try_for_each(|chore| change.do_chore(chore));
        self.change(|_, _| Ok((CATALOG.to_owned(), None)), work)?;
        drop(slice);
        *chores = left;
        Ok(!chores.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_changes_puts_a_round_off_but_not_for_ever() {
        let rounds = Rounds::default();
        let at = |tenths: i64| Time::default() + TimeDelta::milliseconds(100 * tenths);
        assert!(rounds.begin(at(0)));
        let changes_then_looks = |tenths: &i64| {
            rounds.hasten(at(*tenths));
            rounds.begin(at(*tenths))
        };
        assert_eq!(Vec::from_iter((1..150).filter(changes_then_looks)), [101]);
        assert!(!rounds.begin(at(158)));
        assert!(rounds.begin(at(159)));
        assert!(rounds.hasten(at(200)), "the worker must be woken from its hour of sleep");
    }
}
