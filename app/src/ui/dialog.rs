use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, MouseEvent};

use super::parts::{block, live, when};
use super::{Glyph, Icon};

/// A modal `<dialog>`: the browser traps the focus, closes it on Escape and returns the focus.
/// Its content exists only while it is open.
#[component]
pub fn Dialog(
    open: RwSignal<bool>,
    #[prop(into)] label: Signal<String>,
    /// `palette`, `sheet`, `modal` or `modal task`.
    shape: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    let node = NodeRef::<html::Dialog>::new();
    let shown = RwSignal::new(false);
    Effect::new(move || match (node.get(), open.get()) {
        (Some(dialog), true) if !dialog.open() => {
            let _ = dialog.show_modal();
            shown.set(true);
        }
        (Some(dialog), false) => {
            dialog.close();
            shown.set(false);
        }
        _ => {}
    });
    let on_click = move |event: MouseEvent| {
        let target = event_target::<Element>(&event);
        // A stray click must not throw away what was typed.
        if shape.ends_with("task") {
            return;
        }
        let on_backdrop = target.tag_name() == "DIALOG";
        if on_backdrop || target.closest("a[href]").is_ok_and(|link| link.is_some()) {
            open.set(false);
        }
    };
    let on_close = move |_: web_sys::Event| {
        // The event is queued, and the dialog may have been opened again since.
        if node.try_get_untracked().flatten().is_some_and(|dialog| !dialog.open()) {
            open.set(false);
        }
    };
    view! {
        <dialog node_ref=node class=shape aria-label=label on:close=on_close on:click=on_click>
            {live(move || when(shown.get(), || block("dialog-body", vec![children()])))}
        </dialog>
    }
}

#[component]
pub fn DialogHeader(title: &'static str, open: RwSignal<bool>) -> impl IntoView {
    view! {
        <div class="dialog-header">
            <h2>{title}</h2>
            <button class="icon-button" aria-label="Close" on:click=move |_| open.set(false)>
                <Icon glyph=Glyph::CLOSE />
            </button>
        </div>
    }
}
