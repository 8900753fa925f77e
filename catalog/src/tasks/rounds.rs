//! What the catalog does by itself: it reminds, escalates, and opens and closes reviews and findings.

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
const CATALOG: &str = "user:cairn";

const BETWEEN_ROUNDS: TimeDelta = TimeDelta::hours(1);
/// A burst of changes is followed by one round.
const AFTER_A_CHANGE: TimeDelta = TimeDelta::seconds(1);
const BETWEEN_REMINDERS: TimeDelta = TimeDelta::days(7);
const NOTIFICATIONS_KEPT: TimeDelta = TimeDelta::days(90);

/// So that one round never holds the worker for long.
const CHORES_A_ROUND: usize = 200;

/// When the next round is due.
#[derive(Default)]
pub(crate) struct Rounds(Mutex<Time>);

impl Rounds {
    /// Asks for a round soon. True if none was that near.
    pub fn hasten(&self, now: Time) -> bool {
        let mut next = self.0.lock();
        let was_far = *next > now + AFTER_A_CHANGE;
        *next = (*next).min(now + AFTER_A_CHANGE);
        was_far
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

enum Chore {
    Remind(Stored),
    /// Its condition has ended, or the next task for it is due.
    Release(Stored),
    Open(Condition),
}

impl View<'_> {
    fn chores(&self) -> Result<Vec<Chore>> {
        let due = tasks_where!("remind <= ? ORDER BY remind LIMIT 200");
        let reminders = Stored::all(self.sql, due, params![self.now])?;
        let standing = Stored::all(self.sql, tasks_where!("standing IS NOT NULL"), &[])?;
        let mut standing: HashMap<_, _> =
            standing.into_iter().map(|task| ((task.entry, task.standing.clone()), task)).collect();
        let mut chores = Vec::new();
        for condition in self.findings().into_iter().chain(self.reviews_called_for()) {
            let Some(task) = standing.remove(&(condition.entry, Some(condition.standing.clone())))
            else {
                chores.push(Chore::Open(condition));
                continue;
            };
            let next = condition.again_after.and_then(|wait| task.created.checked_add_months(wait));
            if !task.state.is_pending() && next.is_some_and(|next| next <= self.now) {
                chores.extend([Chore::Release(task), Chore::Open(condition)]);
            }
        }
        // A signed review counts for its whole period, also if nobody reads the data for a while.
        let is_signed =
            |task: &Stored| matches!(task.matter, Matter::Review(_)) && !task.state.is_pending();
        let ended = standing.into_values().filter(|task| !is_signed(task));
        chores.extend(ended.map(Chore::Release));
        Ok(reminders.into_iter().map(Chore::Remind).chain(chores).collect())
    }
}

impl Change<'_> {
    fn do_chore(&mut self, chore: Chore) -> Result<()> {
        match chore {
            Chore::Remind(task) => self.remind(task),
            Chore::Open(Condition { entry, standing, matter, text, .. }) => {
                self.open_task(Opening { entry, matter, text, standing: Some(standing) }).map(drop)
            }
            Chore::Release(mut task) => {
                task.standing = None;
                if !task.state.is_pending() {
                    return self.save_task(&task);
                }
                self.close_task(
                    &mut task,
                    TaskState::Done,
                    Step::Resolved,
                    "This no longer applies.",
                )
            }
        }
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
    /// Makes a round if one is due, and says how long it is until the next.
    pub(crate) fn make_round(&self) -> Result<Duration> {
        let now = self.now();
        let is_due = {
            let mut next = self.rounds.0.lock();
            let is_due = *next <= now;
            *next = if is_due { now + BETWEEN_ROUNDS } else { *next };
            is_due
        };
        if is_due && self.has_chores(now)? {
            // Whatever is left over, or fails, is taken up again soon.
            self.rounds.hasten(now);
            self.change(|_, _| Ok((CATALOG.to_owned(), None)), |change| self.do_chores(change))?;
        }
        Ok((*self.rounds.0.lock() - now).to_std().unwrap_or_default())
    }

    fn has_chores(&self, now: Time) -> Result<bool> {
        Ok(!self.view(&self.snapshot.read(), FIRST_ADMIN, now).chores()?.is_empty())
    }

    /// Looks again, since a person may have got there first.
    fn do_chores(&self, change: &mut Change<'_>) -> Result<()> {
        let chores = self.view(&self.snapshot.read(), FIRST_ADMIN, change.now).chores()?;
        let old = params![change.now - NOTIFICATIONS_KEPT];
        change.sql.execute("DELETE FROM notifications WHERE at < ?", old)?;
        chores.into_iter().take(CHORES_A_ROUND).try_for_each(|chore| change.do_chore(chore))
    }
}
