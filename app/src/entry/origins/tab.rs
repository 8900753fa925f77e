//! The tab that has all that each source knows of an entry.

use cairn_shared::crawled::Details;
use cairn_shared::source::{Origin, Origins};
use leptos::prelude::*;

use super::confirmation;
use super::figures::{measures, part, snapshots, tests, usage};
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, fact, facts, heading, icon, maybe, paragraph, section, span, text_link, when,
};
use crate::ui::{EmptyState, Glyph, snippet};
use crate::{links, session};

pub fn tab(origins: Remote<Origins>) -> AnyView {
    origins.view(|found| {
        if found.origins.is_empty() {
            let text = "It was imported, so there is nothing here beyond its fields.";
            return view! { <EmptyState glyph=Glyph::PLUG title="No source crawls it" text /> }
                .into_any();
        }
        all(found.origins.iter().map(origin).collect())
    })
}

fn page_in_source(url: &str, kind: &str) -> AnyView {
    let scheme = url.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    when(matches!(scheme.as_deref(), Some("http" | "https")), || {
        let label = vec![span("", &format!("Open in {kind}")), icon(Glyph::OUTWARD)];
        view! { <a class="button" href=url.to_owned() target="_blank" rel="external noopener noreferrer">{label}</a> }
            .into_any()
    })
}

fn origin(origin @ Origin { source, kind, details, .. }: &Origin) -> AnyView {
    let Details { sql, url, suggested_owners, figures, .. } = details;
    let actions = vec![
        when(session::is_admin(), || text_link("button", links::source(source), "See its crawls")),
        maybe(url.as_ref().map(|url| page_in_source(url, kind))),
    ];
    let name = vec![heading("", kind), block("muted", vec![confirmation(origin)])];
    let settings =
        Vec::from_iter(details.facts.iter().map(|it| fact(&it.name, span("", &it.value))));
    let owners = when(!suggested_owners.is_empty(), || {
        let note = span("muted", " · named by the source, which gives no rights here");
        part("Suggested owners", block("", vec![span("", &suggested_owners.join(", ")), note]))
    });
    let parts = vec![
        block("title-row", vec![block("", name), block("actions", actions)]),
        when(*details == Details::default(), || paragraph("muted", "It has nothing more to show.")),
        measures(figures),
        when(!settings.is_empty(), || facts(settings)),
        tests(&figures.tests),
        maybe(sql.as_ref().map(|sql| part("SQL", snippet(sql, "Copy the SQL")))),
        maybe(figures.usage.as_ref().map(usage)),
        snapshots(&figures.snapshots),
        owners,
    ];
    section("origin", source, parts)
}
