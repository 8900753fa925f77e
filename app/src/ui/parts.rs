//! The plainest elements, as functions. Each `view!` is compiled anew for its own shape, so markup
//! that is built from these keeps the app small.

use std::sync::Arc;

use leptos::prelude::*;

use super::{Glyph, Icon};
use crate::{format, keyboard};

pub trait Action: Fn() + Send + Sync + 'static {}
impl<F: Fn() + Send + Sync + 'static> Action for F {}

pub trait Draw: Fn() -> AnyView + Send + Sync + 'static {}
impl<F: Fn() -> AnyView + Send + Sync + 'static> Draw for F {}

pub fn nothing() -> AnyView {
    ().into_any()
}

pub fn when(shown: bool, draw: impl FnOnce() -> AnyView) -> AnyView {
    if shown { draw() } else { nothing() }
}

pub fn maybe(view: Option<AnyView>) -> AnyView {
    view.unwrap_or_else(nothing)
}

pub fn all(children: Vec<AnyView>) -> AnyView {
    children.into_any()
}

pub fn block(class: &'static str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{children}</div> }.into_any()
}

pub fn paragraph(class: &'static str, text: &str) -> AnyView {
    view! { <p class=class>{text.to_owned()}</p> }.into_any()
}

pub fn span(class: &'static str, text: &str) -> AnyView {
    view! { <span class=class>{text.to_owned()}</span> }.into_any()
}

pub fn title(text: &str) -> AnyView {
    view! { <h1>{text.to_owned()}</h1> }.into_any()
}

pub fn heading(class: &'static str, text: &str) -> AnyView {
    view! { <h2 class=class>{text.to_owned()}</h2> }.into_any()
}

pub fn icon(glyph: Glyph) -> AnyView {
    view! { <Icon glyph /> }.into_any()
}

pub fn link(class: &'static str, href: String, children: Vec<AnyView>) -> AnyView {
    view! { <a class=class href=href>{children}</a> }.into_any()
}

pub fn text_link(class: &'static str, href: String, text: &str) -> AnyView {
    link(class, href, vec![span("truncate", text)])
}

/// One of a set of links, of which one is the view being shown.
pub fn choice_link(href: String, text: &str, is_current: bool) -> AnyView {
    view! { <a href=href aria-current=is_current.then_some("true")>{text.to_owned()}</a> }
        .into_any()
}

/// A [`choice_link`] that says how much lies behind it.
pub fn counted_link(href: String, text: &str, count: usize, is_current: bool) -> AnyView {
    let parts = vec![span("", &format!("{text} ")), span("count", &format::number(count))];
    view! { <a href=href aria-current=is_current.then_some("true")>{parts}</a> }.into_any()
}

pub fn navigation(class: &'static str, label: &'static str, links: Vec<AnyView>) -> AnyView {
    view! { <nav class=class aria-label=label>{links}</nav> }.into_any()
}

/// A link to a file that the API serves.
pub fn download(href: String, label: &'static str) -> AnyView {
    view! {
        <a class="button" href=href rel="external" download>
            {icon(Glyph::DOWNLOAD)}
            {label}
        </a>
    }
    .into_any()
}

pub fn list(class: &'static str, items: Vec<AnyView>) -> AnyView {
    let items = items.into_iter().map(|item| view! { <li>{item}</li> });
    view! { <ul class=class>{items.collect_view()}</ul> }.into_any()
}

