use std::fs;
use std::path::Path;

use cairn_connectors::open;
use cairn_shared::crawled::{SourceTest, TestOutcome};
use cairn_shared::record::ColumnRecord;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::reading::{count_of_type, failure, record, upstream, with_option};
use crate::support::{Crawl, at, corpus};

fn tests(crawl: &Crawl) -> impl Iterator<Item = &SourceTest> {
    crawl.found.iter().flat_map(|found| &found.details.figures.tests)
}

#[test]
fn public_projects_load_with_their_known_counts() {
    let Some(folder) = corpus("dbt") else { return };
    // Models, ephemeral ones, sources, seeds, edges; tests that passed, failed, broke, did not run.
    for (project, name, nodes, outcomes) in [
        // Two more of its tests are on a disabled model.
        ("shopify", "shopify_integration_tests", [91, 11, 34, 34, 145], [0, 0, 0, 98]),
        ("stripe", "my_new_project", [53, 0, 21, 0, 84], [0, 0, 0, 45]),
        // The one failure in its results is of a test that its manifest does not have.
        ("jaffle-shop", "jaffle_shop", [5, 0, 0, 3, 8], [21, 0, 2, 1]),
        ("jira-source", "jira_source_integration_tests", [34, 0, 17, 21, 34], [0, 0, 0, 29]),
        ("failing-tests", "dbt_bigquery_test", [4, 0, 2, 0, 4], [10, 4, 0, 0]),
    ] {
        let config = at(folder.join(project));
        assert_eq!(open(&config).unwrap().about().name, format!("dbt-{name}"));
        let crawl = Crawl::of(&config).unwrap();
        assert_eq!(crawl.problems, []);
        let facts = || crawl.found.iter().flat_map(|found| &found.details.facts);
        let [models, sources, seeds] = ["dbt model", "dbt source", "dbt seed"]
            .map(|kind| facts().filter(|fact| fact.name == kind).count());
        let edges = crawl.found.iter().map(|found| found.upstream.len()).sum();
        assert_eq!(
            [models, count_of_type(&crawl, "model"), sources, seeds, edges],
            nodes,
            "{project}"
        );
        use TestOutcome::{Error, Failed, NotRun, Passed};
        let counted = [Passed, Failed, Error, NotRun]
            .map(|outcome| tests(&crawl).filter(|test| test.outcome == outcome).count());
        assert_eq!(counted, outcomes, "{project}");

        let typed = |column: &&ColumnRecord| !column.kind.is_absent();
        let columns = crawl.found.iter().flat_map(|it| &it.entry.columns).filter(typed).count();
        match project {
            "shopify" => assert_eq!(columns, 2305),
            "stripe" => assert_eq!(columns, 2195),
            "jaffle-shop" => assert_eq!(columns, 38),
            // Each of its sources is one of its seeds.
            "jira-source" => assert_eq!(crawl.found.len(), 55),
            _ => assert_eq!(columns, 0),
        }
    }
}

fn node(kind: &str, name: &str, more: Value) -> Value {
    let mut node =
        json!({"resource_type": kind, "name": name, "database": "erp", "schema": "sales"});
    node.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    node
}

fn write(project: &Path, name: &str, content: &Value) {
    fs::write(project.join("target").join(name), content.to_string()).unwrap();
}

fn project(adapter: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("target")).unwrap();
    fs::write(folder.path().join("dbt_project.yml"), "name: shop").unwrap();
    let exposure = |name, url| {
        let owner = json!({"name": "Ana", "email": null});
        node(
            "exposure",
            name,
            json!({"url": url, "owner": owner, "depends_on": {"nodes": ["m.orders"]}}),
        )
    };
    let manifest = json!({
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
            "adapter_type": adapter, "project_name": "shop"},
        "nodes": {
            "m.step": node("model", "step", json!({"config": {"materialized": "ephemeral"},
                "depends_on": {"nodes": ["source.raw"]}})),
            "m.orders": node("model", "orders_model", json!({"alias": "Orders", "description": "Sold\n",
                "tags": ["daily"], "compiled_code": "select 1", "depends_on": {"nodes": ["m.step"]},
                "config": {"meta": {"owner": "bo@example.com", "tier": 1, "deep": {"a": 1}}},
                "columns": {"id": {"name": "id", "description": "Its number", "tags": ["key"]},
                    "buyer.email": {"name": "buyer.email", "description": "Where to write"}}})),
            "m.odd": node("model", "odd", json!({"alias": "two\nlines"})),
            "seed.raw": node("seed", "raw", json!({"alias": "group", "description": ""})),
            "t.1": node("test", "related", json!({"column_name": "id",
                "test_metadata": {"kwargs": {"model": "{{ ref('orders_model') }}"}},
                "depends_on": {"nodes": ["m.orders", "seed.raw"]}})),
        },
        "sources": {"source.raw": node("source", "raw", json!({"identifier": "\"group\"",
            "description": "As it came"}))},
        "exposures": {
            "e.1": exposure("weekly", "https://shop.looker.example:443/dashboards/12?Day=today"),
            "e.2": exposure("other", "https://bi.example/dashboards/12"),
        },
    });
    write(folder.path(), "manifest.json", &manifest);
    folder
}

