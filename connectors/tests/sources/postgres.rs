use std::time::{Duration, Instant};

use cairn_connectors::Config;
use cairn_shared::crawled::Listed;
use cairn_test_servers::{PASSWORD, Postgres};
use serde_json::json;

use crate::reading::{count_of_type, failure, problem_places, record, upstream, with_env};
use crate::support::{Crawl, at};

const ERP: &str = r#"
    CREATE DATABASE erp; COMMENT ON DATABASE erp IS 'The back office';
    \c erp
    CREATE ROLE clerk; CREATE SCHEMA sales; COMMENT ON SCHEMA sales IS 'What was sold';
    CREATE TYPE mood AS ENUM ('glad');
    CREATE TABLE customers (id int PRIMARY KEY, gone int, "E-Mail" varchar(80) UNIQUE, moods mood[],
        a int, b int, UNIQUE (a, b));
    ALTER TABLE customers DROP gone, OWNER TO clerk;
    COMMENT ON TABLE customers IS 'Who buys'; COMMENT ON COLUMN customers."E-Mail" IS 'Écrire ici';
    CREATE TABLE sales."order.v2" (day date NOT NULL, customer int REFERENCES customers)
        PARTITION BY RANGE (day);
    CREATE TABLE sales.old PARTITION OF sales."order.v2" FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
    CREATE TABLE sales.new PARTITION OF sales."order.v2" DEFAULT PARTITION BY HASH (customer);
    CREATE TABLE sales.new_0 PARTITION OF sales.new FOR VALUES WITH (MODULUS 1, REMAINDER 0);
    INSERT INTO sales."order.v2" VALUES ('2019-01-01'), ('2021-01-01'), ('2022-01-01');
    ANALYZE sales.old, sales.new_0;
    CREATE VIEW sales.buyers AS SELECT id FROM customers JOIN sales.old ON customer = id;
    CREATE MATERIALIZED VIEW sales.total AS SELECT count(*) FROM sales.buyers;
    CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
    CREATE FOREIGN TABLE rates (rate numeric(10, 2)) SERVER nowhere;
    CREATE TABLE empty ();
"#;

#[test]
fn a_database_is_read_in_full_or_by_schema() {
    let Some(server) = Postgres::start() else { return };
    server.sql("postgres", ERP);
    let crawl = Crawl::of(&at(server.url("erp"))).unwrap();
    let (orders, buyers) = ("postgres:erp.sales.`order.v2`", "postgres:erp.sales.buyers");
    let found: Vec<_> = crawl.found.iter().map(record).collect();
    let found: Vec<_> =
        found.iter().map(|it| json!([it["id"], it["type"], it["description"]])).collect();
    let expected = json!([
        ["postgres:erp", "database", "The back office"],
        ["postgres:erp.public", "schema", "standard public schema"],
        ["postgres:erp.public.customers", "table", "Who buys"],
        ["postgres:erp.public.empty", "table", null],
        ["postgres:erp.public.rates", "external_table", null],
        ["postgres:erp.sales", "schema", "What was sold"],
        [buyers, "view", null],
        [orders, "table", null],
        ["postgres:erp.sales.total", "materialized_view", null],
    ]);
    assert_eq!(json!(found), expected);
    assert_eq!((&crawl.listed, crawl.problems.len()), (&Some(Listed::Everything), 0));

    let customers = crawl.get("postgres:erp.public.customers");
    let expected = json!([
        {"name": "id", "type": "integer", "mode": "REQUIRED", "labels": {"key": "primary"}},
        {"name": "E-Mail", "type": "character varying(80)", "description": "Écrire ici",
            "labels": {"key": "unique"}},
        {"name": "moods", "type": "public.mood[]"},
        {"name": "a", "type": "integer"},
        {"name": "b", "type": "integer"},
    ]);
    assert_eq!(record(customers)["columns"], expected);
    assert_eq!(customers.details.suggested_owners, ["clerk"]);
    assert_eq!(customers.details.figures.rows, None);

    let columns = &record(crawl.get(orders))["columns"];
    assert_eq!(columns[0]["labels"], json!({"partition": "range"}));
    assert_eq!(columns[1]["labels"], json!({"references": "public.customers.id"}));
    let figures = &crawl.get(orders).details.figures;
    assert_eq!(
        (figures.partitions, figures.rows, figures.rows_are_estimated),
        (Some(2), Some(3), true)
    );
    assert_eq!(upstream(crawl.get(buyers)), ["postgres:erp.public.customers", orders]);
    assert_eq!(upstream(crawl.get("postgres:erp.sales.total")), [buyers]);
    assert!(crawl.get(buyers).details.sql.as_ref().unwrap().contains("FROM public.customers"));

    let only = |schema: &str| Config { only: vec![schema.into()], ..at(server.url("erp")) };
    let part = Crawl::of(&only("sales")).unwrap();
    assert_eq!(part.found, crawl.found[5..]);
    assert_eq!(part.listed, Some(Listed::Within(vec!["postgres:erp.sales".parse().unwrap()])));
    assert!(failure(&only("Sales")).ends_with("it has no schema `Sales`"));

    let mut renamed = Crawl::default();
    cairn_connectors::open(&only("sales")).unwrap().crawl("erp-2", &mut renamed).unwrap();
    assert_eq!(
        upstream(renamed.get("postgres:erp-2.sales.total")),
        ["postgres:erp-2.sales.buyers"]
    );
}

