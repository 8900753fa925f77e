//! The inbox: one tray of tasks, of which many can be decided at once.

use std::collections::BTreeSet;

use cairn_shared::task::{Action, Task, TaskKind, Tasks, Tray};
use leptos::prelude::*;

use super::buttons::{EVERY_ACTION, action_buttons};
use super::row::task_row;
use super::words::{kind_name, kind_tile};
use crate::address::{Address, use_address};
use crate::format;
use crate::remote::Remote;
use crate::shell::Alerts;
use crate::ui::parts::{
    all, block, checkbox, choice_link, labelled, live, maybe, navigation, paragraph, span,
    text_link, title, when,
};
use crate::ui::{EmptyState, Glyph, first_page, set_title, stepping};

const TRAYS: [(Tray, &str); 4] = [
    (Tray::Inbox, "For you"),
    (Tray::Mine, "Mine"),
    (Tray::Pending, "All pending"),
    (Tray::Closed, "Closed"),
];

#[derive(Clone, Copy)]
struct Inbox {
    address: Memo<Address>,
    found: Remote<Tasks>,
    ticked: RwSignal<BTreeSet<String>>,
}

fn tray_of(address: &Address) -> Tray {
    address.param("tray").parse().unwrap_or_default()
}

fn kind_of(address: &Address) -> Option<TaskKind> {
    address.param("kind").parse().ok()
}

fn can_be_ticked(task: &Task) -> bool {
    task.state.is_pending() && task.actions.iter().any(|action| *action != Action::Comment)
}

#[component]
pub fn InboxPage() -> impl IntoView {
    set_title("Inbox");
    let address = use_address();
    let found = Remote::<Tasks>::new(move || {
        let here = address.read();
        let request = Address::new("/tasks").and("tray", tray_of(&here));
        let request = request.and("kind", kind_of(&here).map_or("", TaskKind::as_str));
        Some(request.and("cursor", here.param("cursor")).href())
    });
    Alerts::on_news(move || found.reload());
    let inbox = Inbox { address, found, ticked: RwSignal::default() };
    Effect::watch(
        move || address.track(),
        move |(), _, _| inbox.ticked.set(BTreeSet::new()),
        false,
    );
    let about = "Requests, questions, proposals, reviews and findings.";
    block(
        "page narrow inbox",
        vec![
            block("page-header", vec![title("Inbox"), paragraph("muted", about)]),
            live(move || filters(&address.get())),
            found.view(move |page| untrack(|| inbox.list(&page))),
            live(move || inbox.selection_bar()),
        ],
    )
}

fn filters(here: &Address) -> AnyView {
    let with = |key: &str, value: &str| first_page(here.clone()).set(key, value).href();
    let trays = TRAYS.map(|(tray, name)| {
        let value = if tray == Tray::default() { "" } else { tray.as_str() };
        choice_link(with("tray", value), name, tray == tray_of(here))
    });
    let kinds = TaskKind::ALL.iter().map(|&kind| {
        let name = format!("{}s", kind_name(kind));
        choice_link(with("kind", kind.as_str()), &name, kind_of(here) == Some(kind))
    });
    let every_kind = choice_link(with("kind", ""), "All", kind_of(here).is_none());
    all(vec![
        navigation("tabs", "Trays", trays.into()),
        navigation("pills", "Kinds of task", [every_kind].into_iter().chain(kinds).collect()),
    ])
}

fn empty(here: &Address) -> AnyView {
    let (title, text) = match (kind_of(here), tray_of(here)) {
        (Some(_), _) => ("None of this kind", "Choose All to see the rest of this tray."),
        (_, Tray::Inbox) => (
            "Nothing waits for you",
            "Requests, questions and reviews of what you own or steward arrive here. What you asked for is under Mine.",
        ),
        (_, Tray::Mine) => (
            "You have not asked for anything",
            "Request access, ask a steward or propose an edit on an entry's page, and follow it here.",
        ),
        (_, Tray::Pending) => (
            "Nothing is pending",
            "All that you could decide is listed here, whoever's inbox it is in.",
        ),
        (_, Tray::Closed) => {
            ("Nothing is closed yet", "Decided requests and signed reviews are kept here.")
        }
    };
    view! { <EmptyState glyph=Glyph::INBOX title text /> }.into_any()
}

impl Inbox {
    fn list(self, page: &Tasks) -> AnyView {
        let here = self.address.get();
        let first = when(!here.param("cursor").is_empty(), || {
            text_link("button", first_page(here.clone()).href(), "First page")
        });
        if page.tasks.is_empty() && page.next.is_none() {
            return all(vec![empty(&here), first]);
        }
        let next = page.next.as_ref().map(|cursor| {
            view! { <a class="button" href=here.set("cursor", cursor).href() data-to-top>"Next"</a> }.into_any()
        });
        let are_many = page.tasks.iter().filter(|task| can_be_ticked(task)).count() > 1;
        let row = |task: &Task| match are_many && can_be_ticked(task) {
            true => task_row(task, self.tick(task)),
            false => task_row(task, kind_tile(task.kind)),
        };
        all(vec![
            stepping("Tasks", page.tasks.iter().map(row).collect()),
            block("pager", vec![first, maybe(next)]),
        ])
    }

    fn tick(self, task: &Task) -> AnyView {
        let (id, toggled) = (task.id.clone(), task.id.clone());
        let toggle = move || {
            self.ticked
                .update(|ticked| _ = ticked.remove(&toggled) || ticked.insert(toggled.clone()));
        };
        let is_ticked = move || self.ticked.read().contains(&id);
        labelled(checkbox(format!("Select: {}", task.title), is_ticked, toggle), "")
    }

    /// It counts what is still on the page, so a task that someone else has closed drops out.
    fn selection_bar(self) -> AnyView {
        let page = self.found.value();
        let offered: Vec<_> =
            page.iter().flat_map(|page| &page.tasks).filter(|task| can_be_ticked(task)).collect();
        let ticked = self.ticked.get();
        let chosen: Vec<Task> = offered
            .iter()
            .filter(|task| ticked.contains(&task.id))
            .map(|&task| task.clone())
            .collect();
        when(!chosen.is_empty(), || {
            let is_all = chosen.len() == offered.len();
            let everything: BTreeSet<_> = offered.iter().map(|task| task.id.clone()).collect();
            let toggle =
                move || self.ticked.set(if is_all { BTreeSet::new() } else { everything.clone() });
            let count = format!("{} selected", format::number(chosen.len()));
            let buttons = action_buttons(&chosen, EVERY_ACTION);
            block(
                "action-bar",
                vec![
                    labelled(checkbox("Select all".to_owned(), move || is_all, toggle), &count),
                    when(buttons.is_empty(), || span("muted", "No action suits them all")),
                    block("task-buttons", buttons),
                ],
            )
        })
    }
}
