//! The admin's pages, and each user's tokens.

mod grants;
mod groups;
pub mod listing;
mod logs;
mod perimeters;
pub mod secret;
mod tokens;
mod user_forms;
mod users;
mod view_as;
mod webhooks;

use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

pub use self::tokens::TokensPage;
pub use self::view_as::banner;
use crate::address::{Address, use_address};
use crate::ui::parts::{block, choice_link, keyed, navigation, title};
use crate::ui::{NotFound, set_title};
use crate::{links, session};

type Section = (&'static str, &'static str, fn(Memo<Address>) -> AnyView);

const SECTIONS: [Section; 8] = [
    ("users", "Users", users::page),
    ("groups", "Groups", groups::page),
    ("grants", "Grants", grants::page),
    ("perimeters", "Perimeters", perimeters::page),
    ("tokens", "Tokens", tokens::everyones),
    ("audit", "Activity log", logs::activity),
    ("data-access", "Data access log", logs::data_access),
    ("webhooks", "Webhooks", webhooks::page),
];

fn section(key: &str) -> Address {
    Address::new(format!("{}/{key}", links::ADMIN))
}

#[component]
pub fn AdminPage() -> impl IntoView {
    let params = use_params_map();
    let asked = move || params.read().get("section").unwrap_or_else(|| "users".to_owned());
    keyed(asked, move || {
        let open = SECTIONS.into_iter().find(|(key, ..)| *key == asked());
        let Some((open, name, draw)) = open.filter(|_| session::is_admin()) else {
            return NotFound().into_any();
        };
        set_title(name);
        let tabs =
            SECTIONS.map(|(key, name, _)| choice_link(section(key).href(), name, key == open));
        let header = block("page-header", vec![title("Admin")]);
        block(
            "page admin",
            vec![header, navigation("tabs", "Admin pages", tabs.into()), draw(use_address())],
        )
    })
}
