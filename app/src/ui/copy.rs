use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

use super::parts::{block, live_text};
use super::{Glyph, Icon};

#[component]
pub fn CopyButton(text: String, label: &'static str) -> impl IntoView {
    let outcome = RwSignal::new("");
    let copy = move |_| {
        // Browsers offer the clipboard to secure pages only.
        let write = window()
            .is_secure_context()
            .then(|| window().navigator().clipboard().write_text(&text));
        spawn_local(async move {
            let copied = match write {
                Some(write) => JsFuture::from(write).await.is_ok(),
                None => false,
            };
            outcome.try_set(if copied { "Copied" } else { "The browser did not allow copying" });
            set_timeout(move || _ = outcome.try_set(""), Duration::from_secs(2));
        });
    };
    view! {
        <span class="copy">
            <button class="icon-button" aria-label=label title=label on:click=copy>
                <Icon glyph=Glyph::COPY />
            </button>
            <span role="status">{live_text(move || outcome.get().to_owned())}</span>
        </span>
    }
}

/// Code, to read and to copy.
pub fn snippet(text: &str, label: &'static str) -> AnyView {
    let code = view! { <pre class="grow">{text.to_owned()}</pre> }.into_any();
    block("snippet", vec![code, view! { <CopyButton text=text.to_owned() label /> }.into_any()])
}
