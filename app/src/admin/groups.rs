use cairn_shared::access::Principal;
use cairn_shared::admin::{Group, Groups, MemberChange, Members, Membership, NewGroup};
use cairn_shared::id::url_encode;
use leptos::prelude::*;
use serde_json::json;

use super::listing::{filter, narrowed, pager, request, row, rows, toolbar};
use super::section;
use crate::access::{chosen_end, durations};
use crate::address::Address;
use crate::form::{self, Form, Source, confirm, invalid};
use crate::remote::Remote;
use crate::ui::parts::{
    all, button, glyph_button, heading, icon, icon_button, keyed, live, maybe, span, text_link,
    when,
};
use crate::ui::{Glyph, modal, person};
use crate::{address, api, format};

fn members_path(id: &str) -> String {
    format!("/groups/{}/members", url_encode(id))
}

pub fn page(address: Memo<Address>) -> AnyView {
    let open = move || address.read().param("group").to_owned();
    keyed(open, move || if open().is_empty() { groups(address) } else { members(address, open()) })
}

fn groups(address: Memo<Address>) -> AnyView {
    let found = Remote::<Groups>::new(move || {
        Some(request(&address.read(), "/groups", &["q", "member"]).href())
    });
    let group_row = |group: &Group| {
        let name = text_link("link", section("groups").and("group", &group.id).href(), &group.name);
        let origin = when(group.from_provider, || span("badge", "From the provider"));
        row(
            vec![icon(Glyph::GROUP), name, origin],
            &group.id,
            vec![span("muted", &format::count(group.members, "member"))],
        )
    };
    let listing = found.view(move |page| {
        let none =
            ("No such group", "Grant to a group, and its members come and go without a new grant.");
        let groups = rows(page.groups.iter().map(group_row).collect(), Glyph::GROUP, none);
        all(vec![groups, pager(address, page.groups.len(), page.total, page.next.clone())])
    });
    let filters = vec![
        filter(address, "q", "Find a group", "search"),
        narrowed(address, "member", "Holding"),
    ];
    all(vec![
        toolbar(filters, vec![glyph_button("button primary", Glyph::PLUS, "New group", create)]),
        listing,
    ])
}

fn create() {
    modal::open("New group", || {
        let form = Form::new(json!({}));
        let (id, name) = (form.slot("id", "Id").required(true), form.slot("name", "Name"));
        let hint = "Such as finance. For a group of the sign-in provider, write oidc: before its name there.";
        let rows =
            vec![id.row(hint, form::input(id, "text")), name.row("", form::input(name, "text"))];
        form.dialog(rows, "Create", move || {
            let group = NewGroup { id: form.text("id"), name: Some(form.text("name")) };
            form.run(async move {
                api::post::<()>("/groups", &group).await?;
                form::finish("Group created");
                address::go(&section("groups").and("group", &group.id).href());
                Ok(())
            });
        })
    });
}

fn members(address: Memo<Address>, id: String) -> AnyView {
    let path = StoredValue::new(members_path(&id));
    let found = Remote::<Members>::new(move || {
        Some(request(&address.read(), &path.get_value(), &["q"]).href())
    });
    let header = live(move || maybe(found.value().map(|page| header(&page.group))));
    let member_row = move |Membership { party, expires }: &Membership| {
        let until = expires.map(|end| span("muted", &format!("Until {}", format::day(end))));
        let (label, leaver) = (format!("Remove {}", party.name), party.clone());
        let remove = move || {
            let change =
                MemberChange { principal: leaver.principal.clone(), expires: None, delete: true };
            let (path, warning) =
                (path.get_value(), "They lose what this group gives, at once.".to_owned());
            confirm(&format!("Remove {}?", leaver.name), warning, "Remove", move |form| {
                send(form, path.clone(), change.clone());
            });
        };
        row(
            vec![person(party)],
            party.principal.id(),
            vec![maybe(until), icon_button(Glyph::CLOSE, &label, remove)],
        )
    };
    let listing = found.view(move |page| {
        let members = rows(
            page.members.iter().map(member_row).collect(),
            Glyph::USER,
            ("No members", "Nobody here fits."),
        );
        all(vec![members, pager(address, page.members.len(), page.total, page.next.clone())])
    });
    all(vec![
        header,
        toolbar(vec![filter(address, "q", "Find a member", "search")], Vec::new()),
        listing,
    ])
}

fn header(group: &Group) -> AnyView {
    let grants = section("grants").and("principal", Principal::Group(group.id.clone())).href();
    let (deleted, path) = (group.clone(), members_path(&group.id));
    let actions = vec![
        text_link("button", grants, "Its grants"),
        button("button", "Delete group", move || delete(&deleted)),
        when(!group.from_provider, || {
            glyph_button("button primary", Glyph::PLUS, "Add member", move || add(path.clone()))
        }),
    ];
    let origin = when(group.from_provider, || span("badge", "Members come from the provider"));
    toolbar(vec![heading("", &group.name), origin], actions)
}

fn send(form: Form, path: String, change: MemberChange) {
    let done = if change.delete { "Member removed" } else { "Member added" };
    form.run(async move { api::post::<()>(&path, &change).await.map(|()| form::finish(done)) });
}

fn add(path: String) {
    modal::open("Add a member", move || {
        let (form, path) = (Form::new(json!({})), path.clone());
        let (who, days) = (
            form.slot("principal", "Person or group").required(true),
            form.slot("days", "Duration"),
        );
        let options =
            [(json!(null), "No end".to_owned())].into_iter().chain(durations(u32::MAX)).collect();
        let rows = vec![
            who.row("", form::pick_one(who, Source::People)),
            days.row("", form::select(days, options)),
        ];
        form.dialog(rows, "Add", move || match who.text().parse() {
            Ok(principal) => send(
                form,
                path.clone(),
                MemberChange { principal, expires: chosen_end(form, format::now()), delete: false },
            ),
            Err(_) => form.problem.set(Some(invalid("principal", "choose a person or a group"))),
        })
    });
}

fn delete(group: &Group) {
    let record = json!({ "kind": "group", "id": group.id, "delete": true });
    let warning = "Its grants and memberships end at once. This cannot be undone.".to_owned();
    confirm(&format!("Delete {}?", group.name), warning, "Delete", move |form| {
        let record = record.clone();
        form.run(async move {
            api::import(&record).await?;
            address::go(&section("groups").href());
            form::finish("Group deleted");
            Ok(())
        });
    });
}
