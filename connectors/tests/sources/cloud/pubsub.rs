//! Pub/Sub against a stand-in.

use cairn_shared::crawled::Listed;
use serde_json::{Value, json};

use super::google_stand_in::{ALWAYS, Google};
use crate::support::Crawl;

const PROJECT: &str = "/v1/projects/shop";

fn topic(name: &str, schema: Option<&str>) -> Value {
    let mut topic = json!({"name": format!("projects/shop/topics/{name}")});
    if let Some(schema) = schema {
        topic["schemaSettings"] = json!({"schema": format!("projects/shop/schemas/{schema}")});
    }
    topic
}

fn subscription(name: &str, topic: &str, mut settings: Value) -> Value {
    settings["name"] = json!(format!("projects/shop/subscriptions/{name}"));
    settings["topic"] = json!(topic);
    settings
}

fn shop(topics: &[Value], subscriptions: &[Value]) -> Google {
    let google = Google::start();
    google.serve_list(&format!("{PROJECT}/topics"), "topics", topics);
    google.serve_list(&format!("{PROJECT}/subscriptions"), "subscriptions", subscriptions);
    google
}

fn crawl(google: &Google) -> Crawl {
    Crawl::of(&google.config("pubsub://shop")).unwrap()
}

fn with_protobuf(definition: &str) -> Crawl {
    let google = shop(&[topic("orders", Some("order"))], &[]);
    let schema = json!({"type": "PROTOCOL_BUFFER", "definition": definition});
    google.serve(&format!("{PROJECT}/schemas/order"), schema);
    crawl(&google)
}

#[test]
fn a_topic_s_avro_schema_gives_its_columns() {
    let (mut orders, mut pinned) = (topic("orders.v2", Some("order")), topic("old", Some("order")));
    orders["labels"] = json!({"team": "web"});
    orders["messageRetentionDuration"] = json!("604800s");
    pinned["schemaSettings"]["lastRevisionId"] = json!("ab12");
    let mut orphan = topic("orphan", None);
    orphan["schemaSettings"] = json!({"schema": "_deleted-schema_"});
    let google = shop(&[orders, topic("again", Some("order")), pinned, orphan], &[]);
    for (name, field) in [("order", "id"), ("order@ab12", "number")] {
        let fields = [json!({"name": field, "type": "string"})];
        let avro = json!({"type": "record", "name": "Order", "fields": fields}).to_string();
        google.serve(
            &format!("{PROJECT}/schemas/{name}"),
            json!({"type": "AVRO", "definition": avro}),
        );
    }

    let (crawl, orders) = (crawl(&google), "pubsub:shop.`orders.v2`");
    assert_eq!((&crawl.listed, &crawl.problems), (&Some(Listed::Everything), &vec![]));
    assert_eq!(crawl.get(orders).entry.columns[0].name, "id");
    assert_eq!(crawl.get("pubsub:shop.old").entry.columns[0].name, "number");
    assert_eq!(json!(crawl.get(orders).entry.labels), json!({"team": "web"}));
    assert_eq!(crawl.fact(orders, "Keeps messages for"), Some("7 days"));
    assert_eq!(crawl.fact("pubsub:shop.orphan", "Schema"), Some("deleted"));
    assert_eq!(google.calls_to(&format!("{PROJECT}/schemas/order")).len(), 1);
}

#[test]
fn protocol_buffers_give_nested_columns() {
    let crawl = with_protobuf(
        r#"syntax = "proto3";
        package shop.v1;
        message Order {
          enum State { NEW = 0; }
          message Line {
            sint64 cents = 1; // Before tax.
            repeated Line parts = 2;
          }
          // As on
          // the receipt.
          string id = 1;
          State state = 2;
          repeated Line lines = 3;
          map<string, bool> flags = 4;
          oneof origin { .shop.v1.Order copy_of = 5; }
        }"#,
    );
    assert_eq!(
        json!(crawl.get("pubsub:shop.orders").entry.columns),
        json!([
            {"name": "id", "type": "string", "description": "As on the receipt."},
            {"name": "state", "type": "State"},
            {"name": "lines", "type": "Line", "mode": "REPEATED", "fields": [
                {"name": "cents", "type": "sint64", "description": "Before tax."},
                {"name": "parts", "type": "Line", "mode": "REPEATED"},
            ]},
            {"name": "flags", "type": "FlagsEntry", "mode": "REPEATED", "fields": [
                {"name": "key", "type": "string"}, {"name": "value", "type": "bool"},
            ]},
            {"name": "copy_of", "type": "shop.v1.Order"},
        ])
    );
}

