//! What a crawl did to each entry. `effect` in the address narrows the list.

use cairn_shared::id::EntryId;
use cairn_shared::limits::CRAWL_PROBLEMS;
use cairn_shared::source::{Crawl, CrawlLine, CrawlLines, CrawlState, Effect};
use leptos::prelude::*;

use crate::address::Address;
use crate::admin::listing;
use crate::remote::Remote;
use crate::ui::parts::{
    all, block, counted_link, list, live, navigation, nothing, paragraph, span, text_link, when,
};
use crate::ui::{Pager, problem_notice, with_code};
use crate::{format, links};

/// A held crawl opens on what it would retire.
fn chosen(crawl: &Crawl, here: &Address) -> Option<Effect> {
    match here.param("effect") {
        "" if crawl.state == CrawlState::Held => Some(Effect::Retired),
        effect => effect.parse().ok(),
    }
}

pub fn request(crawl: &Crawl, here: &Address) -> String {
    let request = listing::request(here, &format!("/crawls/{}/lines", crawl.id), &[]);
    request.and("effect", chosen(crawl, here).map_or("", Effect::as_str)).href()
}

fn count(crawl: &Crawl, effect: Effect) -> u32 {
    match effect {
        Effect::Added => crawl.counts.added,
        Effect::Changed => crawl.counts.changed,
        Effect::Retired => crawl.counts.retired,
        Effect::Problem => crawl.counts.problems,
    }
}

fn is_planned(crawl: &Crawl, effect: Effect) -> bool {
    crawl.preview || (crawl.state == CrawlState::Held && effect == Effect::Retired)
}

fn name(crawl: &Crawl, effect: Effect) -> &'static str {
    match (effect, is_planned(crawl, effect)) {
        (Effect::Added, false) => "Added",
        (Effect::Added, true) => "To add",
        (Effect::Changed, false) => "Changed",
        (Effect::Changed, true) => "To change",
        (Effect::Retired, false) => "Retired",
        (Effect::Retired, true) => "To retire",
        (Effect::Problem, _) => "Problem",
    }
}

pub fn filters(crawl: &Crawl, here: &Address) -> AnyView {
    let (open, here) = (chosen(crawl, here), here.clone().set("crawl", crawl.id));
    let tab = |effect: Option<Effect>, name, count: u32| {
        let href = listing::with(&here, "effect", effect.map_or("all", Effect::as_str));
        counted_link(href, name, count as usize, open == effect)
    };
    let mut tabs = vec![tab(None, "All", Effect::ALL.iter().map(|&it| count(crawl, it)).sum())];
    tabs.extend(Effect::ALL.iter().map(|&effect| {
        let name = if effect == Effect::Problem { "Problems" } else { name(crawl, effect) };
        tab(Some(effect), name, count(crawl, effect))
    }));
    navigation("tabs", "What the crawl did", tabs)
}

/// Whether the crawl left the entry in the catalog.
fn has_page(crawl: &Crawl, effect: Effect) -> bool {
    let is_in_force = !is_planned(crawl, effect) && crawl.state != CrawlState::Undone;
    match effect {
        Effect::Added => is_in_force,
        Effect::Changed => true,
        Effect::Retired => !is_in_force,
        Effect::Problem => false,
    }
}

fn row(crawl: &Crawl, CrawlLine { effect, subject, text }: &CrawlLine) -> AnyView {
    let class = match effect {
        Effect::Added => "badge good",
        Effect::Changed => "badge info",
        Effect::Retired => "badge",
        Effect::Problem => "badge warning",
    };
    let subject = match subject.parse::<EntryId>() {
        Ok(id) if has_page(crawl, *effect) => {
            text_link("link column-path", links::entry(&id), subject)
        }
        _ => span("column-path", subject),
    };
    let text = when(!text.is_empty(), || block("muted", with_code(&format::capitalized(text))));
    all(vec![span(class, name(crawl, *effect)), block("grow", vec![subject, text])])
}

fn page(crawl: &Crawl, lines: &CrawlLines, here: Address) -> AnyView {
    let effect = chosen(crawl, &here);
    if lines.lines.is_empty() {
        let text = match effect {
            _ if crawl.state.is_under_way() => "Nothing so far.",
            None if crawl.state == CrawlState::Done => "The catalog already matched the source.",
            None => "It changed nothing.",
            Some(_) => "None in this crawl.",
        };
        return paragraph("muted no-lines", text);
    }
    let listed = |&kind: &Effect| match kind {
        _ if effect.is_some_and(|effect| effect != kind) => 0,
        Effect::Problem => count(crawl, kind).min(CRAWL_PROBLEMS),
        _ => count(crawl, kind),
    };
    let total = Effect::ALL.iter().map(listed).sum::<u32>() as usize;
    // A cursor belongs to this crawl, even once a newer one is the source's last.
    let (address, shown, next) =
        (here.set("crawl", crawl.id), lines.lines.len(), lines.next.clone());
    all(vec![
        list("crawl-lines", lines.lines.iter().map(|line| row(crawl, line)).collect()),
        view! { <Pager address shown total next /> }.into_any(),
    ])
}

pub fn view(
    source: StoredValue<String>,
    crawl: Remote<Crawl>,
    lines: Remote<CrawlLines>,
    address: Memo<Address>,
) -> AnyView {
    live(move || {
        let is_shown =
            |it: &Crawl| crawl.problem.get().is_none() && it.source == *source.read_value();
        match (crawl.value().filter(|it| is_shown(it)), lines.problem.get(), lines.value()) {
            (Some(_), Some(problem), _) => problem_notice(&problem),
            (Some(crawl), None, Some(lines)) => page(&crawl, &lines, address.get()),
            _ => nothing(),
        }
    })
}
