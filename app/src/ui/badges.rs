//! Small facts that look the same wherever they appear.

use cairn_shared::Time;
use cairn_shared::access::{Party, Principal};
use cairn_shared::classification::Classification;
use leptos::prelude::*;

use super::{Glyph, Icon};
use crate::format;

#[component]
pub fn ClassificationBadge(level: Classification) -> impl IntoView {
    view! {
        <span class="badge level" data-level=level.as_str()>
            {level.as_str()}
        </span>
    }
}

/// An entry type's icon on a tile.
#[component]
pub fn KindIcon(kind: String) -> impl IntoView {
    let glyph = Glyph::of_kind(&kind);
    view! {
        <span class="kind-icon" title=format::sentence(&kind) data-kind=kind>
            <Icon glyph />
        </span>
    }
}

#[component]
pub fn Avatar(name: String) -> impl IntoView {
    view! { <span class="avatar" aria-hidden="true" data-initials=format::initials(&name)></span> }
}

#[component]
pub fn Person(party: Party) -> impl IntoView {
    let picture = match party.principal {
        Principal::User(_) => view! { <Avatar name=party.name.clone() /> }.into_any(),
        Principal::Group(_) => view! {
            <span class="avatar">
                <Icon glyph=Glyph::GROUP />
            </span>
        }
        .into_any(),
    };
    view! {
        <span class="person" title=party.principal.id().to_owned()>
            {picture}
            <span class="truncate">{party.name}</span>
        </span>
    }
}

/// How long ago, with the exact local time on hover.
#[component]
pub fn When(time: Time) -> impl IntoView {
    let date = js_sys::Date::new(&(time.timestamp_millis() as f64).into());
    let (machine, local) = (String::from(date.to_iso_string()), String::from(date.to_string()));
    view! {
        <time datetime=machine title=local>
            {format::ago(time)}
        </time>
    }
}
