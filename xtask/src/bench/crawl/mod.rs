//! Crawls: a PostgreSQL database beside DataHub's ingestion, and the discovery of many files.

pub mod discovery;

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cairn_shared::search::{Mode, SearchPage, SearchRequest};
use cairn_shared::source::{Counts, Crawl};
use cairn_test_servers::Postgres;
use fastrand::Rng;
use fs_err as fs;
use serde_json::json;

use super::catalog::{Catalog, data_folder};
use super::report::{Target, print_table};
use crate::{build, edge, http, process, tools};

const TABLES: usize = 10_000;
const TABLES_A_SCHEMA: usize = 500;
const TARGET: Target = Target::AtLeast(10.0);
const WORDS: [&str; 16] = [
    "order", "customer", "invoice", "stock", "price", "region", "supplier", "payment", "status",
    "created", "total", "channel", "batch", "refund", "account", "shipment",
];
const TYPES: [&str; 6] =
    ["bigint", "text", "numeric(12,2)", "timestamptz", "boolean", "varchar(80)"];

/// Tables of 5 to 25 columns with keys and comments, and a view for every twentieth.
fn schema_sql(schema: usize, rng: &mut Rng) -> String {
    let mut sql = format!("BEGIN; CREATE SCHEMA s{schema}; SET search_path = s{schema};\n");
    let word = |rng: &mut Rng| rng.choice(WORDS).unwrap_or_default();
    for table in 0..TABLES_A_SCHEMA {
        let names = Vec::from_iter((0..rng.usize(4..25)).map(|n| format!("{}_{n}", word(rng))));
        let columns =
            names.iter().map(|name| format!("{name} {}", rng.choice(TYPES).unwrap_or_default()));
        let columns = Vec::from_iter(columns).join(", ");
        let key = if table % 5 == 4 {
            format!(", parent bigint REFERENCES t{}", table - 1)
        } else {
            String::new()
        };
        sql += &format!("CREATE TABLE t{table} (id bigint PRIMARY KEY, {columns}{key});\n");
        sql += &format!("COMMENT ON TABLE t{table} IS 'Each {} by {}';\n", word(rng), word(rng));
        for name in names.iter().take(3) {
            sql += &format!(
                "COMMENT ON COLUMN t{table}.{name} IS 'The {} of the {}';\n",
                word(rng),
                word(rng)
            );
        }
        if table % 20 == 0 {
            sql += &format!("CREATE VIEW v{table} AS SELECT * FROM t{table} WHERE id > 0;\n");
        }
        // Each table holds its locks until the commit.
        sql += if table % 100 == 99 { "COMMIT; BEGIN;\n" } else { "" };
    }
    sql + "COMMIT;"
}

pub struct Ingested {
    pub counts: Counts,
    pub time: Duration,
    /// Of the command. Known on Linux alone.
    pub peak_bytes: Option<usize>,
}

fn peak_bytes(process: u32) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<usize>().ok()? * 1024)
}

/// Times `cairn ingest`, from its start to its end.
pub fn ingest(cairn: &Path, catalog: &Catalog, location: &str) -> Result<Ingested> {
    let url = format!("http://{}", catalog.address());
    let mut command = Command::new(cairn);
    command.args(["ingest", "--quiet", location]).stdout(Stdio::piped());
    let start = Instant::now();
    let mut child =
        command.env("CAIRN_URL", &url).env("CAIRN_TOKEN", &catalog.admin_token).spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        peak = peak_bytes(child.id()).or(peak);
        sleep(Duration::from_millis(5));
    }
    let (time, mut said) = (start.elapsed(), String::new());
    child.stdout.take().context("no output")?.read_to_string(&mut said)?;
    let id = said.rsplit_once("Crawl ").and_then(|(_, rest)| rest.split(' ').next());
    let path =
        format!("/api/v1/crawls/{}", id.with_context(|| format!("the crawl failed: {said}"))?);
    let request = http::Request::get(catalog.address(), &path, Some(&catalog.admin_token));
    let Crawl { counts, .. } = http::call(catalog.address(), &request)?;
    ensure!(counts.problems == 0, "the crawl had problems: {said}");
    Ok(Ingested { counts, time, peak_bytes: peak })
}

