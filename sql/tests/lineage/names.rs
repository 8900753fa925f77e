//! Finding tables and columns, without guessing.

use cairn_sql::Dialect;

use super::{Case, T, TU};

const UNKNOWN: Case = Case { inputs: &["shop.raw.t"], ..T };

#[test]
fn tables_match_by_suffix() {
    T.check("SELECT A FROM `shop.raw.T`", "t.a>A");
    T.check("SELECT a FROM other.raw.t", "t?never");
    let renamed = Case { inputs: &["erp-2.public.t a"], ..T }.of("postgres");
    renamed.check("SELECT public.t.a FROM erp.public.t", "t.a>a");
    Case { inputs: &["p.raw.t a", "p.raw.T a"], ..T }.check("SELECT a FROM T", "T.a>a t?never");
    let twins = Case { inputs: &["p.raw.t a", "p.old.t a"], ..T };
    twins.check("SELECT a FROM t", "t?another t?another");
}

#[test]
fn shards_match_their_family() {
    let events = Case { inputs: &["shop.raw.events_* a"], ..T };
    for name in ["raw.events_20240101", "`shop.raw.events_2024*`", "`raw.events_*`"] {
        events.check(&format!("SELECT a FROM {name}"), "events_*.a>a");
    }
    events.check("SELECT a FROM raw.events_intraday_20240101", "events_*?never");
}

#[test]
fn links_end_at_an_ephemeral_model_that_is_an_input() {
    let sql = "WITH __dbt__cte__e AS (SELECT a AS x FROM t WHERE b) SELECT * FROM __dbt__cte__e";
    Case { inputs: &["shop.int.e"], ..T }.check(sql, "e.x>x");
    T.check(sql, "t.a>x t.b");
}

#[test]
fn without_a_schema_only_certain_columns_are_linked() {
    UNKNOWN.check("WITH x AS (SELECT * FROM t) SELECT a FROM x WHERE b", "t.a>a t.b");
    UNKNOWN.check("SELECT *, a AS x FROM t", "t.a>x t?schema");
    UNKNOWN.check("SELECT t.a, b FROM t, hidden", "t.a>a t?place");
    UNKNOWN.check("SELECT a FROM t, UNNEST(t.items)", "t?place");
    UNKNOWN.check("SELECT a FROM (SELECT * FROM t UNION ALL SELECT * FROM hidden)", "t?schema");
    UNKNOWN.of("duckdb").check("SELECT a AS x, x AS y FROM t", "t.a>x t?place");
}

#[test]
fn the_columns_of_other_tables_are_absent() {
    T.check("SELECT a, z, h.y FROM t JOIN hidden h ON h.k = b", "t.a>a t.b");
    T.check("SELECT a FROM t UNION ALL SELECT * FROM hidden", "t.a>a");
    T.check("SELECT * FROM hidden UNION ALL SELECT a FROM t", "t?position");
    T.check("SELECT (SELECT max(b) FROM hidden) AS x FROM t", "t?place");
}

#[test]
fn what_is_unclear_is_said() {
    TU.check("SELECT a, d FROM t, u", "u.d>d t?place u?place");
    T.check("SELECT t.gone, a FROM t", "t.a>a t?schemas");
    T.check("SELECT a + 1 FROM t", "t?name");
    Case { target: "shop.marts.out f0_", ..T }.check("SELECT a + 1 FROM t", "t.a>f0_");
    TU.check("SELECT 'secret' FROM FROM (", "t?parsed u?parsed");
}

#[test]
fn tables_leaves_out_ctes_aliases_and_temporary_tables() {
    let sql =
        "CREATE TEMP TABLE staged AS WITH x AS (SELECT * FROM `p.raw.t`) SELECT * FROM x, x.items;
        MERGE marts.out o USING staged ON o.a IN (SELECT a FROM raw.u JOIN p.raw.t USING (a))
        WHEN MATCHED THEN DELETE";
    let tables = cairn_sql::tables(sql, Dialect::named("bigquery")).unwrap();
    assert_eq!(tables.reads, [vec!["p", "raw", "t"], vec!["raw", "u"]]);
    assert_eq!(tables.writes, [["marts", "out"]]);
    let refusal = cairn_sql::tables("SELECT (", Dialect::named("mysql"));
    assert_eq!(refusal.unwrap_err(), "The SQL could not be parsed.");
}
