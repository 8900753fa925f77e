//! An entry's quality, as far as its sources' own tests tell.

use cairn_shared::crawled::TestOutcome;
use cairn_shared::id::EntryId;
use cairn_shared::source::Origins;
use leptos::prelude::*;

use super::tab_address;
use crate::format;
use crate::ui::parts::{span, text_link};

/// The verdict and a note on it, unless no test has run.
pub fn tests_verdict(id: &EntryId, origins: &Origins) -> Option<(AnyView, AnyView)> {
    let tests = || origins.origins.iter().flat_map(|origin| &origin.details.figures.tests);
    let with = |outcome| tests().filter(|test| test.outcome == outcome).count();
    let (passed, warned) = (with(TestOutcome::Passed), with(TestOutcome::Warned));
    let (class, count, verb) = match with(TestOutcome::Failed) + with(TestOutcome::Error) {
        failed @ 1.. => ("badge danger", failed, "failed"),
        _ if warned > 0 => ("badge warning", warned, "warned"),
        _ if passed > 0 => ("badge good", passed, "passed"),
        _ => return None,
    };
    let verdict = format!("{} of {} {verb}", count, format::count(tests().count(), "test"));
    Some((span(class, &verdict), text_link("link", tab_address(id), "See its source's tests")))
}
