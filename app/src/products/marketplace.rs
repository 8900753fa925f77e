//! The marketplace: listings as cards, by domain.

use std::collections::BTreeMap;

use cairn_shared::product::{Listing, Listings, freshness};
use cairn_shared::search::FacetValue;
use leptos::prelude::*;

use super::{contract, forms};
use crate::address::{Address, use_address};
use crate::remote::Remote;
use crate::ui::markdown::plain;
use crate::ui::parts::{
    all, block, choice_link, glyph_button, heading, icon, list, maybe, navigation, paragraph,
    section, span, text_link, title, when,
};
use crate::ui::{EmptyState, Glyph, level_badge, owner_of, row_link, set_title};
use crate::{format, links, session};

const PAGE: usize = 60;

#[component]
pub fn MarketplacePage() -> impl IntoView {
    set_title("Marketplace");
    let address = use_address();
    let listings = Remote::<Listings>::new(move || {
        let given = |request: Address, key| request.and(key, address.read().param(key));
        let request = Address::new("/products").and("limit", PAGE);
        Some(["domain", "cursor"].into_iter().fold(request, given).href())
    });
    let domains = move || {
        let known = listings.value().map(|page| page.domains.clone()).unwrap_or_default();
        known.into_iter().map(|domain| domain.value).collect()
    };
    let actions = vec![
        glyph_button("button", Glyph::UPLOAD, "Import a contract", contract::import),
        glyph_button("button primary", Glyph::PLUS, "New product", move || {
            forms::create(untrack(domains), address.read_untracked().param("domain"));
        }),
    ];
    let header = vec![
        block(
            "title-row",
            vec![title("Marketplace"), when(session::is_steward(), || block("actions", actions))],
        ),
        paragraph("muted", "Data that a team looks after and offers, ready to subscribe to."),
    ];
    let body = listings.view(move |page| body(&page, &address.read_untracked()));
    block("page", vec![block("page-header", header), body])
}

fn domain_name(domain: &str) -> String {
    format::capitalized(&domain.replace(['-', '_'], " "))
}

fn body(page: &Listings, address: &Address) -> AnyView {
    let chosen = address.param("domain");
    let at = |domain: &str| Address::new(links::MARKETPLACE).and("domain", domain);
    let choice = |FacetValue { value, count, .. }: &FacetValue| {
        let label = format!("{} ({})", domain_name(value), format::number(*count));
        choice_link(at(value).href(), &label, value == chosen)
    };
    let everything = choice_link(at("").href(), "All", chosen.is_empty());
    let choices = [everything].into_iter().chain(page.domains.iter().map(choice)).collect();
    // Those without a domain come last.
    let mut shelves: BTreeMap<_, Vec<AnyView>> = BTreeMap::new();
    for listing in &page.listings {
        let name = listing.domain.as_deref().map_or("No domain".to_owned(), domain_name);
        shelves.entry((listing.domain.is_none(), name)).or_default().push(card(listing));
    }
    let shelf = |((_, name), cards): ((bool, String), _)| {
        section("shelf", &name, vec![heading("", &name), list("listings", cards)])
    };
    let is_later = !address.param("cursor").is_empty();
    let next = page.next.as_ref().map(|cursor| at(chosen).and("cursor", cursor).href());
    let pager = when(is_later || next.is_some(), || {
        let first = when(is_later, || text_link("button", at(chosen).href(), "First page"));
        let next = maybe(next.clone().map(|href| text_link("button", href, "Next")));
        navigation("pager", "Pages", vec![span("", ""), first, next])
    });
    all(vec![
        when(!page.domains.is_empty(), || navigation("domains", "Domains", choices)),
        when(shelves.is_empty(), || empty(!chosen.is_empty())),
        all(shelves.into_iter().map(shelf).collect()),
        pager,
    ])
}

fn empty(is_filtered: bool) -> AnyView {
    let (title, text) = match (is_filtered, session::is_steward()) {
        (true, _) => ("No products in this domain", "None is published here that you can find."),
        (false, true) => (
            "No data products yet",
            "Bundle the tables that belong together, say what you promise, and publish them. Or start from a data contract.",
        ),
        (false, false) => (
            "No data products yet",
            "They appear here once a team publishes them. Until then, search for a table and ask for access on its page.",
        ),
    };
    view! { <EmptyState glyph=Glyph::STORE title text /> }.into_any()
}

fn card(listing: &Listing) -> AnyView {
    let is_subscribed = listing.access_groups.iter().any(|group| group.subscription.is_some());
    let top = vec![
        block("grow", vec![row_link(links::entry(&listing.id), span("", &listing.name))]),
        when(!listing.published, || span("badge warning", "Draft")),
        when(is_subscribed, || span("badge good", "Subscribed")),
    ];
    let promise = listing.freshness_hours.map(|hours| {
        let text = format!("Never older than {}", freshness(hours));
        block("cell", vec![icon(Glyph::CLOCK), span("", &text)])
    });
    let facts = vec![owner_of(&listing.owners), level_badge(listing.classification)];
    block(
        "card listing",
        vec![
            block("listing-title", top),
            paragraph("listing-about", &plain(&listing.description)),
            maybe(promise),
            block("listing-facts", facts),
        ],
    )
}
