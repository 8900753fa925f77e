//! Files and folders that want one id.

use cairn_connectors::Config;
use cairn_shared::crawled::Listed;

use crate::folder::Folder;
use crate::support::{Crawl, at};

#[test]
fn nobody_gets_an_id_that_two_tables_want() {
    for (paths, expected) in [
        (["m/c.csv", "m/c/part-1.csv"], ["m.`c.csv`", "m.`c/`"]),
        (["m/c.csv", "m/c/day=1/a.csv"], ["m.`c.csv`", "m.`c/`"]),
        (["m/c.csv", "m/c/c_1.csv"], ["m.`c.csv`", "m.`c/`"]),
        (["m/c.csv", "m/c.tsv"], ["m.`c.csv`", "m.`c.tsv`"]),
        (["m/c.csv", "m/c_2024.csv"], ["m.`c*`", "m.`c.csv`"]),
    ] {
        let crawl = Folder::with(&paths).crawl();
        assert_eq!(crawl.ids_of_type("table"), expected);
        assert_eq!(crawl.ids_of_type("folder"), ["files:lake", "m"]);
        let (cause, spares) = crawl.problem_at("m/c");
        assert!(cause.contains("`c.csv`") && spares.is_empty(), "{cause}");
        assert_eq!(crawl.problems.len(), 1);
    }
}

#[test]
fn a_file_keeps_its_id_beside_what_is_no_table() {
    let folder = Folder::with(&["c.csv", "c/z.csv", "d.csv"]);
    folder.put("d.json", "{\n  \"title\": \"About d\"\n}\n");
    let crawl = folder.crawl();
    assert_eq!(crawl.ids_of_type("table"), ["c", "c.z", "d"]);
    assert_eq!((crawl.fact("files:lake.c", "Path"), &crawl.problems), (Some("c.csv"), &vec![]));
}

#[test]
fn a_crawl_of_one_folder_gives_the_same_ids() {
    let folder = Folder::with(&["c.csv", "c/part-1.csv", "d.csv"]);
    let crawl = Crawl::of(&Config { only: vec!["c".into()], ..at(&folder.path) }).unwrap();
    assert_eq!(crawl.ids_of_type("table"), ["`c.csv`", "`c/`"]);
    let Some(Listed::Within(listed)) = crawl.listed else { panic!("it listed everything") };
    assert!(listed.len() == 3 && listed.contains(&"files:lake.c".parse().unwrap()));
}
