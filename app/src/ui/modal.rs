//! The one dialog that forms open in, and the line that confirms what they did. Both belong to the
//! shell, so a page can redraw beneath them.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::parts::{Draw, all, block, heading, icon, icon_button, live, maybe, span};
use super::{Dialog, Glyph};
use crate::keyboard;

const TOAST_TIME: Duration = Duration::from_secs(4);

#[derive(Clone, Copy)]
struct Host {
    open: RwSignal<bool>,
    content: RwSignal<Option<(String, Arc<dyn Draw>)>>,
    toast: RwSignal<String>,
}

thread_local! {
    static HOST: Cell<Option<Host>> = const { Cell::new(None) };
    /// The label of the button that opened the last form.
    static OPENER: Cell<Option<String>> = const { Cell::new(None) };
}

pub fn open(title: &str, draw: impl Draw) {
    show(title.to_owned(), Arc::new(draw));
}

fn show(title: String, draw: Arc<dyn Draw>) {
    remember_opener();
    if let Some(host) = HOST.get() {
        host.content.set(Some((title, draw)));
        host.open.set(true);
    }
}

pub fn close() {
    HOST.get().inspect(|host| host.open.set(false));
}

pub fn toast(text: &str) {
    let (Some(Host { toast, .. }), text) = (HOST.get(), text.to_owned()) else { return };
    toast.set(text.clone());
    let clear = move || {
        if toast.try_get_untracked() == Some(text) {
            toast.set(String::new());
        }
    };
    set_timeout(clear, TOAST_TIME);
}

pub fn remember_opener() {
    OPENER.set(document().active_element().and_then(|button| button.get_attribute("aria-label")));
}

/// Gives the focus back to the button that opened a form, if a redraw has replaced that button.
pub fn refocus() {
    let Some(label) = OPENER.take() else { return };
    OPENER.set(Some(label.clone()));
    request_animation_frame(move || {
        keyboard::focus(&format!("body:not(:has(:focus)) main [aria-label={label:?}]"));
    });
}

#[component]
pub fn ModalHost() -> impl IntoView {
    let host = Host {
        open: RwSignal::new(false),
        content: RwSignal::new(None),
        toast: RwSignal::new(String::new()),
    };
    HOST.set(Some(host));
    let pathname = use_location().pathname;
    Effect::new(move || {
        pathname.track();
        OPENER.set(None);
        close();
    });
    let content = move || {
        maybe(host.content.get().map(|(title, draw)| {
            request_animation_frame(|| _ = keyboard::focus("dialog.task:not(:has(form :focus)) form :is(input, select, textarea, .primary):enabled"));
            let header = vec![heading("truncate", &title), icon_button(Glyph::CLOSE, "Close", close)];
            all(vec![block("dialog-header", header), live(move || untrack(&*draw))])
        }))
    };
    let label =
        Signal::derive(move || host.content.get().map(|(title, _)| title).unwrap_or_default());
    let toast = move || {
        let text = Some(host.toast.get()).filter(|text| !text.is_empty());
        maybe(text.map(|text| block("toast", vec![icon(Glyph::CHECK), span("", &text)])))
    };
    view! {
        <Dialog open=host.open label shape="modal task">
            {live(content)}
        </Dialog>
        <div aria-live="polite">{live(toast)}</div>
    }
}
