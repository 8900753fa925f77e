//! Back from an entry lands on the result that was opened, however far down the list it is.

use std::cell::Cell;

use leptos::prelude::*;
use web_sys::{Element, MouseEvent};

use super::query::Query;
use crate::keyboard;

thread_local! {
    /// The address of the search that was left, and of the link that left it.
    static LEFT: Cell<Option<(String, String)>> = const { Cell::new(None) };
}

pub fn remember(event: &MouseEvent, query: Query) {
    let link = event_target::<Element>(event).closest(".hit a").ok().flatten();
    let href = link.and_then(|link| link.get_attribute("href"));
    LEFT.set(href.map(|href| (query.address.read_untracked().href(), href)));
}

pub fn restore(query: Query) {
    let here = query.address.read_untracked().href();
    if let Some((_, href)) = LEFT.take().filter(|(search, _)| *search == here) {
        // Links are percent-encoded, so one cannot end the selector's quotes.
        request_animation_frame(move || _ = keyboard::focus(&format!(".hit a[href='{href}']")));
    }
}
