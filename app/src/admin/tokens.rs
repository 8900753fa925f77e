//! Bearer tokens: each user's own, and everyone's for an admin.

use cairn_shared::id::url_encode;
use cairn_shared::session::{NewToken, Token, Tokens};
use leptos::prelude::*;
use serde_json::json;

use super::listing::{filter, narrowed, pager, request, row, rows, toolbar};
use super::secret;
use crate::access::{chosen_end, durations};
use crate::address::{Address, use_address};
use crate::form::{self, Form};
use crate::remote::Remote;
use crate::ui::parts::{all, block, glyph_button, icon, named_button, paragraph, span, title};
use crate::ui::{Glyph, modal, set_title};
use crate::{api, format, session};

#[component]
pub fn TokensPage() -> impl IntoView {
    set_title("Your tokens");
    let new = glyph_button("button primary", Glyph::PLUS, "New token", || create(None));
    let about = "A token lets a script or the cairn command act as you.";
    let header = vec![
        block("title-row", vec![title("Your tokens"), block("actions", vec![new])]),
        paragraph("muted", about),
    ];
    block(
        "page narrow admin",
        vec![block("page-header", header), listing(use_address(), session::user())],
    )
}

pub fn everyones(address: Memo<Address>) -> AnyView {
    let filters =
        vec![filter(address, "q", "Find a token", "search"), narrowed(address, "user", "Of")];
    let new = glyph_button("button primary", Glyph::PLUS, "Add a service", || {
        super::user_forms::add(true)
    });
    all(vec![toolbar(filters, vec![new]), listing(address, None)])
}

fn listing(address: Memo<Address>, only: Option<String>) -> AnyView {
    let found = Remote::<Tokens>::new(move || {
        let request = request(&address.read(), "/tokens", &["q", "user"]);
        Some(only.iter().fold(request, |request, user| request.set("user", user)).href())
    });
    found.view(move |page| {
        let none = ("No tokens", "A token is shown once, expires, and can be revoked here.");
        let tokens = rows(page.tokens.iter().map(token_row).collect(), Glyph::KEY, none);
        all(vec![tokens, pager(address, page.tokens.len(), page.total, page.next.clone())])
    })
}

fn token_row(Token { id, user, name, issued_by, expires, .. }: &Token) -> AnyView {
    let name = if name.is_empty() { format!("Token {id}") } else { name.clone() };
    let issuer =
        if issued_by == user { String::new() } else { format!(" · issued by {issued_by}") };
    let (question, path) = (format!("Revoke {name}?"), format!("/tokens/{}", url_encode(id)));
    let warning =
        "It stops working at once, and so do the sessions and tokens that were made with it.";
    let revoke = move || {
        form::confirm_deletion(&question, warning, ["Revoke", "Token revoked"], path.clone())
    };
    let actions = vec![
        span("muted", &format!("Until {}", format::day(*expires))),
        named_button("button quiet", Glyph::TRASH, "Revoke", &format!("Revoke {name}"), revoke),
    ];
    row(vec![icon(Glyph::KEY), span("strong", &name)], &format!("Acts as {user}{issuer}"), actions)
}

/// For the user's own, `user` is `None`.
pub fn create(user: Option<String>) {
    let title =
        user.as_ref().map_or("New token".to_owned(), |user| format!("New token for {user}"));
    modal::open(&title, move || {
        let (form, user) = (Form::new(json!({ "days": 90 })), user.clone());
        let (name, days) = (form.slot("name", "What it is for"), form.slot("days", "Duration"));
        let rows = vec![
            name.row("", form::input(name, "text")),
            days.row("", form::select(days, durations(u32::MAX))),
        ];
        form.dialog(rows, "Make the token", move || {
            let wanted = NewToken {
                user: user.clone(),
                name: form.text("name"),
                expires: chosen_end(form, format::now()),
            };
            form.run(async move {
                let Token { user, expires, token, .. } = api::post("/tokens", &wanted).await?;
                let about = format!(
                    "It acts as {user} until {}. Set it as CAIRN_TOKEN.",
                    format::day(expires)
                );
                secret::show("Token", about, token.unwrap_or_default());
                Ok(())
            });
        })
    });
}
