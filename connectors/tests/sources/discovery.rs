//! Which files make up which table, and under which id.

use cairn_connectors::{Config, Root};
use cairn_shared::crawled::Listed;
use serde_json::json;

use crate::folder::Folder;
use crate::support::{Crawl, at};

fn tables(paths: &[&str]) -> Vec<String> {
    let crawl = Folder::with(paths).crawl();
    assert_eq!(crawl.problems, []);
    crawl.ids_of_type("table")
}

#[test]
fn files_and_folders_give_their_names() {
    let folder = Folder::with(&[
        "customers.csv",
        "suppliers.csv",
        "sub/deep/x.csv",
        "sub/deep/y.csv",
        "my file.v2.csv",
        ".hidden.csv",
        "~$lock.xlsx",
        "sub/_SUCCESS",
        "_temporary/0/a.csv",
        "docs/readme.txt",
    ]);
    let about = cairn_connectors::open(&at(folder.path.join("sub/.."))).unwrap().about();
    assert_eq!(about.place, folder.path.canonicalize().unwrap().to_string_lossy());
    assert_eq!((&*about.name, about.root), ("lake", Root::Name("files")));

    let crawl = folder.crawl();
    let expected = ["`my file.v2`", "customers", "sub.deep.x", "sub.deep.y", "suppliers"];
    assert_eq!(crawl.ids_of_type("table"), expected);
    assert_eq!(crawl.ids_of_type("folder"), ["files:lake", "sub", "sub.deep"]);
    assert_eq!((&crawl.problems, &crawl.listed), (&vec![], &Some(Listed::Everything)));
    let id = "files:lake.sub.deep.x";
    assert_eq!(
        (crawl.fact(id, "Format"), crawl.fact(id, "Path")),
        (Some("CSV"), Some("sub/deep/x.csv"))
    );
    let figures = &crawl.get(id).details.figures;
    assert_eq!(
        (figures.files, figures.bytes, figures.modified.is_some()),
        (Some(1), Some(14), true)
    );

    let single = Crawl::of(&at(folder.path.join("customers.csv"))).unwrap();
    assert_eq!(single.ids(), ["files:customers", "files:customers.customers"]);
}

#[test]
fn an_id_stays_as_files_arrive() {
    for (first, second, id) in [
        ("sales/part-00000.csv", "sales/part-00001.csv", "sales"),
        ("sales/2024-05-01.csv", "sales/2024-05-02.csv", "sales"),
        ("sales/sales_1.csv", "sales/sales_2.csv", "sales"),
        ("sales/2024/05/data.csv", "sales/2024/06/data.csv", "sales"),
        ("sales/region=east/a.csv", "sales/region=west/b.csv", "sales"),
        ("exports/orders_2024.csv", "exports/orders_2025.csv", "exports.orders"),
        ("part-00000.csv", "part-00001.csv", "lake"),
        ("day=1/a.csv", "day=2/a.csv", "lake"),
        ("orders-part1.csv", "orders-part2.csv", "orders"),
    ] {
        assert_eq!(tables(&[first]), [id]);
        assert_eq!(tables(&[first, second]), [id]);
        let others = ["sales/lookup.csv", "exports/refunds_2024.csv", "other.csv"];
        assert!(tables(&[&[first, second], &others[..]].concat()).contains(&id.to_owned()), "{id}");
    }
}

#[test]
fn named_files_stay_apart() {
    assert_eq!(tables(&["sales_2023.csv", "sales_2024.csv"]), ["sales_2023", "sales_2024"]);
    assert_eq!(tables(&["r/2024/cars.csv", "r/2024/vans.csv"]), ["r.2024.cars", "r.2024.vans"]);
}

#[test]
fn numbers_in_ordinary_names_are_kept() {
    for name in [
        "Top 10 customers",
        "Top 100 customers",
        "Top 10",
        "Covid-19 cases",
        "Covid-19",
        "ISO 27001 controls",
        "ISO 27001",
        "Q1 (final) v2.1",
        "rates v2.01",
        "table1",
        "t2",
        "address2",
        "route_66",
        "2000 customers",
        "budget 2024 draft",
        "plan (final 2024)",
        "größe 2",
    ] {
        let crawl = Folder::with(&[&format!("sub/{name}.csv")]).crawl();
        assert_eq!(crawl.found.last().unwrap().entry.id.last_segment(), name);
    }
}

#[test]
fn ignored_files_are_told_if_there_is_no_table_and_old_workbooks_always() {
    let folder = Folder::with(&["a.xls", "b.txt", "t/day=1/c.orc", ".hidden"]);
    let crawl = folder.crawl();
    assert_eq!(crawl.problems.len(), 2);
    let (cause, spares) = crawl.problem_at(".");
    assert!(cause.contains("3 files were ignored") && cause.contains(".csv") && spares.is_empty());

    folder.put("d.csv", "id\n1\n");
    let crawl = folder.crawl();
    assert_eq!(crawl.problems.len(), 1);
    assert!(crawl.problem_at("a.xls").0.ends_with("save it as .xlsx"));
    let error = Crawl::of(&at(folder.path.join("a.xls"))).unwrap_err();
    assert!(error.to_string().ends_with("save it as .xlsx"));
    assert_eq!(Folder::new().crawl().problems, []);
}

