use std::path::Path;

use cairn_test_servers::{PASSWORD, Postgres};

use super::*;
use crate::crawls::counts;

on_both_hosts!(a_folder_is_previewed_crawled_and_undone, databases_load_and_stay_apart);

fn lake(shell: &Shell, folder: &str, names: &str) {
    fs::create_dir_all(shell.folder.path().join(folder)).unwrap();
    for name in names.split(' ') {
        shell
            .write(&format!("{folder}/{name}.csv"), format!("{name}_id;zip;total\n1;01234;3,50\n"));
    }
}

fn a_folder_is_previewed_crawled_and_undone(host: Host) {
    let server = host.start_with(&[user("ana@example.com")]);
    let (shell, admin) = (Shell::new(server.url()), server.admin());
    lake(&shell, "lake", "customers orders stock");
    shell.write("lake/broken.parquet", "PAR1");
    let preview = shell.run("ingest lake --dry-run");
    assert!(
        preview.contains("add  files:lake.orders") && preview.contains("would add 4"),
        "{preview}"
    );
    shell.fails("ingest nowhere", 1, &["nowhere"]);
    assert_eq!((admin.found(""), &shell.json("source list")["sources"]), (vec![], &json!([])));

    let first = shell.json("ingest lake --viewers everyone --owners ana@example.com");
    let problem = first["lines"].as_array().unwrap().iter().find(|it| it["effect"] == "problem");
    assert_eq!(
        (counts(&first), &problem.unwrap()["subject"]),
        ([4, 0, 0, 0], &json!("broken.parquet"))
    );
    let orders = server.user("ana@example.com").entry("files:lake.orders");
    assert_eq!(each(&orders["columns"], "type"), ["INT64", "STRING", "FLOAT64"]);
    assert_eq!(counts(&shell.json("ingest ./lake/../lake/")), [0, 0, 4, 0]);
    lake(&shell, "other/lake", "orders");
    assert_eq!(shell.json("ingest other/lake")["source"], "lake-2");

    for name in ["orders", "stock"] {
        fs::remove_file(shell.folder.path().join(format!("lake/{name}.csv"))).unwrap();
    }
    let held = shell.command("ingest lake").output().unwrap();
    let said = String::from_utf8(held.stderr).unwrap();
    assert!(!held.status.success() && admin.sees("files:lake.stock"), "{said}");
    let crawl = said.split_once("cairn source confirm ").unwrap().1.trim();
    assert!(shell.run(&format!("source confirm {crawl}")).contains("2 retired"));
    assert!(!admin.sees("files:lake.stock"));
    assert!(shell.run(&format!("source undo {crawl}")).contains("undone"));
    assert!(admin.sees("files:lake.stock") && shell.run("source show lake").contains("undone"));
    assert_eq!(counts(&shell.json("ingest lake --yes")), [0, 0, 2, 2]);

    let ana = Shell { token: server.token("ana@example.com"), ..shell };
    ana.fails("ingest lake", 1, &["only an admin"]);
}

fn databases_load_and_stay_apart(host: Host) {
    let Some((eu, us)) = Postgres::start().zip(Postgres::start()) else { return };
    let server = host.start();
    let (shell, admin) = (Shell::new(server.url()), server.admin());
    for (database, table) in [(&eu, r#""Order.v2""#), (&us, "returns")] {
        database.sql("postgres", "CREATE DATABASE erp");
        database.sql(
            "erp",
            &format!("CREATE TABLE {table} (id int); CREATE VIEW recent AS TABLE {table}"),
        );
        shell.run(&format!("ingest {}", database.url("erp")));
    }
    let tables = ["postgres:erp-2.public.returns", "postgres:erp.public.`Order.v2`"];
    assert_eq!(sorted(admin.ranked("type=table")), tables);
    let lineage = admin.get(&format!("{}/lineage", entry_path("postgres:erp.public.recent"))).ok();
    assert_eq!(each(&lineage["edges"], "from"), [tables[1]]);
    let respelt =
        eu.url("erp").replace("postgres://", "postgresql://").replace("127.0.0.1", "localhost");
    assert_eq!(counts(&shell.json(&format!("ingest {respelt}"))), [0, 0, 4, 0]);

    let wrong = shell
        .command(&format!("ingest {}", eu.url("erp").replace(PASSWORD, "not-the-password")))
        .output()
        .unwrap();
    let said = String::from_utf8(wrong.stderr).unwrap();
    assert!(!wrong.status.success() && said.contains("nothing was retired"), "{said}");
    assert!(admin.sees(tables[1]));
    let stored = server.files().into_iter().flat_map(|path| fs::read(path).unwrap_or_default());
    let everywhere = said + &String::from_utf8_lossy(&Vec::from_iter(stored));
    assert!(!everywhere.contains(PASSWORD) && !everywhere.contains("not-the-password"));
}

/// The connectors' own tests have the counts. This shows that the catalog takes all that they find.
#[test]
fn the_public_test_files_load() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    if !corpus.exists() {
        return eprintln!("skipped: the public test files are absent");
    }
    let server = Host::Native.start();
    let (shell, admin) = (Shell::new(server.url()), server.admin());
    std::os::unix::fs::symlink(corpus, shell.folder.path().join("corpus")).unwrap();
    let dbt = ["shopify", "stripe", "jaffle-shop", "jira-source", "failing-tests"]
        .map(|it| format!("dbt/{it}"));
    let imports = ["mysql", "postgresql", "snowflake", "sql-server"]
        .map(|it| format!("dataplex/import/{it}.jsonl"));
    let folders = ["files", "parquet", "delta", "bigquery", "iceberg/valid"].map(str::to_owned);
    for folder in dbt.iter().chain(&imports).chain(&folders) {
        let [first, again] = [(); 2].map(|()| shell.json(&format!("ingest corpus/{folder}")));
        let added = counts(&first)[0];
        assert!(
            added > 0 && first["counts"]["problems"] == 0,
            "{folder}: {}",
            excerpt(&again.to_string())
        );
        assert_eq!(counts(&again), [0, 0, added, 0], "{folder}");
    }
    assert_eq!(admin.ranked("fully_qualified_name:files:parquet type=table").len(), 12);
    let copy = Host::Native.start();
    copy.admin().import_text(admin.export()).ok();
    assert_eq!(copy.admin().export(), admin.export());
}
