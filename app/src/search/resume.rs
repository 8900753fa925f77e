//! Back from an entry lands on the result that was opened, however far down the list it is.

use std::cell::RefCell;

use leptos::prelude::*;
use web_sys::{Element, MouseEvent};

use super::query::Query;
use crate::keyboard;

thread_local! {
    /// The address of the search that was left, and of the link that left it.
    static LEFT: RefCell<Option<(String, String)>> = const { RefCell::new(None) };
}

pub fn remember(event: &MouseEvent, query: Query) {
    let link = event_target::<Element>(event).closest(".hit a").ok().flatten();
    let href = link.and_then(|link| link.get_attribute("href"));
    LEFT.set(href.map(|href| (query.address.read_untracked().href(), href)));
}

pub fn is_returning(query: Query) -> bool {
    let here = query.address.read_untracked().href();
    LEFT.with_borrow(|left| left.as_ref().is_some_and(|(search, _)| *search == here))
}

pub fn restore(query: Query) {
    let (true, Some((_, href))) = (is_returning(query), LEFT.take()) else { return };
    request_animation_frame(move || {
        // Someone who is already typing keeps the focus. Links are percent-encoded, so one
        // cannot end the selector's quotes.
        keyboard::focus(&format!("main:not(:has(:focus)) .hit a[href='{href}']"));
    });
}
