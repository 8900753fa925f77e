//! Lineage in a graph of five edges for each table of the search benchmark.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cairn_shared::id::{EntryId, url_encode};
use cairn_shared::lineage::{Impact, Lineage};
use cairn_shared::search::{Mode, SearchRequest};
use cairn_shared::session::Token;
use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};

use super::cairn::Cairn;
use super::workload::{self, Workload};
use super::{Kind, Options, corpus, load, wait_for_merges};
use crate::bench::catalog::{Catalog, data_folder};
use crate::bench::measure::Latencies;
use crate::bench::report::{Target, print_table};
use crate::http::{self, Connection, JSON, Request};
use crate::{process, project, tools};

const EDGES_A_TABLE: usize = 5;
const LAYERS: usize = 8;
/// A table is built from those near it in the layer before, and now and then from a hub.
const NEAR: usize = 20;
const HUBS_A_LAYER: usize = 100;
const WALKS: usize = 1_000;
const LIST_NODES: usize = 10_000;
const WIDE: &str = "bigquery:wide.raw.events";
const WIDE_FEEDS: usize = 20;
const DRAWN_NODES: usize = 500;
const DRAWN: &str = "bigquery:drawn.graph.t0";
const WALK_TARGET: Target = Target::AtMost(5.0);
const DRAW_TARGET: Target = Target::Under(300.0);

fn edge(from: impl ToString, to: impl ToString) -> Value {
    json!({ "kind": "lineage", "from": from.to_string(), "to": to.to_string() })
}

/// Neighbouring tables lie in different layers, so that a team sees whole stretches of the graph.
fn edges(tables: &[&EntryId], rng: &mut Rng) -> Vec<Value> {
    let (width, mut pairs) = (tables.len() / LAYERS, BTreeSet::new());
    while pairs.len() < EDGES_A_TABLE * tables.len() {
        let (layer, place) = (rng.usize(1..LAYERS), rng.usize(..width));
        let from = match rng.u8(..100) {
            0 => rng.usize(..HUBS_A_LAYER) * width / HUBS_A_LAYER,
            _ => (place + rng.usize(..NEAR)) % width,
        };
        pairs.insert((from * LAYERS + layer - 1, place * LAYERS + layer));
    }
    pairs
        .into_iter()
        .filter_map(|(from, to)| Some(edge(tables.get(from)?, tables.get(to)?)))
        .collect()
}

/// A graph of its own for the browser, with half as many edges again as a tree would have.
fn drawn_edges(rng: &mut Rng) -> Vec<Value> {
    let id = |number: usize| format!("bigquery:drawn.graph.t{number}");
    let tree = (1..DRAWN_NODES).map(|node| ((node - 1) / 4, node));
    let across = (21..DRAWN_NODES).step_by(2).map(|node| ((node - 1) / 4 - rng.usize(1..5), node));
    tree.chain(across).map(|(from, to)| edge(id(from), id(to))).collect()
}

fn about(catalog: &Catalog, token: &str, id: &EntryId, rest: &str) -> Request {
    let path = format!("/api/v1/entries/{}/{rest}", id.url_segment());
    Request::get(catalog.address(), &path, Some(token))
}

/// The median search, the median and p99 walk, the nodes of the median walk, and the verdict.
fn measure_walks(
    catalog: &Catalog,
    token: &str,
    workload: &Workload,
    rng: &mut Rng,
) -> Result<Vec<String>> {
    let search = |q: &String| {
        catalog.search(
            token,
            &SearchRequest { q: q.clone(), mode: Mode::Keyword, ..Default::default() },
        )
    };
    let searches = Vec::from_iter(workload.queries.measured.iter().map(search));
    let (mut connection, mut walks) = (Connection::open(catalog.address())?, Vec::new());
    while walks.len() < WALKS {
        let table = &rng.choice(&workload.tables).context("there are no tables")?.id;
        if connection.send(&about(catalog, token, table, "origins")).is_ok() {
            walks.push(about(catalog, token, table, "lineage?depth=3"));
        }
    }
    let warm_up = Vec::from_iter(workload.queries.warm_up.iter().map(search));
    Latencies::of(catalog.address(), &warm_up)?;
    let (searches, _) = Latencies::of(catalog.address(), &searches)?;
    let (walks, answers) = Latencies::of(catalog.address(), &walks)?;
    let sizes =
        answers.iter().map(|answer| Ok(serde_json::from_slice::<Lineage>(answer)?.nodes.len()));
    let mut sizes = sizes.collect::<Result<Vec<_>>>()?;
    sizes.sort_unstable();
    let [search, walk, slow] =
        [searches.percentile(50), walks.percentile(50), walks.percentile(99)];
    let mut row = Vec::from([search, walk, slow].map(|ms| format!("{ms:.2}")));
    row.push(sizes.get(WALKS / 2).map(usize::to_string).unwrap_or_default());
    row.extend(WALK_TARGET.verdict(walk, Some(search)));
    Ok(row)
}

