//! What about a source needs an admin's attention.

use cairn_shared::Time;
use cairn_shared::source::{CrawlState, Runner, Source, Sources};

const PATIENCE_SECONDS: i64 = 5 * 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Concern {
    Failed,
    Held,
    Unapproved,
    NoViewers,
    SilentRunner,
    Overdue,
}

impl Concern {
    pub fn name(self) -> &'static str {
        match self {
            Self::Failed => "Not updated",
            Self::Held => "Needs confirmation",
            Self::Unapproved => "Waits to be set up",
            Self::NoViewers => "No viewers yet",
            Self::SilentRunner => "Runner not seen",
            Self::Overdue => "Run overdue",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Failed => "The last crawl failed, so its entries may be out of date.",
            Self::Held => "The last crawl would retire more than a third of its entries.",
            Self::Unapproved => "Its runner has found entries that it may not write yet.",
            Self::NoViewers => "Nobody has said who may find its entries, or who owns them.",
            Self::SilentRunner => {
                "Its runner has not asked for work in the last 5 minutes. Check that it is running and can reach the catalog."
            }
            Self::Overdue => {
                "Its runner has not started the scheduled crawl. It may be busy, or no longer list this source."
            }
        }
    }
}

fn is_long_past(time: Time, now: Time) -> bool {
    now.timestamp() - time.timestamp() > PATIENCE_SECONDS
}

fn state(source: &Source) -> Option<CrawlState> {
    source.last.as_ref().map(|crawl| crawl.state)
}

pub fn is_under_way(source: &Source) -> bool {
    state(source).is_some_and(CrawlState::is_under_way)
}

/// A runner that is busy crawling asks for no more work, and is not missing.
pub fn is_silent(runner: &Runner, all: &Sources, now: Time) -> bool {
    let is_crawled = |source: &Source| {
        source.runner.as_ref() == Some(&runner.name) && state(source) == Some(CrawlState::Running)
    };
    runner.seen.is_none_or(|seen| is_long_past(seen, now)) && !all.sources.iter().any(is_crawled)
}

/// The most pressing first.
pub fn concerns(source: &Source, all: &Sources, now: Time) -> Vec<Concern> {
    let runner = all.runners.iter().find(|runner| source.runner.as_ref() == Some(&runner.name));
    let is_late = source.next.is_some_and(|next| is_long_past(next, now));
    let found = [
        (Concern::Failed, state(source) == Some(CrawlState::Failed)),
        (Concern::Held, state(source) == Some(CrawlState::Held)),
        (Concern::Unapproved, !source.wanted.is_empty()),
        (Concern::NoViewers, !source.is_set_up && source.wanted.is_empty()),
        (Concern::SilentRunner, runner.is_some_and(|runner| is_silent(runner, all, now))),
        (Concern::Overdue, is_late && !is_under_way(source)),
    ];
    found.into_iter().filter_map(|(concern, applies)| applies.then_some(concern)).collect()
}
