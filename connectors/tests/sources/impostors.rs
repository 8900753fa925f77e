//! What failed downloads and exports leave in place of a table.

use crate::folder::{Folder, gzip, one_file};

const T: &str = "files:lake.t";

#[test]
fn an_error_body_is_a_problem_that_spares_and_quotes_nothing() {
    for (content, words) in [
        ("<html><body>403 secret</body></html>", "HTML or XML"),
        ("\n<!DOCTYPE html>\n<p>secret, a\n<p>b, c\n", "HTML or XML"),
        ("<?xml version=\"1.0\"?>\n<Error>secret</Error>", "HTML or XML"),
        ("<Error><Code>secret</Code></Error>\n", "HTML or XML"),
        ("{\"error\":\"secret\",\"code\":403}", "JSON"),
        ("[\n  {\"error\": \"secret\"}\n]\n", "JSON"),
        ("ERROR: secret timed out\n", "a message"),
        ("ERROR 1045 (28000): secret, again", "a message"),
        ("ERROR:  no secret\nLINE 1: select a, b\n", "a message"),
        ("Sorry, the secret went wrong", "a message"),
        ("Invalid user", "a message"),
        ("secret", "a message"),
        ("some secret \x01 among plenty of ordinary letters", "not text"),
        ("secret\n\x1b\x1c\x1d\x7f", "not text"),
    ] {
        let crawl = one_file("t.csv", content);
        assert_eq!(crawl.ids(), ["files:lake"], "{content}");
        let (cause, spares) = crawl.problem_at("t.csv");
        assert!(cause.contains(words) && !cause.contains("secret"), "{content}: {cause}");
        assert_eq!(spares, T);
    }
    assert_eq!(one_file("t.json", "<html></html>").problem_at("t.json").1, T);
}

#[test]
fn tables_that_look_a_little_like_one_load() {
    for (content, outline) in [
        ("name\nAnn\nBob\n", "name STRING"),
        ("email\n", "email STRING"),
        ("error\n0.5\n", "error FLOAT64"),
        ("id,error message\n", "id STRING, error message STRING"),
        ("<DAY>,<OPEN>\n1,2\n", "<DAY> INT64, <OPEN> INT64"),
        ("[id],[n]\n1,2\n", "[id] INT64, [n] INT64"),
        ("id,note\n1,a\x02b\n", "id INT64, note STRING"),
    ] {
        assert_eq!(one_file("t.csv", content).outline(T), outline);
    }
}

#[test]
fn a_part_that_does_not_fit_is_never_a_table() {
    for content in ["<html><body>403 Forbidden</body></html>", "x,y\n1,2\n"] {
        let folder = Folder::with(&["t/part-1.csv", "t/part-2.csv"]);
        folder.put("t/part-3.csv", content);
        let crawl = folder.crawl();
        assert_eq!(crawl.ids(), ["files:lake", T]);
        assert_eq!(crawl.outline(T), "id INT64, name STRING");
        assert_eq!(crawl.problem_at("t/part-3.csv").1, T);
    }
}

#[test]
fn an_empty_part_is_told_only_if_all_are_empty() {
    let folder = Folder::new();
    folder.put("t/part-1.csv", "");
    folder.put("t/part-2.csv", "\n");
    folder.put("t/part-3.jsonl.gz", gzip(""));
    assert_eq!(folder.crawl().problem_at("t/part-2.csv"), ("it is empty", T.to_owned()));
    folder.put("t/part-4.csv", "id\n1\n");
    let crawl = folder.crawl();
    assert_eq!((crawl.row_count(T), crawl.problems), (Some(1), vec![]));
}
