//! Structs, arrays and lambdas.

use super::{Case, T};

const NESTED: Case = Case { inputs: &["shop.raw.t id tags s.x s.y items.sku items.price"], ..T };

#[test]
fn fields_are_followed_on_both_sides() {
    NESTED.check("SELECT s, t.s.x, items[OFFSET(0)].sku FROM t", "t.s>s t.s.x>x t.items.sku>sku");
    NESTED.check("SELECT s.* FROM t", "t.s.x>x t.s.y>y");
    NESTED.check("SELECT STRUCT(id, STRUCT(s.x AS z) AS q) AS r FROM t", "t.id>r.id t.s.x>r.q.z");
    NESTED.check("SELECT r.k FROM (SELECT STRUCT(id AS k, tags) AS r FROM t)", "t.id>k");
    NESTED.check("SELECT to_json_string(s) AS j, tags.key FROM t", "t.s>j t.tags>key");
    NESTED.of("spark").check("SELECT named_struct('k', id) AS r FROM t", "t.id>r.k");
    NESTED.of("duckdb").check("SELECT {'k': id} AS r FROM t", "t.id>r.k");
}

#[test]
fn a_row_is_a_struct() {
    T.check(
        "SELECT r.b FROM (SELECT array_agg(t ORDER BY c)[OFFSET(0)] AS r FROM t)",
        "t.b>b t.c>b",
    );
    T.of("postgres").check("SELECT to_json(t) AS j FROM t", "t.a>j t.b>j t.c>j");
}

#[test]
fn fields_that_the_target_lacks_count_as_their_parent() {
    let case = Case { target: "shop.marts.out R.K", ..NESTED };
    case.check("SELECT STRUCT(id AS k, tags) AS r FROM t", "t.id>R.K t.tags>R");
}

#[test]
fn arrays_are_unnested() {
    NESTED
        .check("SELECT tag, n FROM t, UNNEST(tags) AS tag WITH OFFSET AS n", "t.tags>tag t.tags>n");
    NESTED.check("SELECT sku, i.price FROM t, t.items AS i", "t.items.sku>sku t.items.price>price");
    let sql = "SELECT ARRAY(SELECT AS STRUCT sku FROM UNNEST(items) WHERE price > id) AS l FROM t";
    NESTED.check(sql, "t.items.sku>l.sku t.items.price t.id");
    NESTED
        .of("spark")
        .check("SELECT i.sku FROM t LATERAL VIEW explode(items) e AS i", "t.items.sku>sku");
    NESTED
        .of("postgres")
        .check("SELECT v FROM t, unnest(tags) WITH ORDINALITY AS e (v, n)", "t.tags>v");
    NESTED
        .of("postgres")
        .check("SELECT e ->> 'k' AS v FROM t, jsonb_array_elements(tags) e", "t.tags>v");
    NESTED
        .of("snowflake")
        .check("SELECT f.value:k AS v FROM t, LATERAL flatten(input => tags) f", "t.tags>V");
}

#[test]
fn a_parameter_of_a_lambda_is_no_column() {
    let sql = "SELECT transform(items, s -> s.price + id) AS l FROM t";
    NESTED.of("databricks").check(sql, "t.items.price>l t.id>l");
}
