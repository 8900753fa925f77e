use cairn_shared::crawled::Listed;
use cairn_test_servers::{MariaDb, PASSWORD};
use mysql::prelude::Queryable;
use serde_json::json;

use crate::reading::{failure, problem_places, record, upstream, with_env};
use crate::support::{Crawl, at};

const SHOP: &str = "
    CREATE DATABASE shop; USE shop;
    CREATE TABLE customers (id int unsigned PRIMARY KEY, email varchar(80) UNIQUE COMMENT 'Écrire')
        COMMENT 'Who buys';
    CREATE TABLE `order.v2` (customer int unsigned, FOREIGN KEY (customer) REFERENCES customers (id));
    CREATE TABLE visits (day date, page text) PARTITION BY HASH (year(day)) PARTITIONS 3;
    CREATE VIEW buyers AS SELECT email FROM customers, `order.v2` WHERE id = customer;
    CREATE VIEW seen AS WITH days AS (SELECT day, count(*) n FROM visits GROUP BY day)
        SELECT n, day + INTERVAL 1 DAY AS next,
            group_concat(DISTINCT email ORDER BY id SEPARATOR ';') AS emails,
            cast(n AS char) AS text, convert(email USING latin1) AS narrow
        FROM days LEFT JOIN customers ON id = n WHERE NOT EXISTS (SELECT 1 FROM buyers);
    CREATE SEQUENCE numbers;
    CREATE TABLE gone (id int); CREATE VIEW broken AS SELECT id FROM gone; DROP TABLE gone;
";

#[test]
fn a_database_is_read_despite_a_broken_view_and_a_locked_table() {
    let Some(server) = MariaDb::start() else { return };
    server.sql("mysql", SHOP);
    let url = server.url("shop");
    let mut other = mysql::Conn::new(format!("{url}?prefer_socket=false").as_str()).unwrap();
    other.query_drop("LOCK TABLES customers WRITE").unwrap();

    let crawl = Crawl::of(&at(&url)).unwrap();
    let (customers, orders) = ("mysql:shop.customers", "mysql:shop.`order.v2`");
    assert_eq!(
        crawl.ids(),
        [
            "mysql:shop",
            "mysql:shop.buyers",
            customers,
            orders,
            "mysql:shop.seen",
            "mysql:shop.visits"
        ]
    );
    assert_eq!(crawl.listed, Some(Listed::Everything));
    let expected = json!({"id": customers, "type": "table", "description": "Who buys", "columns": [
        {"name": "id", "type": "int(10) unsigned", "mode": "REQUIRED", "labels": {"key": "primary"}},
        {"name": "email", "type": "varchar(80)", "description": "Écrire", "labels": {"key": "unique"}},
    ]});
    assert_eq!(record(crawl.get(customers)), expected);
    let references = json!({"references": "shop.customers.id"});
    assert_eq!(record(crawl.get(orders))["columns"][0]["labels"], references);
    let visits = crawl.get("mysql:shop.visits");
    assert_eq!(visits.details.figures.partitions, Some(3));
    assert_eq!(record(visits)["columns"][0]["labels"], json!({"partition": "hash"}));
    let buyers = crawl.get("mysql:shop.buyers");
    assert_eq!(upstream(buyers), [customers, orders]);
    let seen = crawl.get("mysql:shop.seen");
    let read = ["mysql:shop.buyers", customers, "mysql:shop.visits"];
    assert_eq!(upstream(seen), read, "{:?}", seen.details.sql);
    assert!(buyers.entry.description.is_absent() && buyers.details.sql.is_some());
    assert_eq!(problem_places(&crawl), ["broken"]);
    assert_eq!(crawl.problems[0].spares, Some("mysql:shop.broken".parse().unwrap()));
    assert!(crawl.problems[0].cause.contains("invalid table"), "{:?}", crawl.problems);

    assert!(failure(&at(format!("{url}?ssl-mode=REQUIRED"))).ends_with("it does not offer TLS"));
    assert!(failure(&at(server.url("nothing"))).ends_with("Unknown database 'nothing'"));
}

#[test]
fn credentials_and_certificates_are_taken_as_the_client_takes_them() {
    let Some(server) = MariaDb::start_with_tls() else { return };
    server.sql("mysql", "CREATE DATABASE shop; ALTER USER cairn REQUIRE SSL");
    let config = |host: &str, query: &str, password| {
        let url = format!("mysql://cairn@{host}:{}/shop?{query}", server.port());
        with_env(at(url), &[("MYSQL_PWD", password)])
    };
    let trusting = format!("ssl-ca={}", server.authority().display());
    for config in [
        config("127.0.0.1", "", PASSWORD),
        config("localhost", &trusting, PASSWORD),
        config("127.0.0.1", &format!("{trusting}&ssl-mode=VERIFY_CA"), PASSWORD),
        at(format!("mysql://root@/shop?socket={}", server.socket().display())),
    ] {
        assert_eq!(Crawl::of(&config).expect(&config.location).ids(), ["mysql:shop"]);
    }
    assert!(failure(&config("127.0.0.1", &trusting, PASSWORD)).contains("certificate"));
    assert!(failure(&config("127.0.0.1", "ssl-mode=DISABLED", PASSWORD)).contains("Access denied"));
    let error = failure(&config("127.0.0.1", "", "hunter2"));
    assert!(error.contains("Access denied") && !error.contains("hunter2"), "{error}");
}