#[test]
fn deep_messages_are_cut_and_vast_or_broken_ones_are_a_problem() {
    let chain = |width: usize| {
        let fields = |n: usize| (1..=width).map(move |f| format!("M{} f{f} = {f};", n + 1));
        let message = |n| format!("message M{n} {{ {} }}", fields(n).collect::<String>());
        format!("syntax = \"proto3\"; {}", (0..20).map(message).collect::<String>())
    };
    let deep = with_protobuf(&chain(1));
    let top = deep.get("pubsub:shop.orders").entry.columns.first();
    assert_eq!(std::iter::successors(top, |column| column.fields.first()).count(), 15);

    for (definition, cause) in [(chain(4), "over 10000 fields"), ("message {".into(), "not valid")]
    {
        let crawl = with_protobuf(&definition);
        assert_eq!(crawl.ids(), ["pubsub:shop"]);
        assert_eq!(json!(crawl.problems[0].spares), "pubsub:shop.orders");
        assert!(crawl.problems[0].cause.contains(cause), "{:?}", crawl.problems);
    }
}

fn shop_with_subscriptions() -> Google {
    let orders = "projects/shop/topics/orders";
    let push = json!({"pushEndpoint": "https://me:hunter2@hooks.example/hunter2?token=hunter2"});
    let subscriptions = [
        subscription("orders", orders, json!({"bigqueryConfig": {"table": "shop:raw.orders"}})),
        subscription("hook", orders, json!({"pushConfig": push})),
        subscription("leads", "projects/crm/topics/leads", json!({"pushConfig": {}})),
        subscription(
            "stale",
            "_deleted-topic_",
            json!({"bigqueryConfig": {"table": "a.com:b.c.d"}}),
        ),
    ];
    shop(&[topic("orders", None), topic("leads", None)], &subscriptions)
}

#[test]
fn a_subscription_links_its_topic_to_its_table_and_shows_no_token() {
    let crawl = crawl(&shop_with_subscriptions());
    let edges = |id| json!([crawl.get(id).upstream, crawl.get(id).downstream]);
    assert_eq!(
        edges("pubsub:shop.orders.orders"),
        json!([["pubsub:shop.orders"], ["bigquery:shop.raw.orders"]])
    );
    assert_eq!(edges("pubsub:shop.`subscription:leads`"), json!([["pubsub:crm.leads"], []]));
    assert_eq!(edges("pubsub:shop.`subscription:stale`"), json!([[], ["bigquery:`a.com:b`.c.d"]]));
    assert_eq!(crawl.fact("pubsub:shop.`subscription:leads`", "Delivery"), Some("pull"));
    let hook = "pubsub:shop.orders.hook";
    assert_eq!(crawl.get(hook).entry.kind.value().unwrap(), "subscription");
    assert_eq!(crawl.fact(hook, "Delivery"), Some("push to https://hooks.example"));
    assert!(!json!(crawl.found).to_string().contains("hunter2"));
}

#[test]
fn only_the_named_topics_are_crawled() {
    let google = shop_with_subscriptions();
    let mut config = google.config("pubsub://shop");
    config.only = vec!["orders".into()];
    let (crawl, topic) = (Crawl::of(&config).unwrap(), "pubsub:shop.orders");
    assert_eq!(crawl.ids(), [topic, "pubsub:shop.orders.orders", "pubsub:shop.orders.hook"]);
    assert_eq!(crawl.listed, Some(Listed::Within(vec![topic.parse().unwrap()])));
}

#[test]
fn a_listing_that_fails_retires_nothing() {
    let google = shop_with_subscriptions();
    google.refuse(&format!("{PROJECT}/subscriptions"), 403, "forbidden", ALWAYS);
    let crawl = crawl(&google);
    assert_eq!((crawl.found.len(), json!(crawl.problems[0].spares)), (3, json!("pubsub:shop")));

    google.refuse(&format!("{PROJECT}/topics"), 403, "forbidden", ALWAYS);
    let error = Crawl::of(&google.config("pubsub://shop")).unwrap_err();
    assert_eq!(error.to_string(), "the topics of shop cannot be listed");
}
