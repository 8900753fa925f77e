//! An owner's two switches: letting everyone find an entry, and letting its stewards decide.

use std::pin::Pin;
use std::sync::Arc;

use cairn_shared::access::{EVERYONE, Principal, Resource, Role};
use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::problem::Problem;
use cairn_shared::record::GrantRecord;
use cairn_shared::types::Grants;
use leptos::prelude::*;
use serde_json::{Value, json};

use super::effects::change;
use crate::address::Address;
use crate::api;
use crate::form::{self, Form};
use crate::remote::Remote;
use crate::ui::parts::{block, checkbox, labelled, live, maybe, paragraph, when};

pub const FINDABLE: &str = "Everyone can find this";

type Saving = Pin<Box<dyn Future<Output = Result<(), Problem>>>>;

/// A checkbox that saves at once, and springs back if that fails.
fn switch(
    label: &str,
    hint: &str,
    is_on: bool,
    save: Box<dyn Fn(bool) -> Saving + Send + Sync>,
) -> AnyView {
    let (form, shown) = (Form::new(Value::Null), RwSignal::new(is_on));
    let toggle = move || {
        shown.set(!is_on);
        let saving = save(!is_on);
        form.run(async move {
            saving.await.inspect_err(|_| _ = shown.try_set(is_on))?;
            form::finish("Saved");
            Ok(())
        });
    };
    let control = labelled(checkbox(label.to_owned(), move || shown.get(), toggle), label);
    block("switch", vec![control, paragraph("form-hint", hint), form.notice()])
}

fn everyone() -> Principal {
    Principal::Group(EVERYONE.to_owned())
}

pub async fn set_findable(id: &EntryId, is_findable: bool) -> Result<(), Problem> {
    let (role, on) = (Role::Viewer, Resource::Entry(id.clone()));
    let grant =
        GrantRecord { principal: everyone(), role, on, expires: None, delete: !is_findable };
    change(grant, false).await.map(drop)
}

/// For the entry's owners. It is an ordinary grant of `viewer` to everyone.
pub fn findable(entry: &Arc<Entry>) -> AnyView {
    let id = entry.id.clone();
    when(entry.roles.contains(&Role::Owner), || {
        let request = Address::new("/grants").and("on", &id).href();
        let grants = Remote::<Grants>::new(move || Some(request.clone()));
        live(move || {
            maybe(grants.value().map(|found| {
                let mut viewers = found.grants.iter().filter(|grant| grant.role == Role::Viewer);
                let (is_on, id) =
                    (viewers.any(|grant| grant.party.principal == everyone()), id.clone());
                let save = move |is_on| -> Saving {
                    let id = id.clone();
                    Box::pin(async move { set_findable(&id, is_on).await })
                };
                switch(
                    FINDABLE,
                    "Whoever is signed in sees it, and all in it. It gives no data.",
                    is_on,
                    Box::new(save),
                )
            }))
        })
    })
}

pub fn delegation(id: &EntryId, is_on: bool) -> AnyView {
    let id = id.to_string();
    let save = move |is_on: bool| -> Saving {
        let record = json!({ "kind": "delegation", "on": id, "delete": !is_on });
        Box::pin(async move { api::import(&record).await })
    };
    let hint = "Here and below. You still get the requests, and only owners sign reviews.";
    switch("Stewards may decide requests", hint, is_on, Box::new(save))
}
