//! Light, dark or the system's choice. `public/theme.js` applies it before the first paint.

use leptos::prelude::*;

use crate::ui::{Glyph, Icon};

const STORAGE_KEY: &str = "cairn-theme";
const ATTRIBUTE: &str = "data-theme";
const THEMES: [(&str, &str, Glyph); 3] = [
    ("light", "Light", Glyph::SUN),
    ("dark", "Dark", Glyph::MOON),
    ("system", "System", Glyph::MONITOR),
];

fn apply(theme: &str) {
    if let Some(root) = document().document_element() {
        let _ = root.set_attribute(ATTRIBUTE, theme);
    }
    // Where storage is switched off, the choice lasts until the page is closed.
    if let Ok(Some(storage)) = window().local_storage() {
        let _ = storage.set_item(STORAGE_KEY, theme);
    }
}

#[component]
pub fn ThemePicker() -> impl IntoView {
    let current = document().document_element().and_then(|root| root.get_attribute(ATTRIBUTE));
    let choices = THEMES.map(|(theme, label, glyph)| {
        let checked = current.as_deref().unwrap_or("system") == theme;
        view! {
            <label>
                <input type="radio" name="theme" checked=checked on:change=move |_| apply(theme) />
                <Icon glyph />
                {label}
            </label>
        }
    });
    view! {
        <div class="segmented" role="radiogroup" aria-label="Theme">
            {choices}
        </div>
    }
}
