//! Adding a user, letting them in, and seeing them off.

use cairn_shared::access::Principal;
use cairn_shared::admin::{Invitation, NewUser, User};
use cairn_shared::explain::{HandOver, HandedOver};
use cairn_shared::id::url_encode;
use cairn_shared::problem::Problem;
use cairn_shared::session::{NewSignInLink, SignInLink};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::{secret, tokens};
use crate::form::{self, Form, Source, confirm, invalid};
use crate::ui::modal;
use crate::ui::parts::{live, maybe, paragraph};
use crate::{api, format, remote};

fn show_link(name: &str, SignInLink { path, expires }: SignInLink) {
    let about =
        format!("Send this to {name}. It signs them in once, until {}.", format::date(expires));
    secret::show("Sign-in link", about, window().location().origin().unwrap_or_default() + &path);
}

pub fn add(service: bool) {
    modal::open(if service { "Add a service" } else { "Invite a person" }, move || {
        let form = Form::new(json!({}));
        let id = form.slot("id", if service { "Id" } else { "E-mail address" }).required(true);
        let name = form.slot("name", "Name");
        let hint = match service {
            true => "Such as nightly-loader. A service has tokens, and cannot sign in here.",
            false => "You get a link to send them. They see only what is shared with them.",
        };
        let rows =
            vec![id.row(hint, form::input(id, "text")), name.row("", form::input(name, "text"))];
        form.dialog(rows, if service { "Add" } else { "Invite" }, move || {
            let user = NewUser { id: form.text("id"), name: Some(form.text("name")), service };
            form.run(async move {
                match api::post::<Invitation>("/users", &user).await?.link {
                    Some(link) => show_link(&user.id, link),
                    None => {
                        remote::reload_all();
                        tokens::create(Some(user.id));
                    }
                }
                Ok(())
            });
        })
    });
}

pub fn sign_in_link(user: &User) {
    let user = user.clone();
    modal::open("Make a sign-in link", move || {
        let (form, user) = (Form::new(Value::Null), user.clone());
        let lead = format!(
            "Whoever opens the link is signed in as {}. The logs name you as its issuer.",
            user.name
        );
        form.dialog(vec![paragraph("", &lead)], "Make the link", move || {
            let (name, request) = (user.name.clone(), NewSignInLink { user: user.id.clone() });
            form.run(async move {
                api::post("/sign-in-links", &request).await.map(|link| show_link(&name, link))
            });
        })
    });
}

pub fn unlink(user: &User) {
    let path = format!("/users/{}/identity", url_encode(&user.id));
    let warning = "Their sessions and tokens end. The next account that signs in with this verified address becomes this user.";
    form::confirm_deletion(
        &format!("Unlink {}?", user.name),
        warning,
        ["Unlink", "Unlinked"],
        path,
    );
}

/// Disables a user, or enables one who is disabled.
pub fn switch(user: &User) {
    let record = json!({ "kind": "user", "id": user.id, "disabled": !user.disabled });
    let (verb, done, warning) = match user.disabled {
        true => {
            ("Enable", "User enabled", "They can sign in again, with the grants that they had.")
        }
        false => (
            "Disable",
            "User disabled",
            "Every session and token of theirs ends at once. If they own anything, hand it over instead.",
        ),
    };
    confirm(&format!("{verb} {}?", user.name), warning.to_owned(), verb, move |form| {
        let record = record.clone();
        form.run(async move { api::import(&record).await.map(|()| form::finish(done)) });
    });
}

async fn send_hand_over(form: Form, leaver: &str, dry_run: bool) -> Result<HandedOver, Problem> {
    let Ok(Principal::User(to)) = form.text("to").parse() else {
        return Err(invalid("to", "choose a person"));
    };
    let request = HandOver { to, disable: form.slot("disable", "").peek() == true, dry_run };
    api::post(&format!("/users/{}/hand-over", url_encode(leaver)), &request).await
}

fn summary(HandedOver { ownerships, stewardships, groups, tasks }: &HandedOver) -> String {
    let counts = [(ownerships, "ownership"), (stewardships, "stewardship"), (tasks, "task")];
    let [owned, stewarded, tasks] = counts.map(|(count, noun)| format::count(*count, noun));
    let places = match groups.is_empty() {
        true => String::new(),
        false => format!(" So does their place in {}.", format::names(groups, groups.len())),
    };
    format!("{owned}, {stewarded} and {tasks} move.{places}")
}

pub fn hand_over(user: &User) {
    let user = user.clone();
    modal::open(&format!("Hand over from {}", user.name), move || {
        let (form, leaver) =
            (Form::new(json!({ "disable": true })), StoredValue::new(user.id.clone()));
        let (to, previewed) = (form.slot("to", "To").required(true), RwSignal::new(None));
        let heir = Memo::new(move |_| to.text());
        Effect::new(move || {
            previewed.set(None);
            if !heir.get().is_empty() {
                form.run(async move {
                    let handed = send_hand_over(form, &leaver.get_value(), true).await?;
                    previewed.try_set(Some(summary(&handed)));
                    Ok(())
                });
            }
        });
        let rows = vec![
            to.row("", form::pick_one(to, Source::People)),
            form::tick(form.slot("disable", &format!("Also disable {}", user.name))),
            live(move || maybe(previewed.get().map(|text| paragraph("snippet", &text)))),
        ];
        form.dialog(rows, "Hand over", move || {
            let leaver = leaver.get_value();
            form.run(async move {
                send_hand_over(form, &leaver, false).await.map(|_| form::finish("Handed over"))
            });
        })
    });
}
