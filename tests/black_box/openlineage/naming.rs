//! Which entries datasets are.

use super::*;
use crate::crawls::{Source, declare, found};

on_both_hosts!(
    datasets_are_the_entries_that_connectors_made,
    unknown_datasets_get_ids_that_keep_servers_apart,
    a_symlink_leads_to_the_entry_that_exists,
    a_hidden_spelling_has_no_say,
);

fn crawl(admin: &Caller, (name, place): (&str, &str), root: Value, ids: &[&str]) {
    let declaration = json!({ "name": name, "kind": "Test", "place": place, "root": root });
    admin.post("jobs/declare", &declaration).ok();
    let source = Source { admin: admin.clone(), name: name.to_owned() };
    source.crawl(&Vec::from_iter(ids.iter().map(|id| found(id, json!({})))));
}

fn written(server: &Server, sender: &Caller, job: usize, dataset: Value) -> String {
    let event = job_event(&format!("j{job}"), 1, ">");
    send(sender, &with(event, json!({ "outputs": [dataset] })));
    ends(&server.admin(), &format!("job:etl.j{job}"))[1].join(" ")
}

/// Each line is a namespace, a name and the id that they must give.
fn check(server: &Server, cases: &str) {
    for (job, case) in cases.trim().lines().enumerate() {
        let [namespace, name, id] = case.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        assert_eq!(written(server, &server.admin(), job, named(namespace, name)), id, "{case}");
    }
}

fn datasets_are_the_entries_that_connectors_made(host: Host) {
    let server = host.start();
    let (admin, erp) = (server.admin(), json!({ "id": "postgres:erp" }));
    let tables = ["postgres:erp.Sales.OrderItems", "postgres:erp.public.`order.v2`"];
    crawl(&admin, ("erp", "postgres://localhost:5432/erp"), erp.clone(), &tables);
    crawl(&admin, ("old", "postgres://db:5433/erp"), erp, &["postgres:erp-2.public.t"]);
    let shop = json!({ "id": "mysql:web" });
    crawl(&admin, ("web", "mysql://db:3306/shop"), shop, &["mysql:web.carts"]);
    let files = json!({ "name": "files" });
    crawl(&admin, ("lake", "/srv/data"), files.clone(), &["files:lake.sub.orders"]);
    crawl(&admin, ("one", "/srv/people.csv"), files, &["files:one.people"]);
    let others = "bigquery:p.d.`events_*` bigquery:p.d.Sales s3:b.sales s3:b.exports.orders \
                  s3:b.`x.parquet` gcs:b.b pubsub:p.orders pubsub:p.orders.sink snowflake:DB.S.T";
    crawl(&admin, ("rest", "rest"), Value::Null, &Vec::from_iter(others.split_whitespace()));
    let before = admin.found("type=table");
    check(
        &server,
        r"
        postgres://127.0.0.1 erp.Sales.OrderItems postgres:erp.Sales.OrderItems
        postgresql://ana:secret@[::1]:5432 erp.sales.orderitems postgres:erp.Sales.OrderItems
        postgres://localhost:5432 erp.public.order\.v2 postgres:erp.public.`order.v2`
        postgres://DB:5433 erp.public.t postgres:erp-2.public.t
        postgres://db:5433/erp public.t postgres:erp-2.public.t
        mysql://db shop.carts mysql:web.carts
        file /srv/data/sub/orders.csv.gz files:lake.sub.orders
        file /srv/people.csv files:one.people
        bigquery p.d.events_20240101 bigquery:p.d.`events_*`
        bigquery p.d.events_2024* bigquery:p.d.`events_*`
        bigquery p:d.Sales$20240101 bigquery:p.d.Sales
        s3a://b /sales/year=2024/part-0001.snappy.parquet s3:b.sales
        s3://b sales/2024/05/data.csv s3:b.sales
        s3://b sales/ s3:b.sales
        s3://b exports/orders_2024.csv s3:b.exports.orders
        s3://b x.parquet s3:b.`x.parquet`
        gs://b / gcs:b.b
        pubsub topic:p:orders pubsub:p.orders
        pubsub subscription:p:sink pubsub:p.orders.sink
        snowflake://org-one db.s.t snowflake:DB.S.T
        ",
    );
    assert_eq!(admin.found("type=table"), before);
    let new = named("postgres://localhost", "erp.sales.New");
    assert_eq!(written(&server, &admin, 99, new), "postgres:erp.Sales.New");
}

fn unknown_datasets_get_ids_that_keep_servers_apart(host: Host) {
    let server = host.start();
    let erp = json!({ "id": "postgres:erp" });
    crawl(&server.admin(), ("erp", "postgres://db:5432/erp"), erp, &["postgres:erp.s.t"]);
    check(
        &server,
        r"
        postgres://other:5432 erp.s.t postgres:`erp@other:5432`.s.t
        postgres://one crm.s.t postgres:crm.s.t
        postgres://two crm.s.t postgres:`crm@two:5432`.s.t
        postgres://one:5432 crm.s.u postgres:crm.s.u
        snowflake://org-one DB.S.T snowflake:DB.S.T
        snowflake://org-two DB.S.T snowflake:`DB@org-two`.S.T
        bigquery p.d.Sales bigquery:p.d.Sales
        bigquery p.d.sales bigquery:p.d.sales
        bigquery p.d.log_20240101 bigquery:p.d.log_20240101
        bigquery example.com:p.d.t bigquery:`example.com:p`.d.t
        kafka://broker orders.v1 kafka:`broker:9092`.`orders.v1`
        pubsub subscription:p:sink pubsub:p.`subscription:sink`
        gs://b raw/people.csv gcs:b.raw.people
        s3://b raw/day=1/a.csv s3:b.raw
        s3://b raw/table1.csv s3:b.raw.table1
        file /tmp/out file:localhost.tmp.out
        file://nas /tmp/out file:nas.tmp.out
        hdfs://node:8020 /tmp/out hdfs:`node:8020`.tmp.out
        food public.menus openlineage:food.public.menus
        glossary://retail net openlineage:`glossary://retail`.net
        db2://ana:secret@host:1?key=2 a.b openlineage:`db2://host:1`.a.b
        ",
    );
    declare(&server.admin(), "openlineage").refused(400);
}

fn linked(links: &[Value]) -> Value {
    with_facets(named("s3://b", "store/t"), json!({ "symlinks": { "identifiers": links } }))
}

fn a_symlink_leads_to_the_entry_that_exists(host: Host) {
    let server = shop(host);
    let (admin, sam) = (server.admin(), server.user("sam"));
    assert_eq!(written(&server, &admin, 1, linked(&[dataset("none")])), "s3:b.store.t");
    let links = ["none", "hr.staff.pay_bands", "sales"].map(dataset);
    assert_eq!(written(&server, &admin, 2, linked(&links)), "bigquery:hr.staff.pay_bands");
    assert_eq!(written(&server, &sam, 3, linked(&links)), id("sales"));
}

fn a_hidden_spelling_has_no_say(host: Host) {
    let server = host.start_with(&[
        user("sam"),
        table("postgres:erp.Sales.Items", json!({})),
        table("postgres:erp.SALES.ITEMS", json!({})),
        grant("user:sam", "steward", "postgres:erp.Sales"),
    ]);
    let items = || named("postgres://db", "erp.sales.items");
    assert_eq!(written(&server, &server.user("sam"), 1, items()), "postgres:erp.Sales.Items");
    assert_eq!(written(&server, &server.admin(), 2, items()), "postgres:erp.sales.items");
}
