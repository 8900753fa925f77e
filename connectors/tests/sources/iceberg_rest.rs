//! Another Iceberg REST catalog, played by a stand-in.

use std::collections::BTreeMap;

use anyhow::Result;
use cairn_connectors::Config;
use cairn_shared::crawled::Listed;
use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::emulators::environment;
use crate::support::{Crawl, at, corpus};
use crate::table_formats::iceberg_metadata;

const CLIENT: &[(&str, &str)] =
    &[("ICEBERG_CLIENT_ID", "cairn"), ("ICEBERG_CLIENT_SECRET", "s3cr&t")];

/// The answers, by path and query.
fn catalog() -> BTreeMap<String, Value> {
    let members = |names: &[&str], next: Option<&str>| {
        let all: Vec<_> =
            names.iter().map(|name| json!({"namespace": ["x"], "name": name})).collect();
        json!({"identifiers": all, "next-page-token": next})
    };
    let table = json!({"metadata": iceberg_metadata("id")});
    let schema = json!({"type": "struct", "schema-id": 0, "fields": []});
    let sql = json!({"type": "sql", "sql": "select 1", "dialect": "spark"});
    let version = json!({
        "version-id": 1, "schema-id": 0, "timestamp-ms": 1, "summary": {},
        "default-namespace": [], "representations": [sql],
    });
    let view = json!({"metadata-location": "m", "metadata": {
        "view-uuid": "u", "format-version": 1, "location": "file:///srv/v", "schemas": [schema],
        "current-version-id": 1, "versions": [version], "version-log": [],
    }});
    let below_namespaces = [
        ("?pageToken=", json!({"namespaces": [["shop"]], "next-page-token": "a+b"})),
        ("?pageToken=a%2Bb", json!({"namespaces": [["shut"]]})),
        ("?parent=shop&pageToken=", json!({"namespaces": [["shop", "eu west"]]})),
        ("?parent=shop%1Feu%20west&pageToken=", json!({"namespaces": []})),
        ("/shop", json!({"namespace": ["shop"], "properties": {"comment": "The shop"}})),
        ("/shop/tables?pageToken=", members(&["sales"], Some("2"))),
        ("/shop/tables?pageToken=2", members(&["private"], None)),
        ("/shop/tables/sales", table.clone()),
        ("/shop/views?pageToken=", members(&["best"], None)),
        ("/shop/views/best", view),
        ("/shop%1Feu%20west", json!({"namespace": ["shop", "eu west"]})),
        ("/shop%1Feu%20west/tables?pageToken=", members(&["a/b"], None)),
        ("/shop%1Feu%20west/tables/a%2Fb", table),
        ("/shop%1Feu%20west/views?pageToken=", members(&[], None)),
    ];
    let config = json!({"defaults": {"prefix": "other"}, "overrides": {"prefix": "main"}});
    let all = below_namespaces.map(|(rest, answer)| (format!("/v1/main/namespaces{rest}"), answer));
    all.into_iter().chain([("/v1/config?warehouse=lake".to_owned(), config)]).collect()
}

/// Its first token expires after two calls.
fn serve(server: &Server, answers: &BTreeMap<String, Value>) {
    let mut granted = 0;
    for (call, mut request) in server.incoming_requests().enumerate() {
        let body = std::io::read_to_string(request.as_reader()).unwrap();
        let header = request.headers().iter().find(|header| header.field.equiv("authorization"));
        let token = header.map(|header| header.value.to_string()).unwrap_or_default();
        let is_valid = token == "Bearer token-2" || token == "Bearer token-1" && call < 3;
        let refusal = |code, message: &str| (code, json!({"error": {"message": message}}));
        let form =
            "grant_type=client_credentials&client_id=cairn&client_secret=s3cr%26t&scope=catalog";
        let (status, answer) = match request.url().strip_prefix("/api").unwrap_or_default() {
            "/v1/oauth/tokens" if body == form => {
                granted += 1;
                (200, json!({"access_token": format!("token-{granted}"), "token_type": "bearer"}))
            }
            _ if !is_valid => refusal(401, &format!("{token} is not valid")),
            url => {
                answers.get(url).map_or(refusal(403, "not for you"), |found| (200, found.clone()))
            }
        };
        request
            .respond(Response::from_string(answer.to_string()).with_status_code(status))
            .unwrap();
    }
}

fn crawl(answers: &BTreeMap<String, Value>, env: &[(&str, &str)], only: &[&str]) -> Result<Crawl> {
    let server = Server::http("127.0.0.1:0").unwrap();
    let config = Config {
        env: environment(env),
        only: only.iter().map(ToString::to_string).collect(),
        options: [("warehouse".to_owned(), json!("lake"))].into(),
        ..at(format!("iceberg+http://{}/api/", server.server_addr()))
    };
    std::thread::scope(|scope| {
        scope.spawn(|| serve(&server, answers));
        let crawl = std::panic::catch_unwind(|| Crawl::of(&config));
        server.unblock();
        crawl.unwrap()
    })
}