#[test]
fn a_locked_table_or_an_impossible_name_does_not_stop_the_rest() {
    let Some(server) = Postgres::start() else { return };
    server.sql("postgres", &format!("{ERP} CREATE TABLE \"two\nlines\" (id int);"));
    let mut other = postgres::Client::connect(&server.url("erp"), postgres::NoTls).unwrap();
    other.batch_execute(r#"BEGIN; LOCK customers, sales."order.v2""#).unwrap();
    let start = Instant::now();
    let crawl = Crawl::of(&at(server.url("erp"))).unwrap();
    assert!(start.elapsed() < Duration::from_secs(20));
    assert_eq!(problem_places(&crawl), ["public.`two\\nlines`", "sales.buyers"]);
    assert_eq!(crawl.columns("postgres:erp.public.customers").len(), 5);
    assert_eq!(crawl.get("postgres:erp.sales.buyers").upstream.len(), 2);
    assert!(crawl.get("postgres:erp.sales.total").details.sql.is_some());
}

#[test]
fn more_views_than_are_defined_at_once_all_have_their_sql() {
    let Some(server) = Postgres::start() else { return };
    let make = "SELECT format('CREATE VIEW v%s AS SELECT %s', n, n) FROM generate_series(1, 450) n";
    server.sql("postgres", &format!("{make} \\gexec"));
    let crawl = Crawl::of(&at(server.url("postgres"))).unwrap();
    assert_eq!(count_of_type(&crawl, "view"), 450);
    assert_eq!(crawl.found.iter().filter(|found| found.details.sql.is_some()).count(), 450);
}

#[test]
fn a_view_that_reads_a_function_says_that_its_lineage_is_incomplete() {
    let Some(server) = Postgres::start() else { return };
    let make = "CREATE SCHEMA raw; CREATE TABLE raw.t (id int);
        CREATE FUNCTION raw.f() RETURNS SETOF int LANGUAGE sql AS 'SELECT id FROM raw.t';
        CREATE VIEW hidden AS SELECT * FROM raw.f(); CREATE VIEW plain AS SELECT abs(id) FROM raw.t;";
    server.sql("postgres", make);
    let crawl =
        Crawl::of(&Config { only: vec!["public".into()], ..at(server.url("postgres")) }).unwrap();
    let fact = |view: &str| crawl.fact(&format!("postgres:postgres.public.{view}"), "Lineage");
    assert_eq!(fact("hidden"), Some("reads the function raw.f, whose tables are not known"));
    assert_eq!(fact("plain"), None);
}

#[test]
fn credentials_come_from_the_usual_places() {
    let Some(server) = Postgres::start() else { return };
    server.sql("postgres", r"CREATE ROLE ana LOGIN PASSWORD 'a:b\c/?'");
    let (port, home) = (server.port(), tempfile::tempdir().unwrap());
    let passwords = format!("other:*:*:ana:wrong\r\n127.0.0.1:{port}:*:ana:a\\:b\\\\c/?\r\n");
    std::fs::write(home.path().join(".pgpass"), passwords).unwrap();
    let bare = at(format!("postgres://127.0.0.1:{port}/postgres"));
    let with = |name, value| with_env(bare.clone(), &[("PGUSER", "ana"), (name, value)]);
    let (file, socket) = (home.path().join(".pgpass"), server.socket_folder().display());
    for config in [
        with("PGPASSWORD", r"a:b\c/?"),
        with("HOME", home.path().to_str().unwrap()),
        with("PGPASSFILE", file.to_str().unwrap()),
        at(format!("postgres://ana:a:b%5Cc%2F%3F@127.0.0.1:{port}/postgres")),
        at(format!("postgres://ana@:{port}/postgres?host={socket}")),
    ] {
        assert_eq!(Crawl::of(&config).unwrap().found.len(), 2);
    }
    let cannot = format!("cannot connect to postgres://localhost:{port}/postgres");
    let refused = format!("{cannot}: password authentication failed for user \"ana\"");
    assert_eq!(failure(&with("PGPASSWORD", "hunter2")), refused);
    assert!(
        failure(&with("PGPASSWORD", "")).ends_with("give a password in PGPASSWORD or ~/.pgpass")
    );
    assert!(failure(&at(server.url("nothing"))).ends_with("database \"nothing\" does not exist"));
    assert!(failure(&at(server.url("postgres?sslmode=require"))).contains("does not support TLS"));
}

#[test]
fn a_certificate_is_checked_as_far_as_sslmode_asks() {
    let Some(server) = Postgres::start_with_tls() else { return };
    let Some(stranger) = Postgres::start_with_tls() else { return };
    let config = |host: &str, query: &str| {
        at(format!("postgres://postgres:{PASSWORD}@{host}:{}/postgres?{query}", server.port()))
    };
    let trusting = |mode: &str, it: &Postgres| {
        format!("sslmode={mode}&sslrootcert={}", it.authority().display())
    };
    for (host, query) in [
        ("127.0.0.1", "channel_binding=require".to_owned()),
        ("127.0.0.1", "sslmode=require".to_owned()),
        ("127.0.0.1", trusting("verify-ca", &server)),
        ("localhost", trusting("verify-full", &server)),
    ] {
        assert_eq!(Crawl::of(&config(host, &query)).expect(&query).found.len(), 2);
    }
    for (host, query) in [
        ("127.0.0.1", trusting("verify-full", &server)),
        ("localhost", trusting("verify-ca", &stranger)),
        ("localhost", trusting("require", &stranger)),
        ("localhost", "sslmode=verify-full".to_owned()),
    ] {
        let error = failure(&config(host, &query));
        assert!(error.contains("certificate") && !error.contains(PASSWORD), "{query}: {error}");
    }
}
