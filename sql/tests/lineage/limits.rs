//! Whatever the SQL, tracing ends soon and within a small stack.

use std::time::{Duration, Instant};

use super::{Case, T, TU};

const DIALECTS: [&str; 10] = [
    "bigquery",
    "databricks",
    "duckdb",
    "generic",
    "mysql",
    "postgres",
    "redshift",
    "snowflake",
    "spark",
    "sqlserver",
];
/// Of the 1 MB that a worker has, the rest is left to the callers.
const STACK_BYTES: usize = 896 * 1024;

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    assert!(thread.is_ok_and(|thread| thread.join().is_ok()));
}

fn ends_soon(case: Case, sql: &str) {
    let start = Instant::now();
    let traced = case.trace(sql);
    let opening: String = sql.chars().take(70).collect();
    assert!(start.elapsed() < Duration::from_secs(2), "{}: {opening}", case.dialect);
    assert!(traced.links.iter().all(|link| link.input < case.inputs.len()), "{sql}");
}

fn ctes(count: usize, first: &str, next: &str) -> String {
    let cte = |n: usize| format!(", c{n} AS ({})", next.replace('%', &format!("c{}", n - 1)));
    format!(
        "WITH c0 AS ({first}){} SELECT * FROM c{count}",
        (1..=count).map(cte).collect::<String>()
    )
}

#[test]
fn long_chains_are_traced_up_to_a_limit() {
    on_a_small_stack(|| {
        for link in ["+a", " OR a", "::int", " IS NULL"] {
            let sql = |count| format!("SELECT a{} AS x FROM t", link.repeat(count));
            T.check(&sql(1_900), "t.a>x");
            T.check(&sql(2_100), "t?deeply");
            T.check(&sql(50_000), "t?too");
        }
        let union =
            |count| format!("SELECT a FROM t{}", " UNION ALL SELECT a FROM t".repeat(count));
        T.check(&union(900), "t.a>a");
        T.check(&union(5_000), "t?too");
        T.check(&union(50_000), "t?long");
    });
}

#[test]
fn nesting_is_traced_up_to_a_limit() {
    on_a_small_stack(|| {
        let calls =
            |depth| format!("SELECT {}a{} AS x FROM t", "f(".repeat(depth), ")".repeat(depth));
        T.check(&calls(20), "t.a>x");
        T.check(&calls(30), "t?deeply");
        T.check(
            &format!("{}t{}", "SELECT a FROM (".repeat(10), ")".repeat(10)).replace("(t)", "t"),
            "t.a>a",
        );
    });
}

