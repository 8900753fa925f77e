//! The main navigation. A phone has room for three sections, and keeps the others in a menu.

use leptos::prelude::*;

use super::Alerts;
use super::menu::menu;
use crate::ui::Glyph;
use crate::ui::parts::{all, icon, live, navigation, nothing, span, when};
use crate::{format, links, session};

/// A label, an address and an icon.
type Section<'a> = (&'a str, &'a str, Glyph);

const SECTIONS: [Section; 9] = [
    ("Home", links::HOME, Glyph::HOME),
    ("Search", links::SEARCH, Glyph::SEARCH),
    ("Browse", links::BROWSE, Glyph::TREE),
    ("Glossary", links::GLOSSARY, Glyph::BOOK),
    ("Marketplace", links::MARKETPLACE, Glyph::STORE),
    ("Inbox", links::INBOX, Glyph::INBOX),
    ("Types", links::TYPES, Glyph::BOX),
    ("Sources", links::SOURCES, Glyph::PLUG),
    ("Admin", links::ADMIN, Glyph::SLIDERS),
];
const FOR_ADMINS: [&str; 2] = [links::SOURCES, links::ADMIN];
const ON_A_PHONE: [&str; 3] = [links::SEARCH, links::BROWSE, links::INBOX];

/// Those that the user may open. Quick-open offers them too.
pub fn sections() -> impl Iterator<Item = Section<'static>> {
    SECTIONS.into_iter().filter(|(_, href, _)| !FOR_ADMINS.contains(href) || session::is_admin())
}

fn is_within(path: &str, section: &str) -> bool {
    let is_below =
        path.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    is_below || (section == links::INBOX && path.starts_with(&links::task("")))
}

pub fn nav_link(
    pathname: Memo<String>,
    class: &'static str,
    (label, href, glyph): Section,
    tail: AnyView,
) -> AnyView {
    let path = href.to_owned();
    view! {
        <a
            class=class
            href=href.to_owned()
            aria-current=move || is_within(&pathname.get(), &path).then_some("page")
        >
            {vec![icon(glyph), span("truncate", label), tail]}
        </a>
    }
    .into_any()
}

pub fn main_navigation(pathname: Memo<String>, alerts: Alerts) -> AnyView {
    let waiting = move || {
        let count = alerts.inbox();
        when(count > 0, || {
            all(vec![span("tally", &format::number(count)), span("visually-hidden", " waiting")])
        })
    };
    let links = sections().map(|section @ (_, href, _)| {
        let class = if ON_A_PHONE.contains(&href) { "nav-link" } else { "nav-link wide-only" };
        nav_link(pathname, class, section, when(href == links::INBOX, || live(waiting)))
    });
    let others = sections().filter(|(_, href, _)| !ON_A_PHONE.contains(href));
    let others = others.map(|section| nav_link(pathname, "nav-link", section, nothing()));
    let more = view! {
        <button class="nav-link more-pages" popovertarget="more-pages" aria-label="More pages">
            {icon(Glyph::MENU)}
        </button>
    };
    all(vec![
        navigation("sections", "Main", links.collect()),
        more.into_any(),
        menu("more-pages", "menu", others.collect(), Callback::new(|_| ())),
    ])
}
