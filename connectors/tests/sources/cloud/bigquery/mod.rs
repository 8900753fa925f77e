//! BigQuery against a stand-in.

mod corpus;
mod entries;
mod lineage;
mod listing;
mod policies;
mod usage;

use serde_json::{Value, json};

use super::google_stand_in::Google;
use crate::support::Crawl;

const PROJECT: &str = "/bigquery/v2/projects/shop";

/// A project with these datasets, all empty, and no jobs.
fn shop(datasets: &[&str]) -> Google {
    let google = Google::start();
    let dataset = |name| json!({"datasetReference": {"projectId": "shop", "datasetId": name}});
    let listed: Vec<_> = datasets.iter().map(dataset).collect();
    google.serve_list(&format!("{PROJECT}/datasets"), "datasets", &listed);
    google.serve(&format!("{PROJECT}/jobs"), json!({}));
    for name in datasets {
        google.serve(&path(name), dataset(name));
        for kind in ["tables", "models", "routines"] {
            google.serve(&path(&format!("{name}/{kind}")), json!({}));
        }
    }
    google
}

fn path(below_datasets: &str) -> String {
    format!("{PROJECT}/datasets/{below_datasets}")
}

/// Sets the dataset's things of one kind: `table`, `model` or `routine`.
fn fill(google: &Google, dataset: &str, kind: &str, things: &[(&str, Value)]) {
    let (list, key) = (path(&format!("{dataset}/{kind}s")), format!("{kind}Reference"));
    let mut listed = Vec::new();
    for (name, resource) in things {
        let reference =
            json!({"projectId": "shop", "datasetId": dataset, format!("{kind}Id"): name});
        listed.push(json!({&key: reference}));
        let mut resource = resource.clone();
        if resource.get(&key).is_none() {
            resource[&key] = reference;
        }
        google.serve(&format!("{list}/{name}"), resource);
        google.serve(&format!("{list}/{name}/rowAccessPolicies"), json!({}));
    }
    google.serve_list(&list, &format!("{kind}s"), &listed);
}

/// A dataset `raw` with tables of no columns.
fn shop_with(tables: &[&str]) -> Google {
    let google = shop(&["raw"]);
    fill(&google, "raw", "table", &Vec::from_iter(tables.iter().map(|name| (*name, json!({})))));
    google
}

fn reference(table: &str) -> Value {
    json!({"projectId": "shop", "datasetId": "raw", "tableId": table})
}

fn crawl(google: &Google) -> Crawl {
    Crawl::of(&google.config("bigquery://shop")).unwrap()
}

fn crawl_with(google: &Google, option: &str, value: Value) -> Crawl {
    let mut config = google.config("bigquery://shop");
    config.options.insert(option.to_owned(), value);
    Crawl::of(&config).unwrap()
}

/// What each problem spares.
fn spared(crawl: &Crawl) -> Vec<String> {
    let spares = crawl.problems.iter().map(|problem| problem.spares.as_ref());
    spares.map(|id| id.map_or("nothing".into(), ToString::to_string)).collect()
}

fn facts(crawl: &Crawl, id: &str) -> Vec<String> {
    let facts = crawl.get(id).details.facts.iter();
    facts.map(|fact| format!("{}: {}", fact.name, fact.value)).collect()
}