#[test]
fn no_repeated_piece_runs_deep_or_long() {
    let pieces = [
        ("SELECT ", "(", "a", ")"),
        ("SELECT ", "f(", "a", ")"),
        ("SELECT ", "f(x => ", "a", ")"),
        ("SELECT ", "f(x -> ", "a", ")"),
        ("SELECT ", "a.f(", "a", ")"),
        ("SELECT ", "a[", "a", "]"),
        ("SELECT ", "[", "a", "]"),
        ("SELECT ", "{'a': ", "a", "}"),
        ("SELECT ", "NOT ", "a", ""),
        ("SELECT ", "- ", "a", ""),
        ("SELECT ", "INTERVAL ", "a", " DAY"),
        ("SELECT ", "CASE WHEN a THEN ", "a", " END"),
        ("SELECT ", "CAST(", "a", " AS INT)"),
        ("SELECT ", "CAST(", "a", ")"),
        ("SELECT ", "CEIL(", "a", ", a, a)"),
        ("SELECT ", "POSITION(", "a", ", a)"),
        ("SELECT ", "STRUCT(", "a", " AS a)"),
        ("SELECT ", "ARRAY(SELECT ", "a", ")"),
        ("SELECT ", "(SELECT ", "a", " FROM t)"),
        ("SELECT ", "a IN (", "a", ")"),
        ("SELECT ", "a IN ((SELECT ", "a", "), a)"),
        ("SELECT ", "f() OVER (ORDER BY ", "a", ")"),
        ("SELECT ", "", "a", " + STRUCT<a INT, b INT>(1, 2)"),
        ("SELECT ", "", "a", " + when"),
        ("SELECT ", "", "a", " AT TIME ZONE a"),
        ("SELECT ", "", "a", ".f()"),
        ("SELECT ", "", "a", " IN (SELECT 1)"),
        ("SELECT ", "", "a::INT", "[]"),
        ("SELECT ", "", "a::INT", " ARRAY"),
        ("SELECT a::", "ARRAY<", "INT", " >"),
        ("SELECT * FROM ", "(", "t", ")"),
        ("SELECT * FROM ", "(SELECT * FROM ", "t", ")"),
        ("SELECT * FROM ", "((SELECT * FROM ", "t", ") x JOIN t ON a)"),
        ("SELECT * FROM ", "t JOIN ", "t", " ON a"),
        ("SELECT * FROM ", "", "t", " NATURAL JOIN t"),
        ("SELECT * FROM ", "", "t", " UNPIVOT (a FOR b IN (a))"),
        ("SELECT * FROM t MATCH_RECOGNIZE (PATTERN (", "a|", "a) DEFINE a AS a)", ""),
        ("", "(", "SELECT 1", ")"),
        ("", "SELECT 1 UNION SELECT 1 INTERSECT (", "SELECT 1", ")"),
        ("", "SELECT * FROM t JOIN (", "SELECT a", ") ON a"),
        ("", "SELECT 1 UNION SELECT * FROM t JOIN (", "SELECT a", ") ON a"),
        ("SELECT * FROM t JOIN ", "(t JOIN ", "t", " ON a)"),
        ("SELECT (", "a + ", "a).f(+)", ""),
        ("", "WITH RECURSIVE r AS (SELECT 1 UNION ALL (", "SELECT 1", ")) SELECT 1"),
        ("", "WITH r AS (SELECT 1) INSERT INTO t ", "SELECT 1", ""),
        ("", "BEGIN ", "SELECT 1;", " END;"),
        ("", "IF a THEN ", "SELECT 1;", " END IF;"),
        ("", "EXPLAIN ", "SELECT 1", ""),
    ];
    let chain = " + a".repeat(1_950);
    let joins = format!(" FROM t{}", " JOIN t".repeat(32));
    on_a_small_stack(move || {
        for dialect in DIALECTS {
            for (start, open, middle, close) in pieces {
                let sql = |count, tail: &str| {
                    [start, &open.repeat(count), middle, tail, &close.repeat(count)].concat()
                };
                for count in [7, 10, 14, 21, 32, 99, 990, 1_990, 20_000] {
                    ends_soon(T.of(dialect), &sql(count, ""));
                    ends_soon(T.of(dialect), &sql(count, " b c +"));
                }
                // The limits hold together too, also where an error drops a chain far down.
                for count in [10, 21] {
                    ends_soon(T.of(dialect), &sql(count, &format!("{chain} +")));
                    ends_soon(T.of(dialect), &sql(count, &joins));
                }
            }
        }
    });
}

#[test]
fn ctes_that_fan_out_do_not_multiply_the_work() {
    on_a_small_stack(|| {
        let first = "SELECT a FROM t";
        T.check(&ctes(500, first, "SELECT a FROM % UNION ALL SELECT a FROM %"), "t.a>a");
        T.check(&ctes(500, first, "SELECT l.a + r.a AS a FROM % l, % r"), "t.a>a");
        T.check(&ctes(100, first, "SELECT * FROM % l, % r"), "t?complex");
        T.check(&ctes(500, first, "SELECT STRUCT(a, a AS b, a AS c) AS a FROM %"), "t?complex");
    });
}

#[test]
fn mangled_sql_never_panics() {
    let samples = [
        "WITH RECURSIVE x ( m ) AS ( SELECT a FROM t UNION ALL SELECT m + 1 FROM x ) SELECT * EXCEPT ( m ) , u . * FROM x , t LEFT JOIN u USING ( a ) ORDER BY 2",
        "SELECT STRUCT ( a AS é , [ b ] [ 0 ] . f ) , date_diff ( a , b , DAY ) , sum ( c ) OVER w FROM t , UNNEST ( b ) e WITH OFFSET WINDOW w AS ( ORDER BY a )",
        "CREATE TEMP TABLE s AS SELECT * FROM t PIVOT ( sum ( a ) FOR b IN ( 'x' ) ) ; INSERT INTO out ( x ) SELECT c FROM s ; DROP TABLE s",
        "MERGE INTO out o USING u ON o . x = a WHEN MATCHED THEN UPDATE SET ( x , y ) = ( a , d ) WHEN NOT MATCHED THEN INSERT VALUES ( a , d )",
    ];
    let all: Vec<_> = samples.iter().flat_map(|sample| sample.split(' ')).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..30_000 {
        let mut words: Vec<_> = random.choice(samples).unwrap().split(' ').collect();
        for _ in 0..random.usize(1..4) {
            let (at, word) = (random.usize(..words.len()), *random.choice(&all).unwrap());
            match random.u8(..3) {
                0 => words.insert(at, word),
                1 => words[at] = word,
                _ => words[at] = "",
            }
        }
        ends_soon(TU.of(random.choice(DIALECTS).unwrap()), &words.join(" "));
    }
}
