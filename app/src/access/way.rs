//! One way in which someone holds a role.

use cairn_shared::access::{Principal, Resource};
use cairn_shared::entry::Entry;
use cairn_shared::explain::{Route, Way};
use cairn_shared::record::GrantRecord;
use leptos::prelude::*;

use super::grant::revoke_dialog;
use super::{ability, resource_name};
use crate::ui::parts::{
    block, disclosure, icon, maybe, named_button, paragraph, span, text_link, when,
};
use crate::ui::{Glyph, person};
use crate::{format, links};

/// How it came about, and until when it lasts.
pub fn origin(way: &Way) -> String {
    let route = match way.route {
        Route::Grant => "Granted",
        Route::Request => "Approved request",
        Route::Product => "Data product",
    };
    match way.expires {
        Some(end) => format!("{route}, until {}", format::day(end)),
        None => route.to_owned(),
    }
}

/// Who is in a group.
pub fn members(way: &Way) -> AnyView {
    match (&way.party.principal, way.members.is_empty()) {
        (Principal::User(id), _) => span("truncate", id),
        (Principal::Group(_), true) => span("", &format::people(way.people)),
        (Principal::Group(_), false) => disclosure(
            &format::people(way.people),
            paragraph("", &format::names(&way.members, way.people)),
        ),
    }
}

/// What it is on, unless that is the entry itself.
fn inherited(way: &Way, entry: &Entry) -> Option<AnyView> {
    let text = format!("On {}", resource_name(&way.on));
    match &way.on {
        Resource::Entry(id) if *id == entry.id => None,
        Resource::Entry(id) if entry.path.iter().any(|above| above.id == *id && above.visible) => {
            Some(text_link("link", links::access(id), &text))
        }
        _ => Some(span("", &text)),
    }
}

pub fn own_way(way: &Way, entry: &Entry) -> AnyView {
    let through = matches!(way.party.principal, Principal::Group(_));
    let notes = vec![
        span("", &origin(way)),
        when(through, || span("", &format!("Through {}", way.party.name))),
        maybe(inherited(way, entry)),
    ];
    let head = block("cell allowed", vec![icon(Glyph::CHECK), span("strong", ability(way.role))]);
    block("way", vec![block("grow", vec![head, block("way-notes", notes)])])
}

pub fn others_way(way: &Way, entry: &Entry) -> AnyView {
    let Way { party, role, on, .. } = way.clone();
    let (name, role_name) = (party.name.clone(), format::sentence(role.as_str()));
    let verb = if way.route == Route::Product { "Withdraw consent" } else { "Revoke" };
    let label = format!("{verb}: {name}, {role}");
    let grant = GrantRecord { principal: party.principal, role, on, expires: None, delete: true };
    let head = block("cell", vec![person(&way.party), span("badge", &role_name)]);
    let notes = vec![span("", &origin(way)), maybe(inherited(way, entry)), members(way)];
    block(
        "way",
        vec![
            block("grow", vec![head, block("way-notes", notes)]),
            when(way.revocable, || {
                named_button("button quiet", Glyph::CLOSE, verb, &label, move || {
                    revoke_dialog(grant.clone(), &name)
                })
            }),
        ],
    )
}
