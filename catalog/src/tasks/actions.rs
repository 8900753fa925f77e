//! What people do with a task.

use cairn_shared::limits;
use cairn_shared::task::{Act, Action, Step, TaskKind, TaskState};

use super::store::{check_note, require_note};
use super::{Matter, Routing, Stored};
use crate::access::Actor;
use crate::change::{Change, check_count};
use crate::error::{Error, ErrorKind, Result};
use crate::store::params;
use crate::view::View;

impl View<'_> {
    /// Why a task that the caller sees does not take an action from them.
    fn refusal(&self, task: &Stored, action: Action) -> Result<Error> {
        let is_author = task.is_by(&self.sight.actor.user);
        Ok(match action {
            Action::Withdraw if !is_author => Error::forbidden("only its author may withdraw it"),
            Action::Approve | Action::Deny | Action::Ask | Action::Resolve | Action::Assign
                if is_author =>
            {
                Error::forbidden("nobody decides what they asked for themselves")
            }
            _ if !task.state.is_pending() => self.already_closed(task)?,
            _ => Error::invalid(format!(
                "a task of the kind `{}` has no `{action}`",
                task.matter.kind()
            ))
            .in_field("action"),
        })
    }

    pub(crate) fn already_closed(&self, task: &Stored) -> Result<Error> {
        let is_closing = |step| {
            use Step::{Approved, Denied, Resolved, Signed, Withdrawn};
            matches!(step, Approved | Denied | Resolved | Signed | Withdrawn)
        };
        let closing = self.events(task)?.into_iter().rfind(|event| is_closing(event.step));
        let how = closing.map_or_else(String::new, |event| match event.by {
            Some(by) => format!(": it was {} by {}", event.step, by.name),
            None => format!(": it was {}", event.step),
        });
        Ok(Error::new(ErrorKind::Conflict, format!("this task is closed already{how}")))
    }
}

impl Change<'_> {
    pub(crate) fn act(&mut self, view: &View<'_>, act: &Act) -> Result<()> {
        check_count(act.ids.len(), "ids")?;
        let mut numbered = (1..).zip(&act.ids);
        numbered.try_for_each(|(line, id)| self.act_on(view, id, act).map_err(|e| e.on_line(line)))
    }

    pub(crate) fn act_on(&mut self, view: &View<'_>, id: &str, act: &Act) -> Result<()> {
        let (task, note) = (&mut view.find_task(id)?, act.note.as_str());
        if !view.actions(task).contains(&act.action) {
            return Err(view.refusal(task, act.action)?);
        }
        match (act.action, task.matter.kind()) {
            (Action::Ask, _) => require_note(note, "what you want to know"),
            (Action::Comment, _) => require_note(note, "something"),
            (Action::Resolve, TaskKind::Finding) => require_note(note, "why it is settled"),
            _ => check_note(note),
        }
        .map_err(|error| error.in_field("note"))?;

        match act.action {
            Action::Approve => self.approve(view, task, act),
            Action::Deny => self.close_task(task, TaskState::Denied, Step::Denied, note),
            Action::Resolve => self.close_task(task, TaskState::Done, Step::Resolved, note),
            Action::Withdraw if task.state.is_pending() => {
                self.close_task(task, TaskState::Withdrawn, Step::Withdrawn, note)
            }
            Action::Withdraw => self.give_up(task, note),
            Action::Ask | Action::Comment => self.discuss(task, act),
            Action::Assign => self.assign(task, act),
        }
    }

    fn approve(&mut self, view: &View<'_>, task: &mut Stored, act: &Act) -> Result<()> {
        match task.matter.clone() {
            Matter::Proposal(proposal) => self.accept(view, task.entry, proposal)?,
            Matter::Consent { role, group, .. } => {
                self.give_to_product(task.entry, role, &group)?
            }
            _ => return self.approve_request(view, task, act),
        }
        self.close_task(task, TaskState::Approved, Step::Approved, &act.note)
    }

    fn discuss(&self, task: &mut Stored, act: &Act) -> Result<()> {
        let statement = "SELECT count(*) FROM task_events WHERE task = ? AND note != ''";
        if self.sql.one(statement, params![task.key], |row| row.integer())?
            >= Some(limits::TASK_COMMENTS)
        {
            let most = limits::TASK_COMMENTS;
            return Err(Error::invalid(format!("a task has at most {most} comments")));
        }
        if act.action == Action::Ask {
            task.state = TaskState::Waiting;
            task.restart_clock(self.now);
            return self.step(task, Step::Asked, &act.note);
        }
        if task.state == TaskState::Waiting && task.is_by(&self.actor.user) {
            task.state = TaskState::Open;
            task.restart_clock(self.now);
        }
        self.step(task, Step::Commented, &act.note)
    }

    fn assign(&self, task: &mut Stored, act: &Act) -> Result<()> {
        let routing = Routing { state: &self.state, now: self.now };
        let may_decide =
            |to: &&str| routing.may_decide(&Actor::new(&self.state, to, self.now), task);
        let to =
            act.to.as_deref().map(|to| to.strip_prefix("user:").unwrap_or(to)).filter(may_decide);
        let to =
            to.ok_or_else(|| Error::invalid("name a user who may decide it").in_field("to"))?;
        task.assignee = Some(to.to_owned());
        let name = self.state.people.user_party(to).name;
        self.step(task, Step::Assigned, &format!("To {name}. {}", act.note))
    }

    /// Called once the leaver's grants have moved. Says how many tasks followed them.
    pub(crate) fn hand_over_tasks(
        &mut self,
        view: &View<'_>,
        leaver: &str,
        to: &str,
        withdraw: bool,
    ) -> Result<usize> {
        let (before, after) = (view.routing(), Routing { state: &self.state, now: self.now });
        let (old, new) =
            (Actor::new(view.state, leaver, self.now), Actor::new(&self.state, to, self.now));
        let note = format!("To {}.", self.state.people.user_party(to).name);
        let mut moved = 0;
        Stored::each_pending(self.sql, |mut task| {
            if task.is_by(leaver) {
                let is_void = withdraw && matches!(task.matter, Matter::Access { .. });
                let close =
                    || self.close_task(&mut task, TaskState::Withdrawn, Step::Withdrawn, "");
                return is_void.then(close).unwrap_or(Ok(()));
            }
            let was_theirs = before.deciders(&task).iter().any(|one| old.principals.contains(one));
            if task.assignee.as_deref() == Some(leaver) {
                task.assignee = Some(to.to_owned());
                self.save_task(&task)?;
            }
            let is_the_heirs = after.deciders(&task).iter().any(|one| new.principals.contains(one));
            if was_theirs && is_the_heirs && after.may_decide(&new, &task) {
                moved += 1;
                self.step(&task, Step::Assigned, &note)?;
            }
            Ok(())
        })?;
        Ok(moved)
    }
}
