//! Lists whose rows each lead to an entry.

use cairn_shared::Time;
use cairn_shared::access::Party;
use cairn_shared::classification::Classification;
use leptos::prelude::*;

use super::parts::{block, span};
use super::{ClassificationBadge, KindIcon, Person, When};
use crate::keyboard;

/// A list of rows that the arrow keys move through.
pub fn stepping(label: &'static str, rows: Vec<AnyView>) -> AnyView {
    view! { <ol class="hits" aria-label=label on:keydown=keyboard::step_focus>{rows}</ol> }
        .into_any()
}

pub fn entry_row(kind: &str, main: Vec<AnyView>, facts: Vec<AnyView>) -> AnyView {
    row_with(view! { <KindIcon kind=kind.to_owned() /> }.into_any(), main, facts)
}

pub fn row_with(lead: AnyView, main: Vec<AnyView>, facts: Vec<AnyView>) -> AnyView {
    view! { <li class="hit">{vec![lead, block("hit-main", main), block("hit-facts", facts)]}</li> }
        .into_any()
}

/// The link that covers a row.
pub fn row_link(href: String, name: AnyView) -> AnyView {
    view! { <a class="row-link" href=href data-stop>{name}</a> }.into_any()
}

pub fn level_badge(level: Classification) -> AnyView {
    view! { <ClassificationBadge level /> }.into_any()
}

pub fn person(party: &Party) -> AnyView {
    view! { <Person party=party.clone() /> }.into_any()
}

pub fn time_ago(time: Time) -> AnyView {
    view! { <When time /> }.into_any()
}

/// The nearest owner.
pub fn owner_of(owners: &[Party]) -> AnyView {
    owners.first().map_or_else(|| span("", "No owner"), person)
}
