//! The constructs of a query.

use super::{Case, T, TU};

#[test]
fn a_star_passes_through_ctes() {
    let sql =
        "CREATE TABLE dst AS WITH x AS (SELECT p AS m, q AS n FROM src), y AS (SELECT * FROM x)
        SELECT * FROM y";
    Case { target: "db.dst", inputs: &["db.src p q"], dialect: "any" }
        .check(sql, "src.p>m src.q>n");
}

#[test]
fn a_cte_hides_a_table_and_counts_only_where_it_is_read() {
    T.check("WITH t AS (SELECT b AS a FROM t) SELECT a FROM t", "t.b>a");
    TU.check("WITH x AS (SELECT 1 FROM u WHERE d) SELECT a FROM t", "t.a>a u?never");
    T.of("postgres").check("WITH x (m) AS (SELECT a, b FROM t) SELECT * FROM x", "t.a>m t.b>b");
}

#[test]
fn a_recursive_cte_is_followed_until_nothing_is_new() {
    let body =
        "r (x, y, z) AS (SELECT a, b, c FROM t UNION ALL SELECT y, z, x FROM r) SELECT x FROM r";
    T.of("postgres").check(&format!("WITH RECURSIVE {body}"), "t.a>x t.b>x t.c>x");
    T.of("sqlserver").check(&format!("WITH {body}"), "t.a>x t.b>x t.c>x");
}

#[test]
fn a_star_is_adjusted() {
    T.check("SELECT * EXCEPT (a) REPLACE (a + b AS c) FROM t", "t.b>b t.a>c t.b>c");
    T.of("snowflake").check("SELECT t.* EXCLUDE a RENAME b AS x FROM t", "t.b>X t.c>c");
    TU.of("duckdb").check("SELECT * EXCLUDE (t.a, b, c) FROM t, u", "u.a>a u.d>d");
    T.check("SELECT count(*) AS n FROM t", "");
    T.of("snowflake").check("SELECT hash(*) AS \"h\" FROM t", "t.a>h t.b>h t.c>h");
}

#[test]
fn set_operations_match_by_position_or_by_name() {
    TU.check("SELECT a, b FROM t UNION ALL SELECT d, a FROM u", "t.a>a t.b>b u.d>a u.a>b");
    let by_name = "SELECT a, b FROM t UNION ALL BY NAME SELECT d, a FROM u ORDER BY 1";
    TU.of("duckdb").check(by_name, "t.a>a t.b>b u.d>d u.a>a");
    TU.check("SELECT a FROM t EXCEPT DISTINCT SELECT d FROM u", "t.a>a u.d");
    TU.check("SELECT a FROM t INTERSECT DISTINCT SELECT d FROM u", "t.a>a u.d>a");
}

#[test]
fn subqueries_see_the_queries_around_them() {
    TU.check("SELECT (SELECT max(d) FROM u WHERE a = b) AS x FROM t", "u.d>x u.a t.b");
    TU.check("SELECT c FROM t WHERE b IN (SELECT d FROM u)", "t.c>c t.b u.d");
    TU.check("SELECT c FROM t WHERE EXISTS (SELECT * FROM u WHERE u.a = t.a)", "t.c>c t.a u.a");
    TU.of("postgres").check("SELECT x FROM t, LATERAL (SELECT b + d AS x FROM u) l", "t.b>x u.d>x");
    TU.of("sqlserver")
        .check("SELECT x FROM t CROSS APPLY (SELECT b + d AS x FROM u) l", "t.b>x u.d>x");
}

#[test]
fn joins_make_shared_columns_one() {
    TU.check("SELECT * FROM t JOIN u USING (a)", "t.a>a u.a>a t.b>b t.c>c u.d>d");
    TU.check("SELECT a FROM t LEFT JOIN u USING (a)", "t.a>a u.a");
    TU.of("postgres").check("SELECT a FROM (t NATURAL RIGHT JOIN u)", "u.a>a t.a");
    TU.of("spark").check("SELECT * FROM u LEFT SEMI JOIN t ON b = d", "u.a>a u.d>d t.b");
}

#[test]
fn clauses_give_links_without_a_target() {
    T.check(
        "SELECT sum(a) AS x FROM t WHERE a > 0 GROUP BY b HAVING x > 1 ORDER BY min(c)",
        "t.a>x t.b t.c",
    );
    T.check("SELECT n FROM (SELECT b, count(*) AS n FROM t GROUP BY 1)", "t.b");
    T.check("SELECT a FROM t QUALIFY rank() OVER (PARTITION BY b ORDER BY c) = 1", "t.a>a t.b t.c");
}

#[test]
fn windows_and_conditions_feed_the_value() {
    let sql = "SELECT sum(a) OVER v AS x FROM t WINDOW w AS (PARTITION BY b), v AS (w ORDER BY c)";
    T.check(sql, "t.a>x t.b>x t.c>x");
    T.check("SELECT CASE WHEN a THEN b END AS x FROM t", "t.a>x t.b>x");
}

#[test]
fn units_are_not_columns() {
    let dates = Case { inputs: &["shop.raw.t a day month"], ..T };
    dates.check(
        "SELECT date_diff(a, month, DAY) AS x, date_trunc(day, WEEK(MONDAY)) AS y FROM t",
        "t.a>x t.month>x t.day>y",
    );
    dates.of("sqlserver").check("SELECT dateadd(day, 1, month) AS x FROM t", "t.month>x");
    dates.of("redshift").check("SELECT date_trunc('month', day) AS x FROM t", "t.day>x");
    dates.check(
        "SELECT extract(DAY FROM a) + INTERVAL 1 MONTH AS x, _TABLE_SUFFIX, @p FROM t",
        "t.a>x",
    );
}

#[test]
fn an_alias_serves_later_items_where_the_system_allows() {
    let sql = "SELECT a AS x, x + 1 AS y, c AS b, b AS z FROM t";
    T.of("duckdb").check(sql, "t.a>x t.a>y t.c>b t.b>z");
    T.check(sql, "t.a>x t.c>b t.b>z t?schemas");
}

#[test]
fn pivots_name_their_columns() {
    T.check("SELECT * FROM t PIVOT (sum(b) AS s FOR c IN ('x'))", "t.a>a t.b>s_x t.c>s_x");
    T.of("snowflake").check("SELECT * FROM t PIVOT (sum(b) FOR c IN (ANY))", "t.a>a t?construct");
    T.check("SELECT * FROM t UNPIVOT (v FOR k IN (b, c))", "t.a>a t.b>v t.c>v");
}

#[test]
fn a_view_is_read_as_mysql_stores_it() {
    let sql = "with x as (select `raw`.`t`.`a` AS `a`,`raw`.`t`.`b` AS `b` from `raw`.`t`)select
        cast(`x`.`a` as char charset utf8mb4) AS `text`,`x`.`a` + interval 1 day AS `next`,
        group_concat(distinct convert(`raw`.`u`.`d` using latin1) separator ';') AS `all`
        from (`x` left join `raw`.`u` on(`raw`.`u`.`a` = `x`.`b`)) where !exists(select 1 limit 1)";
    TU.of("mysql").check(sql, "t.a>text t.a>next u.d>all t.b u.a");
}
