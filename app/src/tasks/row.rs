//! A task in a list, with enough to decide it there.

use std::slice;

use cairn_shared::task::{Task, TaskKind, TaskState};
use leptos::prelude::*;

use super::buttons::{DECISIONS, action_buttons, onward_button};
use super::matter::{opens_summary, proposed};
use super::words::{is_mine, kind_name, state_badges, term};
use crate::ui::parts::{block, maybe, paragraph, span, text_link, when};
use crate::ui::{level_badge, row_link, row_with, time_ago};
use crate::{format, links};

pub fn level_of(task: &Task) -> AnyView {
    maybe(task.level().map(level_badge))
}

pub fn task_row(task: &Task, lead: AnyView) -> AnyView {
    let (href, is_pending) = (links::task(&task.id), task.state.is_pending());
    let is_review = task.kind == TaskKind::Review;
    let about = vec![
        span("", kind_name(task.kind)),
        maybe(task.on.as_ref().map(|on| span("truncate", &format::place(&on.id)))),
        maybe(term(task).map(|term| span("", &term))),
        when(is_review && is_pending, || span("", &format!("Due {}", format::day(task.due)))),
        time_ago(task.created),
    ];
    let main = vec![
        row_link(href.clone(), span("", &task.title)),
        block("hit-place", about),
        paragraph("hit-description", &task.text),
        maybe(task.opens.as_ref().map(|opens| paragraph("opens", &opens_summary(opens)))),
        maybe(task.proposal.as_ref().filter(|_| is_pending).map(proposed)),
    ];
    let mut buttons = action_buttons(slice::from_ref(task), DECISIONS);
    buttons.extend(onward_button(task));
    if is_review && is_pending {
        buttons.push(text_link("button primary", href, "Review"));
    } else if task.state == TaskState::Waiting && is_mine(task) {
        buttons.push(text_link("button primary", href, "Reply"));
    }
    let badges = block("badges", vec![state_badges(task), level_of(task)]);
    row_with(lead, main, vec![badges, block("task-buttons", buttons)])
}
