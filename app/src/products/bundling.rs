//! Adding and removing an access group's tables, and ending a subscription.

use cairn_shared::access::Party;
use cairn_shared::problem::Problem;
use cairn_shared::product::{Bundle, Listing};
use cairn_shared::task::Brief;
use leptos::prelude::*;
use serde_json::json;

use super::group::Offer;
use super::listing_path;
use crate::form::{self, Form, Source, confirm, invalid};
use crate::ui::modal;
use crate::{api, format};

const HOLDERS: Source = Source::Entries(&["table", "view", "topic", "fileset"]);

async fn send(offer: &Offer, bundle: Bundle) -> Result<Listing, Problem> {
    let bundle = Bundle { group: Some(offer.group.name.clone()), ..bundle };
    api::post(&format!("{}/bundle", listing_path(&offer.listing.id)), &bundle).await
}

pub fn add(offer: Offer) {
    modal::open(&format!("Add tables to {}", offer.group.name), move || {
        let (form, offer) = (Form::new(json!({})), offer.clone());
        let tables = form.slot("add", "Tables").required(true);
        let reason = form.slot("reason", "Why you need them");
        let rows = vec![
            tables.row(
                "Your own are added at once. The owner of any other is asked to consent, for present and future subscribers.",
                form::pick_many(tables, HOLDERS),
            ),
            reason.row("Those owners read this.", form::textarea(reason)),
        ];
        form.dialog(rows, "Add", move || {
            let chosen = untrack(|| tables.texts());
            let add = chosen.iter().filter_map(|id| id.parse().ok()).collect();
            let bundle =
                Bundle { add, reason: untrack(|| form.text("reason")), ..Bundle::default() };
            form.run(add_tables(offer.clone(), bundle));
        })
    });
}

async fn add_tables(offer: Offer, bundle: Bundle) -> Result<(), Problem> {
    if bundle.add.is_empty() {
        return Err(invalid("add", "choose at least one table"));
    }
    let chosen = bundle.add.clone();
    let listing = send(&offer, bundle).await?;
    let groups = listing.access_groups.iter().filter(|group| group.name == offer.group.name);
    let awaited =
        groups.flat_map(|group| &group.awaited).filter(|t| chosen.contains(&t.id)).count();
    let tables = |count| format::count(count, "table");
    form::finish(&match (chosen.len().saturating_sub(awaited), awaited) {
        (added, 0) => format!("Added {}", tables(added)),
        (0, _) => format!("Asked for consent to {}", tables(awaited)),
        (added, _) => format!("Added {}, and asked for consent to {awaited}", tables(added)),
    });
    Ok(())
}

fn ask(offer: Offer, question: &str, warning: String, words: [&'static str; 2], bundle: Bundle) {
    let [verb, done] = words;
    confirm(question, warning, verb, move |form| {
        let (offer, bundle) = (offer.clone(), bundle.clone());
        form.run(async move { send(&offer, bundle).await.map(|_| form::finish(done)) });
    });
}

pub fn remove(offer: Offer, table: &Brief, is_awaited: bool) {
    let warning = if is_awaited {
        "The request for its owner's consent is withdrawn.".to_owned()
    } else {
        format!(
            "The subscribers of {} lose this way to it at once. Adding it again needs its owner's consent again.",
            offer.group.name
        )
    };
    let bundle = Bundle { remove: vec![table.id.clone()], ..Bundle::default() };
    ask(offer, &format!("Remove {}?", table.name), warning, ["Remove", "Table removed"], bundle);
}

pub fn unsubscribe(offer: Offer, party: &Party) {
    let warning = format!("{} loses what {} gives, at once.", party.name, offer.group.name);
    let bundle = Bundle { unsubscribe: vec![party.principal.id().to_owned()], ..Bundle::default() };
    let words = ["Unsubscribe", "Subscription ended"];
    ask(offer, &format!("Unsubscribe {}?", party.name), warning, words, bundle);
}
