//! An impact list as CSV.

use cairn_shared::lineage::{Affected, Impact};

use crate::fault::Result;
use crate::table::csv_lines;

const TITLES: [&str; 8] =
    ["id", "name", "type", "distance", "owners", "classification", "columns", "certain"];
const ROWS_A_PIECE: usize = 1_000;

fn cells(Affected { node, distance, owners, columns, possibly }: Affected) -> [String; 8] {
    let owners = Vec::from_iter(owners.into_iter().map(|owner| owner.name)).join("; ");
    let (level, certain) = (node.classification.to_string(), if possibly { "no" } else { "yes" });
    let (id, distance) = (node.id.to_string(), distance.to_string());
    [id, node.name, node.kind, distance, owners, level, columns.join("; "), certain.to_owned()]
}

/// The file, a piece at a time. A list that was cut short says so in its last row.
pub fn csv(Impact { entries, truncated, .. }: Impact) -> impl Iterator<Item = Result<Vec<u8>>> {
    let mut warning = <[String; 8]>::default();
    warning[0] = "There is more downstream than one list can hold.".to_owned();
    let mut rows = entries.into_iter().map(cells).chain(truncated.then_some(warning)).peekable();
    let pieces = std::iter::from_fn(move || {
        rows.peek().is_some().then(|| csv_lines(rows.by_ref().take(ROWS_A_PIECE), false))
    });
    [csv_lines([TITLES.map(str::to_owned)], true)].into_iter().chain(pieces)
}
