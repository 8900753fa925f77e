//! The controls for several values.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;
use web_sys::{HtmlInputElement, KeyboardEvent};

use super::Slot;
use crate::keyboard;
use crate::ui::Glyph;
use crate::ui::parts::{all, block, glyph_button, icon_button, keyed, live, span, when};

type DrawItem = Arc<dyn Fn(Slot, usize) -> AnyView + Send + Sync>;

/// Moves the focus to the first control in a slot, once that is drawn.
fn focus_in(id: String) {
    request_animation_frame(move || {
        keyboard::focus(&format!(
            ":is(input, select, textarea):enabled:is([id='{id}'], [id^='{id}%2F'])"
        ));
    });
}

/// A list that grows and shrinks. Its first `fixed` items cannot be removed.
pub fn items(
    slot: Slot,
    noun: &str,
    fixed: usize,
    blank: Value,
    draw: impl Fn(Slot, usize) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    erased_items(slot, noun.to_owned(), fixed, blank, Arc::new(draw))
}

fn erased_items(slot: Slot, noun: String, fixed: usize, blank: Value, draw: DrawItem) -> AnyView {
    let add = glyph_button("button quiet", Glyph::PLUS, &format!("Add {noun}"), move || {
        let mut items = untrack(|| slot.items());
        focus_in(format!("{}%2F{}", slot.id(), items.len()));
        items.push(blank.clone());
        slot.set(items.into());
    });
    let row = move |at: usize| {
        let label = format!("{} {}", crate::format::capitalized(&noun), at + 1);
        let remove = icon_button(Glyph::CLOSE, &format!("Remove {noun} {}", at + 1), move || {
            let others =
                untrack(|| slot.items()).into_iter().enumerate().filter(|(other, _)| *other != at);
            slot.set(others.map(|(_, item)| item).collect());
            focus_in(slot.id());
        });
        block(
            "form-item",
            vec![
                block("grow", vec![draw(slot.at(&at.to_string(), &label), at)]),
                when(at >= fixed, || remove),
            ],
        )
    };
    let rows = keyed(
        move || slot.items().len().to_string(),
        move || all((0..slot.items().len()).map(&row).collect()),
    );
    block("form-items", vec![rows, when(!slot.locked, || add)])
}

/// A field whose text is handed over, and cleared, on Enter or on leaving it.
fn adder(
    id: String,
    label: String,
    placeholder: &'static str,
    add: Arc<dyn Fn(String) + Send + Sync>,
) -> AnyView {
    let take = move |event: &web_sys::Event| {
        let field = event_target::<HtmlInputElement>(event);
        let text = field.value().trim().to_owned();
        field.set_value("");
        Some(text).filter(|text| !text.is_empty()).map(&*add).is_some()
    };
    let on_leaving = take.clone();
    let on_key = move |event: KeyboardEvent| {
        if keyboard::plain_key(&event).as_deref() == Some("Enter") && take(&event) {
            event.prevent_default();
        }
    };
    view! {
        <input
            id=id
            aria-label=label
            placeholder=placeholder
            autocomplete="off"
            on:keydown=on_key
            on:change=move |event| _ = on_leaving(&event)
        />
    }
    .into_any()
}

/// Values by a key of the user's choosing.
pub fn map(slot: Slot, draw: impl Fn(Slot) -> AnyView + Send + Sync + 'static) -> AnyView {
    let fields =
        move || if let Value::Object(fields) = slot.get() { fields } else { Default::default() };
    let row = move |key: String| {
        let value = slot.at(&key, &key);
        let name = span("form-key truncate", &key);
        let remove = icon_button(Glyph::CLOSE, &format!("Remove {key}"), move || {
            let mut fields = untrack(fields);
            fields.remove(&key);
            slot.set(fields.into());
            focus_in(slot.id());
        });
        block("form-item", vec![name, block("grow", vec![draw(value)]), remove])
    };
    let keys = move || fields().keys().cloned().collect::<Vec<_>>();
    let rows =
        keyed(move || keys().join("\n"), move || all(keys().into_iter().map(&row).collect()));
    let add = move |key: String| {
        let mut fields = untrack(fields);
        focus_in(format!("{}%2F{}", slot.id(), cairn_shared::id::url_encode(&key)));
        fields.entry(key).or_insert(Value::Null);
        slot.set(fields.into());
    };
    let adder = adder(
        slot.id(),
        format!("New key in {}", slot.label()),
        "Type a key, then Enter",
        Arc::new(add),
    );
    block("form-items", vec![rows, block("input tokens", vec![adder])])
}

pub(super) fn token(name: &str, remove: Option<impl Fn() + Send + Sync + 'static>) -> AnyView {
    let remove = remove.map(|remove| icon_button(Glyph::CLOSE, &format!("Remove {name}"), remove));
    block("chip", [span("truncate", name)].into_iter().chain(remove).collect())
}

/// A list of short texts. Those in `fixed` cannot be removed.
pub fn words(slot: Slot, fixed: Vec<String>) -> AnyView {
    let word = move |word: String| {
        let name = word.clone();
        let remove = move || {
            slot.include(&word, false);
            focus_in(slot.id());
        };
        token(&name, (!fixed.contains(&name)).then_some(remove))
    };
    let chips = live(move || all(slot.texts().into_iter().map(&word).collect()));
    let add = Arc::new(move |word: String| slot.include(&word, true));
    block("input tokens", vec![chips, adder(slot.id(), slot.label(), "Type, then Enter", add)])
}
