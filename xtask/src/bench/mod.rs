//! `cargo xtask bench`: each benchmark runs Cairn beside its peer, one at a time.

mod catalog;
mod crawl;
mod measure;
mod relevance;
mod report;
mod search;
mod sql;

use anyhow::{Result, ensure};
use clap::Args;

#[derive(Args)]
pub struct Options {
    /// Run only the benchmarks whose name contains this
    filter: Option<String>,
    /// The same seed gives the same data
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten, next_help_heading = "search, hybrid, grants and lineage")]
    search: search::Options,
    #[command(flatten, next_help_heading = "relevance")]
    relevance: relevance::Options,
    #[command(flatten, next_help_heading = "sql")]
    sql: sql::Options,
}

type Benchmark = fn(&Options) -> Result<()>;

const BENCHMARKS: [(&str, Benchmark); 8] = [
    ("search", |options| search::run(&options.search, options.seed)),
    ("hybrid", |options| search::hybrid::run(&options.search, options.seed)),
    ("grants", |options| search::grants::run(&options.search, options.seed)),
    ("lineage", |options| search::lineage::run(&options.search, options.seed)),
    ("crawl", |options| crawl::run(options.seed)),
    ("discovery", |_| crawl::discovery::run()),
    ("relevance", |options| relevance::run(&options.relevance)),
    ("sql", |options| sql::run(&options.sql)),
];

pub fn run(options: &Options) -> Result<()> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let chosen: Vec<_> = BENCHMARKS.iter().filter(|(name, _)| name.contains(filter)).collect();
    let names = BENCHMARKS.map(|(name, _)| name).join(", ");
    ensure!(!chosen.is_empty(), "no benchmark matches `{filter}`; there are: {names}");
    chosen.into_iter().try_for_each(|(_, benchmark)| benchmark(options))
}
