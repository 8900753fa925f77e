//! The query syntax: Google's predicates and operators, and Cairn's own.

use crate::harness::*;

on_both_hosts!(each_predicate_finds_its_tables, facets_count_what_filters_keep);

fn catalog(host: Host) -> Server {
    let fields = json!([
        { "name": "contact", "type": "string" },
        { "name": "tier", "type": "enum", "values": ["GOLD", "SILVER"] },
        { "name": "days", "type": "int" },
        { "name": "pii", "type": "bool" },
        { "name": "checked", "type": "datetime" },
    ]);
    let orders = json!({
        "name": "Web purchases", "description": "All products sold", "location": "EU",
        "classification": "Internal", "terms": ["glossary:g.net"],
        "labels": { "layer": "gold", "cost_team": "retail-north" },
        "columns": [{ "name": "buyer", "fields": [{ "name": "email_address" }] }, { "name": "total" }],
        "aspects": { "care": {
            "contact": "Night desk", "tier": "GOLD", "days": 30, "pii": true,
            "checked": "2026-03-05T00:00:00Z",
        } },
        "created": "2025-06-01T00:00:00Z", "updated": "2026-03-15T10:30:00Z",
    });
    let stock = json!({
        "description": "prod levels", "location": "US", "labels": { "layer": "golden" },
        "columns": [{ "name": "total" }],
        "aspects": { "care": { "tier": "SILVER", "days": 7, "pii": false } },
        "created": "2026-01-01T00:00:00Z", "updated": "2026-02-28T23:59:59Z",
    });
    let people = json!({
        "type": "view", "labels": { "player": "one" },
        "columns": [{ "name": "email", "classification": "Restricted", "terms": ["glossary:g.pii"] }],
        "created": "2024-01-01T00:00:00Z", "updated": "2024-01-01T00:00:00Z",
    });
    host.start_with(&[
        json!({ "kind": "aspect_type", "id": "care", "fields": fields }),
        json!({ "kind": "user", "id": "ana@example.com", "name": "Ana Lindqvist" }),
        group("finance", json!([])),
        term("glossary:g.net", "Net sales", &["takings"]),
        term("glossary:g.pii", "Personal data", &[]),
        table("bigquery:shop.curated.orders", orders),
        table("bigquery:shop.raw.stock", stock),
        table("postgres:erp.public.people", people),
        grant("user:ana@example.com", "owner", "bigquery:shop.curated"),
        grant("group:finance", "owner", "postgres:erp.public.people"),
    ])
}

/// Each line is a query, and the last segments of the tables and views that it finds.
const CASES: &str = r#"
name:rder                                   -> orders
name=orders                                 -> orders
name=order                                  ->
displayname:purch                           -> orders
displayname:"web purchases"                 -> orders
column:mail                                 -> orders people
column=email                                -> people
column:(email|total)                        -> orders people stock
column:(email,total)                        -> orders
projectid:sho                               -> orders stock
parent:curated                              -> orders
description:prod                            -> stock
description:products                        -> orders
type=VIEW                                   -> people
system=bigquery                             -> orders stock
SYSTEM=Postgres                             -> people
location=eu                                 -> orders
fully_qualified_name:shop.raw               -> stock
fully_qualified_name=bigquery:shop.raw.stock -> stock
fully_qualified_name=bigquery:shop.raw      ->
label:layer                                 -> orders people stock
label=layer                                 -> orders stock
label.cost_team                             -> orders
label:layer:gold                            -> orders stock
label=layer:gold                            -> orders
label.layer=gold                            -> orders
labels.layer=golden                         -> stock
aspect:car                                  -> orders stock
aspect=care                                 -> orders stock
aspect=car                                  ->
has:care                                    -> orders stock
aspect:care.contact:night                   -> orders
aspect:care.contact="Night desk"            -> orders
aspect:care.contact=night                   ->
aspect:care.tier=SILVER                     -> stock
aspect:care.pii=true                        -> orders
aspect:care.days=7                          -> stock
aspect:care.days>7                          -> orders
aspect:care.days>=7                         -> orders stock
aspect:care.days=<7                         -> stock
aspect:care.days<100                        -> orders stock
aspect:care.checked>2026-03-01              -> orders
createtime:2025                             -> orders
createtime<2025                             -> people
updatetime:2026-03                          -> orders
updatetime:2026/03/15                       -> orders
updatetime<2026-03                          -> people stock
updatetime>2026-03                          -> orders
updatetime>2026-03-15T10:31:00              ->
updatetime>-36500d                          -> orders people stock
owner:ana                                   -> orders
owner:ana@example.com                       -> orders
owner:finance                               -> people
term:"net sales"                            -> orders
term:takings                                -> orders
term:glossary:g.pii                         -> people
classification=restricted                   -> people
classification:Unclassified                 -> stock
classification>=Internal                    -> orders people
night                                       -> orders
total email                                 -> orders
total AND email                             -> orders
stock OR people                             -> people stock
total -email                                -> stock
total NOT email                             -> stock
-system=bigquery                            -> people
-(stock OR people)                          -> orders
(stock OR people) column:total              -> stock
"products sold"                             -> orders
"sold products"                             ->
"#;

