//! Hybrid search in Cairn's two hosts, beside OpenSearch's keyword search, on the same workload.
//!
//! The vectors are computed once, by `cairn serve`, kept in target/bench, and given to each host
//! through its API. Every query is embedded as it comes.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use cairn_shared::meaning::{MODEL, VectorPage, VectorSummary};
use cairn_shared::search::Mode;
use fs_err as fs;

use super::cairn::Cairn;
use super::workload::Workload;
use super::{Engine, Kind, Options, corpus, load, searches, wait_for_merges};
use crate::bench::catalog::{Catalog, data_folder};
use crate::bench::measure::{self, Latencies};
use crate::bench::report::Target::{AtMost, Under};
use crate::bench::report::print_table;
use crate::http::{self, JSON, Request};
use crate::{build, project};

const MEGABYTE: f64 = 1e6;

/// Cairn has nothing to compile as it runs but wasm, and is warm by then.
const CAIRN_WARM_UP: Duration = Duration::from_secs(10);
const QUERIES_WHILE_EMBEDDING: usize = 500;

#[derive(Default)]
struct Figures {
    median: Option<f64>,
    p99: Option<f64>,
    tables_a_second: Option<f64>,
    median_while_embedding: Option<f64>,
    p99_while_embedding: Option<f64>,
    resident: Option<f64>,
    catalog_isolate: Option<f64>,
    model_isolate: Option<f64>,
}

type Figure = fn(&Figures) -> Option<f64>;

const ROWS: [(&str, Figure); 8] = [
    ("median, ms", |f| f.median),
    ("p99, ms", |f| f.p99),
    ("tables loaded a second (Cairn: while embedding)", |f| f.tables_a_second),
    ("median while embedding, ms", |f| f.median_while_embedding),
    ("p99 while embedding, ms", |f| f.p99_while_embedding),
    ("resident memory, MB", |f| f.resident),
    ("the catalog's isolate, MB", |f| f.catalog_isolate),
    ("the model's isolate, MB", |f| f.model_isolate),
];

pub fn run(options: &Options, seed: u64) -> Result<()> {
    let corpus = corpus::read(&project::root().join(&options.corpus))?;
    let workload = Workload::generate(&corpus, options.tables, seed)?;
    let programs = options.engines.iter().map(|kind| kind.prepare()).collect::<Result<Vec<_>>>()?;
    let folder = project::target().join("bench/vectors");
    cairn_bundle::folder::refresh(
        &folder,
        &(MODEL, seed, options.tables, &options.corpus),
        || cairn_bundle::folder::write(&folder, &compute_vectors(&workload)?),
    )?;

    let mut results = Vec::new();
    for (&kind, program) in options.engines.iter().zip(programs) {
        eprintln!("{}: loading", kind.name());
        let data = data_folder()?;
        let figures = match kind.catalog(&program, data.path(), Mode::Hybrid)? {
            Some(catalog) => {
                hybrid(&Cairn::new(catalog, &workload, Mode::Hybrid)?, &workload, options, &folder)?
            }
            None => {
                let peer = kind.start(&program, data.path(), &workload)?;
                let loaded = loaded(&*peer, &workload, options)?;
                searched(&*peer, &workload, Duration::from_secs(options.warm_up), loaded)?
            }
        };
        results.push((kind, figures));
    }
    print(&results, &workload);
    Ok(())
}

/// Pages of vectors by file name. A server embeds on one thread, so each core gets a server.
fn compute_vectors(workload: &Workload) -> Result<cairn_bundle::folder::Files> {
    let (program, cores) = (build::cairn()?, std::thread::available_parallelism()?.get());
    eprintln!("computing the vectors, once");
    let (start, mut servers) = (Instant::now(), Vec::new());
    for core in 0..cores {
        let data = data_folder()?;
        let catalog = Catalog::serve(&program, data.path(), Mode::Hybrid)?;
        let cairn = Cairn::new(catalog, workload, Mode::Hybrid)?;
        // Copies of one table go to one server, which embeds the same text only once.
        let share = workload.tables.iter().filter(|table| table.columns.len() % cores == core);
        load(&cairn, &Vec::from_iter(share.cloned()), 1_000)?;
        servers.push((cairn.catalog, data));
    }
    let mut pages = cairn_bundle::folder::Files::new();
    for (catalog, _) in &servers {
        catalog.wait_for_vectors()?;
        let mut next = Some(String::new());
        while let Some(cursor) = next {
            let path = format!("/api/v1/vectors?cursor={cursor}");
            let request = Request::get(catalog.address(), &path, Some(&catalog.admin_token));
            let page: VectorPage = http::call(catalog.address(), &request)?;
            pages.insert(format!("{:05}.json", pages.len()), serde_json::to_vec(&page)?);
            next = page.next;
        }
    }
    eprintln!("computed in {} s on {cores} cores", start.elapsed().as_secs());
    Ok(pages)
}