pub fn searchable_tables(catalog: &Catalog) -> Result<usize> {
    let search = SearchRequest { q: "type=table".to_owned(), ..SearchRequest::default() };
    Ok(http::call::<SearchPage>(catalog.address(), &catalog.search(&catalog.admin_token, &search))?
        .total)
}

/// With its default settings, as its own guide runs it.
fn datahub(database: &Postgres) -> Result<Duration> {
    let programs = tools::python_environment("datahub", "xtask/src/bench/crawl/requirements.txt")?;
    let folder = data_folder()?;
    let (recipe, written) = (folder.path().join("recipe.yml"), folder.path().join("erp.json"));
    let source = json!({ "sqlalchemy_uri": database.url("erp").replacen("postgres", "postgresql+psycopg2", 1),
        "host_port": format!("127.0.0.1:{}", database.port()), "database": "erp" });
    let pipeline = json!({ "source": { "type": "postgres", "config": source },
        "sink": { "type": "file", "config": { "filename": written } } });
    fs::write(&recipe, pipeline.to_string())?;
    let mut command = Command::new(programs.join("datahub"));
    command
        .args(["ingest", "run", "--no-default-report", "--no-progress", "--config"])
        .arg(&recipe);
    command.env("DATAHUB_TELEMETRY_ENABLED", "false").env("HOME", folder.path());
    let start = Instant::now();
    process::output(&mut command)?;
    let time = start.elapsed();
    let schemas = fs::read_to_string(written)?.matches(r#""aspectName": "schemaMetadata""#).count();
    ensure!(schemas >= TABLES, "DataHub wrote only {schemas} schemas");
    Ok(time)
}

pub fn run(seed: u64) -> Result<()> {
    let (workerd, cairn) = (edge::prepare()?, build::cairn()?);
    let database =
        Postgres::start().context("this benchmark needs PostgreSQL's server programs")?;
    database.sql("postgres", "CREATE DATABASE erp");
    let mut rng = Rng::with_seed(seed);
    (0..TABLES / TABLES_A_SCHEMA).for_each(|n| drop(database.sql("erp", &schema_sql(n, &mut rng))));
    database.sql("erp", "ANALYZE");
    eprintln!("DataHub: ingesting");
    let peer = datahub(&database)?.as_secs_f64();
    let titles =
        ["", "first crawl (s)", "against DataHub", "unchanged (s)", "command's memory (MB)"];
    let peer_row = vec![
        "DataHub, to a file".to_owned(),
        format!("{peer:.1}"),
        String::new(),
        String::new(),
        String::new(),
    ];
    let mut rows = vec![titles.map(str::to_owned).to_vec(), peer_row];
    for (name, is_edge) in [("cairn serve", false), ("edge", true)] {
        let data = data_folder()?;
        let catalog = match is_edge {
            true => Catalog::edge(&workerd, data.path(), Mode::Keyword)?,
            false => Catalog::serve(&cairn, data.path(), Mode::Keyword)?,
        };
        let first = ingest(&cairn, &catalog, &database.url("erp"))?;
        ensure!(searchable_tables(&catalog)? == TABLES, "not every table can be found");
        let again = ingest(&cairn, &catalog, &database.url("erp"))?;
        ensure!(again.counts.unchanged == first.counts.added, "the second crawl changed something");
        let seconds = first.time.as_secs_f64();
        rows.push(vec![
            name.to_owned(),
            format!("{seconds:.2}"),
            TARGET.verdict(peer, Some(seconds)).unwrap_or_default(),
            format!("{:.2}", again.time.as_secs_f64()),
            first.peak_bytes.map(|bytes| format!("{:.0}", bytes as f64 / 1e6)).unwrap_or_default(),
        ]);
    }
    print_table(&rows);
    Ok(())
}
