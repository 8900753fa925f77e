//! The buttons for what the caller may do with a task.

use cairn_shared::product::DATA_PRODUCT;
use cairn_shared::task::{Action, Task, TaskKind, TaskState};
use leptos::prelude::*;

use super::decide::{decide, wording};
use super::request::ask_for;
use super::words::is_mine;
use crate::ui::parts::{button, text_link};
use crate::{links, session};

/// The actions that a row of a list has room for, and all that have a button, in their order.
pub const DECISIONS: &[Action] =
    &[Action::Withdraw, Action::Deny, Action::Resolve, Action::Approve];
pub const EVERY_ACTION: &[Action] = &[
    Action::Assign,
    Action::Ask,
    Action::Withdraw,
    Action::Deny,
    Action::Resolve,
    Action::Approve,
];

/// A button for each of the `offered` actions that all the tasks allow.
pub fn action_buttons(tasks: &[Task], offered: &[Action]) -> Vec<AnyView> {
    let is_allowed = |action: &&Action| {
        !tasks.is_empty() && tasks.iter().all(|task| task.actions.contains(action))
    };
    let draw = |&action: &Action| {
        let verb = wording(action, tasks).verb;
        let is_answer = action == Action::Resolve
            && tasks.iter().all(|task| task.kind == TaskKind::Question && !is_mine(task));
        let class =
            if action == Action::Approve || is_answer { "button primary" } else { "button" };
        let tasks = tasks.to_vec();
        button(class, verb, move || decide(action, tasks.clone()))
    };
    offered.iter().filter(is_allowed).map(draw).collect()
}

/// Only its title tells a finding about a source from others on the whole catalog.
fn to_sources(task: &Task) -> Option<AnyView> {
    let is_about_source = task.kind == TaskKind::Finding
        && task.title.starts_with(cairn_shared::source::TROUBLED_SOURCE);
    let class = if task.state.is_pending() { "button primary" } else { "button" };
    (is_about_source && session::is_admin())
        .then(|| text_link(class, links::SOURCES.to_owned(), "Open Sources"))
}

/// The step that is taken somewhere else: renewing access, or mending what a finding is about.
pub fn onward_button(task: &Task) -> Option<AnyView> {
    let Some(on) = task.on.clone() else { return to_sources(task) };
    match task.kind {
        TaskKind::Finding if task.state.is_pending() => {
            Some(text_link("button primary", links::access(&on.id), "See who has access"))
        }
        TaskKind::Access if is_mine(task) && !task.state.is_pending() => {
            let is_renewal = task.state == TaskState::Approved;
            let (text, verb) =
                if is_renewal { ("Renew", "Renew") } else { ("Ask again", "Request") };
            // A product's terms of use may have changed, and its page has today's.
            if on.kind == DATA_PRODUCT {
                return Some(text_link("button", links::entry(&on.id), text));
            }
            let (role, reason) = (task.request.as_ref()?.role, task.text.clone());
            Some(button("button", text, move || ask_for(verb, on.clone(), role, &reason)))
        }
        _ => None,
    }
}
