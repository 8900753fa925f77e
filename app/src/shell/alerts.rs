//! The user's notifications, and how many tasks wait in their inbox.

use std::time::Duration;

use cairn_shared::task::{Notification, Notifications, Subject};
use gloo_net::http::Method;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_location;

use super::menu::menu;
use crate::api;
use crate::remote::Remote;
use crate::tasks::kind_glyph;
use crate::ui::parts::{
    Action, all, block, heading, icon, link, list, live, paragraph, span, when,
};
use crate::ui::{Glyph, problem_notice, time_ago};

const POLL: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub struct Alerts(Remote<Notifications>);

impl Alerts {
    pub fn provide() -> Self {
        let latest = Remote::<Notifications>::new(|| Some("/notifications".to_owned()));
        let pathname = use_location().pathname;
        Effect::watch(move || pathname.track(), move |(), _, _| latest.reload(), false);
        let refresh = move || {
            if !document().hidden() {
                latest.reload();
            }
        };
        let timer = set_interval_with_handle(refresh, POLL).ok();
        let returning = window_event_listener(ev::visibilitychange, move |_| refresh());
        on_cleanup(move || {
            timer.inspect(|timer| timer.clear());
            returning.remove();
        });
        provide_context(Self(latest));
        Self(latest)
    }

    /// Runs `action` whenever a notification arrives or the inbox's count changes.
    pub fn on_news(action: impl Action) {
        let Some(Self(latest)) = use_context() else { return };
        let news = Memo::new(move |_| {
            let latest = latest.value()?;
            Some((latest.inbox, latest.notifications.first().map(|newest| newest.at)))
        });
        let on_change = move |_: &_, before: Option<&Option<_>>, _| {
            if before.is_some_and(Option::is_some) {
                action();
            }
        };
        Effect::watch(move || news.get(), on_change, false);
    }

    pub fn inbox(self) -> usize {
        self.0.value().map_or(0, |latest| latest.inbox)
    }

    fn unread(self) -> usize {
        let latest = self.0.value();
        latest.iter().flat_map(|latest| &latest.notifications).filter(|one| one.unread).count()
    }

    fn panel(self) -> AnyView {
        match (self.0.value(), self.0.problem.get()) {
            (None, Some(problem)) => problem_notice(&problem),
            (None, None) => paragraph("muted", "Loading…"),
            (Some(latest), _) if latest.notifications.is_empty() => paragraph(
                "muted",
                "Nothing yet. You hear here of requests, answers, changed schemas and access that is about to end.",
            ),
            (Some(latest), _) => list("", latest.notifications.iter().map(row).collect()),
        }
    }

    pub fn bell(self) -> AnyView {
        // They count as read once the list has been closed, so their marks stay while it is open.
        let toggled = move |is_open: bool| {
            if !is_open && untrack(|| self.unread()) > 0 {
                spawn_local(async move {
                    if api::call(Method::PUT, "/notifications/read").await.is_ok() {
                        self.0.reload();
                    }
                });
            }
        };
        let label = move || match self.unread() {
            0 => "Notifications".to_owned(),
            unread => format!("Notifications, {unread} unread"),
        };
        let mark = live(move || when(self.unread() > 0, || span("unread-mark", "")));
        let button = view! {
            <button class="nav-link bell" popovertarget="notifications" aria-label=label>
                {vec![icon(Glyph::BELL), span("grow wide-only", "Notifications"), mark]}
            </button>
        };
        let content = vec![heading("", "Notifications"), live(move || self.panel())];
        all(vec![
            button.into_any(),
            menu("notifications", "menu notifications", content, Callback::new(toggled)),
        ])
    }
}

fn row(told @ Notification { at, about, text, unread }: &Notification) -> AnyView {
    let glyph = match about {
        Subject::Task { kind, .. } => kind_glyph(*kind),
        Subject::Schema { .. } => Glyph::COLUMN,
    };
    let mark =
        when(*unread, || all(vec![span("unread-mark", ""), span("visually-hidden", "Unread")]));
    let words = block("grow", vec![paragraph("", text), time_ago(*at)]);
    link("", told.page(), vec![icon(glyph), words, mark])
}
