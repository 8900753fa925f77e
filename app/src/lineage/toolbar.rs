//! The choice of view, and of how much it shows.

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::entry::Entry;
use leptos::prelude::*;

use super::load::column_paths;
use super::{by_hand, scope};
use crate::address::{self, Address};
use crate::format;
use crate::ui::parts::{
    all, block, choice_link, glyph_button, icon, keyed, live, navigation, when,
};
use crate::ui::{Glyph, first_page};

/// A longer menu is of no use; the schema's filter and a node's details reach the rest.
const OFFERED_COLUMNS: usize = 1000;

/// A menu for one parameter of the address. `options` are each a value and its name.
fn menu(
    address: Memo<Address>,
    key: &'static str,
    label: &'static str,
    options: Vec<(String, String)>,
) -> AnyView {
    // A column that is `of` another entry is not one of this menu's.
    let current = Memo::new(move |_| match address.read() {
        here if key == "column" && !here.param("of").is_empty() => String::new(),
        here => here.param(key).to_owned(),
    });
    let option = move |(value, name): (String, String)| {
        let own = value.clone();
        view! { <option value=value prop:selected=move || *current.read() == own>{name}</option> }
            .into_any()
    };
    let known: Vec<_> = options.iter().map(|(value, _)| value.clone()).collect();
    let unlisted = live(move || {
        let value = current.get();
        when(!known.contains(&value), || option((value.clone(), value)))
    });
    let choose = move |event| {
        let here = first_page(address.get_untracked());
        let here = if key == "column" { scope::unlit(&here) } else { here };
        address::go(&here.set(key, event_target_value(&event)).href());
    };
    view! {
        <span class="select">
            <select class="button" aria-label=label on:change=choose>
                {vec![all(options.into_iter().map(option).collect()), unlisted]}
            </select>
            {icon(Glyph::CHEVRON)}
        </span>
    }
    .into_any()
}

fn extent(address: Memo<Address>) -> AnyView {
    let directions = [("", "Both ways"), ("up", "Upstream"), ("down", "Downstream")];
    let directions = directions.map(|(value, name)| (value.to_owned(), name.to_owned()));
    let depths = [1, 2, 3, 5, 10, 100].map(|depth| match depth {
        scope::DEPTH => (String::new(), format::count(depth as usize, "step")),
        100 => (depth.to_string(), "All steps".to_owned()),
        _ => (depth.to_string(), format::count(depth as usize, "step")),
    });
    all(vec![
        menu(address, "direction", "Direction", directions.into()),
        menu(address, "depth", "Depth", depths.into()),
    ])
}

pub fn toolbar(entry: &Arc<Entry>, address: Memo<Address>, view: Memo<&'static str>) -> AnyView {
    let views = live(move || {
        let here = first_page(address.get());
        let link = |key: &str| {
            let href = here.clone().set("view", key).href();
            choice_link(href, &format::capitalized(key), view.get() == key)
        };
        navigation("pills", "Views of lineage", ["graph", "list", "impact"].map(link).into())
    });
    let is_walk = move || view.get() != "impact";
    let extent = keyed(move || is_walk().to_string(), move || when(is_walk(), || extent(address)));
    let columns = when(!entry.columns.is_empty(), || {
        let paths = column_paths(&entry.columns).into_iter().take(OFFERED_COLUMNS);
        let none = (String::new(), "All columns".to_owned());
        let options = [none].into_iter().chain(paths.map(|path| (path.clone(), path)));
        menu(address, "column", "Column", options.collect())
    });
    let id = entry.id.clone();
    let add = when(entry.roles.contains(&Role::Steward), || {
        glyph_button("button", Glyph::PLUS, "Add upstream", move || by_hand::draw(&id, None, &[]))
    });
    block("lineage-bar", vec![views, extent, columns, block("actions", vec![add])])
}
