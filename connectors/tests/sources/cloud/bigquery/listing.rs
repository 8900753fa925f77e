//! What counts as listed, gone or spared.

use std::time::{Duration, Instant};

use cairn_shared::crawled::Listed;

use super::*;
use crate::cloud::google_stand_in::ALWAYS;

fn within(ids: &[&str]) -> Option<Listed> {
    Some(Listed::Within(ids.iter().map(|id| id.parse().unwrap()).collect()))
}

#[test]
fn every_page_is_read_at_the_allowed_pace() {
    let names: Vec<_> = (0..140).map(|n| format!("t{n:03}")).collect();
    let google = shop(&["a", "b", "raw"]);
    fill(&google, "raw", "table", &Vec::from_iter(names.iter().map(|n| (n.as_str(), json!({})))));
    let started = Instant::now();
    let crawl = crawl(&google);
    assert!(started.elapsed() > Duration::from_millis(1_400), "over 100 calls a second");
    let top = ["bigquery:shop", "bigquery:shop.a", "bigquery:shop.b", "bigquery:shop.raw"];
    let tables = names.iter().map(|name| format!("bigquery:shop.raw.{name}"));
    assert_eq!(crawl.ids(), top.map(String::from).into_iter().chain(tables).collect::<Vec<_>>());
    assert_eq!((crawl.listed, crawl.problems), (Some(Listed::Everything), vec![]));
}

#[test]
fn named_datasets_are_crawled_without_their_project() {
    let google = shop(&["a", "b"]);
    let by_address = Crawl::of(&google.config("bigquery://shop/b/")).unwrap();
    assert_eq!(by_address.ids(), ["bigquery:shop.b"]);
    assert_eq!(by_address.listed, within(&["bigquery:shop.b"]));

    let mut config = google.config("bigquery://shop");
    config.only = vec!["typo".into(), "a".into()];
    let by_only = Crawl::of(&config).unwrap();
    assert_eq!(by_only.ids(), ["bigquery:shop.a"]);
    assert_eq!(spared(&by_only), ["bigquery:shop.typo"]);
    assert!(google.calls_to(&format!("{PROJECT}/datasets")).is_empty());

    let error = Crawl::of(&google.config("bigquery://shop/typo")).unwrap_err();
    assert!(format!("{error:#}").starts_with("shop.typo cannot be read: the service answered 404"));
}

#[test]
fn a_wrong_address_or_option_is_refused() {
    let google = Google::start();
    let error = |config| format!("{:#}", cairn_connectors::open(&config).err().unwrap());
    assert!(error(google.config("bigquery://")).contains("bigquery://PROJECT"));
    assert!(!error(google.config("bigquery://me:hunter2@shop")).contains("hunter2"));
    assert!(error(google.config("bigquery://shop/raw/orders")).contains("dataset's name"));
    let mut config = google.config("bigquery://shop");
    config.options.insert("usage".into(), json!(false));
    assert!(error(config).contains("usage_days"));
}

#[test]
fn a_busy_service_is_asked_again_but_a_spent_quota_is_not() {
    let google = shop_with(&["busy", "fast", "spent"]);
    google.refuse(&path("raw/tables/busy"), 503, "backendError", 2);
    google.refuse(&path("raw/tables/fast"), 403, "rateLimitExceeded", 3);
    google.refuse(&path("raw/tables/spent"), 403, "quotaExceeded", ALWAYS);
    let crawl = crawl(&google);
    assert_eq!(crawl.ids()[2..], ["bigquery:shop.raw.busy", "bigquery:shop.raw.fast"]);
    assert_eq!(spared(&crawl), ["bigquery:shop.raw.spent"]);
    assert_eq!(google.calls_to(&path("raw/tables/spent")).len(), 1);
}

