//! For the home page: overdue reviews, and what else waits for the user.

use cairn_shared::limits::LARGEST_PAGE;
use cairn_shared::task::{Task, TaskKind, Tasks, Tray};
use leptos::prelude::*;

use super::words::kind_glyph;
use crate::address::Address;
use crate::remote::Remote;
use crate::shell::Alerts;
use crate::ui::Glyph;
use crate::ui::parts::{block, icon, link, list, live, section, span, text_link, when};
use crate::{format, links, session};

const SHOWN: usize = 4;

fn is_overdue_review(task: &&Task) -> bool {
    task.kind == TaskKind::Review && task.overdue
}

pub fn waiting() -> AnyView {
    let reviews = Address::new("/tasks").and("tray", Tray::Pending).and("kind", TaskKind::Review);
    let reviews = session::is_steward().then(|| reviews.and("limit", LARGEST_PAGE).href());
    let reviews = Remote::<Tasks>::new(move || reviews.clone());
    let inbox = Remote::<Tasks>::new(|| Some("/tasks".to_owned()));
    Alerts::on_news(move || inbox.reload());
    live(move || {
        let (reviews, inbox) = (reviews.value(), inbox.value());
        // Pending tasks come newest first, and the longest overdue matters most.
        let overdue: Vec<_> = reviews
            .iter()
            .flat_map(|found| found.tasks.iter().rev())
            .filter(is_overdue_review)
            .collect();
        let others: Vec<_> = inbox
            .iter()
            .flat_map(|found| &found.tasks)
            .filter(|task| !is_overdue_review(task))
            .collect();
        let all_reviews =
            Address::new(links::INBOX).and("tray", Tray::Pending).and("kind", TaskKind::Review);
        when(!overdue.is_empty() || !others.is_empty(), || {
            block(
                "ways-in personal",
                vec![
                    card(
                        "card way-in overdue",
                        Glyph::ALERT,
                        "Overdue reviews",
                        &overdue,
                        all_reviews.href(),
                    ),
                    card(
                        "card way-in",
                        Glyph::INBOX,
                        "Waiting for you",
                        &others,
                        links::INBOX.to_owned(),
                    ),
                ],
            )
        })
    })
}

fn card(
    class: &'static str,
    glyph: Glyph,
    title: &'static str,
    tasks: &[&Task],
    rest: String,
) -> AnyView {
    let row = |task: &&Task| {
        let time = match task.kind {
            TaskKind::Review => format!("Due {}", format::day(task.due)),
            _ => format::ago(task.created),
        };
        let words = vec![
            icon(kind_glyph(task.kind)),
            span("truncate grow", &task.title),
            span("count", &time),
        ];
        link("", links::task(&task.id), words)
    };
    when(!tasks.is_empty(), || {
        let heading = view! { <h2 class="caption">{icon(glyph)}{title}</h2> }.into_any();
        let head = block("section-header", vec![heading, text_link("link", rest, "See all")]);
        section(class, title, vec![head, list("own", tasks.iter().take(SHOWN).map(row).collect())])
    })
}