/// The arrow keys move between its rows' links.
pub fn table(
    class: &'static str,
    label: &'static str,
    heads: &[&'static str],
    rows: Vec<Vec<AnyView>>,
) -> AnyView {
    let line = |cells: Vec<AnyView>| view! { <tr>{cells}</tr> }.into_any();
    let cell = |content: AnyView| view! { <td>{content}</td> }.into_any();
    let heads = line(heads.iter().map(|&head| view! { <th>{head}</th> }.into_any()).collect());
    let rows =
        Vec::from_iter(rows.into_iter().map(|row| line(row.into_iter().map(cell).collect())));
    view! {
        <table class=class aria-label=label on:keydown=keyboard::step_focus>
            <thead>{heads}</thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}

/// A list of `total` rows, of which the first `at_first` are drawn until the user asks for all.
pub fn folded(
    class: &'static str,
    total: usize,
    at_first: usize,
    row: impl Fn(usize) -> Option<AnyView> + Send + Sync + 'static,
) -> AnyView {
    type Row = Box<dyn Fn(usize) -> Option<AnyView> + Send + Sync>;
    fn erased(class: &'static str, total: usize, at_first: usize, row: Row) -> AnyView {
        let shown = RwSignal::new(at_first.min(total));
        live(move || {
            let (count, label) = (shown.get(), format!("Show all {}", format::number(total)));
            let more =
                when(count < total, || button("link more", &label, move || shown.set(total)));
            all(vec![list(class, untrack(|| (0..count).filter_map(&row).collect())), more])
        })
    }
    erased(class, total, at_first, Box::new(row))
}

/// Content that stays folded under one line until it is asked for.
pub fn disclosure(summary: &str, content: AnyView) -> AnyView {
    view! { <details class="disclosure"><summary>{summary.to_owned()}</summary>{content}</details> }
        .into_any()
}

pub fn section(class: &'static str, label: &str, children: Vec<AnyView>) -> AnyView {
    view! { <section class=class aria-label=label.to_owned()>{children}</section> }.into_any()
}

pub fn fact(name: &str, value: AnyView) -> AnyView {
    view! {
        <div>
            <dt>{name.to_owned()}</dt>
            <dd>{value}</dd>
        </div>
    }
    .into_any()
}

pub fn facts(facts: Vec<AnyView>) -> AnyView {
    view! { <dl class="facts">{facts}</dl> }.into_any()
}

fn any_button(
    class: &'static str,
    label: Option<String>,
    children: Vec<AnyView>,
    action: Box<dyn Action>,
) -> AnyView {
    view! {
        <button type="button" class=class aria-label=label.clone() title=label on:click=move |_| action()>
            {children}
        </button>
    }
    .into_any()
}

pub fn button(class: &'static str, label: &str, action: impl Action) -> AnyView {
    any_button(class, None, vec![span("", label)], Box::new(action))
}

pub fn glyph_button(
    class: &'static str,
    glyph: Glyph,
    label: &str,
    action: impl Action,
) -> AnyView {
    any_button(class, None, vec![icon(glyph), span("", label)], Box::new(action))
}

/// For a button whose text says too little out of its place, or is hidden on a phone.
pub fn named_button(
    class: &'static str,
    glyph: Glyph,
    text: &str,
    label: &str,
    action: impl Action,
) -> AnyView {
    any_button(class, Some(label.to_owned()), vec![icon(glyph), span("", text)], Box::new(action))
}

pub fn icon_button(glyph: Glyph, label: &str, action: impl Action) -> AnyView {
    any_button("icon-button", Some(label.to_owned()), vec![icon(glyph)], Box::new(action))
}

/// A checkbox that is named by `label`, which it does not show.
pub fn checkbox(
    label: String,
    is_checked: impl Fn() -> bool + Send + Sync + 'static,
    toggle: impl Action,
) -> AnyView {
    fn erased(label: String, is_checked: Signal<bool>, toggle: Box<dyn Action>) -> AnyView {
        view! { <input type="checkbox" aria-label=label prop:checked=is_checked on:change=move |_| toggle() /> }
            .into_any()
    }
    erased(label, Signal::derive(is_checked), Box::new(toggle))
}

pub fn labelled(control: AnyView, text: &str) -> AnyView {
    view! { <label class="tick">{control}{text.to_owned()}</label> }.into_any()
}

/// Follows the signals that `draw` reads.
pub fn live(draw: impl Draw) -> AnyView {
    erased_live(Box::new(draw))
}

/// Text that follows the signals that it reads.
pub fn live_text(text: impl Fn() -> String + Send + Sync + 'static) -> AnyView {
    live(move || text().into_any())
}

fn erased_live(draw: Box<dyn Draw>) -> AnyView {
    (move || draw()).into_any()
}

/// Draws anew, keeping no element, when `key` changes, and only then.
pub fn keyed(key: impl Fn() -> String + Send + Sync + 'static, draw: impl Draw) -> AnyView {
    fn erased(key: Box<dyn Fn() -> String + Send + Sync>, draw: Arc<dyn Draw>) -> AnyView {
        let key = Memo::new(move |_| key());
        live(move || {
            key.with(|_| ());
            let draw = draw.clone();
            live(move || untrack(&*draw))
        })
    }
    erased(Box::new(key), Arc::new(draw))
}
