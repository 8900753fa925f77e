use leptos::prelude::*;

use crate::remote;
use crate::ui::parts::{block, button, paragraph};
use crate::ui::{CopyButton, modal};

/// Shows what the catalog gives out only once.
pub fn show(title: &str, about: String, secret: String) {
    remote::reload_all();
    modal::open(title, move || {
        let snippet = view! {
            <div class="snippet secret">
                <code class="grow">{secret.clone()}</code>
                <CopyButton text=secret.clone() label="Copy" />
            </div>
        };
        let once = paragraph("muted", "Copy it now. It is not shown again.");
        let rows = block("form-rows", vec![paragraph("", &about), snippet.into_any(), once]);
        block(
            "form",
            vec![rows, block("form-actions", vec![button("button primary", "Done", modal::close)])],
        )
    });
}
