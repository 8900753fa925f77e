//! The graph as a picture that pans, zooms and answers to keys.

mod camera;
mod commands;
mod diagram;
mod export;
mod gestures;
mod stage;
mod svg;
mod tiles;
mod wires;

use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent, MouseEvent, PointerEvent, SvgElement};

use self::commands::{Outcome, ZOOM_STEP, node_of};
pub use self::diagram::{about, fold_label};
use self::gestures::Gestures;
use self::stage::Stage;
use super::State;
use crate::ui::Glyph;
use crate::ui::parts::{block, icon_button, live};
use crate::{address, keyboard};

const KEYS: &str = "Arrows move · Shift+← → expand · C columns · Enter details · + − 0 zoom";

#[derive(Clone, Copy)]
struct Canvas {
    stage: StoredValue<Option<Stage>, LocalStorage>,
    gestures: StoredValue<Gestures>,
}

impl Canvas {
    /// Does nothing for an event that the stage itself raises, as it does by moving the focus.
    fn with<T>(self, act: impl FnOnce(&mut Stage) -> T) -> Option<T> {
        let mut stage = self.stage.try_update_value(Option::take)??;
        let result = act(&mut stage);
        self.stage.set_value(Some(stage));
        Some(result)
    }
}

pub fn canvas(state: State) -> AnyView {
    let canvas = Canvas {
        stage: StoredValue::new_local(None),
        gestures: StoredValue::new(Gestures::default()),
    };
    let window = NodeRef::<html::Div>::new();
    let select = move || {
        canvas.with(|stage| stage.select(state.selection.get_untracked().as_ref()));
    };
    Effect::new(move || {
        if let (Some(window), Some(loaded)) = (window.get(), state.loader.loaded.get()) {
            let last = canvas.stage.try_update_value(Option::take).flatten();
            canvas.stage.set_value(Some(untrack(|| Stage::draw(window.into(), loaded, last))));
            select();
        }
    });
    Effect::new(move || {
        state.selection.track();
        // By then the panel has taken its room.
        request_animation_frame(select);
    });
    let scrolling = window_event_listener(ev::scroll, move |event| {
        canvas.gestures.try_update_value(|all| all.page_scrolled_at = event.time_stamp());
    });
    on_cleanup(move || scrolling.remove());
    block("canvas", vec![surface(state, canvas, window), controls(state, canvas), keys()])
}

fn keys() -> AnyView {
    view! { <p id="graph-keys" class="graph-keys">{KEYS}</p> }.into_any()
}

fn surface(state: State, canvas: Canvas, window: NodeRef<html::Div>) -> AnyView {
    let gestures = canvas.gestures;
    let target = |event: &Event| event_target::<Element>(event);
    let on_move = move |event: PointerEvent| {
        let drags = canvas.with(|stage| gestures.write_value().drag(&event, stage));
        if let (Some(true), Some(window)) = (drags, window.get_untracked()) {
            let _ = window.set_pointer_capture(event.pointer_id());
        }
    };
    let on_click = move |event: MouseEvent| {
        if !std::mem::take(&mut gestures.write_value().has_dragged) {
            let next = canvas.with(|stage| commands::click(stage, &target(&event), &state.here()));
            next.flatten().inspect(|next| address::go(&next.href()));
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let Some(key) = keyboard::plain_key(&event) else { return };
        let outcome = canvas.with(|stage| {
            let outcome = commands::press(stage, &key, event.shift_key(), &state.here());
            stage.point_at(Some(stage.current));
            outcome
        });
        match outcome {
            None | Some(Outcome::NotOurs) => return,
            Some(Outcome::Done) => {}
            Some(Outcome::Go(next)) => address::go(&next.href()),
        }
        event.prevent_default();
    };
    let on_focus = move |event: web_sys::FocusEvent| {
        let focused = target(&event);
        if let (Some(node), Ok(true)) = (node_of(&focused), focused.matches(":focus-visible")) {
            canvas.with(|stage| {
                stage.make_current(node);
                stage.reveal(node);
            });
        }
    };
    view! {
        <div
            class="graph"
            node_ref=window
            role="application"
            aria-label="Lineage graph"
            aria-describedby="graph-keys"
            on:pointerdown=move |event| gestures.write_value().press(&event)
            on:pointermove=on_move
            on:pointerup=move |event| gestures.write_value().release(&event)
            on:pointercancel=move |event| gestures.write_value().release(&event)
            on:pointerover=move |event| _ = canvas.with(|stage| stage.point_at(node_of(&target(&event))))
            on:wheel=move |event| _ = canvas.with(|stage| gestures.read_value().wheel(&event, stage))
            on:click=on_click
            on:keydown=on_key
            on:focusin=on_focus
        ></div>
    }
    .into_any()
}

fn controls(state: State, canvas: Canvas) -> AnyView {
    let control =
        |glyph, label, act: fn(&mut Stage)| icon_button(glyph, label, move || _ = canvas.with(act));
    let is_full = Memo::new(move |_| state.is_full());
    let full = live(move || {
        let (glyph, label, value) = match is_full.get() {
            true => (Glyph::SHRINK, "Back to the page", ""),
            false => (Glyph::GROW, "Fill the window", "1"),
        };
        icon_button(glyph, label, move || address::go(&state.here().set("full", value).href()))
    });
    Effect::new(move |was: Option<bool>| {
        if was.is_some() {
            request_animation_frame(move || _ = canvas.with(Stage::open));
        }
        is_full.get()
    });
    block(
        "graph-controls",
        vec![
            control(Glyph::PLUS, "Zoom in", |stage| stage.zoom(ZOOM_STEP)),
            control(Glyph::MINUS, "Zoom out", |stage| stage.zoom(1.0 / ZOOM_STEP)),
            control(Glyph::FIT, "Fit the whole graph", Stage::fit),
            full,
            control(Glyph::DOWNLOAD, "Export as SVG", |stage| _ = export::save(stage)),
        ],
    )
}

/// Gives the focus to the current node, if a graph is shown.
pub fn focus() {
    let node = document().query_selector(".diagram [tabindex='0']").ok().flatten();
    node.and_then(|node| node.dyn_into::<SvgElement>().ok()?.focus().ok());
}
