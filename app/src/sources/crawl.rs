//! One crawl: what came of it, and confirming or undoing it.

use cairn_shared::source::{Counts, Crawl, CrawlState, Source};
use leptos::prelude::*;

use super::lines;
use super::words::{crawl_name, state_badge};
use crate::address::Address;
use crate::remote::Remote;
use crate::ui::parts::{all, block, glyph_button, heading, icon, maybe, paragraph, when};
use crate::ui::{EmptyState, Failure, Glyph, Skeleton, with_code};
use crate::{api, form, format};

pub const ID: &str = "crawl";

pub fn panel(source: &Source, crawl: Remote<Crawl>, address: Memo<Address>) -> AnyView {
    match (crawl.problem.get(), crawl.value()) {
        (Some(problem), _) if problem.status != 404 => {
            view! { <Failure problem retry=crawl.retry() /> }.into_any()
        }
        (None, None) => Skeleton().into_any(),
        (None, Some(crawl)) if crawl.source == source.name => {
            all(vec![head(source, &crawl), lines::filters(&crawl, &address.read())])
        }
        _ => {
            let text = "It is not one of this source's, or it is too old to be kept.";
            view! { <EmptyState glyph=Glyph::CLOCK title="No such crawl" text /> }.into_any()
        }
    }
}

fn entries(count: u32) -> String {
    format::entries(count as usize)
}

/// When, for whom and how long.
fn circumstances(crawl: &Crawl) -> String {
    let took = |seconds| format!("took {}", format::duration(seconds));
    let unchanged = crawl.counts.unchanged;
    let parts = [
        Some(format::date(crawl.started)),
        Some(crawl.by.as_ref().map_or("started by its runner".to_owned(), |by| format!("by {by}"))),
        crawl.ended.map(|end| took((end.timestamp() - crawl.started.timestamp()).max(1))),
        (crawl.attempt > 1).then(|| format!("attempt {}", crawl.attempt)),
        (unchanged > 0).then(|| format!("{} unchanged", entries(unchanged))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

/// What its state means for the entries, where that is not plain.
fn meaning(crawl: &Crawl) -> Option<String> {
    let Counts { retired, kept, .. } = crawl.counts;
    let text = match crawl.state {
        CrawlState::Queued if crawl.error.is_some() => "Its runner will try again shortly.",
        CrawlState::Queued => "It starts when its runner next asks for work.",
        _ if crawl.preview => "A preview changes nothing. It shows what a crawl would do.",
        CrawlState::Held => {
            return Some(format!(
                "It did not find {}, and retires nothing until you confirm. If they should be there, mend the source or its permissions and run it again.",
                entries(retired)
            ));
        }
        CrawlState::Failed => "Nothing was retired. What it had added or changed by then stays.",
        CrawlState::Undone if kept > 0 => {
            return Some(format!(
                "What it did was taken back, except for {} that a later crawl had changed again.",
                entries(kept)
            ));
        }
        CrawlState::Undone => "What it did was taken back.",
        _ => return None,
    };
    Some(text.to_owned())
}

fn head(source: &Source, crawl: &Crawl) -> AnyView {
    let (id, retired) = (crawl.id, crawl.counts.retired);
    let warning = undo_warning(crawl, source.schedule.is_some() && !source.paused);
    let actions = vec![
        when(crawl.state == CrawlState::Held, || {
            glyph_button("button primary", Glyph::CHECK, "Confirm", move || confirm(id, retired))
        }),
        when(crawl.can_be_undone(), || {
            glyph_button("button", Glyph::UNDO, "Undo", move || undo(id, warning.clone()))
        }),
    ];
    let name = vec![heading("", &crawl_name(crawl)), state_badge(crawl), block("actions", actions)];
    let error = crawl.error.as_ref().map(|error| {
        let words = block("prose", with_code(&format::capitalized(error)));
        block("notice crawl-error", vec![icon(Glyph::ALERT), words])
    });
    let parts = vec![
        block("title-row", name),
        paragraph("muted", &circumstances(crawl)),
        maybe(error),
        maybe(meaning(crawl).map(|text| paragraph("crawl-meaning", &text))),
    ];
    view! { <div id=ID class="crawl-head">{parts}</div> }.into_any()
}

fn settle(form: form::Form, path: String, done: &'static str) {
    form.run(async move {
        let crawl: Crawl = api::post(&path, &()).await?;
        form::finish(if crawl.state.is_settling() { "Started" } else { done });
        Ok(())
    });
}

fn confirm(id: u32, retired: u32) {
    let warning = "They leave search and browsing, unless another source has them too. What people wrote about them is kept, and you can undo this.";
    let question = format!("Retire {}?", entries(retired));
    form::confirm(&question, warning.to_owned(), "Retire", move |form| {
        settle(form, format!("/crawls/{id}/confirm"), "Retired");
    });
}

fn undo_warning(crawl: &Crawl, is_scheduled: bool) -> String {
    let Counts { added, changed, retired, .. } = crawl.counts;
    let retired = if crawl.state == CrawlState::Held { 0 } else { retired };
    let steps = [
        (added, "retires", "added"),
        (changed, "restores", "changed"),
        (retired, "brings back", "retired"),
    ];
    let step = |(count, verb, did): (u32, &str, &str)| {
        (count > 0).then(|| format!("{verb} the {} that it {did}", entries(count)))
    };
    let redo = match is_scheduled {
        true => "The next scheduled crawl will redo it, unless you pause the source.",
        false => "Another crawl would redo it, unless the source changes first.",
    };
    format!(
        "This {}. People's edits stay, and so does whatever a later crawl has changed again. {redo}",
        Vec::from_iter(steps.into_iter().filter_map(step)).join(", and ")
    )
}

fn undo(id: u32, warning: String) {
    form::confirm(&format!("Undo crawl {id}?"), warning, "Undo", move |form| {
        settle(form, format!("/crawls/{id}/undo"), "Undone");
    });
}
