//! Who has a role on an aspect type.

use cairn_shared::access::{Resource, Role};
use cairn_shared::record::AspectTypeRecord;
use cairn_shared::types::{Grantee, Grants};
use leptos::prelude::*;
use serde_json::{Value, json};

use crate::address::Address;
use crate::form::{self, Form, Source, invalid};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, glyph_button, heading, icon_button, list, maybe, paragraph, span,
};
use crate::ui::{Glyph, modal, person};
use crate::{api, format};

fn role_label(role: Role) -> String {
    match role {
        Role::Viewer => "Sees its aspects".to_owned(),
        Role::Owner => "Owns the type".to_owned(),
        other => format::sentence(other.as_str()),
    }
}

fn send(form: Form, on: &str, principal: String, role: String, delete: bool) {
    let record = json!({ "kind": "grant", "principal": principal, "role": role, "on": on, "delete": delete });
    form.run(async move {
        if principal.is_empty() {
            return Err(invalid("principal", "choose a person or a group"));
        }
        api::import(&record).await?;
        form::finish(if delete { "Access removed" } else { "Access given" });
        Ok(())
    });
}

fn grant_form(on: String) -> AnyView {
    let form = Form::new(json!({ "role": Role::Viewer.as_str() }));
    let (who, role) =
        (form.slot("principal", "Person or group").required(true), form.slot("role", "Role"));
    let roles = [Role::Viewer, Role::Owner].map(|role| (role.as_str().into(), role_label(role)));
    let rows = vec![
        who.row("", form::pick_one(who, Source::People)),
        role.row("", form::select(role, roles.into())),
    ];
    form.dialog(rows, "Give access", move || send(form, &on, who.text(), role.text(), false))
}

pub fn grants(definition: &AspectTypeRecord) -> AnyView {
    let on = Resource::AspectType(definition.id.clone()).to_string();
    let request = Address::new("/grants").and("on", &on).href();
    let (revoking, target) = (Form::new(Value::Null), on.clone());
    let row = move |Grantee { party, role, expires }: &Grantee| {
        let (on, principal, role) = (target.clone(), party.principal.to_string(), *role);
        let revoke = move || send(revoking, &on, principal.clone(), role.to_string(), true);
        block(
            "cell",
            vec![
                block("grow", vec![person(party)]),
                maybe(expires.map(|time| span("muted", &format!("Until {}", format::date(time))))),
                span("badge", &role_label(role)),
                icon_button(Glyph::CLOSE, &format!("Remove {}", party.name), revoke),
            ],
        )
    };
    let listing =
        Remote::<Grants>::new(move || Some(request.clone())).view(move |found| {
            match found.grants.is_empty() {
                true => paragraph("muted", "Nobody has been given a role on it."),
                false => list("lines", found.grants.iter().map(&row).collect()),
            }
        });
    let give = glyph_button("button", Glyph::PLUS, "Give access", move || {
        let on = on.clone();
        modal::open("Give access", move || grant_form(on.clone()));
    });
    let about = match definition.restricted {
        Some(true) => "Its aspects are absent for everyone but admins and those listed here.",
        _ => "Whoever sees an entry sees this aspect on it. Owners can change the type.",
    };
    let lead = block("grow", vec![heading("", "Access"), paragraph("muted", about)]);
    all(vec![block("section-header spaced", vec![lead, give]), revoking.notice(), listing])
}