#[test]
fn what_is_unreadable_is_spared_and_what_vanished_is_gone() {
    let google = shop(&["closed", "dropped", "raw", "unlisted"]);
    fill(&google, "raw", "table", &["fine", "gone", "secret"].map(|name| (name, json!({}))));
    google.refuse(&path("closed"), 403, "accessDenied", ALWAYS);
    google.refuse(&path("dropped"), 404, "notFound", ALWAYS);
    google.refuse(&path("raw/routines"), 403, "accessDenied", ALWAYS);
    google.refuse(&path("raw/tables/gone"), 404, "notFound", ALWAYS);
    google.refuse(&path("raw/tables/secret"), 403, "accessDenied", ALWAYS);
    google.refuse(&path("unlisted/tables"), 403, "accessDenied", ALWAYS);
    let crawl = crawl(&google);
    let ids = |names: &[&str]| Vec::from_iter(names.iter().map(|n| format!("bigquery:shop.{n}")));
    assert_eq!(crawl.ids()[1..], ids(&["raw", "raw.fine", "unlisted"]));
    assert_eq!(spared(&crawl), ids(&["closed", "raw", "raw.secret", "unlisted"]));
    assert_eq!(
        crawl.problems[3].cause,
        "its tables cannot be listed: the service answered 403 Forbidden: accessDenied"
    );
}

#[test]
fn an_unreachable_location_leaves_the_listing_incomplete() {
    let google = shop(&["raw"]);
    let pages = vec![
        json!({"unreachable": ["europe-west5"]}),
        json!({"datasets": [{"datasetReference": {"datasetId": "raw"}}]}),
    ];
    google.serve_pages(&format!("{PROJECT}/datasets"), pages);
    let crawl = crawl(&google);
    assert_eq!(crawl.listed, within(&["bigquery:shop.raw"]));
    assert_eq!(spared(&crawl), ["bigquery:shop"]);
    assert!(crawl.problems[0].cause.contains("europe-west5"));
}

#[test]
fn a_crawl_ends_when_the_service_is_down_or_the_token_is_wrong() {
    let names: Vec<_> = (0..40).map(|n| format!("t{n}")).collect();
    let google = shop_with(&Vec::from_iter(names.iter().map(String::as_str)));
    for name in &names {
        google.refuse(&path(&format!("raw/tables/{name}")), 500, "internalError", ALWAYS);
    }
    let mut config = google.config("bigquery://shop");
    assert!(Crawl::of(&config).unwrap_err().to_string().starts_with("BigQuery kept failing"));

    config.env.insert("GOOGLE_OAUTH_ACCESS_TOKEN".into(), "hunter2".into());
    let error = format!("{:#}", Crawl::of(&config).unwrap_err());
    assert!(error.contains("401") && !error.contains("hunter2"), "{error}");
}

#[test]
fn date_shards_are_one_entry_beside_a_table_of_their_name() {
    let google = shop(&["raw"]);
    let shard = |column: &str| {
        let schema = json!({"fields": [{"name": column, "type": "DATE"}]});
        json!({"schema": schema, "numRows": "5", "expirationTime": "1800000000000"})
    };
    let tables = [
        ("events_20240102", shard("new")),
        ("events_20240103", shard("vanished")),
        ("events_20231231", shard("old")),
        ("events", shard("real")),
        ("once20240101", shard("only")),
        ("order_12345678", shard("no_date")),
    ];
    fill(&google, "raw", "table", &tables);
    google.refuse(&path("raw/tables/events_20240103"), 404, "notFound", ALWAYS);
    let crawl = crawl(&google);
    let names = ["events", "`events_*`", "`once*`", "order_12345678"];
    assert_eq!(crawl.ids()[2..], names.map(|name| format!("bigquery:shop.raw.{name}")));

    let folded = "bigquery:shop.raw.`events_*`";
    assert_eq!(crawl.columns(folded), ["new DATE"]);
    assert_eq!(facts(&crawl, folded), ["Date shards: events_YYYYMMDD"]);
    let figures = &crawl.get(folded).details.figures;
    assert_eq!((figures.partitions, figures.rows), (Some(2), None));
    assert!(google.calls_to(&path("raw/tables/events_20231231")).is_empty());
}
