//! Crawls and schedules in plain words.

use cairn_shared::source::{Counts, Crawl, CrawlState, Source};
use leptos::prelude::*;

use crate::format;
use crate::ui::parts::span;

pub fn state_badge(crawl: &Crawl) -> AnyView {
    let (class, text) = match crawl.state {
        CrawlState::Queued if crawl.error.is_some() => ("badge warning", "Will try again"),
        CrawlState::Queued => ("badge", "Queued"),
        CrawlState::Running => ("badge info working", "Running"),
        CrawlState::Held => ("badge warning", "Held"),
        CrawlState::Retiring => ("badge info working", "Retiring"),
        CrawlState::Done if crawl.counts.problems > 0 => ("badge warning", "Partly done"),
        CrawlState::Done => ("badge good", "Done"),
        CrawlState::Failed => ("badge danger", "Failed"),
        CrawlState::Undoing => ("badge info working", "Undoing"),
        CrawlState::Undone => ("badge", "Undone"),
    };
    span(class, text)
}

pub fn crawl_name(crawl: &Crawl) -> String {
    format!("{} {}", if crawl.preview { "Preview" } else { "Crawl" }, crawl.id)
}

/// Such as "3 added, 1 changed, 2 problems".
pub fn outcome(crawl: &Crawl) -> String {
    let Counts { added, changed, retired, problems, .. } = crawl.counts;
    let is_planned = crawl.preview || crawl.state == CrawlState::Held;
    let counts = [
        (added, if crawl.preview { "to add" } else { "added" }),
        (changed, if crawl.preview { "to change" } else { "changed" }),
        (retired, if is_planned { "to retire" } else { "retired" }),
        (problems, if problems == 1 { "problem" } else { "problems" }),
    ];
    let said = |(count, what): (u32, &str)| {
        (count > 0).then(|| format!("{} {what}", format::large(count.into())))
    };
    let counted = Vec::from_iter(counts.into_iter().filter_map(said)).join(", ");
    match (crawl.state, &crawl.error) {
        (CrawlState::Failed | CrawlState::Queued, Some(error)) => format::capitalized(error),
        _ if !counted.is_empty() => counted,
        (CrawlState::Queued, _) => "Waiting for its runner".to_owned(),
        (CrawlState::Running, _) => "No changes so far".to_owned(),
        _ => "No changes".to_owned(),
    }
}

/// When a source is crawled next, and what decides that.
pub fn next_run(source: &Source) -> (String, String) {
    let when = match (&source.runner, source.next) {
        (None, _) => return ("By hand".to_owned(), "With cairn ingest".to_owned()),
        _ if source.paused => "Paused".to_owned(),
        (_, Some(next)) => format::due(next),
        _ if source.schedule.is_some() => "Not planned yet".to_owned(),
        _ => "When asked".to_owned(),
    };
    let schedule = match source.schedule.as_deref() {
        None => "No schedule",
        Some("@hourly" | "0 * * * *") => "Every hour",
        Some("@daily") => "Every day",
        Some("@weekly") => "Every week",
        Some("@monthly") => "Every month",
        Some(cron) => cron,
    };
    (when, schedule.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crawl(state: CrawlState, preview: bool) -> Crawl {
        Crawl {
            id: 1,
            source: "shop".to_owned(),
            state,
            preview,
            by: None,
            attempt: 1,
            started: Default::default(),
            ended: None,
            counts: Counts { added: 1_200, retired: 2, problems: 1, ..Counts::default() },
            error: None,
        }
    }

    #[test]
    fn what_is_only_planned_is_not_told_as_done() {
        let told = |state, preview| outcome(&crawl(state, preview));
        assert_eq!(told(CrawlState::Done, false), "1,200 added, 2 retired, 1 problem");
        assert_eq!(told(CrawlState::Held, false), "1,200 added, 2 to retire, 1 problem");
        assert_eq!(told(CrawlState::Done, true), "1,200 to add, 2 to retire, 1 problem");
    }
}