#[test]
fn namespaces_tables_and_views_come_across_pages_and_tokens() {
    let crawl = crawl(&catalog(), CLIENT, &[]).unwrap();
    let ids =
        ["", ".shop", ".shop.best", ".shop.sales", ".shop.`eu west`", ".shop.`eu west`.`a/b`"];
    assert_eq!(crawl.ids(), ids.map(|id| format!("iceberg:lake{id}")));
    assert_eq!(crawl.listed, Some(Listed::Everything));
    assert_eq!(crawl.get("iceberg:lake.shop").entry.description.value().unwrap(), "The shop");
    let (sales, best) = ("iceberg:lake.shop.sales", "iceberg:lake.shop.best");
    assert_eq!((&*crawl.outline(sales), crawl.row_count(sales)), ("id int", Some(7)));
    assert_eq!(
        (crawl.fact(sales, "Stored at"), crawl.fact(best, "Stored at")),
        (Some("s3://lake/t"), None)
    );
    assert_eq!(crawl.get(best).details.sql.as_deref(), Some("select 1"));
    assert_eq!(crawl.problems.len(), 2, "{:?}", crawl.problems);
    assert_eq!(crawl.problem_at("shut").1, "iceberg:lake.shut");
    let (cause, spares) = crawl.problem_at("shop.private");
    assert_eq!((cause.ends_with("not for you"), &*spares), (true, "iceberg:lake.shop.private"));
}

#[test]
fn only_the_stated_endpoints_and_wanted_namespaces_are_used() {
    let mut answers = catalog();
    let config = answers.get_mut("/v1/config?warehouse=lake").unwrap();
    config["endpoints"] = json!(["GET /v1/{prefix}/namespaces/{namespace}/tables"]);
    let crawl = crawl(&answers, &[("ICEBERG_TOKEN", "token-2")], &["shop"]).unwrap();
    assert_eq!((crawl.ids_of_type("table").len(), crawl.ids_of_type("view").len()), (2, 0));
    assert_eq!(crawl.listed, Some(Listed::Within(vec!["iceberg:lake.shop".parse().unwrap()])));
}

#[test]
fn a_listing_that_is_not_whole_fails_the_crawl() {
    let error = crawl(&catalog(), &[("ICEBERG_TOKEN", "hunter2")], &[]).unwrap_err();
    assert!(format!("{error:#}").ends_with("401 Unauthorized: Bearer … is not valid"), "{error:#}");

    let mut answers = catalog();
    answers.get_mut("/v1/main/namespaces?pageToken=a%2Bb").unwrap()["next-page-token"] =
        json!("a+b");
    assert!(format!("{:#}", crawl(&answers, CLIENT, &[]).unwrap_err()).contains("the same page"));

    let error = cairn_connectors::open(&at("iceberg+http://me:hunter2@127.0.0.1")).err().unwrap();
    assert!(error.to_string().starts_with("give credentials as"));
}

/// Required keys are there, and no key is unknown, at each level that has `properties`.
fn assert_conforms(spec: &Value, schema: &Value, value: &Value) {
    if let Some(pointer) = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#')) {
        return assert_conforms(spec, spec.pointer(pointer).unwrap(), value);
    }
    if let Some(body) = schema.pointer("/content/application~1json/schema") {
        return assert_conforms(spec, body, value);
    }
    for item in value.as_array().into_iter().flatten() {
        assert_conforms(spec, &schema["items"], item);
    }
    for key in schema["required"].as_array().into_iter().flatten() {
        assert!(value.get(key.as_str().unwrap()).is_some(), "{value} lacks {key}");
    }
    let Some(known) = schema["properties"].as_object() else { return };
    for (key, inner) in value.as_object().unwrap() {
        assert!(known.contains_key(key) || schema.get("additionalProperties").is_some(), "{key}");
        assert_conforms(spec, &schema["properties"][key], inner);
    }
}

#[test]
fn the_stand_in_follows_the_specification() {
    let Some(folder) = corpus("iceberg") else { return };
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let spec: Value = serde_saphyr::from_str(&read("rest-catalog-open-api.yaml")).unwrap();
    let mut answers = catalog();
    for (url, answer) in &answers {
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let fits = |template: &str| {
            template.split('/').count() == path.split('/').count()
                && template
                    .split('/')
                    .zip(path.split('/'))
                    .all(|(a, b)| a == b || a.starts_with('{'))
        };
        let mut paths = spec["paths"].as_object().unwrap().iter();
        let call = &paths.find(|(template, _)| fits(template)).unwrap().1["get"];
        for (name, _) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            let named = |parameter: &Value| {
                let target =
                    parameter["$ref"].as_str().and_then(|t| spec.pointer(t.strip_prefix('#')?));
                target.unwrap_or(parameter)["name"] == name
            };
            assert!(call["parameters"].as_array().unwrap().iter().any(named), "{url}");
        }
        assert_conforms(&spec, &call["responses"]["200"], answer);
    }

    let recorded = serde_json::from_str(&read("rest/load_table_response.json")).unwrap();
    answers.insert("/v1/main/namespaces/shop/tables/sales".to_owned(), recorded);
    let (crawl, id) = (crawl(&answers, CLIENT, &[]).unwrap(), "iceberg:lake.shop.sales");
    assert_eq!(crawl.outline(id), "id int, data string");
    assert_eq!(crawl.get(id).details.figures.snapshots[0].id, "3497810964824022504");
}
