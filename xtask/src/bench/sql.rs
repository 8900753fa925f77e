//! Column lineage of compiled dbt models, beside sqlglot's.

mod models;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cairn_sql::{Columns, Dialect, Field, Table};
use clap::Args;
use fs_err as fs;
use serde::Deserialize;

use self::models::{Model, Relation};
use super::report::{Target, print_table};
use crate::process::output;
use crate::{project, tools};

const FOLDER: &str = "xtask/src/bench/sql";
const EXPLAINED: &str = include_str!("sql/disagreements.txt");
/// The fastest round counts.
const ROUNDS: usize = 5;
const AGREEMENT: Target = Target::AtLeast(0.98);
const SPEED: Target = Target::AtLeast(20.0);

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// A folder of artifacts for each dbt project, from the workspace's root
    #[arg(long, value_name = "DIR", default_value = "../shared/corpus/dbt")]
    dbt: PathBuf,
}

/// What feeds each column of a model, in lower case.
type Feeds = BTreeMap<String, BTreeSet<String>>;

#[derive(Deserialize)]
struct Run {
    seconds: f64,
    models: Vec<Feeds>,
}

pub fn run(options: &Options) -> Result<()> {
    let models = models::read(&project::root().join(&options.dbt))
        .context("the dbt projects are missing; name them with --dbt")?;
    let (ours, theirs) = (cairn(&models), sqlglot(&models)?);
    let (mut columns, mut fed, mut differing, mut unexplained) = (0, 0, 0, 0);
    for ((model, ours), theirs) in models.iter().zip(&ours.models).zip(&theirs.models) {
        for column in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
            let [ours, theirs] =
                [ours, theirs].map(|it| it.get(column).cloned().unwrap_or_default());
            columns += 1;
            fed += usize::from(!ours.is_empty() || !theirs.is_empty());
            differing += usize::from(ours != theirs);
            if ours != theirs && !is_explained(&model.id, column) {
                unexplained += 1;
                println!("{} {column}\n  Cairn:   {ours:?}\n  sqlglot: {theirs:?}", model.id);
            }
        }
    }
    println!("sql: {} models with {columns} columns, {fed} of them fed by a table", models.len());
    let agreeing = (fed - differing) as f64;
    let rate = |run: &Run| models.len() as f64 / run.seconds;
    let row = |name: &str, ours: f64, theirs: f64, target: Target| {
        let verdict = target.verdict(ours, Some(theirs)).unwrap_or_default();
        vec![name.to_owned(), format!("{ours:.0}"), format!("{theirs:.0}"), verdict]
    };
    print_table(&[
        ["figure", "Cairn", "against", "target"].map(str::to_owned).to_vec(),
        row("fed columns that agree, against all", agreeing, fed as f64, AGREEMENT),
        row("models a second, against sqlglot", rate(&ours), rate(&theirs), SPEED),
    ]);
    ensure!(unexplained == 0, "{unexplained} disagreements are not in {FOLDER}/disagreements.txt");
    Ok(())
}

fn is_explained(model: &str, column: &str) -> bool {
    let mut lines = EXPLAINED.lines().map(str::split_whitespace);
    lines.any(|mut words| words.next() == Some(model) && words.any(|word| word == column))
}

fn table(relation: &Relation) -> Table {
    let field = |name: &String| Field { name: name.clone(), fields: Vec::new() };
    Table { name: relation.name.clone(), fields: relation.columns.iter().map(field).collect() }
}

fn cairn(models: &[Model]) -> Run {
    let schemas =
        |model: &Model| (table(&model.target), Vec::from_iter(model.inputs.iter().map(table)));
    let schemas: Vec<_> = models.iter().map(schemas).collect();
    let (mut seconds, mut traced) = (f64::INFINITY, Vec::new());
    for _ in 0..ROUNDS {
        traced.clear();
        let start = Instant::now();
        traced.extend(models.iter().zip(&schemas).map(|(model, (target, inputs))| {
            cairn_sql::columns(&model.sql, Dialect::named(&model.dialect), target, inputs)
        }));
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    Run { seconds, models: models.iter().zip(traced).map(|(model, it)| feeds(model, it)).collect() }
}

/// sqlglot does not report the columns that only filter.
fn feeds(model: &Model, traced: Columns) -> Feeds {
    let mut feeds = Feeds::new();
    for link in traced.links {
        if let (Some(to), Some(input)) = (link.to, model.inputs.get(link.input)) {
            let from = format!("{}.{}", input.name.join("."), link.from);
            feeds.entry(to.to_lowercase()).or_default().insert(from.to_lowercase());
        }
    }
    feeds
}

fn sqlglot(models: &[Model]) -> Result<Run> {
    let programs = tools::python_environment("sqlglot", &format!("{FOLDER}/requirements.txt"))?;
    let work = tempfile::NamedTempFile::new()?;
    fs::write(work.path(), serde_json::to_vec(models)?)?;
    let mut peer = Command::new(programs.join("python"));
    peer.arg(project::root().join(FOLDER).join("peer.py")).arg(work.path()).arg(ROUNDS.to_string());
    Ok(serde_json::from_str(&output(&mut peer)?)?)
}
