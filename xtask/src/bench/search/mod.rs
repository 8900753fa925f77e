//! Loads and searches the same catalog in Cairn's two hosts and in OpenSearch.

mod cairn;
pub mod corpus;
mod figures;
pub mod grants;
pub mod hybrid;
pub mod lineage;
mod opensearch;
mod queries;
mod workload;

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cairn_shared::search::Mode;
use clap::{Args, ValueEnum};

use self::cairn::Cairn;
use self::figures::Figures;
use self::opensearch::OpenSearch;
use self::workload::{Entry, USERS, Workload};
use super::catalog::{Catalog, data_folder};
use super::measure::{self, Latencies};
use crate::http::{Connection, Request};
use crate::process::Server;
use crate::{build, edge, project};

const LOAD_CLIENTS: usize = 2;
const SEARCH_CLIENTS: usize = 8;
const THROUGHPUT_TIME: Duration = Duration::from_secs(10);
const MERGE_PATIENCE: Duration = Duration::from_secs(600);

#[derive(Args)]
#[group(skip)]
pub struct Options {
    #[arg(long, default_value_t = 100_000)]
    tables: usize,
    #[arg(long, value_delimiter = ',', default_value = "opensearch,serve,edge")]
    engines: Vec<Kind>,
    /// Tables in each loading request
    #[arg(long, default_value_t = 1_000, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    batch: u16,
    /// How long each engine is warmed, on other queries than those measured
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    warm_up: u64,
    /// The real tables, from the workspace's root
    #[arg(
        long,
        value_name = "FILE",
        default_value = "../shared/corpus/real-catalog/tables.jsonl.gz"
    )]
    corpus: PathBuf,
    /// Write the records, users and queries to this folder, and run nothing
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    Opensearch,
    Serve,
    Edge,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Opensearch => "OpenSearch",
            Self::Serve => "cairn serve",
            Self::Edge => "edge worker",
        }
    }

    /// Gets or builds the engine, and returns its program.
    fn prepare(self) -> Result<PathBuf> {
        match self {
            Self::Opensearch => opensearch::install(),
            Self::Serve => build::cairn(),
            Self::Edge => edge::prepare(),
        }
    }

    /// `None` for the peer.
    fn catalog(self, program: &Path, data: &Path, mode: Mode) -> Result<Option<Catalog>> {
        match self {
            Self::Opensearch => Ok(None),
            Self::Serve => Catalog::serve(program, data, mode).map(Some),
            Self::Edge => Catalog::edge(program, data, mode).map(Some),
        }
    }

    /// Starts the engine for keyword search.
    fn start(self, program: &Path, data: &Path, workload: &Workload) -> Result<Box<dyn Engine>> {
        Ok(match self.catalog(program, data, Mode::Keyword)? {
            Some(catalog) => Box::new(Cairn::new(catalog, workload, Mode::Keyword)?),
            None => Box::new(OpenSearch::start(program, data, workload)?),
        })
    }
}

/// A running engine that holds all of the workload but its tables.
trait Engine {
    fn server(&self) -> &Server;
    /// A request after which the entries are searchable and durable.
    fn load(&self, entries: &[Entry]) -> Result<Request>;
    /// How many entries the answer to [`Engine::load`] says were stored.
    fn loaded(&self, answer: &[u8]) -> Result<usize>;
    fn merging(&self) -> Result<bool>;
    /// Top 20, exact total and six facets, of what `user` may see. No words list everything.
    fn search(&self, user: usize, words: &str) -> Result<Request>;
    /// The total that the answer to [`Engine::search`] gives.
    fn total(&self, answer: &[u8]) -> Result<usize>;
    fn wasm_memory_bytes(&self) -> Result<Option<usize>>;
}

pub fn run(options: &Options, seed: u64) -> Result<()> {
    let corpus = corpus::read(&project::root().join(&options.corpus))?;
    let workload = Workload::generate(&corpus, options.tables, seed)?;
    if let Some(folder) = &options.write {
        return cairn::write(folder, &workload);
    }
    let programs = options.engines.iter().map(|kind| kind.prepare()).collect::<Result<Vec<_>>>()?;

    let mut results = Vec::new();
    for (&kind, program) in options.engines.iter().zip(programs) {
        let data = data_folder()?;
        eprintln!("{}: loading", kind.name());
        let engine = kind.start(&program, data.path(), &workload)?;
        results.push(measure(kind, &*engine, &workload, options)?);
    }
    figures::print(&results, &workload)
}

fn measure(
    kind: Kind,
    engine: &dyn Engine,
    workload: &Workload,
    options: &Options,
) -> Result<Figures> {
    let address = engine.server().address;
    let loading = load(engine, &workload.tables, options.batch.into())?;
    let merging = wait_for_merges(engine)?;

    eprintln!("{}: warming up", kind.name());
    let warm_up = searches(engine, &workload.queries.warm_up)?;
    measure::throughput(address, SEARCH_CLIENTS, &warm_up, Duration::from_secs(options.warm_up))?;

    eprintln!("{}: searching", kind.name());
    let measured = searches(engine, &workload.queries.measured)?;
    let (latencies, answers) = Latencies::of(address, &measured)?;
    let searches_a_second =
        measure::throughput(address, SEARCH_CLIENTS, &measured, THROUGHPUT_TIME)?;

    let mut connection = Connection::open(address)?;
    let visible = (0..USERS).map(|user| engine.total(&connection.send(&engine.search(user, "")?)?));
    Ok(Figures {
        kind,
        latencies,
        searches_a_second,
        tables_a_second: workload.tables.len() as f64 / loading.as_secs_f64(),
        merging,
        resident_bytes: engine.server().resident_bytes()?,
        wasm_memory_bytes: engine.wasm_memory_bytes()?,
        visible: visible.collect::<Result<_>>()?,
        totals: answers.iter().map(|answer| engine.total(answer)).collect::<Result<_>>()?,
    })
}

/// Returns the time that the engine took; the requests are made ready beforehand.
fn load(engine: &dyn Engine, entries: &[Entry], batch: usize) -> Result<Duration> {
    let requests =
        entries.chunks(batch).map(|batch| engine.load(batch)).collect::<Result<Vec<_>>>()?;
    let (time, answers) = measure::send_all(engine.server().address, LOAD_CLIENTS, &requests)?;
    let loaded = answers.iter().map(|answer| engine.loaded(answer)).sum::<Result<usize>>()?;
    ensure!(loaded == entries.len(), "only {loaded} of {} entries were loaded", entries.len());
    Ok(time)
}

fn wait_for_merges(engine: &dyn Engine) -> Result<Duration> {
    let start = Instant::now();
    while engine.merging()? {
        ensure!(start.elapsed() < MERGE_PATIENCE, "the merges do not end");
        sleep(Duration::from_millis(250));
    }
    Ok(start.elapsed())
}

fn searches(engine: &dyn Engine, queries: &[String]) -> Result<Vec<Request>> {
    queries.iter().enumerate().map(|(n, words)| engine.search(n % USERS, words)).collect()
}
