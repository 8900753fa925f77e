//! A popover of links. The browser closes it on Escape and on a click outside.

use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, MouseEvent};

/// A button with `popovertarget=id` opens it, and `toggled` hears whether it is open now.
pub fn menu(
    id: &'static str,
    class: &'static str,
    children: Vec<AnyView>,
    toggled: Callback<bool>,
) -> AnyView {
    let node = NodeRef::<html::Div>::new();
    let on_click = move |event: MouseEvent| {
        if event_target::<Element>(&event).closest("a").is_ok_and(|link| link.is_some()) {
            node.get_untracked().inspect(|menu| _ = menu.hide_popover());
        }
    };
    let on_toggle = move |event: web_sys::Event| {
        toggled.try_run(event_target::<Element>(&event).matches(":popover-open") == Ok(true));
    };
    view! {
        <div id=id class=class popover="auto" node_ref=node on:click=on_click on:toggle=on_toggle>
            {children}
        </div>
    }
    .into_any()
}
