//! The card that defines the term under the pointer or the focus. An element asks for it with
//! `data-term` (an id) or, where only that is known, `data-term-name`.

use cairn_shared::entry::Entry;
use cairn_shared::id::url_encode;
use cairn_shared::search::SearchPage;
use leptos::ev;
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event};

use super::term::{other_names, status_badge};
use crate::address::Address;
use crate::remote::Remote;
use crate::ui::Glyph;
use crate::ui::markdown::plain;
use crate::ui::parts::{block, icon, live, maybe, paragraph, span};

const CARD_ID: &str = "definition";
/// With less room than this below a term, its card goes above it.
const ROOM_PIXELS: f64 = 200.0;

#[derive(Clone, PartialEq)]
struct Anchor {
    id: Option<String>,
    name: Option<String>,
    left: f64,
    edge: f64,
    is_above: bool,
}

fn anchor_of(term: &Element) -> Anchor {
    let area = term.get_bounding_client_rect();
    let height = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0);
    let is_above = height - area.bottom() < ROOM_PIXELS;
    let (id, name) = (term.get_attribute("data-term"), term.get_attribute("data-term-name"));
    Anchor {
        id,
        name,
        left: area.left(),
        edge: if is_above { area.top() } else { area.bottom() },
        is_above,
    }
}

#[component]
pub fn Definitions() -> impl IntoView {
    let pointed = RwSignal::new(None::<Anchor>);
    let anchor = Memo::new(move |_| pointed.get());
    let point = move |event: &Event| {
        let Some(target) = event.target().and_then(|target| target.dyn_into::<Element>().ok())
        else {
            return;
        };
        match target.closest("[data-term], [data-term-name]").ok().flatten() {
            Some(term) => {
                let _ = target.set_attribute("aria-describedby", CARD_ID);
                pointed.set(Some(anchor_of(&term)));
            }
            None => pointed.set(None),
        }
    };
    // Focusing a term can scroll the page, so the card follows it.
    let follow = move |_| {
        let term = document()
            .query_selector(":is([data-term], [data-term-name]):is(:focus-within, :hover)");
        if pointed.read_untracked().is_some() {
            pointed.set(term.ok().flatten().as_ref().map(anchor_of));
        }
    };
    let listeners = [
        window_event_listener(ev::mouseover, move |event| point(&event)),
        window_event_listener(ev::focusin, move |event| point(&event)),
        window_event_listener(ev::scroll, follow),
        window_event_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                pointed.set(None);
            }
        }),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    let location = use_location();
    Effect::new(move || {
        location.pathname.track();
        location.search.track();
        pointed.set(None);
    });

    let by_id =
        Remote::<Entry>::new(move || Some(format!("/entries/{}", url_encode(&anchor.get()?.id?))));
    let by_name = Remote::<SearchPage>::new(move || {
        let words = anchor.get()?.name?.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " ");
        Some(Address::new("/search").and("q", words).and("limit", 1).href())
    });
    let card = move || {
        let at = anchor.get().filter(|_| !by_id.is_behind() && !by_name.is_behind())?;
        let (name, status, text, others) = if at.id.is_some() {
            let term = by_id.value().filter(|_| by_id.problem.read().is_none())?;
            (
                term.name.clone(),
                term.status,
                plain(&term.description),
                other_names(&term.synonyms, &term.abbreviations),
            )
        } else {
            let page = by_name.value()?;
            let term = page.definitions.iter().find(|term| Some(&term.name) == at.name.as_ref())?;
            (
                term.name.clone(),
                term.status,
                plain(&term.definition),
                other_names(&term.synonyms, &term.abbreviations),
            )
        };
        let head = block(
            "cell",
            vec![icon(Glyph::TERM), span("strong truncate", &name), status_badge(status)],
        );
        let text =
            paragraph("tooltip-text", if text.is_empty() { "No definition yet." } else { &text });
        let card = view! {
            <div
                id=CARD_ID
                class="tooltip"
                class:above=at.is_above
                role="tooltip"
                style=("--left", format!("{}px", at.left))
                style:top=format!("{}px", at.edge)
            >
                {block("tooltip-card", vec![head, text, others])}
            </div>
        };
        Some(card.into_any())
    };
    live(move || maybe(card()))
}
