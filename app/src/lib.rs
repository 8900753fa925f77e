//! Cairn's web app, rendered in the browser.
//!
//! Each page reads its state from the address ([`address`]), asks the API for what it shows
//! ([`remote`]) and is built from the parts in [`ui`].

mod access;
mod address;
mod admin;
mod api;
mod browse;
mod edit;
mod entry;
mod finder;
mod form;
mod format;
mod glossary;
mod home;
mod keyboard;
mod lineage;
mod links;
mod products;
mod remote;
mod reviews;
mod routes;
mod search;
mod session;
mod shell;
mod sign_in;
mod sources;
mod tasks;
mod types;
mod ui;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
pub fn start() {
    if let Some(splash) = leptos::prelude::document().get_element_by_id("splash") {
        splash.remove();
    }
    leptos::mount::mount_to_body(routes::App);
}
