//! The dialog that does one thing to one task, or to many at once.

use cairn_shared::access::Principal;
use cairn_shared::problem::Problem;
use cairn_shared::task::{Act, Action, Task, TaskKind, TaskState};
use leptos::prelude::*;
use serde_json::Value;

use super::matter::{matter, opens_summary};
use super::words::{is_mine, term};
use crate::access::{chosen_days, durations};
use crate::form::{self, Form, Slot, Source, invalid, submit_button};
use crate::ui::parts::{all, block, button, folded, maybe, paragraph, span, when};
use crate::ui::{level_badge, modal, problem_notice};
use crate::{api, format, keyboard, remote};

const TASKS_AT_FIRST: usize = 5;

pub struct Wording {
    pub verb: &'static str,
    /// What the note is called.
    note: &'static str,
    /// What to say if the note is left out, where it is needed.
    needed: Option<&'static str>,
    done: &'static str,
}

pub fn wording(action: Action, tasks: &[Task]) -> Wording {
    let all_are = |kind| tasks.iter().all(|task| task.kind == kind);
    let (verb, note, needed, done) = match action {
        Action::Approve => ("Approve", "Note", None, "Approved"),
        Action::Deny if all_are(TaskKind::Proposal) => {
            ("Decline", "Reason", Some("say why; its author reads this"), "Declined")
        }
        Action::Deny => ("Deny", "Reason", Some("say why; whoever asked reads this"), "Denied"),
        Action::Ask => ("Ask back", "Question", Some("write your question"), "Question sent"),
        Action::Comment => ("Comment", "Comment", Some("write your comment"), "Comment added"),
        Action::Resolve if tasks.iter().all(is_mine) => ("Close", "Note", None, "Closed"),
        Action::Resolve if all_are(TaskKind::Question) => {
            ("Answer", "Answer", Some("write your answer"), "Answered")
        }
        Action::Resolve => {
            ("Resolve", "Note", Some("say what was done, or why it can stay"), "Resolved")
        }
        Action::Withdraw if tasks.iter().all(|task| task.state == TaskState::Approved) => {
            ("Give up access", "Note", None, "Access given up")
        }
        Action::Withdraw => ("Withdraw", "Note", None, "Withdrawn"),
        Action::Assign => ("Assign", "Note", None, "Assigned"),
    };
    Wording { verb, note, needed, done }
}

pub fn decide(action: Action, tasks: Vec<Task>) {
    let verb = wording(action, &tasks).verb;
    let title = match tasks.len() {
        1 => verb.to_owned(),
        count => format!("{verb}: {}", format::count(count, "task")),
    };
    modal::open(&title, move || decision_form(action, tasks.clone()));
}

fn headline(task: &Task) -> AnyView {
    let level = task.opens.as_ref().map(|opens| level_badge(opens.classification));
    block("cell", vec![span("strong grow", &task.title), maybe(level)])
}

fn recap(action: Action, tasks: Vec<Task>) -> AnyView {
    if let [task] = tasks.as_slice() {
        let text = when(!task.text.is_empty(), || paragraph("quote", &task.text));
        return block(
            "recap",
            vec![headline(task), text, when(action == Action::Approve, || matter(task))],
        );
    }
    let count = tasks.len();
    let row = move |at: usize| {
        let task = tasks.get(at)?;
        let notes = [term(task), task.opens.as_ref().map(opens_summary)];
        let notes: Vec<_> = notes.into_iter().flatten().collect();
        Some(all(vec![headline(task), paragraph("muted", &notes.join(" · "))]))
    };
    block("recap", vec![folded("lines", count, TASKS_AT_FIRST, row)])
}

/// As long as was asked for, or less.
fn duration_row(form: Form, tasks: &[Task]) -> Option<AnyView> {
    let days_of = |task: &Task| {
        let asked = task.request.as_ref()?.days?;
        Some((task.opens.as_ref().map_or(asked, |opens| asked.min(opens.most_days)), asked))
    };
    let (longest, asked) = tasks.iter().filter_map(days_of).max()?;
    let days = format::count(longest as usize, "day");
    let mut options = durations(longest.saturating_sub(1));
    options.push(match tasks.len() {
        1 if longest < asked => (Value::Null, format!("{days}, the most for this data")),
        1 => (Value::Null, format!("{days}, as asked")),
        _ => (Value::Null, "As each asked".to_owned()),
    });
    options.reverse();
    let slot = form.slot("days", if tasks.len() == 1 { "Duration" } else { "Duration, at most" });
    Some(slot.row("", form::select(slot, options)))
}

fn decision_form(action: Action, tasks: Vec<Task>) -> AnyView {
    let (form, words) = (Form::new(Value::Null), wording(action, &tasks));
    let note = form.slot("note", words.note).required(words.needed.is_some());
    let assignee = form.slot("to", "To").required(true);
    let rows = vec![
        recap(action, tasks.clone()),
        when(action == Action::Approve, || maybe(duration_row(form, &tasks))),
        when(action == Action::Assign, || {
            assignee.row("Someone who may decide it too.", form::pick_one(assignee, Source::People))
        }),
        note.row("", form::textarea(note)),
    ];
    if action == Action::Approve {
        // Nothing has to be typed, so a phone should not bring up its keyboard.
        request_animation_frame(|| _ = keyboard::focus("dialog .primary"));
    }
    let ends_it = matches!(action, Action::Deny | Action::Withdraw);
    let submit =
        submit_button(if ends_it { "button danger" } else { "button primary" }, words.verb);
    let send = move || form.run(act(note, action, tasks.clone()));
    form.view(rows, vec![button("button", "Cancel", modal::close), submit], Box::new(send))
}

/// Sends the note, with the `days` and `to` of its form.
pub async fn act(slot: Slot, action: Action, tasks: Vec<Task>) -> Result<(), Problem> {
    let (form, words, note) = (slot.form, wording(action, &tasks), slot.text().trim().to_owned());
    if let Some(needed) = words.needed.filter(|_| note.is_empty()) {
        return Err(invalid(if action == Action::Comment { "comment" } else { "note" }, needed));
    }
    let to = match form.text("to").parse() {
        Ok(Principal::User(id)) => Some(id),
        _ if action == Action::Assign => return Err(invalid("to", "choose one person")),
        _ => None,
    };
    let ids = tasks.iter().map(|task| task.id.clone()).collect();
    let act = Act { ids, action, note, days: chosen_days(form), to };
    let Err(mut problem) = api::post::<()>("/task-actions", &act).await else {
        slot.set(Value::Null);
        form::finish(words.done);
        return Ok(());
    };
    let at_fault = problem.line.and_then(|line| tasks.get(line.checked_sub(1)?));
    if let Some(task) = at_fault.filter(|_| tasks.len() > 1) {
        problem.detail = format!("“{}”: {}", task.title, problem.detail);
    }
    if !matches!(problem.status, 404 | 409) {
        return Err(problem);
    }
    explain_conflict(problem);
    Ok(())
}

/// The task is no longer what the page showed, so sending the form again would not help.
fn explain_conflict(problem: Problem) {
    remote::reload_all();
    modal::open("Nothing was changed", move || {
        let text = "Something has happened since this page was loaded, such as another owner deciding first. The page is up to date now.";
        let rows = vec![problem_notice(&problem), paragraph("", text)];
        Form::new(Value::Null).view(
            rows,
            vec![submit_button("button primary", "OK")],
            Box::new(modal::close),
        )
    });
}
