//! Cursor paging, kept in the address as `cursor` and `skip` (how many rows came before).

use std::cell::RefCell;
use std::collections::BTreeMap;

use leptos::prelude::*;

use super::{Glyph, Icon};
use crate::address::Address;
use crate::format::number;

thread_local! {
    /// Cursors only lead forward, so the way back is remembered: the page before, by address.
    static PREVIOUS: RefCell<BTreeMap<String, String>> = const { RefCell::new(BTreeMap::new()) };
}

pub fn first_page(address: Address) -> Address {
    address.set("cursor", "").set("skip", "")
}

#[component]
pub fn Pager(address: Address, shown: usize, total: usize, next: Option<String>) -> impl IntoView {
    let skipped = address.param("skip").parse().unwrap_or(0).min(total);
    let here = address.href();
    let back = (!address.param("cursor").is_empty()).then(|| {
        match PREVIOUS.with_borrow(|previous| previous.get(&here).cloned()) {
            Some(href) => (href, "Previous"),
            None => (first_page(address.clone()).href(), "First page"),
        }
    });
    let next = next.map(|cursor| address.set("cursor", cursor).set("skip", skipped + shown).href());
    let back = back.map(|(href, label)| {
        view! {
            <a class="button" href=href data-to-top>
                <Icon glyph=Glyph::ARROW_LEFT />
                {label}
            </a>
        }
    });
    let next = next.map(|href| {
        PREVIOUS.with_borrow_mut(|previous| previous.insert(href.clone(), here));
        view! {
            <a class="button" href=href data-to-top>
                "Next"
                <Icon glyph=Glyph::ARROW_RIGHT />
            </a>
        }
    });
    let range = format!("{}–{} of {}", number(skipped + 1), number(skipped + shown), number(total));
    (back.is_some() || next.is_some()).then(|| {
        view! {
            <nav class="pager" aria-label="Pages">
                <span>{range}</span>
                {back}
                {next}
            </nav>
        }
    })
}
