//! An access review as CSV: a row for each reader of each table.

use std::collections::HashMap;

use cairn_shared::Time;
use cairn_shared::access::Resource;
use cairn_shared::review::{Reader, Review, ReviewedTable, Verdict};

use crate::fault::Result;
use crate::table::csv_lines;

const TITLES: [&str; 17] = [
    "table",
    "classification",
    "last quality result",
    "reader",
    "reader id",
    "people",
    "members",
    "role",
    "granted on",
    "through",
    "expires",
    "self-granted",
    "last used",
    "verdict",
    "signed by",
    "signed at",
    "note",
];

const UNKNOWN: &str = "unknown";

fn time(time: Time) -> String {
    time.format("%Y-%m-%dT%H:%M:%SZ").to_string()
}

fn reader_cells(Reader { way, last_used, self_granted, verdict, .. }: &Reader) -> [String; 11] {
    let members: Vec<&str> = way.members.iter().map(|member| member.principal.id()).collect();
    let verdict = match verdict {
        Some(Verdict::Revoke) if !way.revocable => "revoke (asked of the owners above)",
        other => other.map_or("", Verdict::as_str),
    };
    [
        way.party.name.clone(),
        way.party.principal.to_string(),
        way.people.to_string(),
        members.join(", "),
        way.role.to_string(),
        way.on.to_string(),
        way.route.to_string(),
        way.expires.map_or("never".to_owned(), time),
        if *self_granted { "yes" } else { "no" }.to_owned(),
        last_used.map_or(UNKNOWN.to_owned(), time),
        verdict.to_owned(),
    ]
}

/// One piece for the titles, and one for each table.
pub fn csv(review: Review) -> impl Iterator<Item = Result<Vec<u8>>> {
    let mut granted_on = HashMap::<Resource, Vec<[String; 11]>>::new();
    for reader in &review.readers {
        granted_on.entry(reader.way.on.clone()).or_default().push(reader_cells(reader));
    }
    let signature = review.signature.map(|signed| [signed.by.name, time(signed.at), signed.note]);
    let signature = signature.unwrap_or_default();
    let piece = move |ReviewedTable { table, quality }| {
        let upward = std::iter::successors(Some(table.id.clone()), |id| id.parent());
        let levels = upward.map(Resource::Entry).chain([Resource::Catalog]);
        let mut readers: Vec<_> = levels.filter_map(|on| granted_on.get(&on)).flatten().collect();
        let nobody = <[String; 11]>::default();
        readers.extend(readers.is_empty().then_some(&nobody));
        let quality = quality.unwrap_or_else(|| UNKNOWN.to_owned());
        let table = [table.id.to_string(), table.classification.to_string(), quality];
        csv_lines(readers.iter().map(|&reader| table.iter().chain(reader).chain(&signature)), false)
    };
    [csv_lines([TITLES], true)].into_iter().chain(review.tables.into_iter().map(piece))
}