#[test]
fn partitions_become_columns_and_schemas_merge() {
    let folder = Folder::new();
    folder.put("t/year=2023/at=2023-01-01 10%3A00/a.csv", "id,amount,note\n1,2,\n");
    folder
        .put("t/year=2024/at=__HIVE_DEFAULT_PARTITION__/a.csv", "id,amount,note,more\n1,2.5,3,x\n");
    folder.put("t/year=2024/at=__HIVE_DEFAULT_PARTITION__/b.csv", "");
    let (crawl, id) = (folder.crawl(), "files:lake.t");
    assert_eq!(
        crawl.outline(id),
        "id INT64, amount FLOAT64, note INT64, more STRING, year INT64, at DATETIME"
    );
    assert_eq!(crawl.fact(id, "Partitioned by"), Some("year, at"));
    let labelled =
        crawl.get(id).entry.columns.iter().filter(|c| c.labels.contains_key("partition"));
    assert_eq!(labelled.map(|column| &column.name).collect::<Vec<_>>(), ["year", "at"]);
    let figures = &crawl.get(id).details.figures;
    assert_eq!((figures.files, figures.partitions, figures.rows), (Some(3), Some(2), Some(2)));
    assert!(!figures.rows_are_estimated && crawl.problems.is_empty());
}

#[test]
fn a_dated_file_of_another_structure_is_its_own_table() {
    let folder = Folder::with(&["s/table_2021.csv", "s/table_2023.csv"]);
    folder.put("s/table_2022.csv", "x,y\n1,2\n");
    let crawl = folder.crawl();
    assert_eq!(crawl.ids_of_type("table"), ["s.table", "s.table_2022"]);
    assert_eq!(crawl.get("files:lake.s.table").details.figures.files, Some(2));
}

#[test]
fn a_large_data_set_is_sampled_at_both_ends() {
    let folder = Folder::new();
    (0..299).for_each(|n| folder.put(&format!("t/day={n:03}/a.csv"), "id,n\n1,200\n"));
    folder.put("t/day=299/a.csv", "id,n,x\n1,,3");
    let crawl = folder.crawl();
    assert_eq!(crawl.outline("files:lake.t"), "id INT64, n INT64, x INT64, day STRING");
    let figures = &crawl.get("files:lake.t").details.figures;
    assert_eq!(
        (figures.files, figures.rows, figures.rows_are_estimated),
        (Some(300), Some(300), true)
    );
}

#[test]
fn only_and_exclude_narrow_a_crawl() {
    let folder = Folder::with(&["top.csv", "a/x.csv", "a/old/x.csv", "a/x_draft.csv", "b/x.csv"]);
    let options = json!({"exclude": ["a/old", "*_draft.*"]});
    let config = Config { only: vec!["a/".into(), "c".into()], ..folder.config(options) };
    let crawl = Crawl::of(&config).unwrap();
    assert_eq!(crawl.ids(), ["files:lake", "files:lake.a", "files:lake.a.x"]);
    let within = ["files:lake.a", "files:lake.c"].map(|id| id.parse().unwrap());
    assert_eq!(crawl.listed, Some(Listed::Within(within.into())));
    assert_eq!(crawl.problem_at("c").1, "files:lake.c");
}

#[test]
fn a_bad_part_leaves_its_table_a_table() {
    let folder = Folder::with(&["t/part-0.csv", "u/lookup.csv"]);
    folder.put("t/part-1.csv", "\"");
    folder.put("u/part-0.csv", "\"");
    let crawl = folder.crawl();
    assert_eq!(crawl.ids(), ["files:lake", "files:lake.t", "files:lake.u.lookup"]);
    assert_eq!(crawl.problem_at("t/part-1.csv").1, "files:lake.t");
    assert_eq!(crawl.problem_at("u/part-0.csv").1, "files:lake.u");
}

#[test]
fn a_top_that_cannot_be_listed_is_an_error() {
    let folder = Folder::new();
    let connector = cairn_connectors::open(&at(&folder.path)).unwrap();
    drop(folder);
    let error = connector.crawl("lake", &mut Crawl::default()).unwrap_err();
    assert_eq!(error.to_string(), "the source cannot be listed");
}

#[cfg(target_os = "linux")]
#[test]
fn links_and_odd_names_are_told() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let (folder, outside) =
        (Folder::with(&["a/x.csv", "a/line\nbreak.csv"]), Folder::with(&["x.csv"]));
    let link =
        |name: &str, target: &std::path::Path| symlink(target, folder.path.join(name)).unwrap();
    link("same.csv", "a/x.csv".as_ref());
    link("a/up", "..".as_ref());
    link("self.csv", "self.csv".as_ref());
    link("out", &outside.path);
    link("out.csv", &outside.path.join("x.csv"));
    std::fs::write(folder.path.join(OsStr::from_bytes(b"caf\xe9.csv")), "a\n1\n").unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(folder.path.join("socket.csv")).unwrap();

    let crawl = folder.crawl();
    assert_eq!(crawl.ids_of_type("table"), ["a.x", "same"]);
    assert_eq!(crawl.problems.len(), 7, "{:?}", crawl.problems);
    for (place, words, spares) in [
        ("a/up", "not followed", "files:lake.a.up"),
        ("self.csv", "not followed", "files:lake.self"),
        ("out", "outside the source's folder", "files:lake.out"),
        ("out.csv", "outside the source's folder", "files:lake.`out.csv`"),
        ("caf\u{fffd}.csv", "not UTF-8", "files:lake.`caf\u{fffd}`"),
        ("a/line\nbreak.csv", "control characters", ""),
    ] {
        let (cause, spared) = crawl.problem_at(place);
        assert!(cause.contains(words) && !cause.contains('/'), "{cause}");
        assert_eq!(spared, spares);
    }
}