fn loaded(engine: &dyn Engine, workload: &Workload, options: &Options) -> Result<Figures> {
    let loading = load(engine, &workload.tables, options.batch.into())?;
    wait_for_merges(engine)?;
    let tables_a_second = Some(workload.tables.len() as f64 / loading.as_secs_f64());
    Ok(Figures { tables_a_second, ..Figures::default() })
}

fn searched(
    engine: &dyn Engine,
    workload: &Workload,
    warm_up: Duration,
    figures: Figures,
) -> Result<Figures> {
    let (address, queries) = (engine.server().address, &workload.queries);
    measure::throughput(
        address,
        super::SEARCH_CLIENTS,
        &searches(engine, &queries.warm_up)?,
        warm_up,
    )?;
    let (latencies, _) = Latencies::of(address, &searches(engine, &queries.measured)?)?;
    Ok(Figures {
        median: Some(latencies.percentile(50)),
        p99: Some(latencies.percentile(99)),
        resident: Some(engine.server().resident_bytes()? as f64 / MEGABYTE),
        ..figures
    })
}

fn hybrid(
    cairn: &Cairn,
    workload: &Workload,
    options: &Options,
    vectors: &Path,
) -> Result<Figures> {
    let (address, token) = (cairn.catalog.address(), &cairn.catalog.admin_token);
    let figures = loaded(cairn, workload, options)?;
    let early = workload.queries.warm_up.get(..QUERIES_WHILE_EMBEDDING).unwrap_or_default();
    let (early, _) = Latencies::of(address, &searches(cairn, early)?)?;

    for name in cairn_bundle::folder::names(vectors)? {
        let page = fs::read(vectors.join(name))?;
        let request =
            Request::with_body("POST", address, "/api/v1/vectors", Some(token), (JSON, &page));
        http::call::<VectorSummary>(address, &request)?;
    }
    cairn.catalog.wait_for_vectors()?;
    let figures = searched(cairn, workload, CAIRN_WARM_UP, figures)?;
    let status = http::status(address, token)?;
    Ok(Figures {
        median_while_embedding: Some(early.percentile(50)),
        p99_while_embedding: Some(early.percentile(99)),
        catalog_isolate: status.wasm_memory_bytes.map(|bytes| bytes as f64 / MEGABYTE),
        model_isolate: status.model_memory_bytes.map(|bytes| bytes as f64 / MEGABYTE),
        ..figures
    })
}

fn print(results: &[(Kind, Figures)], workload: &Workload) {
    let (tables, queries) = (workload.tables.len(), workload.queries.measured.len());
    println!("hybrid: {tables} tables, {queries} queries; OpenSearch searches by keyword");
    let heading = [""].into_iter().chain(results.iter().map(|(kind, _)| kind.name()));
    let mut rows = vec![heading.map(str::to_owned).collect::<Vec<_>>()];
    for (name, figure) in ROWS {
        let cell = |(_, f): &(_, _)| figure(f).map(|n| format!("{n:.2}")).unwrap_or_default();
        rows.push([name.to_owned()].into_iter().chain(results.iter().map(cell)).collect());
    }
    print_table(&rows);

    let of = |wanted| results.iter().find(|(kind, _)| *kind == wanted).map(|(_, figures)| figures);
    let peer = of(Kind::Opensearch).and_then(|peer| peer.median);
    let targets: [(_, _, Figure, _); 4] = [
        (Kind::Serve, "median", |f| f.median, AtMost(4.0)),
        (Kind::Edge, "median", |f| f.median, AtMost(15.0)),
        (Kind::Edge, "the catalog's isolate", |f| f.catalog_isolate, Under(110.0)),
        (Kind::Edge, "the model's isolate", |f| f.model_isolate, Under(110.0)),
    ];
    println!();
    for (kind, name, figure, target) in targets {
        if let Some(verdict) = of(kind).and_then(figure).and_then(|n| target.verdict(n, peer)) {
            println!("{}, {name}: {verdict}", kind.name());
        }
    }
}