fn each_predicate_finds_its_tables(host: Host) {
    let server = catalog(host);
    let tables = |query: &str, mode: &str| {
        let path = format!("{}&mode={mode}&filter=type:table&filter=type:view", search_path(query));
        let ids = each(&server.admin().get(&path).ok()["hits"], "id");
        sorted(ids.iter().filter_map(|id| id.rsplit('.').next()).collect()).join(" ")
    };
    let mut wrong = Vec::new();
    for (query, expected) in CASES.trim().lines().map(|line| line.rsplit_once(" ->").unwrap()) {
        for mode in ["keyword", "hybrid"] {
            let found = tables(query.trim(), mode);
            wrong.extend(
                (found != expected.trim()).then(|| format!("{} ({mode}): {found}", query.trim())),
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(tables("stock or people", "keyword"), "people stock");
    assert_eq!(tables("total not email", "keyword"), "stock");
}

fn facets_count_what_filters_keep(host: Host) {
    let server = catalog(host);
    let search = |filters: &[&str]| {
        let filters = filters.iter().map(|filter| format!("&filter={}", encode(filter)));
        let path = search_path("column:(email|total)") + &String::from_iter(filters);
        server.admin().get(&path).ok()
    };
    let counts = |page: &Value, facet: &str| {
        let values = page["facets"][facet].as_array().unwrap().iter();
        sorted(
            values.map(|it| format!("{} {}", it["value"].as_str().unwrap(), it["count"])).collect(),
        )
    };
    let all = search(&[]);
    for (facet, expected) in [
        ("type", vec!["table 2", "view 1"]),
        ("system", vec!["bigquery 2", "postgres 1"]),
        ("classification", vec!["Internal 1", "Restricted 1", "Unclassified 1"]),
        ("owner", vec!["group:finance 1", "user:ana@example.com 1"]),
        (
            "labels",
            vec!["cost_team=retail-north 1", "layer=gold 1", "layer=golden 1", "player=one 1"],
        ),
        ("terms", vec!["glossary:g.net 1", "glossary:g.pii 1"]),
    ] {
        assert_eq!(counts(&all, facet), expected);
        for (value, count) in expected.iter().filter_map(|both| both.split_once(' ')) {
            assert_eq!(search(&[&format!("{facet}:{value}")])["total"].to_string(), count);
        }
    }
    let narrowed = search(&["type:table"]);
    assert_eq!(counts(&narrowed, "type"), ["table 2", "view 1"]);
    assert_eq!(counts(&narrowed, "system"), ["bigquery 2"]);
    assert_eq!(search(&["type:table", "type:view"])["total"], 3);
    assert_eq!(search(&["type:view", "system:bigquery"])["total"], 0);
}
