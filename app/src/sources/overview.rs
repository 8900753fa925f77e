//! Every source at a glance, and the runners.

use cairn_shared::source::{Source, Sources};
use leptos::prelude::*;

use super::concerns::{Concern, concerns, is_under_way};
use super::guide;
use super::refresh::keep_current;
use super::runners::runners;
use super::words::{next_run, outcome, state_badge};
use crate::remote::Remote;
use crate::ui::parts::{all, block, glyph_button, icon, paragraph, span, table, title};
use crate::ui::{EmptyState, Glyph, NotFound, row_link, set_title, time_ago};
use crate::{format, links, session};

#[component]
pub fn SourcesPage() -> impl IntoView {
    if !session::is_admin() {
        return NotFound().into_any();
    }
    set_title("Sources");
    let found = Remote::<Sources>::new(|| Some(links::SOURCES.to_owned()));
    keep_current(
        move || found.value().is_some_and(|found| found.sources.iter().any(is_under_way)),
        move || found.reload(),
    );
    let add = glyph_button("button primary", Glyph::PLUS, "Add a source", guide::open);
    let header = vec![
        block("title-row", vec![title("Sources"), block("actions", vec![add])]),
        paragraph("muted", "Where the catalog's entries come from, and whether they are current."),
    ];
    let content = found.view(|found| {
        let sources = if found.sources.is_empty() { welcome() } else { listing(&found) };
        all(vec![sources, runners(&found)])
    });
    block("page sources", vec![block("page-header", header), content])
}

fn welcome() -> AnyView {
    let text = "Point Cairn at a database, a bucket or a folder, and its tables are searchable in moments.";
    let empty = view! { <EmptyState glyph=Glyph::PLUG title="No sources yet" text /> };
    all(vec![empty.into_any(), guide::ways_to_add()])
}

fn listing(found: &Sources) -> AnyView {
    let rows = found.sources.iter().map(|source| row(source, found)).collect();
    table("table source-list", "Sources", &["Source", "Last run", "Next run", "Entries"], rows)
}

fn concern_badge(concern: Concern) -> AnyView {
    let class = if concern == Concern::Failed { "badge danger" } else { "badge warning" };
    block(class, vec![icon(Glyph::ALERT), span("", concern.name())])
}

fn row(source: &Source, found: &Sources) -> Vec<AnyView> {
    let mut name = vec![row_link(links::source(&source.name), span("", &source.name))];
    name.extend(concerns(source, found, format::now()).into_iter().map(concern_badge));
    let place = format!("{} · {}", source.kind, source.place);
    let last = match &source.last {
        Some(crawl) => all(vec![
            block("cell", vec![state_badge(crawl), time_ago(crawl.ended.unwrap_or(crawl.started))]),
            paragraph("muted truncate", &outcome(crawl)),
        ]),
        None => span("muted", "Never crawled"),
    };
    let (next, schedule) = next_run(source);
    vec![
        all(vec![block("badges", name), paragraph("muted truncate", &place)]),
        last,
        all(vec![paragraph("", &next), paragraph("muted truncate", &schedule)]),
        span("", &format::large(source.entries.into())),
    ]
}
