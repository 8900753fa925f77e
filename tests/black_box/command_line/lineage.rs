use super::*;
use crate::crawls::Source;
use crate::lineage::{built, id};

#[test]
fn lineage_is_a_tree_and_impact_a_list() {
    let server = Host::Native.start();
    Source::new(&server.admin(), "dw").crawl(&[
        built("a", "x", "c", ""),
        built("b", "y", "a", "SELECT x AS y FROM a"),
        built("c", "z", "b", "SELECT y AS z FROM b"),
        built("d", "x", "a", "SELECT x FROM a"),
    ]);
    let run = |words: &str| {
        Shell::new(server.url()).run(&words.replace("ID", &id("a"))).replace(&id(""), "")
    };
    let tree = "a  [table]\n\nDownstream\n├─ b  [table]\n│  └─ c  [table]\n│     └─ a  [table] (see above)\n└─ d  [table]\n";
    assert_eq!(run("lineage ID --direction down"), tree);
    let column = run("lineage ID --column x");
    assert!(
        column.contains("├─ b › y\n│  └─ c › z\n")
            && column.contains("these edges\nc → a: Neither"),
        "{column}"
    );
    let list = run("impact ID");
    assert_eq!(
        Vec::from_iter(list.lines().skip(1).map(|line| line.get(..8).unwrap())),
        ["1      b", "1      d", "2      c"]
    );
    assert_eq!(run("impact ID --csv").lines().count(), 4);
}
