//! What the search benchmark measured, and its targets.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::Kind;
use super::workload::{USERS, Workload};
use crate::bench::measure::Latencies;
use crate::bench::report::Target::{self, AtLeast, AtMost, Under};
use crate::bench::report::print_table;

const MEGABYTE: f64 = 1e6;

pub struct Figures {
    pub kind: Kind,
    pub latencies: Latencies,
    pub searches_a_second: f64,
    pub tables_a_second: f64,
    /// How long merges went on after the load.
    pub merging: Duration,
    pub resident_bytes: usize,
    pub wasm_memory_bytes: Option<usize>,
    /// The total of an empty query, for each user.
    pub visible: Vec<usize>,
    /// The total of each measured query.
    pub totals: Vec<usize>,
}

struct Row {
    name: &'static str,
    decimals: usize,
    figure: fn(&Figures) -> Option<f64>,
    targets: &'static [(Kind, Target)],
}

const ROWS: [Row; 11] = [
    Row {
        name: "median, ms",
        decimals: 2,
        figure: |f| Some(f.latencies.percentile(50)),
        targets: &[(Kind::Serve, AtMost(0.5)), (Kind::Edge, AtMost(1.0))],
    },
    Row {
        name: "p99, ms",
        decimals: 2,
        figure: |f| Some(f.latencies.percentile(99)),
        targets: &[(Kind::Serve, AtMost(0.5)), (Kind::Edge, AtMost(2.0))],
    },
    Row {
        name: "searches a second",
        decimals: 0,
        figure: |f| Some(f.searches_a_second),
        targets: &[(Kind::Serve, AtLeast(2.0)), (Kind::Edge, AtLeast(0.6))],
    },
    Row {
        name: "tables loaded a second",
        decimals: 0,
        figure: |f| Some(f.tables_a_second),
        targets: &[(Kind::Serve, AtLeast(2.0)), (Kind::Edge, AtLeast(1.0))],
    },
    Row {
        name: "resident memory, MB",
        decimals: 0,
        figure: |f| Some(f.resident_bytes as f64 / MEGABYTE),
        targets: &[(Kind::Serve, AtMost(0.1))],
    },
    Row {
        name: "wasm memory, MB",
        decimals: 1,
        figure: |f| Some(f.wasm_memory_bytes? as f64 / MEGABYTE),
        targets: &[(Kind::Edge, Under(56.0))],
    },
    untargeted("merging after the load, s", 1, |f| Some(f.merging.as_secs_f64())),
    untargeted("entries that a user sees, mean", 0, |f| Some(mean(&f.visible))),
    untargeted("total of a query, mean", 0, |f| Some(mean(&f.totals))),
    untargeted("total of a query, median", 0, |f| median(&f.totals)),
    untargeted("empty answers, %", 1, |f| {
        Some(100.0 * mean(&Vec::from_iter(f.totals.iter().map(|&total| usize::from(total == 0)))))
    }),
];

const fn untargeted(
    name: &'static str,
    decimals: usize,
    figure: fn(&Figures) -> Option<f64>,
) -> Row {
    Row { name, decimals, figure, targets: &[] }
}

fn mean(counts: &[usize]) -> f64 {
    counts.iter().sum::<usize>() as f64 / counts.len() as f64
}

fn median(counts: &[usize]) -> Option<f64> {
    let mut sorted = counts.to_vec();
    sorted.sort_unstable();
    sorted.get(sorted.len() / 2).map(|&count| count as f64)
}

/// Fails, after printing, if an engine did not show each user exactly their entries.
pub fn print(results: &[Figures], workload: &Workload) -> Result<()> {
    let (tables, entries) = (workload.tables.len(), workload.entries().count());
    let queries = workload.queries.measured.len();
    println!("search: {tables} tables ({entries} entries), {USERS} users, {queries} queries");

    let every: Vec<_> = results.iter().collect();
    print_rows("", &every, |row, result| {
        (row.figure)(result).map(|figure| format!("{figure:.*}", row.decimals))
    });
    let (peer, hosts): (Vec<_>, Vec<_>) = results.iter().partition(|f| f.kind == Kind::Opensearch);
    print_rows("against OpenSearch", &hosts, |row, result| {
        let (_, target) = row.targets.iter().find(|(kind, _)| *kind == result.kind)?;
        target.verdict((row.figure)(result)?, peer.first().and_then(|peer| (row.figure)(peer)))
    });

    let granted = workload.visible();
    for Figures { kind, visible, .. } in results {
        let name = kind.name();
        ensure!(
            *visible == granted,
            "{name} showed its users {visible:?} entries, not {granted:?}"
        );
    }
    println!("\nEvery engine showed each user exactly as many entries as they were granted.");
    Ok(())
}

/// A column for each result. Rows with no cell are left out.
fn print_rows(title: &str, results: &[&Figures], cell: impl Fn(&Row, &Figures) -> Option<String>) {
    let heading = std::iter::once(title).chain(results.iter().map(|result| result.kind.name()));
    let mut table = vec![heading.map(str::to_owned).collect()];
    for row in &ROWS {
        let cells: Vec<_> = results.iter().map(|f| cell(row, f).unwrap_or_default()).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            table.push([vec![row.name.to_owned()], cells].concat());
        }
    }
    if table.len() > 1 {
        print_table(&table);
    }
}
