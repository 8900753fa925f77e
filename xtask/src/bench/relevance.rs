//! How well search ranks the tables that labelled queries need, through the HTTP API.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use cairn_shared::id::EntryId;
use cairn_shared::search::{Mode, SearchPage, SearchRequest};
use clap::{Args, ValueEnum};
use fs_err as fs;
use serde::Deserialize;
use serde_json::{Value, json};

use super::catalog::{Catalog, data_folder};
use super::report::print_table;
use super::search::corpus::{Column, read_gzipped};
use crate::http::Connection;
use crate::{build, edge, project};

const TOP: usize = 10;

/// Each file of queries, with the nDCG that hybrid search must reach on its held-out half.
const FILES: [(&str, f64); 2] = [("questions", 0.77), ("short", 0.71)];

#[derive(Args)]
#[group(skip)]
pub struct Options {
    /// The tables and labelled queries, from the workspace's root
    #[arg(long, value_name = "DIR", default_value = "../shared/relevance")]
    sets: PathBuf,
    #[arg(long, value_enum, default_value_t = Host::Serve)]
    host: Host,
}

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    Serve,
    Edge,
}

#[derive(Deserialize)]
struct Table {
    system: String,
    path: Vec<String>,
    description: String,
    columns: Vec<Column>,
}

#[derive(Deserialize)]
struct Labelled {
    q: String,
    /// Paths of tables.
    relevant: Vec<Vec<String>>,
    set: String,
}

struct Judged {
    /// Weights were chosen on the even lines alone.
    is_held_out: bool,
    ndcg: f64,
    recall: f64,
    keyword_ndcg: f64,
}

pub fn run(options: &Options) -> Result<()> {
    let sets = project::root().join(&options.sets);
    let tables: Vec<Table> = read_gzipped(&sets.join("tables.jsonl.gz"))
        .context("the relevance sets are missing; name them with --sets")?;
    let data = data_folder()?;
    let catalog = match options.host {
        Host::Serve => Catalog::serve(&build::cairn()?, data.path(), Mode::Hybrid)?,
        Host::Edge => Catalog::edge(&edge::prepare()?, data.path(), Mode::Hybrid)?,
    };
    let start = Instant::now();
    catalog.import(&tables.iter().map(record).collect::<Result<Vec<_>>>()?)?;
    catalog.wait_for_vectors()?;
    let seconds = start.elapsed().as_secs_f64();
    println!("relevance: {} tables, loaded and embedded in {seconds:.1} s", tables.len());

    let heading =
        "queries|count|nDCG@10|tuning half|held-out half|Recall@10|keyword nDCG@10|target";
    let mut rows = vec![heading.split('|').map(str::to_owned).collect()];
    for (file, target) in FILES {
        let by_set = judge(&catalog, &sets.join(file).with_extension("jsonl"))?;
        rows.push(row(file, &Vec::from_iter(by_set.values().flatten()), Some(target)));
        for (set, judged) in by_set.iter().filter(|_| by_set.len() > 1) {
            rows.push(row(&format!("- {set}"), &Vec::from_iter(judged), None));
        }
    }
    print_table(&rows);
    Ok(())
}

fn record(table: &Table) -> Result<Value> {
    let Table { system, path, description, columns } = table;
    let id = EntryId::new(system, path.clone())?;
    Ok(json!({
        "kind": "entry", "source": "benchmark", "id": id, "type": "table",
        "description": description, "columns": columns,
    }))
}

/// Each query is sent as it stands, with no filter: a database among the hits counts as a miss.
fn judge(catalog: &Catalog, file: &Path) -> Result<BTreeMap<String, Vec<Judged>>> {
    let mut connection = Connection::open(catalog.address())?;
    let mut by_set = BTreeMap::<_, Vec<_>>::new();
    for (number, line) in (1..).zip(fs::read_to_string(file)?.lines()) {
        let Labelled { q, relevant, set } = serde_json::from_str(line)?;
        let mut found = |mode| -> Result<Vec<bool>> {
            let search =
                SearchRequest { q: q.clone(), mode, limit: Some(TOP), ..Default::default() };
            let answer = connection.send(&catalog.search(&catalog.admin_token, &search));
            let page: SearchPage = serde_json::from_slice(&answer.with_context(|| q.clone())?)?;
            let is_relevant = |id: &EntryId| relevant.iter().any(|path| path == id.segments());
            Ok(page.hits.iter().map(|hit| is_relevant(&hit.id)).collect())
        };
        let hybrid = found(Mode::Hybrid)?;
        by_set.entry(set).or_default().push(Judged {
            is_held_out: number % 2 == 1,
            ndcg: ndcg(&hybrid, relevant.len()),
            recall: hybrid.iter().filter(|&&hit| hit).count() as f64 / relevant.len() as f64,
            keyword_ndcg: ndcg(&found(Mode::Keyword)?, relevant.len()),
        });
    }
    Ok(by_set)
}

/// `hits` says of each hit, best first, whether it is relevant.
fn ndcg(hits: &[bool], relevant: usize) -> f64 {
    let gain = |index: usize| 1.0 / (index as f64 + 2.0).log2();
    let gained = (0..).zip(hits).filter(|(_, is_relevant)| **is_relevant);
    gained.fold(0.0, |sum, (index, _)| sum + gain(index))
        / (0..relevant.min(TOP)).map(gain).sum::<f64>()
}

fn row(name: &str, judged: &[&Judged], target: Option<f64>) -> Vec<String> {
    let mean = |figure: fn(&Judged) -> Option<f64>| {
        let figures: Vec<f64> = judged.iter().filter_map(|judged| figure(judged)).collect();
        figures.iter().sum::<f64>() / figures.len() as f64
    };
    let held_out = mean(|j| j.is_held_out.then_some(j.ndcg));
    let figures = [
        mean(|j| Some(j.ndcg)),
        mean(|j| (!j.is_held_out).then_some(j.ndcg)),
        held_out,
        mean(|j| Some(j.recall)),
        mean(|j| Some(j.keyword_ndcg)),
    ];
    let verdict =
        |least| format!("{least} held out: {}", if held_out >= least { "met" } else { "MISSED" });
    let mut row = vec![name.to_owned(), judged.len().to_string()];
    row.extend(figures.map(|figure| format!("{figure:.3}")));
    row.push(target.map(verdict).unwrap_or_default());
    row
}

#[cfg(test)]
mod tests {
    use super::ndcg;

    #[test]
    fn ndcg_is_the_share_of_the_best_possible_gain() {
        assert_eq!(ndcg(&[true, true, false], 2), 1.0);
        assert_eq!(ndcg(&[false, false, true], 1), 0.5);
        assert_eq!(ndcg(&[true; 10], 25), 1.0);
        assert_eq!(ndcg(&[], 3), 0.0);
    }
}
