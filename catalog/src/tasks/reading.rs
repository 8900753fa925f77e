//! Tasks as a caller sees them.

use std::ops::ControlFlow;

use cairn_shared::access::{Principal, Role};
use cairn_shared::task::{
    Action, Proposal, Request, Task, TaskEvent, TaskState, Tasks, TasksRequest, Tray,
};

use super::store::tasks_where;
use super::{Matter, Routing, Stored};
use crate::error::{Error, Result};
use crate::host::Value;
use crate::paging;
use crate::store::params;
use crate::tree::ROOT;
use crate::view::View;

/// How many of the entries that a request would open are named, in a list and on its own page.
const NAMED_IN_A_LIST: usize = 5;
const NAMED_ALONE: usize = 1_000;

impl<'a> View<'a> {
    pub(crate) fn routing(&self) -> Routing<'a> {
        Routing { state: self.state, now: self.now }
    }

    pub(crate) fn may_decide(&self, task: &Stored) -> bool {
        self.routing().may_decide(&self.sight.actor, task)
    }

    pub(super) fn sees_task(&self, task: &Stored) -> bool {
        (task.entry == ROOT || self.sight.sees(task.entry))
            && (task.is_by(&self.sight.actor.user) || self.may_decide(task))
            && match &task.matter {
                Matter::Proposal(proposal) => self.sees_all_of(proposal),
                _ => true,
            }
    }

    /// Fails alike for what is missing and what is hidden.
    pub(crate) fn find_task(&self, id: &str) -> Result<Stored> {
        let found = Stored::all(self.sql, tasks_where!("id = ?"), params![id])?.pop();
        found.filter(|task| self.sees_task(task)).ok_or_else(|| Error::not_found("task"))
    }

    pub(crate) fn title(&self, task: &Stored) -> String {
        let author = task.author.as_ref().map(|author| self.state.people.user_party(author).name);
        let (author, on) = (author.unwrap_or_default(), self.shown_name(task.entry));
        match &task.matter {
            Matter::Access { offer: Some(offer), .. } => {
                format!("{author} asks to subscribe to {on} ({offer})")
            }
            Matter::Access { role: Role::Viewer, .. } => format!("{author} asks to see {on}"),
            Matter::Access { role: Role::Writer, .. } => format!("{author} asks to write to {on}"),
            Matter::Access { .. } => format!("{author} asks to read {on}"),
            Matter::Consent { product, .. } => format!("{author} asks to add {on} to {product}"),
            Matter::Question => format!("{author} has a question on {on}"),
            Matter::Proposal(Proposal::Edits(_)) => format!("{author} proposes an edit of {on}"),
            Matter::Proposal(Proposal::Term { name, .. }) => {
                format!("{author} proposes the term {name} in {on}")
            }
            Matter::Review(level) => format!("Review who reads {level} data in {on}"),
            Matter::Finding { title, .. } if task.entry == ROOT => {
                format!("{title} in the catalog")
            }
            Matter::Finding { title, .. } => format!("{title} in {on}"),
        }
    }

    pub(super) fn actions(&self, task: &Stored) -> Vec<Action> {
        let (is_author, may_decide) = (task.is_by(&self.sight.actor.user), self.may_decide(task));
        let is_pending = task.state.is_pending();
        let is_allowed = |action: &Action| match (action, &task.matter) {
            (Action::Withdraw, Matter::Access { .. }) if !is_pending => {
                is_author && self.is_active(task)
            }
            (Action::Withdraw, _) => is_author && is_pending,
            (Action::Comment, _) => is_pending || task.matter == Matter::Question,
            _ if !is_pending || !may_decide => false,
            (Action::Assign, _) => true,
            (Action::Ask, _) => task.author.is_some(),
            (Action::Resolve, Matter::Question | Matter::Finding { .. }) => true,
            (
                Action::Approve | Action::Deny,
                Matter::Access { .. } | Matter::Consent { .. } | Matter::Proposal(_),
            ) => true,
            _ => false,
        };
        Action::ALL.iter().copied().filter(is_allowed).collect()
    }

    /// Owners are no secret. Other deciders show only to someone who could decide too.
    fn shown_assignees(&self, task: &Stored) -> Vec<Principal> {
        let is_for_stewards = matches!(task.matter, Matter::Question | Matter::Proposal(_));
        let is_shown = |decider: &Principal| match is_for_stewards {
            true => self.may_decide(task),
            false => self.outline.owners_of(self.outline.scope(task.entry)).any(|o| o == decider),
        };
        let is_assigned = |decider: &Principal| task.assignee.as_deref() == Some(decider.id());
        match task.state {
            TaskState::Waiting => task.author.iter().cloned().map(Principal::User).collect(),
            TaskState::Open => {
                let deciders = self.routing().deciders(task).into_iter();
                deciders.filter(|decider| is_assigned(decider) || is_shown(decider)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn shown_task(&self, task: &Stored, named: usize) -> Result<Task> {
        let people = &self.state.people;
        let request = |role, group, days, expires| {
            Some(Request { role, group, days, expires, active: self.is_active(task) })
        };
        let (request, proposal) = match task.matter.clone() {
            Matter::Access { role, days, offer, expires, .. } => {
                (request(role, offer, Some(days), expires), None)
            }
            Matter::Consent { role, offer, .. } => (request(role, Some(offer), None, None), None),
            Matter::Proposal(proposal) => (None, Some(self.as_of_now(task.entry, proposal)?)),
            _ => (None, None),
        };
        let has_opens = request.is_some() && task.state.is_pending();
        Ok(Task {
            id: task.id.clone(),
            kind: task.matter.kind(),
            state: task.state,
            title: self.title(task),
            text: task.text.clone(),
            on: (task.entry != ROOT).then(|| self.brief(task.entry)).transpose()?,
            author: task.author.as_ref().map(|author| people.user_party(author)),
            assignees: self.shown_assignees(task).iter().map(|one| people.party(one)).collect(),
            created: task.created,
            due: task.due,
            overdue: task.state == TaskState::Open && task.due <= self.now,
            escalated: task.escalated,
            actions: self.actions(task),
            opens: has_opens.then(|| self.opens(task, named)).transpose()?,
            request,
            proposal,
            events: Vec::new(),
        })
    }

    pub(super) fn events(&self, task: &Stored) -> Result<Vec<TaskEvent>> {
        let statement =
            "SELECT at, actor, step, note FROM task_events WHERE task = ? ORDER BY rowid";
        self.sql.all(statement, params![task.key], |row| {
            let (at, actor) = (row.time()?, row.optional(|row| row.string())?);
            let by = actor.map(|actor| self.state.people.user_party(&actor));
            Ok(TaskEvent { at, by, step: row.parsed()?, note: row.string()? })
        })
    }

    pub(crate) fn task(&self, id: &str) -> Result<Task> {
        let task = self.find_task(id)?;
        Ok(Task { events: self.events(&task)?, ..self.shown_task(&task, NAMED_ALONE)? })
    }

    pub(super) fn is_in_inbox(&self, task: &Stored) -> bool {
        self.sees_task(task) && self.routing().is_in_inbox(&self.sight.actor, task)
    }

    pub(crate) fn tasks(&self, request: &TasksRequest) -> Result<Tasks> {
        let TasksRequest { tray, kind, on, limit, cursor } = request;
        let (limit, user) = (paging::limit(*limit, 50)?, &self.sight.actor.user);
        let on = on.as_ref().map(|id| self.find(id)).transpose()?;
        let mut last = if *tray == Tray::Inbox { 0 } else { u32::MAX };
        if let Some(id) = paging::read_cursor::<String>(cursor.as_deref())? {
            let key =
                self.sql.one("SELECT key FROM tasks WHERE id = ?", params![&id], |r| r.integer());
            last = key?.ok_or_else(paging::bad_cursor)?;
        }
        let (statement, value) = match (tray, on) {
            (Tray::Inbox, _) => (Stored::PENDING, Value::Integer(1)),
            (Tray::Mine, _) => {
                (tasks_where!("author = ? AND key < ? ORDER BY key DESC LIMIT 200"), user.into())
            }
            (_, Some(on)) => {
                (tasks_where!("entry = ? AND key < ? ORDER BY key DESC LIMIT 200"), on.into())
            }
            _ => (
                tasks_where!("pending = ? AND key < ? ORDER BY key DESC LIMIT 200"),
                Value::Integer((*tray == Tray::Pending).into()),
            ),
        };
        let is_in_tray = |task: &Stored| match tray {
            Tray::Inbox => self.is_in_inbox(task),
            Tray::Mine => true,
            Tray::Pending => task.state.is_pending() && self.may_decide(task),
            Tray::Closed => !task.state.is_pending() && self.may_decide(task),
        };
        let (mut tasks, mut page) = (Vec::new(), paging::Room::new(limit));
        Stored::scan(self.sql, statement, value, last, |task| {
            let is_wanted = on.is_none_or(|on| on == task.entry)
                && kind.is_none_or(|kind| kind == task.matter.kind());
            if !is_wanted || !self.sees_task(&task) || !is_in_tray(&task) {
                return Ok(ControlFlow::Continue(()));
            }
            let shown = self.shown_task(&task, NAMED_IN_A_LIST)?;
            let fits = page.admits(&shown)?;
            tasks.push(shown);
            Ok(if fits { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        let next = paging::end_page(&mut tasks, page.used(), |task| Ok(task.id.clone()))?;
        Ok(Tasks { tasks, next })
    }
}
