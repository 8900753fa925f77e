//! What moves with the data: its size, its use, its tests and its snapshots.

use cairn_shared::Time;
use cairn_shared::crawled::{Figures, SourceTest, TableSnapshot, TestOutcome, Usage, UserUsage};
use leptos::prelude::*;

use crate::format;
use crate::ui::parts::{all, block, fact, heading, maybe, paragraph, span, table, when};
use crate::ui::time_ago;

pub fn part(title: &str, content: AnyView) -> AnyView {
    block("origin-part", vec![heading("", title), content])
}

fn ago(time: Option<Time>) -> AnyView {
    maybe(time.map(time_ago))
}

pub fn measures(figures: &Figures) -> AnyView {
    let counted = |name, count: Option<u64>| Some(fact(name, span("", &format::large(count?))));
    let measures = [
        counted(if figures.rows_are_estimated { "Rows, estimated" } else { "Rows" }, figures.rows),
        figures.bytes.map(|bytes| fact("Size", span("", &format::bytes(bytes)))),
        counted("Files", figures.files),
        counted("Partitions", figures.partitions),
        figures.modified.map(|at| fact("Data changed", time_ago(at))),
    ];
    let measures = Vec::from_iter(measures.into_iter().flatten());
    when(!measures.is_empty(), || view! { <dl class="measures">{measures}</dl> }.into_any())
}

pub fn usage(Usage { days, queries, last, users }: &Usage) -> AnyView {
    let mut summary = format!(
        "{} {} in the last {}",
        format::large(*queries),
        if *queries == 1 { "query" } else { "queries" },
        format::count(*days as usize, "day")
    );
    summary.extend(last.map(|at| format!(", the latest {}", format::ago(at))));
    let row = |UserUsage { user, queries, last }: &UserUsage| {
        vec![span("", user), time_ago(*last), span("", &format::large(*queries))]
    };
    let users = when(!users.is_empty(), || {
        let rows = users.iter().map(row).collect();
        table("table", "Who queried it", &["User", "Last query", "Queries"], rows)
    });
    part("Usage", all(vec![paragraph("", &summary), users]))
}

pub fn tests(tests: &[SourceTest]) -> AnyView {
    let row = |test: &SourceTest| {
        let (class, outcome) = match test.outcome {
            TestOutcome::Passed => ("badge good", "Passed"),
            TestOutcome::Warned => ("badge warning", "Warned"),
            TestOutcome::Failed => ("badge danger", "Failed"),
            TestOutcome::Error => ("badge danger", "Could not run"),
            TestOutcome::NotRun => ("badge", "Not run"),
        };
        let failures = test.failures.filter(|&rows| rows > 0).map(|rows| {
            let noun = if rows == 1 { "row" } else { "rows" };
            span("muted", &format!("{} {noun}", format::large(rows)))
        });
        let column = test.column.as_ref().map(|name| span("muted", &format!(" on {name}")));
        vec![
            all(vec![span("", &test.name), maybe(column)]),
            block("badges", vec![span(class, outcome), maybe(failures)]),
            ago(test.at),
        ]
    };
    let outcomes = [
        TestOutcome::Failed,
        TestOutcome::Error,
        TestOutcome::Warned,
        TestOutcome::Passed,
        TestOutcome::NotRun,
    ];
    let worst_first =
        outcomes.iter().flat_map(|outcome| tests.iter().filter(|test| test.outcome == *outcome));
    when(!tests.is_empty(), || {
        let rows = worst_first.map(row).collect();
        part("Tests", table("table", "Tests", &["Test", "Outcome", "Last run"], rows))
    })
}

pub fn snapshots(snapshots: &[TableSnapshot]) -> AnyView {
    let row = |TableSnapshot { id, at, operation }: &TableSnapshot| {
        let operation = format::sentence(&operation.as_deref().unwrap_or_default().to_lowercase());
        vec![span("column-path", id), span("", &operation), ago(*at)]
    };
    when(!snapshots.is_empty(), || {
        let rows = snapshots.iter().map(row).collect();
        part("Snapshots", table("table", "Snapshots", &["Snapshot", "Operation", "Made"], rows))
    })
}
