//! Every way of reading the catalog. Requests name hidden things as freely as visible ones.

use super::edits::{is_table, is_term};
use super::fields;
use super::model::{ASPECT_TYPES, GROUPS, Model, USERS};
use super::random::Random;
use crate::harness::*;

pub struct Read {
    pub name: &'static str,
    /// Text that only an answer with something in it holds.
    pub substance: &'static str,
    pub paths: fn(&mut Random, &Model) -> Vec<String>,
}

const HIT: &str = r#""score":"#;

/// Asked only of catalogs that have the embedding model.
pub const BY_MEANING: [Read; 2] = [
    Read { name: "similar meaning", substance: r#""in":"meaning""#, paths: questions },
    Read { name: "related words", substance: r#""in":"related""#, paths: questions },
];

fn questions(random: &mut Random, model: &Model) -> Vec<String> {
    searches(random, model, 20, |random, model| {
        let near = random.pick(&["clients", "wages", "inventory", "purchases", "area", "profit"]);
        let (word, filter) = (random.word(), predicate(random, model));
        random.pick(&[
            near.to_owned(),
            format!("{near} {word}"),
            format!("{near} {filter}"),
            format!("Which {near} do we keep (by day), and where's their \"{word}\" list?"),
        ])
    })
}

pub const READS: [Read; 22] = [
    Read { name: "search by words", substance: HIT, paths: |r, m| searches(r, m, 40, words) },
    Read { name: "search with typos", substance: r#""read_as":"#, paths: typos },
    Read {
        name: "search by predicate",
        substance: HIT,
        paths: |r, m| searches(r, m, 50, predicate),
    },
    Read {
        name: "search with operators",
        substance: HIT,
        paths: |r, m| searches(r, m, 20, compound),
    },
    Read { name: "facets, sorts and pages", substance: r#""next":""#, paths: listings },
    Read { name: "suggestions", substance: HIT, paths: suggestions },
    Read { name: "browse", substance: r#""details":"#, paths: browse },
    Read { name: "entries", substance: r#""columns":[{"#, paths: entries },
    Read { name: "lineage", substance: r#""from":"#, paths: lineage_walks },
    Read { name: "folded lineage", substance: r#""more_"#, paths: folded_walks },
    Read { name: "edges", substance: r#""accounts":"#, paths: edges },
    Read { name: "impact", substance: r#""distance":2"#, paths: impacts },
    Read { name: "check", substance: r#""allowed":true"#, paths: checks },
    Read { name: "export", substance: r#""columns":"#, paths: |_, _| vec!["export".to_owned()] },
    Read { name: "definitions", substance: r#""definitions":"#, paths: definitions },
    Read { name: "terms from A to Z", substance: r#""replaced_by":"#, paths: terms },
    Read { name: "uses of terms", substance: r#""term_name":"#, paths: uses },
    Read { name: "link suggestions", substance: r#""matched":"#, paths: link_suggestions },
    Read { name: "history", substance: r#""field":"term:"#, paths: histories },
    Read { name: "former ids", substance: "/api/v1/entries/", paths: former_ids },
    Read {
        name: "types",
        substance: r#""restricted":true"#,
        paths: |_, _| vec!["types".to_owned()],
    },
    Read { name: "home", substance: HIT, paths: |_, _| vec!["home".to_owned()] },
];

type Query = fn(&mut Random, &Model) -> String;

fn searches(random: &mut Random, model: &Model, count: usize, query: Query) -> Vec<String> {
    (0..count).map(|_| search_path(&query(random, model))).collect()
}

/// Retired entries too.
fn any_id(random: &mut Random, model: &Model, wanted: fn(&str) -> bool) -> String {
    random.pick(&Vec::from_iter(model.entries.keys().filter(|id| wanted(id)))).clone()
}

fn words(random: &mut Random, model: &Model) -> String {
    match random.below(8) {
        0 => any_id(random, model, |_| true),
        1 => any_id(random, model, is_table).rsplit('.').next().unwrap().to_owned(),
        2 => format!("\"{}\"", random.words(2, " ")),
        3 => format!("\"{}\"", random.words(2, "_")),
        4 => random.part_of_a_word(),
        _ => random.words(2, " "),
    }
}

fn typos(random: &mut Random, model: &Model) -> Vec<String> {
    searches(random, model, 30, |random, _| random.misspelt_word())
}

fn predicate(random: &mut Random, model: &Model) -> String {
    let (word, part, aspect) = (random.word(), random.part_of_a_word(), random.pick(&ASPECT_TYPES));
    let choices = [
        format!("name:{part}"),
        format!("displayname:{part}"),
        format!("column:{part}"),
        format!("column:({word}|{part})"),
        format!("description:{word}"),
        format!("parent:{part}"),
        format!("fully_qualified_name={}", any_id(random, model, |_| true)),
        format!("type={}", random.pick(&["table", "view", "term", "dataset"])),
        format!("system={}", random.pick(&["bigquery", "postgres", "kafka"])),
        format!("label:team:{part}"),
        format!("label.area={word}"),
        format!("aspect:{aspect}"),
        format!("aspect:{aspect}.note:{word}"),
        format!("aspect:{aspect}.rank>{}", random.below(4)),
        format!("term:{word}"),
        format!("term:{}", any_id(random, model, is_term)),
        format!("owner:{}", random.pick(&[USERS.as_slice(), &GROUPS].concat())),
        format!("classification>={}", random.classification()),
        format!("updatetime>202{}-06", random.below(5)),
    ];
    random.pick(&choices)
}

fn compound(random: &mut Random, model: &Model) -> String {
    let [a, b, c] = [(); 3].map(|()| random.pick(&[words as Query, predicate])(random, model));
    random.pick(&[
        format!("-{a}"),
        format!("{a} NOT {b}"),
        format!("{a} OR {b}"),
        format!("({a} OR {b}) AND -{c}"),
    ])
}

fn listings(random: &mut Random, model: &Model) -> Vec<String> {
    let listing = |_| {
        let query = if random.one_in(2) { String::new() } else { random.word() };
        let sort = random.pick(&["relevance", "name", "newest", "oldest"]);
        let mode = random.pick(&["hybrid", "keyword"]);
        let filters = [
            "type:table".to_owned(),
            "system:postgres".to_owned(),
            format!("classification:{}", random.classification()),
            format!("owner:{}", random.principal()),
            format!("labels:team={}", random.word()),
            format!("domain:{}", random.word()),
            format!("layer:{}", random.layer()),
            format!("terms:{}", any_id(random, model, is_term)),
        ];
        let filters = random.some(&filters, 2).into_iter();
        let filters: String =
            filters.map(|filter| format!("&filter={}", encode(&filter))).collect();
        format!("{}&sort={sort}&mode={mode}&limit=4{filters}", search_path(&query))
    };
    (0..25).map(listing).collect()
}

fn suggestions(random: &mut Random, _: &Model) -> Vec<String> {
    let typed = |_| {
        let (word, part, typo) = (random.word(), random.part_of_a_word(), random.misspelt_word());
        let text = random.pick(&[format!("{word} {part}"), part, word, typo]);
        format!("suggest?q={}", encode(&text))
    };
    (0..25).map(typed).collect()
}

fn browse(random: &mut Random, model: &Model) -> Vec<String> {
    let mut parents = model.live(|id| !is_table(id) && !is_term(id));
    parents.extend((0..4).map(|_| any_id(random, model, is_table)));
    let below = parents.iter().map(|id| format!("browse?limit=6&parent={}", encode(id)));
    below.chain(["browse?limit=2".to_owned()]).collect()
}

fn entries(_: &mut Random, model: &Model) -> Vec<String> {
    model.entries.keys().map(|id| entry_path(id)).collect()
}

fn lineage_walks(random: &mut Random, model: &Model) -> Vec<String> {
    let walk = |_| {
        let entry = entry_path(&any_id(random, model, is_table));
        let direction = random.pick(&["up", "down", "both"]);
        format!("{entry}/lineage?direction={direction}&depth={}", 1 + random.below(4))
    };
    (0..30).map(walk).collect()
}

fn folded_walks(random: &mut Random, model: &Model) -> Vec<String> {
    lineage_walks(random, model).into_iter().map(|path| path + "&fold=1").collect()
}

fn edges(_: &mut Random, model: &Model) -> Vec<String> {
    let edge =
        |[from, to]: &[String; 2]| format!("{}/lineage/edge?from={}", entry_path(to), encode(from));
    model.lineage.iter().map(edge).collect()
}

fn impacts(random: &mut Random, model: &Model) -> Vec<String> {
    let impact = |[from, _]: &[String; 2]| {
        let text = random.part_of_a_word();
        let rest = random
            .pick(&["?limit=2", "/csv", "?type=table&depth=2", &format!("?q={}", encode(&text))])
            .to_owned();
        format!("{}/impact{rest}", entry_path(from))
    };
    model.lineage.iter().map(impact).collect()
}

fn checks(random: &mut Random, model: &Model) -> Vec<String> {
    let mut targets = ASPECT_TYPES.map(|id| format!("aspect_type:{id}")).to_vec();
    targets.extend((0..25).map(|_| any_id(random, model, |_| true)));
    let roles = ["viewer", "reader", "steward", "owner"];
    targets
        .iter()
        .map(|on| format!("check?role={}&on={}", random.pick(&roles), encode(on)))
        .collect()
}

fn definitions(random: &mut Random, model: &Model) -> Vec<String> {
    let names = model.entries.values().flat_map(|entry| &entry.records);
    let names = names.filter(|record| record["type"] == "term");
    let name = |record: &Value| random.pick(&[&record["name"], &record["synonyms"][0]]).clone();
    names.map(name).map(|name| search_path(name.as_str().unwrap())).collect()
}

fn in_glossaries(model: &Model) -> impl Iterator<Item = &String> {
    model.entries.keys().filter(|id| id.starts_with("glossary:"))
}

fn terms(_: &mut Random, model: &Model) -> Vec<String> {
    let under = in_glossaries(model).map(|id| format!("under={}", encode(id)));
    let whole = ["", "limit=2", "letter=o", "letter=C", "letter=m"].map(str::to_owned);
    under.chain(whole).map(|query| format!("glossary/terms?{query}")).collect()
}

fn uses(_: &mut Random, model: &Model) -> Vec<String> {
    in_glossaries(model).map(|id| format!("{}/uses?limit=5", entry_path(id))).collect()
}

fn link_suggestions(random: &mut Random, model: &Model) -> Vec<String> {
    let mut queries = vec!["limit=1000".to_owned(), "limit=2".to_owned()];
    for _ in 0..4 {
        queries.push(format!("term={}", encode(&any_id(random, model, is_term))));
        queries.push(format!("under={}", encode(&any_id(random, model, |id| !is_term(id)))));
    }
    queries.iter().map(|query| format!("glossary/suggestions?{query}")).collect()
}

fn histories(random: &mut Random, model: &Model) -> Vec<String> {
    let history =
        |id: &String| format!("{}/history?limit={}", entry_path(id), random.pick(&[2, 50]));
    model.entries.keys().map(history).collect()
}

fn former_ids(_: &mut Random, model: &Model) -> Vec<String> {
    model.former_ids.iter().map(|id| entry_path(id)).collect()
}

/// A write that is only rehearsed, or that is sure to be refused.
pub struct Attempt {
    pub name: &'static str,
    pub substance: &'static str,
    pub count: usize,
    pub request: fn(&mut Random, &Model) -> (String, Value),
}

pub const ATTEMPTS: [Attempt; 4] = [
    Attempt { name: "dry runs", substance: r#""before":"#, count: 80, request: dry_run },
    Attempt { name: "conflicts", substance: r#""status":409"#, count: 60, request: stale_edit },
    Attempt { name: "taken ids", substance: r#""status":409"#, count: 15, request: creation },
    Attempt { name: "refused moves", substance: r#""status":400"#, count: 15, request: renaming },
];

fn rehearsal(edit: Value) -> (String, Value) {
    ("edits".to_owned(), json!({ "edits": [edit], "dry_run": true }))
}

fn dry_run(random: &mut Random, model: &Model) -> (String, Value) {
    rehearsal(fields::attempt(random, model))
}

/// "It had none" conflicts just where the caller sees that it has one.
fn stale_edit(random: &mut Random, model: &Model) -> (String, Value) {
    rehearsal(with(fields::attempt(random, model), json!({ "was": null })))
}

fn creation(random: &mut Random, model: &Model) -> (String, Value) {
    ("entries".to_owned(), json!({ "id": random.pick(&model.live(|_| true)) }))
}

/// A source decides the id of every table here.
fn renaming(random: &mut Random, model: &Model) -> (String, Value) {
    let id = any_id(random, model, is_table);
    (format!("{}/move", entry_path(&id)), json!({ "to": format!("{id}_2") }))
}
