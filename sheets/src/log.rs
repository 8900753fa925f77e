//! A log's records as CSV.

use cairn_shared::log::{AccessOutcome, LogRecord};

use crate::fault::Result;
use crate::table::csv_lines;

const TITLES: [&str; 8] =
    ["sequence", "at", "actor", "issued by", "action", "target", "detail", "outcome"];

/// One piece of the file. The first has the titles.
pub fn csv(records: &[LogRecord], is_first: bool) -> Result<Vec<u8>> {
    let rows = records.iter().cloned().map(|record| {
        let LogRecord { sequence, at, actor, issued_by, action, target, detail, outcome } = record;
        let at = at.format("%Y-%m-%dT%H:%M:%S%.3fZ").to_string();
        let outcome = outcome.map_or("", AccessOutcome::as_str).to_owned();
        [
            sequence.to_string(),
            at,
            actor,
            issued_by.unwrap_or_default(),
            action,
            target,
            detail,
            outcome,
        ]
    });
    csv_lines(is_first.then(|| TITLES.map(str::to_owned)).into_iter().chain(rows), is_first)
}
