//! One task: who asks and why, what is at stake, and all that has been said.

use std::slice;

use cairn_shared::id::url_encode;
use cairn_shared::task::{Task, TaskKind, TaskState, Tray};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use super::buttons::{EVERY_ACTION, action_buttons, onward_button};
use super::matter::matter;
use super::row::level_of;
use super::thread::thread;
use super::words::{assignees, is_mine, kind_name, state_badges, term};
use crate::access::{ability, handling};
use crate::address::Address;
use crate::remote::Remote;
use crate::reviews::review;
use crate::shell::Alerts;
use crate::ui::parts::{
    all, block, fact, facts, keyed, maybe, paragraph, span, text_link, title, when,
};
use crate::ui::{Breadcrumb, Crumb, NotFound, person, set_title};
use crate::{format, links};

#[component]
pub fn TaskPage() -> impl IntoView {
    let params = use_params_map();
    let id = move || params.read().get("id").unwrap_or_default();
    keyed(id, move || loaded(id()))
}

fn loaded(id: String) -> AnyView {
    let path = format!("/tasks/{}", url_encode(&id));
    let task = Remote::<Task>::new(move || Some(path.clone()));
    Alerts::on_news(move || task.reload());
    let is_missing = move || task.problem.get().is_some_and(|problem| problem.status == 404);
    let review_state =
        move || task.value().filter(|task| task.kind == TaskKind::Review).map(|task| task.state);
    let draw = move || {
        if is_missing() {
            return NotFound().into_any();
        }
        let id = id.clone();
        block(
            "page narrow task-page",
            vec![
                task.view(|task| untrack(|| overview(&task))),
                keyed(
                    move || review_state().map_or("", TaskState::as_str).to_owned(),
                    move || maybe(review_state().map(|state| review(&id, state.is_pending()))),
                ),
                thread(task),
            ],
        )
    };
    keyed(move || is_missing().to_string(), draw)
}

fn header(task: &Task) -> AnyView {
    let tray = if is_mine(task) { Tray::Mine.as_str() } else { "" };
    let crumbs = vec![
        Crumb {
            name: "Inbox".to_owned(),
            href: Some(Address::new(links::INBOX).and("tray", tray).href()),
        },
        Crumb {
            name: format!("{}s", kind_name(task.kind)),
            href: Some(Address::new(links::INBOX).and("tray", tray).and("kind", task.kind).href()),
        },
    ];
    block(
        "page-header",
        vec![
            view! { <Breadcrumb crumbs /> }.into_any(),
            title(&task.title),
            block("badges", vec![state_badges(task), level_of(task)]),
        ],
    )
}

fn particulars(task: &Task) -> AnyView {
    let is_pending = task.state.is_pending();
    let on = match &task.on {
        Some(on) => all(vec![
            text_link("link", links::entry(&on.id), &on.name),
            span("muted", &format!(" in {}", format::place(&on.id))),
        ]),
        None => span("", "The whole catalog"),
    };
    let request = task.request.as_ref();
    facts(vec![
        maybe(task.author.as_ref().map(|author| {
            let id = span("muted", &format!(" {}", author.principal.id()));
            fact("From", all(vec![person(author), id]))
        })),
        fact("About", on),
        maybe(
            request
                .and_then(|asked| asked.group.as_ref())
                .map(|name| fact("Access group", span("", name))),
        ),
        maybe(request.map(|asked| fact("Role", span("", ability(asked.role))))),
        maybe(term(task).map(|term| fact("Duration", span("", &term)))),
        when(is_pending, || fact("With", span("", &sentence_start(task)))),
        when(is_pending, || fact("Due", span("", &format::day(task.due)))),
    ])
}

/// People's names keep their spelling.
fn sentence_start(task: &Task) -> String {
    let names = assignees(task);
    if task.assignees.is_empty() { format::capitalized(&names) } else { names }
}

fn overview(task: &Task) -> AnyView {
    set_title(&task.title);
    let mut buttons = action_buttons(slice::from_ref(task), EVERY_ACTION);
    buttons.extend(onward_button(task));
    let is_spent = task.kind == TaskKind::Review && !task.state.is_pending();
    let text = when(!task.text.is_empty() && !is_spent, || paragraph("quote", &task.text));
    let is_granted = is_mine(task) && task.request.as_ref().is_some_and(|asked| asked.active);
    let rules = task.on.as_ref().filter(|_| is_granted).map(|on| handling(on.classification));
    let card = vec![
        block("task-body", vec![text, particulars(task), matter(task)]),
        maybe(rules),
        when(!buttons.is_empty(), || block("task-buttons", buttons)),
    ];
    all(vec![header(task), block("card task-card", card)])
}
