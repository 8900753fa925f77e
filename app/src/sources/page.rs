//! One source: how it stands, one of its crawls, and the others to choose from.

use cairn_shared::access::Party;
use cairn_shared::source::{Crawl, CrawlLines, Crawls, Source, Sources};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
use serde_json::Value;

use super::actions::actions;
use super::concerns::{Concern, concerns, is_under_way};
use super::refresh::keep_current;
use super::words::next_run;
use super::{crawl, guide, history, lines, setup};
use crate::address::use_address;
use crate::form::Form;
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, button, heading, icon, keyed, live, maybe, nothing, paragraph, section, span,
    text_link, title, when,
};
use crate::ui::{Breadcrumb, Crumb, Glyph, NotFound, person, set_title};
use crate::{format, keyboard, links, session};

#[component]
pub fn SourcePage() -> impl IntoView {
    let params = use_params_map();
    let name = move || params.read().get_str("name").unwrap_or_default().to_owned();
    keyed(name, move || if session::is_admin() { loaded(name()) } else { NotFound().into_any() })
}

fn loaded(name: String) -> AnyView {
    let (name, address, form) = (StoredValue::new(name), use_address(), Form::new(Value::Null));
    // The whole list, since only it tells how the source's runner is doing.
    let found = Remote::<Sources>::new(|| Some(links::SOURCES.to_owned()));
    let source = move || {
        let name = name.try_get_value()?;
        found.value()?.sources.iter().find(|source| source.name == name).cloned()
    };
    let crawls = Remote::<Crawls>::new(move || Some(history::request(&source()?, &address.read())));
    let asked = Memo::new(move |_| address.read().param("crawl").parse::<u32>().ok());
    let chosen = Memo::new(move |_| {
        let newest = || Some(crawls.value()?.crawls.first()?.id);
        asked.get().or_else(|| Some(source()?.last?.id)).or_else(newest)
    });
    let crawl = Remote::<Crawl>::new(move || Some(format!("/crawls/{}", chosen.get()?)));
    let lines =
        Remote::<CrawlLines>::new(move || Some(lines::request(&*crawl.value()?, &address.read())));
    let is_busy = move || {
        let (listed, shown) = (crawls.value(), crawl.value());
        let mut known = listed.iter().flat_map(|page| &page.crawls).chain(shown.as_deref());
        source().as_ref().is_some_and(is_under_way) || known.any(|it| it.state.is_under_way())
    };
    keep_current(is_busy, move || {
        found.reload();
        crawls.reload();
        crawl.reload();
        lines.reload();
    });
    // On a phone the history is below the crawl that is chosen from it.
    Effect::watch(move || asked.get(), |_, _, _| keyboard::reveal(crawl::ID.to_owned()), false);

    let is_missing = move || found.value().is_some() && source().is_none();
    // Each part is redrawn in place and holds no other live part, so a refresh keeps the focus.
    let draw = move || {
        if is_missing() {
            return NotFound().into_any();
        }
        set_title(&name.get_value());
        let has_crawls = Memo::new(move |_| chosen.get().is_some() && found.value().is_some());
        let panels = move || {
            let shown = live(move || maybe(source().map(|it| crawl::panel(&it, crawl, address))));
            let shown = vec![shown, lines::view(name, crawl, lines, address)];
            let history = history::view(crawls, chosen, address);
            block("crawls", vec![section("crawl", "The chosen crawl", shown), history])
        };
        let parts = vec![
            found.view(move |_| maybe(source().map(|source| header(&source, form)))),
            form.notice(),
            live(move || maybe(source().zip(found.value()).map(|(it, all)| standing(&it, &all)))),
            live(move || when(has_crawls.get(), panels)),
        ];
        block("page source", parts)
    };
    keyed(move || is_missing().to_string(), draw)
}

fn header(source: &Source, form: Form) -> AnyView {
    let crumbs = vec![Crumb { name: "Sources".to_owned(), href: Some(links::SOURCES.to_owned()) }];
    let name = vec![title(&source.name), span("badge", &source.kind), actions(source, form)];
    block(
        "page-header",
        vec![
            view! { <Breadcrumb crumbs /> }.into_any(),
            block("title-row", name),
            paragraph("muted column-path", &source.place),
        ],
    )
}

fn notice(concern: Concern, source: &Source) -> AnyView {
    let way_on = match (concern, &source.last) {
        (Concern::Unapproved | Concern::NoViewers, _) => {
            let source = source.clone();
            button("link", "Set it up", move || setup::open(&source))
        }
        (Concern::Failed, Some(last)) => text_link("link", links::crawl(last), "See why"),
        (Concern::Held, Some(last)) => text_link("link", links::crawl(last), "See which"),
        _ => nothing(),
    };
    let words =
        vec![span("strong", &format!("{}. ", concern.name())), span("", concern.explanation())];
    block("notice", vec![icon(Glyph::ALERT), block("grow", words), way_on])
}

fn answer(question: &str, value: AnyView, note: &str) -> AnyView {
    let parts = vec![heading("caption", question), block("answer", vec![value])];
    section("", question, vec![all(parts), paragraph("muted", note)])
}

fn people(parties: &[Party], none: &str) -> AnyView {
    if parties.is_empty() { span("", none) } else { all(parties.iter().map(person).collect()) }
}

fn standing(source: &Source, found: &Sources) -> AnyView {
    let notices = concerns(source, found, format::now()).into_iter().map(|it| notice(it, source));
    let (next, mut schedule) = next_run(source);
    if let Some(runner) = &source.runner {
        schedule += &format!(" · runner {runner}");
    }
    let last = match &source.last {
        Some(crawl) => format!("Last run {}", format::ago(crawl.started)),
        None => "Never crawled".to_owned(),
    };
    let answers = vec![
        answer("Entries", span("", &format::large(source.entries.into())), &last),
        answer("Next run", span("", &next), &schedule),
        answer("Viewers", people(&source.viewers, "None named"), "May find its entries"),
        answer("Owners", people(&source.owners, "None named"), "Decide who gets access"),
    ];
    all(vec![
        block("source-notices", notices.collect()),
        block("card summary", vec![block("answers", answers)]),
        when(source.runner.is_none(), || guide::crawl_again(source)),
    ])
}
