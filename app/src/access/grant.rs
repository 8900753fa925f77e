//! The dialogs that grant and revoke a role.

use cairn_shared::Time;
use cairn_shared::access::{Resource, Role};
use cairn_shared::classification::Classification;
use cairn_shared::explain::Access;
use cairn_shared::problem::Problem;
use cairn_shared::record::GrantRecord;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::effects::{change, preview};
use super::{ability, chosen_end, durations, resource_name};
use crate::form::{self, Form, Source, invalid, submit_button};
use crate::remote::Remote;
use crate::ui::modal;
use crate::ui::parts::{all, block, button, keyed, paragraph, when};
use crate::{format, session};

/// Without `on`, the form asks for an entry; an admin may choose the whole catalog.
pub fn grant_dialog(on: Option<Resource>) {
    let title = match &on {
        Some(on) => format!("Grant access to {}", resource_name(on)),
        None => "Grant access".to_owned(),
    };
    modal::open(&title, move || grant_form(on.as_ref()));
}

fn roles_for(on: Option<&Resource>) -> Vec<(Value, String)> {
    use Role::{Admin, FineGrainedReader, MaskedReader, Owner, Reader, Steward, Viewer, Writer};
    let roles: &[Role] = match on {
        Some(Resource::AspectType(_)) => &[Viewer, Owner],
        Some(Resource::PolicyTag(_)) => &[MaskedReader, FineGrainedReader, Owner],
        _ if session::is_admin() => &[Viewer, Reader, Writer, Steward, Owner, Admin],
        _ => &[Viewer, Reader, Writer, Steward, Owner],
    };
    let label = |role: Role| {
        format!("{}: {}", format::sentence(role.as_str()), ability(role).to_lowercase())
    };
    roles.iter().map(|&role| (role.as_str().into(), label(role))).collect()
}

fn resource(form: Form) -> Option<Resource> {
    match form.slot("everywhere", "").get() == true {
        true => Some(Resource::Catalog),
        false => form.text("on").parse().ok(),
    }
}

fn record(form: Form, now: Time) -> Result<GrantRecord, Problem> {
    let on = resource(form).ok_or_else(|| invalid("on", "choose an entry"))?;
    let principal = form
        .text("principal")
        .parse()
        .map_err(|_| invalid("principal", "choose a person or a group"))?;
    let role = form.text("role").parse().map_err(|_| invalid("role", "choose a role"))?;
    let expires = chosen_end(form, now);
    Ok(GrantRecord { principal, role, on, expires, delete: false })
}

/// Access to data starts with the usual end for its classification, and other roles with none.
fn duration_row(form: Form) -> AnyView {
    let access = Remote::<Access>::new(move || match resource(form)? {
        Resource::Entry(id) => Some(format!("/entries/{}/access", id.url_segment())),
        _ => None,
    });
    let level = Memo::new(move |_| {
        let gives_data =
            form.text("role").parse().is_ok_and(|role: Role| role.includes(Role::Reader));
        gives_data.then(|| access.value().map(|access| access.classification).unwrap_or_default())
    });
    let draw = move || {
        let (slot, level) = (form.slot("days", "Duration"), level.get());
        slot.set(level.map_or(Value::Null, |level| level.usual_days().into()));
        let mut options = durations(level.unwrap_or_default().most_days());
        let must_end = level == Some(Classification::Restricted);
        options.extend((!must_end).then(|| (Value::Null, "No end".to_owned())));
        let hint = if must_end { "Access to Restricted data always has an end." } else { "" };
        slot.row(hint, form::select(slot, options))
    };
    keyed(move || level.get().map_or("", Classification::as_str).to_owned(), draw)
}

fn grant_form(on: Option<&Resource>) -> AnyView {
    let roles = roles_for(on);
    let first = roles.first().map(|(role, _)| role);
    let form = Form::new(json!({ "role": first, "on": on.map(Resource::to_string) }));
    let now = format::now();
    let (who, role) =
        (form.slot("principal", "Person or group").required(true), form.slot("role", "Role"));
    let place = || {
        let (entry, everywhere) = (
            form.slot("on", "Entry").required(true),
            form.slot("everywhere", "On the whole catalog"),
        );
        let picker = move || {
            when(everywhere.get() != true, || {
                entry.row(
                    "The grant covers all below it too.",
                    form::pick_one(entry, Source::Entries(&[])),
                )
            })
        };
        all(vec![
            keyed(move || (everywhere.get() == true).to_string(), picker),
            when(session::is_admin(), || form::tick(everywhere)),
        ])
    };
    let rows = vec![
        who.row("", form::pick_one(who, Source::People)),
        when(on.is_none(), place),
        block("form-pair roomy", vec![role.row("", form::select(role, roles)), duration_row(form)]),
        preview(Memo::new(move |_| record(form, now).ok())),
    ];
    form.dialog(rows, "Grant", move || {
        form.run(async move {
            change(record(form, now)?, false).await?;
            form::finish("Access granted");
            Ok(())
        });
    })
}

/// `name` is what to call the grant's principal.
pub fn revoke_dialog(grant: GrantRecord, name: &str) {
    let grant = GrantRecord { expires: None, delete: true, ..grant };
    let (role, on) = (grant.role.as_str().replace('_', " "), resource_name(&grant.on));
    let (verb, done, lead) = match grant.principal.is_managed() {
        true => (
            "Withdraw consent",
            "Consent withdrawn",
            format!("This takes {on} out of {name} at once, for all its subscribers."),
        ),
        false => (
            "Revoke",
            "Access revoked",
            format!("This ends the role {role} of {name} on {on} at once."),
        ),
    };
    modal::open(&format!("{verb}: {name}"), move || {
        let (form, previewed, grant) = (Form::new(Value::Null), grant.clone(), grant.clone());
        let rows =
            vec![paragraph("prose", &lead), preview(Memo::new(move |_| Some(previewed.clone())))];
        let actions =
            vec![button("button", "Cancel", modal::close), submit_button("button danger", verb)];
        let send = move || {
            let grant = grant.clone();
            form.run(async move { change(grant, false).await.map(|_| form::finish(done)) });
        };
        form.view(rows, actions, Box::new(send))
    });
}