#[test]
fn nodes_become_the_entries_of_their_relations() {
    let project = project("postgres");
    let config = with_option(at(&project), "databases", json!({"erp": "erp-2"}));
    let crawl = Crawl::of(&config).unwrap();
    let (orders, group) = ("postgres:erp-2.sales.Orders", "postgres:erp-2.sales.group");
    let weekly = "looker:`shop.looker.example`.dashboards.12";
    assert_eq!(crawl.ids(), ["dbt:shop.exposures.other", "dbt:shop.step", weekly, orders, group]);
    let secondary: Vec<_> = crawl.found.iter().map(|found| found.entry.secondary).collect();
    assert_eq!(secondary, [false, false, true, true, true]);
    assert_eq!(crawl.problems[0].place, "m.odd");
    for (child, parent) in [(weekly, orders), (orders, "dbt:shop.step"), ("dbt:shop.step", group)] {
        assert_eq!(upstream(crawl.get(child)), [parent]);
    }
    assert_eq!(record(crawl.get(group))["description"], "As it came");
    let labels = json!({"daily": "", "owner": "bo@example.com", "tier": "1"});
    assert_eq!(record(crawl.get(orders))["labels"], labels);
    assert_eq!(crawl.columns(orders), ["buyer.email ", "id "]);
    assert_eq!(crawl.get(orders).details.suggested_owners, ["bo@example.com"]);
    assert_eq!(crawl.get(orders).details.sql.as_deref(), Some("select 1"));
    assert_eq!(crawl.get(weekly).details.suggested_owners, ["Ana"]);

    let crawl = Crawl::of(&with_option(config, "looker_hosts", json!(["bi.example"]))).unwrap();
    assert_eq!(upstream(crawl.get("looker:`bi.example`.dashboards.12")), [orders]);
}

#[test]
fn the_catalog_gives_the_spelling_and_the_types() {
    let project = project("bigquery");
    let column = |name, kind, index| json!({"name": name, "type": kind, "index": index});
    let relation = |name| {
        json!({"metadata": {"type": "VIEW", "database": "ERP", "schema": "SALES", "name": name},
            "columns": {"a": column("Buyer.Email", "STRING", 3), "b": column("Buyer", "STRUCT", 2),
                "c": column("ID", "INT64", 1)}})
    };
    let catalog =
        json!({"nodes": {"m.orders": relation("ORDERS"), "seed.raw": relation("OLD_NAME")}});
    write(project.path(), "catalog.json", &catalog);
    let crawl = Crawl::of(&at(&project)).unwrap();
    let orders = crawl.get("bigquery:ERP.SALES.ORDERS");
    let expected = json!([
        {"name": "ID", "type": "INT64", "description": "Its number", "labels": {"key": ""}},
        {"name": "Buyer", "type": "STRUCT",
            "fields": [{"name": "Email", "type": "STRING", "description": "Where to write"}]},
    ]);
    assert_eq!((&record(orders)["type"], &record(orders)["columns"]), (&json!("view"), &expected));
    assert_eq!(orders.details.figures.tests[0].column.as_deref(), Some("ID"));
    assert!(crawl.columns("bigquery:erp.sales.group").is_empty());
}

#[test]
fn only_a_run_of_the_tests_gives_outcomes_and_never_a_message() {
    let project = project("postgres");
    for (command, outcome, failures) in
        [("build", TestOutcome::Error, Some(2)), ("generate", TestOutcome::NotRun, None)]
    {
        let result =
            json!({"unique_id": "t.1", "status": "error", "failures": 2, "message": "4111"});
        let run = json!({"metadata": {}, "args": {"which": command}, "results": [result]});
        write(project.path(), "run_results.json", &run);
        let crawl = Crawl::of(&at(&project)).unwrap();
        let test = &crawl.get("postgres:erp.sales.Orders").details.figures.tests[0];
        assert_eq!((test.outcome, test.failures, tests(&crawl).count()), (outcome, failures, 1));
        assert!(!format!("{crawl:?}").contains("4111"));
    }
}

#[test]
fn a_project_is_one_source_by_any_path_and_says_what_it_lacks() {
    let project = project("postgres");
    let target = project.path().join("target").canonicalize().unwrap();
    for path in [project.path(), &target, &target.join("../target/manifest.json")] {
        let about = open(&at(path)).unwrap().about();
        assert_eq!((Path::new(&about.place), about.name.as_str()), (target.as_path(), "dbt-shop"));
    }
    fs::write(target.join("run_results.json"), "{").unwrap();
    assert!(Crawl::of(&at(&target)).unwrap().problems[1].place.ends_with("run_results.json"));
    fs::write(target.join("manifest.json"), "").unwrap();
    assert!(failure(&at(&target)).contains("manifest.json cannot be read"));
    fs::remove_dir_all(target).unwrap();
    assert!(failure(&at(&project)).contains("run `dbt docs generate`"));
}

#[test]
fn sql_that_the_manifest_lacks_comes_from_the_compiled_folder_alone() {
    let project = project("postgres");
    let (models, outside) =
        (project.path().join("target/compiled/shop/models"), project.path().join("x.sql"));
    fs::create_dir_all(&models).unwrap();
    fs::write(models.join("a.sql"), "select 2\n").unwrap();
    fs::write(&outside, "select 3").unwrap();
    let model = |name, path: &str, code: Option<&str>| {
        node(
            "model",
            name,
            json!({"package_name": "shop", "original_file_path": path, "compiled_code": code}),
        )
    };
    let nodes = json!({
        "a": model("a", "models/a.sql", None),
        "b": model("b", "models\\a.sql", None),
        "c": model("c", "models/a.sql", Some("select 1")),
        "d": model("d", "models/absent.sql", None),
        "e": model("e", "../../../x.sql", None),
        "f": model("f", outside.to_str().unwrap(), None),
    });
    write(
        project.path(),
        "manifest.json",
        &json!({"metadata": {"adapter_type": "postgres"}, "nodes": nodes}),
    );
    let crawl = Crawl::of(&at(&project)).unwrap();
    let sql: Vec<_> = crawl.found.iter().map(|found| found.details.sql.as_deref()).collect();
    assert_eq!(sql, [Some("select 2"), Some("select 2"), Some("select 1"), None, None, None]);
    assert_eq!(crawl.problems, []);
}
