//! What tasks and their states are called.

use cairn_shared::access::Principal;
use cairn_shared::task::{Task, TaskKind, TaskState};
use leptos::prelude::*;

use crate::ui::Glyph;
use crate::ui::parts::{all, icon, span, when};
use crate::{format, session};

pub fn kind_glyph(kind: TaskKind) -> Glyph {
    match kind {
        TaskKind::Access => Glyph::KEY,
        TaskKind::Consent => Glyph::STORE,
        TaskKind::Question => Glyph::CHAT,
        TaskKind::Proposal => Glyph::PENCIL,
        TaskKind::Review => Glyph::CLIPBOARD,
        TaskKind::Finding => Glyph::FLAG,
    }
}

pub fn kind_tile(kind: TaskKind) -> AnyView {
    view! { <span class="kind-icon">{icon(kind_glyph(kind))}</span> }.into_any()
}

pub fn kind_name(kind: TaskKind) -> &'static str {
    match kind {
        TaskKind::Access => "Access request",
        TaskKind::Consent => "Consent request",
        TaskKind::Question => "Question",
        TaskKind::Proposal => "Proposal",
        TaskKind::Review => "Review",
        TaskKind::Finding => "Finding",
    }
}

/// Whether the signed-in user opened it.
pub fn is_mine(task: &Task) -> bool {
    let me = untrack(session::state).and_then(|session| session.ok()?.me);
    me.zip(task.author.as_ref()).is_some_and(|(me, by)| by.principal == Principal::User(me.id))
}

/// Whether it brought access that is no longer in force.
pub fn has_ended(task: &Task) -> bool {
    task.state == TaskState::Approved && task.request.as_ref().is_some_and(|asked| !asked.active)
}

pub fn state_badges(task: &Task) -> AnyView {
    let (class, text) = match (task.state, task.kind) {
        (TaskState::Open, _) if task.overdue => ("badge danger", "Overdue"),
        (TaskState::Open, _) => ("badge info", "Open"),
        (TaskState::Waiting, _) if is_mine(task) => ("badge warning", "Needs your answer"),
        (TaskState::Waiting, _) => ("badge", "Waiting for an answer"),
        (TaskState::Approved, _) if has_ended(task) => ("badge", "Ended"),
        (TaskState::Approved, _) => ("badge good", "Approved"),
        (TaskState::Denied, TaskKind::Proposal) => ("badge danger", "Declined"),
        (TaskState::Denied, _) => ("badge danger", "Denied"),
        (TaskState::Withdrawn, _) => ("badge", "Withdrawn"),
        (TaskState::Done, TaskKind::Review) => ("badge good", "Closed"),
        (TaskState::Done, _) => ("badge good", "Resolved"),
    };
    let is_escalated = task.escalated && task.state.is_pending();
    all(vec![span(class, text), when(is_escalated, || span("badge warning", "Escalated"))])
}

/// How long access is asked for, or until when it was given.
pub fn term(task: &Task) -> Option<String> {
    let request = task.request.as_ref()?;
    match (request.expires, request.days) {
        (Some(end), _) if request.active => Some(format!("Until {}", format::day(end))),
        (Some(end), _) => Some(format!("Ended {}", format::day(end))),
        (None, days) => days.map(|days| format!("For {}", format::count(days as usize, "day"))),
    }
}

/// In whose inbox it is. The catalog names owners only.
pub fn assignees(task: &Task) -> String {
    match (task.assignees.as_slice(), task.kind) {
        ([], TaskKind::Question | TaskKind::Proposal) => "its stewards".to_owned(),
        ([], _) => "the admins".to_owned(),
        (named, _) => format::names(named, named.len()),
    }
}
