//! Which of the catalog's tables a name in SQL means.

use crate::Table;

/// From the closest fit to the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    OtherCase,
    Shard,
    Renamed,
}

/// The positions of the tables that fit `written` best. Several make it ambiguous.
pub fn best_matches(written: &[String], tables: &[Table]) -> Vec<usize> {
    let fits = || tables.iter().map(|table| fit(written, &table.name));
    let Some(best) = fits().flatten().min() else { return Vec::new() };
    fits().enumerate().filter(|(_, fit)| *fit == Some(best)).map(|(at, _)| at).collect()
}

pub fn means(written: &[String], table: &Table) -> bool {
    fit(written, &table.name).is_some()
}

fn fit(written: &[String], name: &[String]) -> Option<Fit> {
    let mut loosest = None;
    for (written, (at, segment)) in written.iter().rev().zip(name.iter().enumerate().rev()) {
        let fit = if written == segment {
            Fit::Exact
        } else if written.eq_ignore_ascii_case(segment) {
            Fit::OtherCase
        } else if at + 1 == name.len() && is_shard(written, segment) {
            Fit::Shard
        } else if at == 0 && name.len() > 1 && is_renamed(written, segment) {
            Fit::Renamed
        } else {
            return None;
        };
        loosest = loosest.max(Some(fit));
    }
    loosest
}

/// `events_20240101` and `events_2024*` are shards of `events_*`.
fn is_shard(written: &str, family: &str) -> bool {
    let suffix = family.strip_suffix('*').and_then(|stem| written.strip_prefix(stem));
    suffix.is_some_and(|suffix| is_number(suffix.strip_suffix('*').unwrap_or(suffix)))
}

/// A second source called `erp` is `erp-2` in the catalog.
fn is_renamed(written: &str, segment: &str) -> bool {
    let parts = segment.rsplit_once('-');
    parts.is_some_and(|(stem, number)| stem.eq_ignore_ascii_case(written) && is_number(number))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
