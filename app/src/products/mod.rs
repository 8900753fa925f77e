//! The marketplace, and a data product's part of its entry page.

mod bundling;
mod contract;
mod forms;
mod group;
mod marketplace;

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::product::{DATA_PRODUCT, Listing, freshness};
use cairn_shared::task::Tasks;
use leptos::prelude::*;

pub use self::marketplace::MarketplacePage;
use crate::remote::Remote;
use crate::tasks::my_requests;
use crate::ui::markdown::markdown;
use crate::ui::parts::{
    all, block, button, glyph_button, heading, icon, icon_button, live, paragraph, section, span,
    when,
};
use crate::ui::{Glyph, modal};

fn listing_path(id: &EntryId) -> String {
    format!("/products/{}", id.url_segment())
}

/// What the panel asks for. It outlives a redraw of the entry, so that nothing flickers.
#[derive(Clone, Copy)]
pub struct Panel {
    listing: Remote<Listing>,
    /// The user's own, for this product.
    requests: Remote<Tasks>,
}

impl Panel {
    pub fn new(entry: impl Fn() -> Option<Arc<Entry>> + Send + Sync + 'static) -> Self {
        let id = Memo::new(move |_| {
            entry().filter(|entry| entry.kind == DATA_PRODUCT).map(|entry| entry.id.clone())
        });
        Self {
            listing: Remote::new(move || id.get().as_ref().map(listing_path)),
            requests: my_requests(move || id.get()),
        }
    }

    pub fn view(self, entry: &Arc<Entry>) -> AnyView {
        when(entry.kind == DATA_PRODUCT, || {
            let entry = entry.clone();
            let listing = self.listing.view(move |listing| untrack(|| self.draw(&entry, &listing)));
            block("product-panel", vec![listing])
        })
    }

    fn draw(self, entry: &Arc<Entry>, listing: &Arc<Listing>) -> AnyView {
        modal::refocus();
        let is_owner = entry.roles.contains(&Role::Owner);
        let groups = listing.access_groups.iter().map(|group| {
            let (listing, group) = (listing.clone(), Arc::new(group.clone()));
            group::card(group::Offer { listing, group, is_owner }, self.requests)
        });
        let adding = opener(listing, forms::add_group);
        let header = vec![
            heading("grow", "Access groups"),
            when(is_owner, || glyph_button("button quiet", Glyph::PLUS, "Add group", adding)),
        ];
        let none = when(listing.access_groups.is_empty(), || {
            paragraph("muted", "It has no access group yet, so there is nothing to subscribe to.")
        });
        let groups = vec![block("section-header", header), all(groups.collect()), none];
        let offer = vec![block("product-groups", groups), promises(listing, is_owner)];
        all(vec![status(entry, listing, is_owner), block("product-offer", offer)])
    }
}

fn opener(listing: &Arc<Listing>, open: fn(Arc<Listing>)) -> impl Fn() + Send + Sync + 'static {
    let listing = listing.clone();
    move || open(listing.clone())
}

fn status(entry: &Arc<Entry>, listing: &Arc<Listing>, is_owner: bool) -> AnyView {
    let entry = entry.clone();
    let parts = match (listing.published, is_owner) {
        (true, false) => return all(Vec::new()),
        (true, true) => vec![
            span("badge good", "Published"),
            span("grow", "Those who can find it may ask to subscribe."),
            live(move || untrack(|| crate::access::findable(&entry))),
            button("button", "Unpublish", opener(listing, forms::unpublish)),
        ],
        (false, _) => vec![
            span("badge warning", "Draft"),
            span("grow", "Nobody can ask to subscribe until it is published."),
            when(is_owner, || button("button primary", "Publish", opener(listing, forms::publish))),
        ],
    };
    section("card product-status", "Publication", parts)
}

fn promises(listing: &Arc<Listing>, is_owner: bool) -> AnyView {
    let part = |glyph, title: &str, label: &str, content| {
        let edit =
            when(is_owner, || icon_button(Glyph::PENCIL, label, opener(listing, forms::edit)));
        let caption = block("detail-title", vec![icon(glyph), heading("caption", title), edit]);
        section("", title, vec![caption, content])
    };
    let promise = match listing.freshness_hours {
        Some(hours) => paragraph("strong", &format!("Never older than {}", freshness(hours))),
        None => paragraph("muted", "No promise is made."),
    };
    let terms = match listing.terms_of_use.trim() {
        "" => paragraph("muted", "None beyond the rules of its classification."),
        terms => markdown(terms),
    };
    block(
        "card product-promises",
        vec![
            part(Glyph::CLOCK, "Freshness promise", "Edit freshness promise", promise),
            part(Glyph::FILE, "Terms of use", "Edit terms of use", terms),
        ],
    )
}

/// What subscribing with this role gives.
fn ability(role: Role) -> &'static str {
    match role {
        Role::Reader => "Reads data",
        Role::Writer => "Reads and writes data",
        _ => "Sees metadata only",
    }
}
