use cairn_shared::access::{FIRST_ADMIN, Party, Principal};
use cairn_shared::admin::{User, Users};
use leptos::prelude::*;
use serde_json::Value;

use super::listing::{filter, pager, pills, request, row, rows, toolbar};
use super::{section, tokens, user_forms, view_as};
use crate::address::Address;
use crate::form::Form;
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, button, glyph_button, list, named_button, paragraph, span, text_link, when,
};
use crate::ui::{Glyph, modal, person};

const KINDS: [(&str, &str); 4] =
    [("person", "People"), ("service", "Services"), ("admin", "Admins"), ("disabled", "Disabled")];

pub fn page(address: Memo<Address>) -> AnyView {
    let found = Remote::<Users>::new(move || {
        Some(request(&address.read(), "/users", &["q", "kind"]).href())
    });
    let actions = vec![
        button("button", "Add a service", || user_forms::add(true)),
        glyph_button("button primary", Glyph::PLUS, "Invite", || user_forms::add(false)),
    ];
    let filters = vec![
        filter(address, "q", "Find a user", "search"),
        pills(address, "kind", "Kinds of user", &KINDS),
    ];
    let form = Form::new(Value::Null);
    let listing = found.view(move |page| {
        let none = ("No such user", "Try another name, or invite them.");
        let users = page.users.iter().map(|user| user_row(form, user)).collect();
        all(vec![
            rows(users, Glyph::USER, none),
            pager(address, page.users.len(), page.total, page.next.clone()),
        ])
    });
    all(vec![toolbar(filters, actions), form.notice(), listing])
}

fn user_row(form: Form, user: &User) -> AnyView {
    let party = Party { principal: Principal::User(user.id.clone()), name: user.name.clone() };
    let badges = [
        (user.admin, "badge", "Admin"),
        (user.service, "badge", "Service"),
        (user.linked, "badge", "Single sign-on"),
        (user.disabled, "badge warning", "Disabled"),
    ];
    let badges = badges.map(|(is_so, class, text)| when(is_so, || span(class, text)));
    let (id, managed) = (user.id.clone(), user.clone());
    let actions = vec![
        when(!user.disabled, || {
            let label = format!("View as {}", user.name);
            named_button("button quiet", Glyph::EYE, "View as", &label, move || {
                view_as::start(form, id.clone())
            })
        }),
        named_button(
            "button quiet",
            Glyph::SLIDERS,
            "Manage",
            &format!("Manage {}", user.name),
            move || manage(managed.clone()),
        ),
    ];
    row(vec![person(&party), all(badges.into())], &user.id, actions)
}

/// Whether it is offered, its verb, what it does, and its dialog.
type Choice = (bool, &'static str, &'static str, fn(&User));

fn manage(user: User) {
    modal::open(&user.name.clone(), move || {
        let principal = Principal::User(user.id.clone());
        let ways = vec![
            text_link("link", section("grants").and("principal", &principal).href(), "Grants"),
            text_link("link", section("groups").and("member", &principal).href(), "Groups"),
            text_link("link", section("tokens").and("user", &user.id).href(), "Tokens"),
            text_link("link", section("audit").and("who", &user.id).href(), "Activity"),
        ];
        let (is_active, can_leave) = (!user.disabled, user.id != FIRST_ADMIN);
        let choices: [Choice; 6] = [
            (
                is_active && !user.service,
                "Make a sign-in link",
                "It works once, within 3 days.",
                user_forms::sign_in_link,
            ),
            (
                is_active,
                "Make a token",
                "It acts as this user. The logs name you as its issuer.",
                |user| tokens::create(Some(user.id.clone())),
            ),
            (
                user.linked,
                "Unlink",
                "Frees this user for another account at the provider.",
                user_forms::unlink,
            ),
            (
                can_leave,
                "Hand over",
                "Moves what they own, and their tasks, to someone else.",
                user_forms::hand_over,
            ),
            (
                can_leave && is_active,
                "Disable",
                "Ends every session and token at once.",
                user_forms::switch,
            ),
            (!is_active, "Enable", "Their grants count again.", user_forms::switch),
        ];
        let choice = |(_, verb, about, act): Choice| {
            let user = user.clone();
            all(vec![paragraph("record", about), button("button", verb, move || act(&user))])
        };
        let choices =
            choices.into_iter().filter(|(is_offered, ..)| *is_offered).map(choice).collect();
        block("form", vec![block("form-rows", vec![block("ways", ways), list("records", choices)])])
    });
}
