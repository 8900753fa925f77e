//! Making a product, and changing its record: promises, access groups and publication.

use std::sync::Arc;

use cairn_shared::access::{EVERYONE, Principal, Role};
use cairn_shared::id::EntryId;
use cairn_shared::problem::Problem;
use cairn_shared::product::{AccessGroup, AccessGroupRecord, Listing, NewProduct, ProductRecord};
use leptos::prelude::*;
use serde_json::json;

use super::group::Offer;
use super::{ability, listing_path};
use crate::form::{self, Form, confirm, invalid, submit_button};
use crate::ui::modal;
use crate::ui::parts::{block, button, paragraph, when};
use crate::{address, api, format, links};

type Amendment = Box<dyn FnOnce(&mut ProductRecord) -> Result<(), Problem>>;

/// A record replaces the last one whole, so the change is made to the listing as it is now.
async fn amend(id: &EntryId, change: Amendment) -> Result<(), Problem> {
    let Listing { id, terms_of_use, freshness_hours, published, access_groups, .. } =
        api::get(&listing_path(id)).await?;
    let record = |AccessGroup { name, description, role, .. }| AccessGroupRecord {
        name,
        description,
        role,
        group: None,
    };
    let access_groups = access_groups.into_iter().map(record).collect();
    let mut product = ProductRecord { id, terms_of_use, freshness_hours, published, access_groups };
    change(&mut product)?;
    let mut line = json!(product);
    line.as_object_mut().map(|fields| fields.insert("kind".to_owned(), "product".into()));
    api::import(&line).await
}

fn save(form: Form, listing: &Listing, done: &'static str, change: Amendment) {
    let id = listing.id.clone();
    form.run(async move { amend(&id, change).await.map(|()| form::finish(done)) });
}

fn text(form: Form, key: &str) -> String {
    untrack(|| form.text(key))
}

pub fn create(domains: Vec<String>, chosen: &str) {
    let start = json!({ "domain": chosen });
    modal::open("New product", move || {
        let (form, domains) = (Form::new(start.clone()), domains.clone());
        let (name, domain) =
            (form.slot("name", "Name").required(true), form.slot("domain", "Domain"));
        let description = form.slot("description", "Description");
        let rows = vec![
            name.row("", form::input(name, "text")),
            domain.row(
                "The marketplace lists it there.",
                form::suggesting(domain, move || domains.clone()),
            ),
            description
                .row("What it is good for, and for whom.", form::markdown_input(description)),
            paragraph("muted", "It starts as a draft that you own. You add its tables next."),
        ];
        form.dialog(rows, "Create", move || {
            let [name, description, domain] =
                ["name", "description", "domain"].map(|k| text(form, k));
            form.run(async move {
                let product = NewProduct { name, description, domain };
                let listing: Listing = api::post("/products", &product).await?;
                form::finish(&format!("Created {}", listing.name));
                address::go(&links::entry(&listing.id));
                Ok(())
            });
        })
    });
}

pub fn edit(listing: Arc<Listing>) {
    modal::open("Freshness and terms of use", move || {
        let listing = listing.clone();
        let in_days = listing.freshness_hours.is_some_and(|h| h >= 48 && h.is_multiple_of(24));
        let unit: u32 = if in_days { 24 } else { 1 };
        let form = Form::new(json!({
            "freshness_hours": listing.freshness_hours.map(|hours| hours / unit),
            "unit": unit,
            "terms_of_use": listing.terms_of_use,
        }));
        let (age, unit) =
            (form.slot("freshness_hours", "Never older than"), form.slot("unit", "Unit"));
        let units = vec![(1.into(), "hours".to_owned()), (24.into(), "days".to_owned())];
        let terms = form.slot("terms_of_use", "Terms of use");
        let pair = block("form-pair", vec![form::input(age, "number"), form::select(unit, units)]);
        let rows = vec![
            age.row("Leave it empty to promise nothing.", pair),
            terms.row("People read these when they ask to subscribe.", form::markdown_input(terms)),
        ];
        form.dialog(rows, "Save", move || {
            let (age, unit, terms) = (age.peek(), unit.peek(), text(form, "terms_of_use"));
            let opened = listing.clone();
            let change = move |product: &mut ProductRecord| {
                let hours =
                    age.as_u64().zip(unit.as_u64()).and_then(|(n, each)| n.checked_mul(each));
                let hours = hours.and_then(|hours| u32::try_from(hours).ok()).filter(|&h| h > 0);
                if hours.is_none() && !age.is_null() {
                    return Err(invalid("freshness_hours", "give a whole number, from 1 up"));
                }
                // What this form left alone must not undo another owner's change.
                if hours != opened.freshness_hours {
                    product.freshness_hours = hours;
                }
                if terms != opened.terms_of_use.trim() {
                    product.terms_of_use = terms;
                }
                Ok(())
            };
            save(form, &listing, "Saved", Box::new(change));
        })
    });
}

