//! The frame around every page: navigation, the user's menu and the global shortcuts.

mod alerts;
mod menu;
mod navigation;
mod personal;
mod theme;
mod user_menu;

use cairn_shared::search::Hit;
use cairn_shared::session::Me;
use leptos::ev;
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use web_sys::{Element, KeyboardEvent};

pub use self::alerts::Alerts;
pub use self::navigation::sections;
use self::navigation::{main_navigation, nav_link};
pub use self::personal::Personal;
use self::user_menu::UserMenu;
use crate::finder::{Finder, Purpose};
use crate::glossary::Definitions;
use crate::ui::modal::ModalHost;
use crate::ui::parts::{all, live, navigation, nothing, paragraph, when};
use crate::ui::{Dialog, Glyph, Icon, Logo};
use crate::{address, keyboard, links, types};

#[component]
pub fn Shell(me: Me, children: Children) -> impl IntoView {
    let personal = Personal::provide();
    let alerts = Alerts::provide();
    types::load();
    let quick_open = RwSignal::new(false);
    let shortcuts = window_event_listener(ev::keydown, move |event| shortcut(&event, quick_open));
    on_cleanup(move || shortcuts.remove());

    let pathname = use_location().pathname;
    Effect::new(move |ran: Option<()>| {
        pathname.track();
        if ran.is_some() {
            request_animation_frame(focus_new_page);
        }
    });
    let visits = move || {
        let visit = |Hit { id, name, kind, .. }| {
            nav_link(
                pathname,
                "nav-link",
                (&name, &links::entry(&id), Glyph::of_kind(&kind)),
                nothing(),
            )
        };
        let visits: Vec<_> = personal.recent.get().into_iter().map(visit).collect();
        when(!visits.is_empty(), || {
            navigation(
                "recent",
                "Recently viewed",
                vec![paragraph("", "Recently viewed"), all(visits)],
            )
        })
    };
    let is_apple = window().navigator().user_agent().is_ok_and(|agent| agent.contains("Mac"));
    view! {
        <div class="shell" on:click=address::follow_link>
            <header class="sidebar">
                <button class="button skip" on:click=|_| _ = keyboard::focus("main")>
                    "Skip to content"
                </button>
                <a class="brand" href=links::HOME aria-label="Cairn">
                    <Logo />
                </a>
                <button
                    class="button quick-open"
                    aria-keyshortcuts="Control+K Meta+K"
                    on:click=move |_| quick_open.set(true)
                >
                    <Icon glyph=Glyph::JOB />
                    <span class="grow">"Quick open"</span>
                    <kbd aria-hidden="true">{if is_apple { "⌘K" } else { "Ctrl K" }}</kbd>
                </button>
                {main_navigation(pathname, alerts)}
                {live(visits)}
                {alerts.bell()}
                <UserMenu me=me.clone() />
            </header>
            <main tabindex="-1">{crate::admin::banner(&me)} {children()} <Definitions /></main>
            <ModalHost />
            <Dialog open=quick_open label="Quick open" shape="palette">
                <Finder
                    purpose=Purpose::Open
                    on_choice=Callback::new(move |()| quick_open.set(false))
                />
            </Dialog>
        </div>
    }
}

fn shortcut(event: &KeyboardEvent, quick_open: RwSignal<bool>) {
    if (event.ctrl_key() || event.meta_key()) && event.key().eq_ignore_ascii_case("k") {
        event.prevent_default();
        quick_open.update(|open| *open = !*open);
    } else if keyboard::plain_key(event).as_deref() == Some("/") {
        let typing = "input:not([type=checkbox], [type=radio]), textarea, select, dialog";
        if event_target::<Element>(event).closest(typing).is_ok_and(|field| field.is_none()) {
            event.prevent_default();
            if !keyboard::focus("[data-search]") {
                address::go(links::SEARCH);
            }
        }
    }
}

/// Starts keyboard and screen reader users in the new page, unless it placed the focus itself.
fn focus_new_page() {
    if document().query_selector("main :focus, dialog[open]").is_ok_and(|found| found.is_none()) {
        keyboard::focus("main");
    }
}