/// Adds a table that feeds some of the first layer, and pages through all that lies below it.
fn measure_impact(catalog: &Catalog, tables: &[&EntryId]) -> Result<String> {
    let (source, spacing): (EntryId, _) =
        (WIDE.parse()?, tables.len() / LAYERS / WIDE_FEEDS * LAYERS);
    catalog
        .import(&Vec::from_iter(tables.iter().step_by(spacing.max(1)).map(|to| edge(WIDE, to))))?;
    let page = |query: &str| -> Result<Impact> {
        let request = about(catalog, &catalog.admin_token, &source, &format!("impact?{query}"));
        http::call(catalog.address(), &request)
    };
    let (start, total) = (Instant::now(), page("")?.total);
    let first_page = start.elapsed().as_millis();
    ensure!(total >= LIST_NODES.min(tables.len() / 10), "only {total} entries are downstream");
    let (start, mut listed, mut cursor) = (Instant::now(), 0, Some(String::new()));
    while let Some(after) = cursor {
        let page = page(&format!("limit=1000&cursor={}", url_encode(&after)))?;
        (listed, cursor) = (listed + page.entries.len(), page.next);
    }
    ensure!(listed == total, "the pages held {listed} of {total} entries");
    let all = start.elapsed().as_millis();
    Ok(format!("{total} entries: the first page in {first_page} ms, all pages in {all} ms"))
}

#[derive(Deserialize)]
struct Drawing {
    nodes: usize,
    draw_ms: f64,
    pan_frame_p95_ms: f64,
}

fn measure_drawing(catalog: &Catalog) -> Result<String> {
    tools::npm_packages("tests/browser")?;
    let mut node = Command::new("node");
    node.current_dir(project::root().join("tests/browser")).args(["lineage.bench.js", DRAWN]);
    node.env("CAIRN_URL", format!("http://{}", catalog.address()))
        .env("CAIRN_TOKEN", &catalog.admin_token);
    let Drawing { nodes, draw_ms, pan_frame_p95_ms } =
        serde_json::from_str(&process::output(node.env("CHROMIUM", tools::chromium()?))?)?;
    ensure!(nodes >= DRAWN_NODES, "only {nodes} nodes were drawn");
    let verdict = DRAW_TARGET.verdict(draw_ms, None).unwrap_or_default();
    Ok(format!(
        "{nodes} nodes drawn in (ms) {verdict}; a frame while panning, p95: {pan_frame_p95_ms:.1} ms"
    ))
}

pub fn run(options: &Options, seed: u64) -> Result<()> {
    let corpus = corpus::read(&project::root().join(&options.corpus))?;
    let workload = Workload::generate(&corpus, options.tables, seed)?;
    let mut tables = Vec::from_iter(workload.tables.iter().map(|table| &table.id));
    tables.sort();
    let titles =
        ["", "search, median (ms)", "three hops, median", "p99", "nodes", "against a search"];
    let (mut rows, mut notes) = (vec![titles.map(str::to_owned).to_vec()], Vec::new());
    for kind in options.engines.iter().filter(|&&kind| kind != Kind::Opensearch) {
        let (program, data, mut rng) = (kind.prepare()?, data_folder()?, Rng::with_seed(seed));
        eprintln!("{}: loading", kind.name());
        let catalog = kind.catalog(&program, data.path(), Mode::Keyword)?.context("no catalog")?;
        let cairn = Cairn::new(catalog, &workload, Mode::Keyword)?;
        load(&cairn, &workload.tables, options.batch.into())?;
        let (catalog, edges, start) = (&cairn.catalog, edges(&tables, &mut rng), Instant::now());
        catalog.import(&edges)?;
        notes.push(format!(
            "{}: {} edges loaded in {:.1?}",
            kind.name(),
            edges.len(),
            start.elapsed()
        ));
        catalog.import(&drawn_edges(&mut rng))?;
        wait_for_merges(&cairn)?;

        let body = json!({ "user": workload::user(0) }).to_string();
        let admin = catalog.admin_token.as_str();
        let issue = Request::with_body(
            "POST",
            catalog.address(),
            "/api/v1/tokens",
            Some(admin),
            (JSON, body.as_bytes()),
        );
        let user = http::call::<Token>(catalog.address(), &issue)?.token.unwrap_or_default();
        for (who, token) in [("a user", user.as_str()), ("the admin", admin)] {
            let name = vec![format!("{}, {who}", kind.name())];
            rows.push([name, measure_walks(catalog, token, &workload, &mut rng)?].concat());
        }
        notes.push(format!("{}: impact of {}", kind.name(), measure_impact(catalog, &tables)?));
        notes.push(format!("{}: {}", kind.name(), measure_drawing(catalog)?));
    }
    print_table(&rows);
    println!("\n{}", notes.join("\n"));
    Ok(())
}
