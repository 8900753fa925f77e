//! The controls for one value. Those that are typed in read their slot once, so that text which
//! is not a value yet, such as `1.`, stays as it was typed.

use cairn_shared::Time;
use leptos::prelude::*;
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::Slot;
use crate::format;
use crate::ui::Glyph;
use crate::ui::markdown::markdown;
use crate::ui::parts::{all, block, button, checkbox, icon, labelled, live, paragraph, span, when};

/// A time as `datetime-local` writes it.
fn local_time(value: &Value) -> Option<String> {
    let time: Time = value.as_str()?.parse().ok()?;
    let date = js_sys::Date::new(&(time.timestamp_millis() as f64).into());
    let shifted =
        js_sys::Date::new(&(date.get_time() - date.get_timezone_offset() * 60_000.0).into());
    Some(String::from(shifted.to_iso_string()).chars().take(16).collect())
}

/// What does not fit the kind stays text, and the catalog says what is wrong with it.
fn typed(kind: &str, text: String) -> Value {
    let value = match kind {
        _ if text.is_empty() => Some(Value::Null),
        "number" => text.trim().parse::<Value>().ok().filter(Value::is_number),
        "datetime-local" => {
            let date = js_sys::Date::new(&JsValue::from_str(&text));
            date.get_time().is_finite().then(|| String::from(date.to_iso_string()).into())
        }
        _ => None,
    };
    value.unwrap_or(Value::String(text))
}

/// `kind` is `text`, `url`, `number` or `datetime-local`.
pub fn input(slot: Slot, kind: &'static str) -> AnyView {
    let value = slot.peek();
    let time = local_time(&value).filter(|_| kind == "datetime-local");
    view! {
        <input
            class="input"
            id=slot.id()
            type=if kind == "number" { "text" } else { kind }
            inputmode=(kind == "number").then_some("decimal")
            list=format!("{}-hints", slot.id())
            autocomplete="off"
            disabled=slot.locked
            required=slot.required
            aria-label=slot.label()
            aria-describedby=format!("{}-notes", slot.id())
            aria-invalid=move || slot.is_faulty().then_some("true")
            prop:value=time.unwrap_or_else(|| format::value(&value))
            on:input=move |event| slot.set(typed(kind, event_target_value(&event)))
        />
    }
    .into_any()
}

/// Plain text of a few lines.
pub fn textarea(slot: Slot) -> AnyView {
    view! {
        <textarea
            class="input"
            id=slot.id()
            required=slot.required
            aria-label=slot.label()
            aria-describedby=format!("{}-notes", slot.id())
            aria-invalid=move || slot.is_faulty().then_some("true")
            prop:value=move || slot.text()
            on:input=move |event| slot.set(typed("text", event_target_value(&event)))
        ></textarea>
    }
    .into_any()
}

/// Free text, with values to choose from.
pub fn suggesting(slot: Slot, hints: impl Fn() -> Vec<String> + Send + Sync + 'static) -> AnyView {
    let option = |hint: String| view! { <option value=hint></option> }.into_any();
    let options = live(move || all(hints().into_iter().map(option).collect()));
    let hints = view! { <datalist id=format!("{}-hints", slot.id())>{options}</datalist> };
    all(vec![input(slot, "text"), hints.into_any()])
}

pub fn select(slot: Slot, options: Vec<(Value, String)>) -> AnyView {
    let current = slot.peek();
    let option = |(at, (value, label)): (usize, &(Value, String))| {
        view! { <option value=at selected={*value == current}>{label.clone()}</option> }
    };
    let drawn = options.iter().enumerate().map(option).collect_view();
    let choose = move |event| {
        let chosen = event_target_value(&event).parse().ok().and_then(|at: usize| options.get(at));
        slot.set(chosen.map(|(value, _)| value.clone()).unwrap_or_default());
    };
    view! {
        <span class="select">
            <select
                class="input"
                id=slot.id()
                disabled=slot.locked
                aria-label=slot.label()
                aria-describedby=format!("{}-notes", slot.id())
                aria-invalid=move || slot.is_faulty().then_some("true")
                on:change=choose
            >
                {drawn}
            </select>
            {icon(Glyph::CHEVRON)}
        </span>
    }
    .into_any()
}

pub fn tick(slot: Slot) -> AnyView {
    let toggle = move || slot.set((slot.peek() != true).into());
    labelled(checkbox(slot.label(), move || slot.get() == true, toggle), &slot.label())
}

pub fn markdown_input(slot: Slot) -> AnyView {
    let previewing = RwSignal::new(false);
    let preview = live(move || {
        when(previewing.get(), || match slot.text().trim() {
            "" => block("preview", vec![paragraph("muted", "Nothing to preview.")]),
            text => block("preview", vec![markdown(text)]),
        })
    });
    let tab = move |label: &'static str, shows_preview: bool| {
        live(move || {
            let class = if previewing.get() == shows_preview {
                "button quiet current"
            } else {
                "button quiet"
            };
            button(class, label, move || previewing.set(shows_preview))
        })
    };
    let text = view! {
        <textarea
            id=slot.id()
            hidden=previewing
            aria-label=slot.label()
            aria-invalid=move || slot.is_faulty().then_some("true")
            prop:value=untrack(|| slot.text())
            on:input=move |event| slot.set(typed("text", event_target_value(&event)))
        ></textarea>
    };
    let help = span("grow truncate", "**bold**, `code`, - lists, [links](https://…)");
    let bar = block("markdown-bar", vec![tab("Write", false), tab("Preview", true), help]);
    block("markdown-input", vec![text.into_any(), preview, bar])
}
