//! One access group of a product: its tables, the user's subscription and, for owners, everyone's.

use std::sync::Arc;

use cairn_shared::product::{AccessGroup, DATA_PRODUCT, Listing, Subscriber};
use cairn_shared::task::{Brief, Task, TaskState, Tasks};
use leptos::prelude::*;

use super::{ability, bundling, forms};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, heading, icon, icon_button, link, list, live, maybe, named_button, paragraph,
    section, span, text_link, when,
};
use crate::ui::{Glyph, level_badge, person};
use crate::{format, links};

/// Longer lists of tables and subscribers are folded.
const ROWS_SHOWN: usize = 8;

#[derive(Clone)]
pub struct Offer {
    pub listing: Arc<Listing>,
    pub group: Arc<AccessGroup>,
    pub is_owner: bool,
}

impl Offer {
    fn action(
        &self,
        act: impl Fn(Self) + Send + Sync + 'static,
    ) -> impl Fn() + Send + Sync + 'static {
        let offer = self.clone();
        move || act(offer.clone())
    }

    fn request(self) {
        let Listing { id, name, classification, terms_of_use, .. } = &*self.listing;
        let (id, name, kind) = (id.clone(), name.clone(), DATA_PRODUCT.to_owned());
        let on = Brief { id, kind, name, classification: *classification };
        crate::tasks::request_dialog(on, Some(AccessGroup::clone(&self.group)), terms_of_use);
    }
}

pub fn card(offer: Offer, requests: Remote<Tasks>) -> AnyView {
    let name = &offer.group.name;
    let edit = when(offer.is_owner, || {
        icon_button(Glyph::PENCIL, &format!("Edit {name}"), offer.action(forms::edit_group))
    });
    let mine = offer.clone();
    let standing = live(move || {
        let is_for_group = |task: &&Task| {
            task.request
                .as_ref()
                .is_some_and(|asked| asked.group.as_ref() == Some(&mine.group.name))
        };
        let own = requests.value();
        standing(&mine, own.iter().flat_map(|own| &own.tasks).find(is_for_group))
    });
    let top = vec![heading("", name), span("badge", ability(offer.group.role)), edit, standing];
    let about = &offer.group.description;
    let parts = vec![
        block("title-row", top),
        when(!about.is_empty(), || paragraph("muted", about)),
        tables(&offer),
        when(offer.is_owner, || subscribers(&offer)),
    ];
    section("card access-group", name, parts)
}

fn until(subscriber: &Subscriber) -> String {
    subscriber.expires.map_or("with no end".to_owned(), |end| format!("until {}", format::day(end)))
}

/// `latest` is the user's last request for this group.
fn standing(offer: &Offer, latest: Option<&Task>) -> AnyView {
    let subscription = offer.group.subscription.as_ref();
    let said = latest.and_then(|task| match task.state {
        TaskState::Open => Some("Request pending"),
        TaskState::Waiting => Some("The owner has a question"),
        TaskState::Denied => Some("Request denied"),
        TaskState::Approved if subscription.is_none() => Some("Subscription ended"),
        TaskState::Approved => Some("Your request"),
        TaskState::Withdrawn | TaskState::Done => None,
    });
    let may_ask = offer.listing.published
        && !latest.is_some_and(|task| task.state.is_pending())
        && subscription.is_none_or(|own| own.expires.is_some());
    let (class, verb) = match subscription {
        Some(_) => ("button", "Renew"),
        None if offer.is_owner => ("button", "Request access"),
        None => ("button primary", "Request access"),
    };
    let label = format!("{verb}: {}", offer.group.name);
    let badge = |own| span("badge good", &format!("Subscribed {}", until(own)));
    let follow = |(task, said): (&Task, _)| text_link("link", links::task(&task.id), said);
    block(
        "actions",
        vec![
            maybe(subscription.map(badge)),
            maybe(latest.zip(said).map(follow)),
            when(may_ask, || {
                named_button(class, Glyph::KEY, verb, &label, offer.action(Offer::request))
            }),
        ],
    )
}

fn folded(mut rows: Vec<AnyView>, noun: &str) -> AnyView {
    let rest = rows.split_off(rows.len().min(ROWS_SHOWN));
    let summary = format::count(rest.len(), &format!("more {noun}"));
    let more = when(!rest.is_empty(), || {
        view! { <details><summary class="link">{summary}</summary>{list("bundle", rest)}</details> }
            .into_any()
    });
    all(vec![when(!rows.is_empty(), || list("bundle", rows)), more])
}

fn tables(offer: &Offer) -> AnyView {
    let AccessGroup { name, tables, awaited, subscription, .. } = &*offer.group;
    let row = |table: &Brief, is_awaited: bool| {
        let parts = vec![
            icon(Glyph::of_kind(&table.kind)),
            span("truncate strong", &table.name),
            span("truncate muted wide-only", &format::place(&table.id)),
        ];
        let (label, removed) = (format!("Remove {} from {name}", table.name), table.clone());
        let remove = offer.action(move |offer| bundling::remove(offer, &removed, is_awaited));
        all(vec![
            link("cell grow", links::entry(&table.id), parts),
            when(is_awaited, || span("badge warning", "Awaiting consent")),
            level_badge(table.classification),
            when(offer.is_owner, || icon_button(Glyph::CLOSE, &label, remove)),
        ])
    };
    let waiting = awaited.iter().map(|table| row(table, true));
    let rows: Vec<AnyView> = waiting.chain(tables.iter().map(|table| row(table, false))).collect();
    // How many tables are hidden, or whether any is, must not show.
    let (glyph, note) = match (rows.is_empty(), offer.is_owner, subscription.is_some()) {
        (true, true, _) => (Glyph::TABLE, "No tables yet, or none that you may see."),
        (true, false, true) => (Glyph::TABLE, "It holds no tables now."),
        (true, false, false) => (
            Glyph::LOCK,
            "None of its tables is shown to you yet. You can still request access: they appear here once you are subscribed.",
        ),
        (false, false, false) => (
            Glyph::LOCK,
            "These are the tables that you can see. A subscription also opens any others.",
        ),
        (false, ..) => (Glyph::TABLE, ""),
    };
    let adding = when(offer.is_owner, || {
        let (label, add) = (format!("Add tables to {name}"), offer.action(bundling::add));
        named_button("button quiet", Glyph::PLUS, "Add tables", &label, add)
    });
    all(vec![
        block("bundle-title", vec![span("caption grow", "Tables"), adding]),
        folded(rows, "table"),
        when(!note.is_empty(), || block("bundle-note", vec![icon(glyph), span("", note)])),
    ])
}

fn subscribers(offer: &Offer) -> AnyView {
    let everyone = &offer.group.subscribers;
    let row = |subscriber: &Subscriber| {
        let party = subscriber.party.clone();
        let label = format!("Unsubscribe {} from {}", party.name, offer.group.name);
        let end = offer.action(move |offer| bundling::unsubscribe(offer, &party));
        all(vec![
            block("grow", vec![person(&subscriber.party)]),
            span("muted", &until(subscriber)),
            icon_button(Glyph::CLOSE, &label, end),
        ])
    };
    let title = match everyone.len() {
        0 => "No subscribers yet".to_owned(),
        count => format::count(count, "subscriber"),
    };
    all(vec![
        block("bundle-title", vec![span("caption", &title)]),
        folded(everyone.iter().map(row).collect(), "subscriber"),
    ])
}
