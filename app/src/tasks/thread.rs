//! What has happened to a task, and the field to add a comment.

use cairn_shared::task::{Action, Step, Task, TaskEvent, TaskKind, TaskState};
use leptos::prelude::*;
use serde_json::Value;

use super::decide::act;
use super::words::is_mine;
use crate::form::{self, Form, submit_button};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, heading, keyed, list, live, maybe, paragraph, section, span, when,
};
use crate::ui::{person, time_ago};

fn step_words(step: Step, kind: TaskKind) -> &'static str {
    match step {
        Step::Opened => "opened this",
        Step::Approved => "approved it",
        Step::Denied => "turned it down",
        Step::Asked => "asked",
        Step::Commented => "commented",
        Step::Resolved if kind == TaskKind::Question => "answered",
        Step::Resolved => "closed it",
        Step::Withdrawn => "withdrew it",
        Step::Assigned => "assigned it",
        Step::Signed => "signed it",
        Step::Reminded => "sent a reminder",
        Step::Escalated => "passed it to the next owners up",
        Step::Expiring => "gave notice that the access ends soon",
        Step::Revoked => "ended the access",
    }
}

fn event_view(TaskEvent { at, by, step, note }: &TaskEvent, kind: TaskKind) -> AnyView {
    let by = by.as_ref().map_or_else(|| span("strong", "Cairn"), person);
    let head =
        block("cell event", vec![by, span("muted grow", step_words(*step, kind)), time_ago(*at)]);
    // The page has shown the opening words already.
    all(vec![
        head,
        when(!note.is_empty() && *step != Step::Opened, || paragraph("prose said", note)),
    ])
}

/// The form is drawn apart from the events, so that news takes neither its text nor the focus.
pub fn thread(task: Remote<Task>) -> AnyView {
    let form = Form::new(Value::Null);
    let label = move || match task.value() {
        Some(task) if !task.actions.contains(&Action::Comment) => "",
        Some(task) if task.state == TaskState::Waiting && is_mine(&task) => "Reply",
        Some(_) => "Comment",
        None => "",
    };
    let composer = move || {
        let note = form.slot("comment", label());
        let send = move || {
            let tasks = task.value().map(|task| Task::clone(&task)).into_iter().collect();
            form.run(act(note, Action::Comment, tasks));
        };
        let class = if label() == "Reply" { "button primary" } else { "button" };
        let rows = vec![note.row("", form::textarea(note))];
        form.view(
            rows,
            vec![submit_button(class, &format!("Send {}", label().to_lowercase()))],
            Box::new(send),
        )
    };
    let events = move || {
        maybe(task.value().map(|task| {
            all(vec![
                heading("", "Activity"),
                list(
                    "history",
                    task.events.iter().map(|event| event_view(event, task.kind)).collect(),
                ),
            ])
        }))
    };
    let composer = keyed(move || label().to_owned(), move || when(!label().is_empty(), composer));
    section("thread", "Activity", vec![live(events), composer])
}
