use std::path::Path;

use super::*;
use crate::crawls::Source;

on_both_hosts!(
    case_15_a_star_goes_through_a_with_clause,
    a_column_is_followed_through_sql_jobs_and_drawings,
    sql_that_is_too_deep_is_unresolved,
);

/// Each pair as `table.column>table.column`, and each doubt as `table?table`.
fn paths(caller: &Caller, name: &str, query: &str) -> Vec<String> {
    let (answer, mut paths) =
        (read(caller, name, &format!("lineage/columns?{query}")).ok(), Vec::new());
    for edge in items(&answer["edges"]) {
        let (from, to) = (short(&edge["from"]), short(&edge["to"]));
        let pair = |it: &Value| format!("{from}.{}>{to}.{}", it["from"], it["to"]).replace('"', "");
        paths.extend(items(&edge["columns"]).iter().map(pair));
        paths.extend(edge["unresolved"].is_string().then(|| format!("{from}?{to}")));
    }
    paths
}

fn case_15_a_star_goes_through_a_with_clause(host: Host) {
    let sql = "CREATE TABLE dst AS WITH x AS (SELECT p AS m, q AS n FROM src), y AS (SELECT * FROM x) SELECT * FROM y";
    let server = host.start_with(&[table(&id("src"), columns("p q"))]);
    let event = completed(
        "make",
        "src",
        json!({ "name": "dst", "facets": {} }),
        json!({ "sql": { "query": sql } }),
    );
    server.admin().post("lineage", &event).ok();
    let edge = read(&server.admin(), "dst", &format!("lineage/edge?from={}", id("src"))).ok();
    assert_eq!(edge["columns"], json!([{ "from": "p", "to": "m" }, { "from": "q", "to": "n" }]));
    assert_eq!(paths(&server.admin(), "dst", "column=m"), ["src.p>dst.m"]);
    assert_eq!(server.admin().found("type=table"), ["dst", "src"]);
}

fn a_column_is_followed_through_sql_jobs_and_drawings(host: Host) {
    let server = host.start();
    let (admin, source) = (server.admin(), Source::new(&server.admin(), "dw"));
    let crawl = |raw: &str| {
        source.crawl(&[
            built("raw", raw, "", ""),
            built("clean", "id price note", "raw", "SELECT * FROM raw"),
            built("daily", "total", "clean", "SELECT sum(price) AS total FROM clean"),
            built("dear", "id", "clean", "SELECT id FROM clean WHERE price > 9"),
            built("notes", "note", "clean", "SELECT note FROM clean"),
            built("odd", "x", "daily", "SELEKT ???"),
            built("past_odd", "x", "odd", "SELECT x FROM odd"),
        ])
    };
    crawl("id price note");
    let fields = json!({ "sum": { "inputFields": [{ "namespace": "bigquery", "name": "shop.dw.daily", "field": "TOTAL" }] } });
    let output = json!({ "name": "report", "facets": { "columnLineage": { "fields": fields } } });
    admin.post("lineage", &completed("publish", "daily", output, json!({}))).ok();
    let drawn = json!({ "columns": [{ "from": "sum", "to": "headline" }] });
    admin.import(&[with(lineage(&id("report"), &id("slide")), drawn)]).ok();

    let way = [
        "clean.price>daily.total",
        "daily.TOTAL>report.sum",
        "raw.price>clean.price",
        "report.sum>slide.headline",
    ];
    assert_eq!(paths(&admin, "slide", "column=headline&depth=9"), way);
    assert_eq!(
        paths(&admin, "daily", "column=total&direction=down&depth=1"),
        ["daily?odd", way[1]]
    );
    let impact = read(&admin, "raw", "impact?column=price").ok();
    let affected = items(&impact["entries"]).iter().map(|it| {
        let doubt = if it["possibly"] == true { "?" } else { "" };
        format!(
            "{} {}{doubt} {}",
            it["distance"],
            short(&it["id"]),
            it["columns"][0].as_str().unwrap_or("-")
        )
    });
    let expected = [
        "1 clean price",
        "2 daily total",
        "2 dear -",
        "3 odd? -",
        "3 report sum",
        "4 past_odd? -",
        "4 slide headline",
    ];
    assert_eq!(Vec::from_iter(affected), expected);
    assert_eq!(read(&admin, "raw", "impact?column=prise").refused(400)["field"], "column");

    // A star follows the schema as it is now.
    crawl("id note");
    assert_eq!(paths(&admin, "clean", "column=price&direction=up"), NOTHING);
}

fn sql_that_is_too_deep_is_unresolved(host: Host) {
    let server = host.start();
    let source = Source::new(&server.admin(), "dw");
    for count in [20, 45, 90, 400, 1_900, 9_000] {
        let (open, close) = ("(".repeat(count), ")".repeat(count));
        for sql in [
            format!("SELECT {open}x{close} AS x FROM a"),
            format!("SELECT x{} AS x FROM a", " + x".repeat(count)),
            format!("SELECT x FROM {}a{close}", "(SELECT x FROM ".repeat(count)),
            format!("SELECT x FROM a{}", " UNION ALL SELECT x FROM a".repeat(count)),
            format!(
                "SELECT {}x{} AS x FROM a",
                "CASE WHEN x THEN f(".repeat(count),
                ") END".repeat(count)
            ),
        ] {
            source.crawl(&[built("a", "x", "", ""), built("b", "x", "a", &sql)]);
            let found = paths(&source.admin, "b", "column=x").concat();
            assert!(found == "a.x>b.x" || found == "a?b", "{count}: {found}");
        }
    }
}

#[test]
fn dbt_projects_give_their_edges_and_columns() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/dbt");
    if !corpus.exists() {
        return eprintln!("skipped: the public test files are absent");
    }
    for (project, count) in [
        ("shopify", 145),
        ("stripe", 84),
        ("jaffle-shop", 8),
        ("jira-source", 34),
        ("failing-tests", 4),
    ] {
        let server = Host::Native.start();
        let mut ingest = program("CAIRN_BIN");
        ingest.env("CAIRN_URL", server.url()).env("CAIRN_TOKEN", ADMIN_TOKEN).env("NO_PROXY", "*");
        assert!(ingest.arg("ingest").arg(corpus.join(project)).output().unwrap().status.success());
        let (admin, export) = (server.admin(), server.admin().export());
        let records = export.lines().map(|line| line.parse::<Value>().unwrap());
        let edges = Vec::from_iter(records.filter(|record| record["kind"] == "lineage"));
        assert_eq!(edges.len(), count, "{project}");
        let with_columns = edges.iter().filter(|edge| {
            let [from, to] = ["from", "to"].map(|end| edge[end].as_str().unwrap());
            admin.get(&format!("{}/lineage/edge?from={}", entry_path(to), encode(from))).ok()["columns"] != json!([])
        });
        let with_columns = with_columns.count();
        println!("{project}: {with_columns} of {count} edges have columns");
        assert!(
            project == "failing-tests" || 10 * with_columns >= 7 * count,
            "{project}: {with_columns}"
        );
    }
}
