//! A list of search hits.

use cairn_shared::classification::Classification;
use cairn_shared::id::EntryId;
use cairn_shared::search::{Hit, Match, Place};
use leptos::prelude::*;

use crate::entry::is_vocabulary;
use crate::ui::{ClassificationBadge, Glyph, Icon, KindIcon, Person, When, highlighted};
use crate::{format, links};

const MATCHES_SHOWN: usize = 3;

#[component]
pub fn HitList(hits: Vec<Hit>, highlight: Vec<String>) -> impl IntoView {
    let rows = hits.into_iter().map(|hit| row(hit, &highlight));
    view! {
        <ol class="hits" aria-label="Results">
            {rows.collect_view()}
        </ol>
    }
}

fn row(hit: Hit, words: &[String]) -> AnyView {
    let reasons = hit.matched.iter().filter_map(|matched| reason(&hit.id, matched, words));
    let reasons: Vec<_> = reasons.take(MATCHES_SHOWN).collect();
    let owner = match hit.owners.into_iter().next() {
        Some(party) => view! { <Person party /> }.into_any(),
        None => view! { <span>"No owner"</span> }.into_any(),
    };
    let shape = match hit.columns {
        0 => format::sentence(&hit.kind),
        columns => {
            format!("{} · {}", format::sentence(&hit.kind), format::count(columns, "column"))
        }
    };
    let description = (!hit.description.is_empty())
        .then(|| view! { <p class="hit-description">{highlighted(&hit.description, words)}</p> });
    let is_in_path = hit.matched.iter().any(|matched| matched.place == Place::Path);
    let place = highlighted(&format::place(&hit.id), if is_in_path { words } else { &[] });
    let level = Some(hit.classification)
        .filter(|level| *level != Classification::Unclassified || !is_vocabulary(&hit.kind));
    view! {
        <li class="hit">
            <KindIcon kind=hit.kind />
            <div class="hit-main">
                <a class="row-link" href=links::entry(&hit.id) data-stop>
                    {highlighted(&hit.name, words)}
                </a>
                <p class="hit-place">
                    <span class="truncate">{place}</span>
                    <span>{shape}</span>
                    {hit.updated.map(|time| view! { <When time /> })}
                </p>
                {description}
                {(!reasons.is_empty()).then(|| view! { <p class="chips">{reasons}</p> })}
            </div>
            <div class="hit-facts">
                {level.map(|level| view! { <ClassificationBadge level /> })}{owner}
            </div>
        </li>
    }
    .into_any()
}

/// Says where a hit matched, unless its row shows that anyway.
fn reason(id: &EntryId, matched: &Match, words: &[String]) -> Option<AnyView> {
    let (glyph, label) = match matched.place {
        Place::Name | Place::Description | Place::Path | Place::Type => return None,
        Place::Column => (Glyph::COLUMN, "Column"),
        Place::ColumnDescription => (Glyph::COLUMN, "Description of column"),
        Place::Synonym => (Glyph::TERM, "Synonym"),
        Place::Term => (Glyph::TERM, "Term"),
        Place::Label => (Glyph::TAG, "Label"),
        Place::Aspect => (Glyph::BOX, "Aspect"),
        Place::Owner => (Glyph::USER, "Owner"),
    };
    let name = matched.name.as_deref();
    let label = if name.is_some() { label.to_owned() } else { format!("{label} matches") };
    let content = view! {
        <Icon glyph />
        <span class="muted">{label}</span>
        " "
        {name.map(|name| view! { <span class="truncate">{highlighted(name, words)}</span> })}
    };
    Some(match (matched.place, name) {
        (place @ (Place::Column | Place::ColumnDescription), Some(path)) => {
            let href = links::column(id, path, place == Place::ColumnDescription);
            view! {
                <a class="chip" href=href>
                    {content}
                </a>
            }
            .into_any()
        }
        _ => view! { <span class="chip">{content}</span> }.into_any(),
    })
}
