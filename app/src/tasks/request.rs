//! The dialog that asks for access to an entry, or to an access group of a data product.

use cairn_shared::access::Role;
use cairn_shared::explain::Access;
use cairn_shared::problem::Problem;
use cairn_shared::product::AccessGroup;
use cairn_shared::task::{Brief, NewRequest, Task};
use leptos::prelude::*;
use serde_json::json;

use super::words::assignees;
use crate::access::{ability, chosen_days, durations, handling};
use crate::form::{self, Form, invalid};
use crate::remote::Remote;
use crate::ui::markdown::markdown;
use crate::ui::parts::{block, icon, paragraph, when};
use crate::ui::{Glyph, modal};
use crate::{api, format, keyboard};

#[derive(Clone)]
struct Wish {
    on: Brief,
    role: Role,
    reason: String,
    /// A product's access group, which fixes the role.
    group: Option<String>,
    terms_of_use: String,
}

/// `terms_of_use` is Markdown. Unless it is empty, the user has to accept it.
pub fn request_dialog(on: Brief, group: Option<AccessGroup>, terms_of_use: &str) {
    let role = group.as_ref().map_or(Role::Reader, |group| group.role);
    let (group, terms_of_use) = (group.map(|group| group.name), terms_of_use.trim().to_owned());
    open("Request", Wish { on, role, reason: String::new(), group, terms_of_use });
}

/// Starts from an earlier request, or from a role alone.
pub(super) fn ask_for(verb: &str, on: Brief, role: Role, reason: &str) {
    open(
        verb,
        Wish { on, role, reason: reason.to_owned(), group: None, terms_of_use: String::new() },
    );
}

/// Who would get a request from the caller.
pub fn deciders(access: &Access) -> String {
    let owners = match access.approvers.as_slice() {
        [] => "the admins".to_owned(),
        named => format::names(named, named.len()),
    };
    if access.delegated_on.is_some() { format!("{owners}, and to its stewards") } else { owners }
}

fn open(verb: &str, wish: Wish) {
    modal::open(&format!("{verb} access to {}", wish.on.name), move || {
        let path = format!("/entries/{}/access", wish.on.id.url_segment());
        let form = Form::new(json!({ "role": wish.role.as_str(), "reason": wish.reason }));
        let wish = wish.clone();
        Remote::<Access>::new(move || Some(path.clone()))
            .view(move |access| untrack(|| request_form(form, wish.clone(), &access)))
    });
}

fn request_form(form: Form, wish: Wish, access: &Access) -> AnyView {
    let level = access.classification;
    let role = form.slot("role", "Role").locked(wish.group.is_some());
    let (days, reason) =
        (form.slot("days", "Duration"), form.slot("reason", "Reason").required(true));
    if days.peek().is_null() {
        days.set(level.usual_days().into());
    }
    let roles = match &wish.group {
        Some(name) => vec![(
            wish.role.as_str().into(),
            format!("{name}: {}", ability(wish.role).to_lowercase()),
        )],
        None => [Role::Reader, Role::Writer]
            .map(|role| (role.as_str().into(), ability(role).to_owned()))
            .into(),
    };
    let terms = || {
        let accepted = form.slot("accepted", "I accept the terms of use");
        let text = view! {
            <div class="terms-of-use" role="region" aria-label="Terms of use" tabindex="0">
                {markdown(&wish.terms_of_use)}
            </div>
        };
        block("form-row", vec![text.into_any(), form::tick(accepted), accepted.fault()])
    };
    let goes_to = format!("Your request goes to {}.", deciders(access));
    let rows = vec![
        reason.row(
            "What you will do with the data. Whoever decides reads this.",
            form::textarea(reason),
        ),
        block(
            "form-pair roomy",
            vec![
                role.row("", form::select(role, roles)),
                days.row("", form::select(days, durations(level.most_days()))),
            ],
        ),
        block("card inset", vec![handling(level)]),
        when(!wish.terms_of_use.is_empty(), terms),
        block("aside-note", vec![icon(Glyph::SEND), paragraph("", &goes_to)]),
    ];
    request_animation_frame(|| _ = keyboard::focus("dialog textarea"));
    form.dialog(rows, "Send request", move || form.run(send(form, wish.clone())))
}

async fn send(form: Form, wish: Wish) -> Result<(), Problem> {
    let reason = form.text("reason");
    if reason.is_empty() {
        return Err(invalid("reason", "say why you need it"));
    }
    if !wish.terms_of_use.is_empty() && form.slot("accepted", "").peek() != true {
        return Err(invalid("accepted", "accept the terms of use to ask for access"));
    }
    let role = form.text("role").parse().unwrap_or(wish.role);
    let request =
        NewRequest { on: wish.on.id, role, reason, days: chosen_days(form), group: wish.group };
    let task: Task = api::post("/access-requests", &request).await?;
    form::finish(&format!("Request sent to {}", assignees(&task)));
    Ok(())
}
