//! Statements that write.

use super::{Case, T, TU};

const OUT: Case = Case { target: "shop.marts.out x y", ..T };

#[test]
fn a_column_list_renames_a_definition() {
    T.check("CREATE VIEW marts.out (x, y) AS SELECT b, a FROM t", "t.b>x t.a>y");
    T.check("CREATE OR REPLACE TABLE out (x INT64) AS SELECT c FROM t", "t.c>x");
    T.of("sqlserver").check("SELECT a INTO marts.out FROM t", "t.a>a");
    T.check("CREATE TABLE marts.other AS SELECT c FROM t", "t?writes");
}

#[test]
fn insert_goes_by_position() {
    OUT.check("INSERT marts.out SELECT b AS y, a AS x FROM t", "t.b>x t.a>y");
    OUT.check("INSERT INTO out (y) SELECT c FROM t", "t.c>y");
    OUT.of("postgres")
        .check("WITH s AS (SELECT c FROM t) INSERT INTO out (y) SELECT * FROM s", "t.c>y");
    let upsert = "INSERT INTO out (x) SELECT a FROM t ON CONFLICT (x) DO UPDATE SET y = excluded.x";
    OUT.of("postgres").check(upsert, "t.a>x t.a>y");
    OUT.check("INSERT INTO out SELECT * FROM t", "t?position");
    T.check("INSERT INTO out SELECT a FROM t", "t?position");
}

#[test]
fn update_and_delete_read_other_tables() {
    OUT.check("UPDATE marts.out o SET o.y = b + y FROM t WHERE x = a", "t.b>y t.a");
    OUT.of("postgres").check("UPDATE out SET (x, y) = (SELECT b, a FROM t)", "t.b>x t.a>y");
    OUT.of("mysql").check("UPDATE `out` JOIN t ON x = a SET y = b", "t.b>y t.a");
    OUT.of("sqlserver").check("UPDATE o SET y = b FROM marts.out o JOIN t ON x = a", "t.b>y t.a");
    OUT.check("DELETE FROM out WHERE x IN (SELECT a FROM t)", "t.a");
    T.check("UPDATE out o SET s.f = t.a FROM t WHERE true", "t.a>s.f");
}

#[test]
fn merge_writes_in_each_clause() {
    let sql = "MERGE out o USING t ON o.x = t.a WHEN MATCHED AND c THEN UPDATE SET y = b
        WHEN NOT MATCHED THEN INSERT (x) VALUES (a)";
    OUT.check(sql, "t.a>x t.b>y t.c");
    let row = "MERGE out USING (SELECT c, b FROM t) ON false WHEN NOT MATCHED THEN INSERT ROW";
    OUT.check(row, "t.c>x t.b>y");
}

#[test]
fn a_script_is_followed_through_temporary_tables_and_variables() {
    let sql = "DECLARE since INT64 DEFAULT (SELECT max(d) FROM u);
        BEGIN
          CREATE TEMP TABLE staged AS SELECT a AS k FROM t WHERE c > since;
          INSERT staged SELECT b FROM t;
          INSERT marts.other SELECT a FROM u;
          INSERT marts.out (x) SELECT k FROM _SESSION.staged;
        END;";
    Case { target: OUT.target, ..TU }.check(sql, "t.a>x t.b>x t.c u.d");
}

#[test]
fn a_permanent_table_is_not_passed_through() {
    T.check(
        "CREATE TABLE raw.mid AS SELECT a FROM t; CREATE TABLE out AS SELECT a FROM raw.mid",
        "t?never",
    );
}