pub fn add_group(listing: Arc<Listing>) {
    modal::open("Add an access group", move || {
        let (form, listing) = (Form::new(json!({ "role": Role::Reader })), listing.clone());
        let (name, role) =
            (form.slot("name", "Name").required(true), form.slot("role", "A subscriber"));
        let about = form.slot("description", "Description");
        let roles = [Role::Reader, Role::Writer, Role::Viewer]
            .map(|role| (role.as_str().into(), ability(role).to_owned()));
        let rows = vec![
            name.row("Such as Analysts. It cannot change later.", form::input(name, "text")),
            role.row("Nor can this, since owners consent to it.", form::select(role, roles.into())),
            about.row("Who should ask for this one.", form::input(about, "text")),
        ];
        form.dialog(rows, "Add", move || {
            let [name, description, role] = ["name", "description", "role"].map(|k| text(form, k));
            let change = move |product: &mut ProductRecord| {
                if name.is_empty() {
                    return Err(invalid("name", "give it a name"));
                }
                if product.access_groups.iter().any(|known| known.name == name) {
                    return Err(invalid("name", "there is a group by this name already"));
                }
                let role = role.parse().unwrap_or(Role::Reader);
                product.access_groups.push(AccessGroupRecord {
                    name,
                    description,
                    role,
                    group: None,
                });
                Ok(())
            };
            save(form, &listing, "Access group added", Box::new(change));
        })
    });
}

pub fn edit_group(offer: Offer) {
    modal::open(&format!("Edit {}", offer.group.name), move || {
        let form = Form::new(json!({ "description": offer.group.description }));
        let (about, offer, deleted) =
            (form.slot("description", "Description"), offer.clone(), offer.clone());
        let actions = vec![
            button("button danger apart", "Delete group", move || delete_group(deleted.clone())),
            button("button", "Cancel", modal::close),
            submit_button("button primary", "Save"),
        ];
        let submit = move || {
            let (name, description) = (offer.group.name.clone(), text(form, "description"));
            let change = move |product: &mut ProductRecord| {
                let group = product.access_groups.iter_mut().find(|group| group.name == name);
                group.ok_or_else(|| invalid("", "this group has been deleted"))?.description =
                    description;
                Ok(())
            };
            save(form, &offer.listing, "Saved", Box::new(change));
        };
        let row = about.row("Who should ask for this one.", form::input(about, "text"));
        form.view(vec![row], actions, Box::new(submit))
    });
}

fn delete_group(Offer { listing, group, .. }: Offer) {
    let warning = format!(
        "Its subscriptions ({}) and the consents to its tables end at once. This cannot be undone.",
        format::number(group.subscribers.len())
    );
    confirm(&format!("Delete {}?", group.name), warning, "Delete", move |form| {
        let name = group.name.clone();
        let change = move |product: &mut ProductRecord| {
            product.access_groups.retain(|group| group.name != name);
            Ok(())
        };
        save(form, &listing, "Access group deleted", Box::new(change));
    });
}

fn publication(published: bool) -> Amendment {
    Box::new(move |product| {
        product.published = published;
        Ok(())
    })
}

pub fn publish(listing: Arc<Listing>) {
    modal::open(&format!("Publish {}", listing.name), move || {
        let (form, id) = (Form::new(json!({ "findable": true })), listing.id.clone());
        let findable = form.slot("findable", "Everyone can find this");
        let is_empty = listing.access_groups.iter().all(|group| group.tables.is_empty());
        let rows = vec![
            paragraph("", "It goes into the marketplace, and you decide who subscribes."),
            when(is_empty, || {
                paragraph("notice", "It has no tables yet, so a subscription would open nothing.")
            }),
            form::tick(findable),
            paragraph(
                "form-hint",
                "They see the listing, and no table or data. It is an ordinary grant, which the Access tab shows. Without it, only those whom you share the product with can find it.",
            ),
        ];
        form.dialog(rows, "Publish", move || {
            let id = id.clone();
            let grant = json!({
                "kind": "grant",
                "principal": Principal::Group(EVERYONE.to_owned()),
                "role": Role::Viewer,
                "on": id,
                "delete": findable.peek() != true,
            });
            form.run(async move {
                api::import(&grant).await?;
                amend(&id, publication(true)).await.map(|()| form::finish("Published"))
            });
        })
    });
}

pub fn unpublish(listing: Arc<Listing>) {
    let warning = "It leaves the marketplace, and nobody can ask to subscribe or renew. Subscribers keep their access until it ends.";
    confirm(
        &format!("Unpublish {}?", listing.name),
        warning.to_owned(),
        "Unpublish",
        move |form| {
            save(form, &listing, "Unpublished", publication(false));
        },
    );
}
