use cairn_shared::access::Resource;
use cairn_shared::admin::{AllGrants, HeldGrant};
use cairn_shared::record::GrantRecord;
use leptos::prelude::*;

use super::listing::{narrowed, pager, pills, request, rows, toolbar, with};
use crate::access::{grant_dialog, resource_name, revoke_dialog};
use crate::address::Address;
use crate::remote::Remote;
use crate::ui::parts::{all, block, glyph_button, icon_button, link, span, text_link};
use crate::ui::{Glyph, person};
use crate::{format, links};

const ROLES: [(&str, &str); 6] = [
    ("viewer", "Viewers"),
    ("reader", "Readers"),
    ("writer", "Writers"),
    ("steward", "Stewards"),
    ("owner", "Owners"),
    ("admin", "Admins"),
];

pub fn page(address: Memo<Address>) -> AnyView {
    let found = Remote::<AllGrants>::new(move || {
        Some(request(&address.read(), "/grants/all", &["principal", "on", "role"]).href())
    });
    let listing = found.view(move |page| {
        let grants =
            page.grants.iter().map(|grant| grant_row(&address.read_untracked(), grant)).collect();
        let none = ("No such grant", "Everything is denied that no grant allows.");
        all(vec![
            rows(grants, Glyph::KEY, none),
            pager(address, page.grants.len(), page.total, page.next.clone()),
        ])
    });
    let filters = vec![
        pills(address, "role", "Roles", &ROLES),
        narrowed(address, "principal", "Reaching"),
        narrowed(address, "on", "At or below"),
    ];
    let grant = glyph_button("button primary", Glyph::PLUS, "Grant access", || grant_dialog(None));
    all(vec![toolbar(filters, vec![grant]), listing])
}

fn grant_row(here: &Address, HeldGrant { party, role, on, expires }: &HeldGrant) -> AnyView {
    let holder =
        link("", with(here, "principal", &party.principal.to_string()), vec![person(party)]);
    let place = match on {
        Resource::Entry(id) => text_link("link", links::access(id), &id.to_string()),
        other => span("", &format::capitalized(&resource_name(other))),
    };
    let label = format!("Revoke {role} on {} from {}", resource_name(on), party.name);
    let grant = GrantRecord {
        principal: party.principal.clone(),
        role: *role,
        on: on.clone(),
        expires: None,
        delete: true,
    };
    let (name, until) =
        (party.name.clone(), expires.map(|end| format!("Until {}", format::day(end))));
    let actions = vec![
        span("muted", until.as_deref().unwrap_or("No end")),
        icon_button(Glyph::CLOSE, &label, move || revoke_dialog(grant.clone(), &name)),
    ];
    let held = block("cell", vec![holder, span("badge", &format::sentence(role.as_str()))]);
    all(vec![block("record", vec![held, block("cell", vec![place])]), block("actions", actions)])
}
