//! The twin test of tasks, notifications, reviews, the Access tab and the marketplace.
//!
//! Outside the promise, and so also in the twin: who is in which group, since that decides where
//! a task goes; and, for an entry's owner, every grant that reaches the entry.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::deeds::{self, Deed, PRODUCTS, VISITORS, What};
use super::edits::History;
use super::model::{Model, Step, USERS, is_within};
use super::random::Random;
use super::{Tally, difference, setting};
use crate::governance::{Person, id_of, items, product_path};
use crate::harness::*;

on_both_hosts!(tasks_and_products_tell_nothing_hidden);

const DEEDS: usize = 60;
const KINDS: [&str; 4] = ["access", "consent", "question", "proposal"];
/// Longer than the lull that the catalog waits for, before it looks for reviews and findings.
const LULL: Duration = Duration::from_millis(1500);
/// Longer than the catalog takes to open its reviews and findings.
const SETTLING: Duration = Duration::from_secs(20);

/// A random catalog with products, in which each user owns a few things.
fn catalog(seed: u64, random: &mut Random) -> Model {
    let mut history = History::new(seed);
    history.first_step();
    let mut model = history.model;
    let data = model.live(|id| !id.starts_with("glossary:"));
    let mut records = Vec::new();
    for id in PRODUCTS {
        let labels = json!({ "domain": random.word() });
        records.push(edit(id, json!({ "type": "data_product", "labels": labels })));
        records.push(grant(&random.principal(), "viewer", id));
    }
    for user in USERS.map(|user| format!("user:{user}")) {
        records.push(grant(&user, random.pick(&["viewer", "owner"]), random.pick(&PRODUCTS)));
        records.extend((0..5).map(|_| grant(&user, "owner", &random.pick(&data))));
    }
    records.extend((0..4).map(|_| grant(&random.principal(), "reader", &random.pick(&data))));
    let tables = model.live(super::edits::is_table);
    records.extend((0..4).map(|_| grant("group:everyone", "reader", &random.pick(&tables))));
    records.iter().for_each(|record| model.apply(record));
    model.record(&Step::Import(records));
    model
}

/// A catalog as one user meets it.
struct Side {
    caller: Person,
    /// By the number of their deed.
    tasks: BTreeMap<usize, String>,
}

impl Side {
    /// An answer without what comes from the clock or from chance.
    fn get(&self, path: &str) -> Answer {
        let mut answer = self.caller.get(path);
        assert!(answer.status < 500, "{answer}");
        let mut body = answer.json();
        blank_chance(&mut body);
        for reader in body.get_mut("readers").and_then(Value::as_array_mut).into_iter().flatten() {
            reader["id"] = json!("made from the review's id");
        }
        answer.text = body.to_string();
        for (number, id) in &self.tasks {
            answer.text = answer.text.replace(id, &format!("task {number}"));
        }
        answer
    }

    /// The reviews and findings that the user may decide, in no order of time.
    fn opened_by_the_catalog(&self) -> Vec<String> {
        let tasks = ["review", "finding"].map(|kind| self.caller.tasks("pending", kind)).concat();
        let read = |task: &Value| {
            let id = id_of(task);
            let texts = ["tasks", "reviews"].map(|list| self.get(&format!("{list}/{id}")).text);
            texts.concat().replace(&id, "")
        };
        sorted(tasks.iter().map(read).collect())
    }

    /// The catalog's own tasks come when they will, so what is told of them has no fixed place.
    fn notifications(&self) -> Answer {
        let mut answer = self.get("notifications");
        let mut body = answer.json();
        let all = body["notifications"].as_array_mut().unwrap();
        assert!(all.len() < 50, "too many to compare");
        all.retain(|told| KINDS.iter().any(|kind| told["kind"] == *kind));
        answer.text = body.to_string();
        answer
    }
}

fn blank_chance(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(blank_chance),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| {
            let is_time = ["at", "created", "due", "expires"].contains(&name.as_str());
            if is_time && value.is_string() {
                *value = json!("a time")
            } else {
                blank_chance(value)
            }
        }),
        Value::String(text) if text.starts_with("group:product:") => *value = json!("a product's"),
        _ => {}
    }
}

fn twin_of(
    host: Host,
    user: &str,
    model: &Model,
    deeds: &[Deed],
    tally: &mut Tally,
) -> (Server, Side) {
    let server = host.start_with(&VISITORS.map(crate::harness::user));
    let admin = server.admin();
    model.twin(user, &mut Tally::default()).iter().for_each(|step| step.send(&admin));

    let (visible, known) = (model.visible(user), deeds::known_to(user, deeds, model, tally));
    let mut products = PRODUCTS.to_vec();
    products.retain(|id| {
        let is_offered = |it: &Deed| matches!(it.what, What::Offer { product } if product == *id);
        visible.iter().any(|seen| seen == id) || known.iter().any(is_offered)
    });
    let reaching = model.live_grants().filter(|([_, role, on], _)| {
        // A steward's tasks say in whose inbox they are.
        let stewards = |id: &String| is_within(id, on) && model.holds(user, &["steward"], id);
        model.owns_within(user, on) || (role == "steward" && visible.iter().any(stewards))
    });
    let records = model.groups.values().chain(reaching.map(|(_, grant)| grant));
    admin.import(&Vec::from_iter(records.cloned())).ok();
    deeds::open_products(&server, &products);
    let side = Side { tasks: deeds::perform(&server, &known), caller: Person(server.user(user)) };
    (server, side)
}

fn compare(real: &Side, twin: &Side, model: &Model, tally: &mut Tally) -> Vec<String> {
    // Until then the two could agree only because neither has opened any.
    std::thread::sleep(LULL);
    let start = Instant::now();
    let opened = loop {
        let opened = [real, twin].map(Side::opened_by_the_catalog);
        if opened[0] == opened[1] || start.elapsed() > SETTLING {
            break opened;
        }
        std::thread::sleep(Duration::from_millis(250));
    };
    let mut differences = Vec::new();
    for (side, own, other) in [("real", &opened[0], &opened[1]), ("twin", &opened[1], &opened[0])] {
        differences.extend(
            own.iter().find(|it| !other.contains(it)).map(|it| format!("only {side}: {it}")),
        );
    }
    tally.note("a review", opened[0].concat().contains(r#""readers":[{"#));
    tally.note("a finding", opened[0].concat().contains(r#""kind":"finding""#));

    let mut judge = |substance: &str, got: Answer, wanted: Answer| {
        tally.note(format!("an answer with {substance}"), got.text.contains(substance));
        differences.extend(difference(&got, &wanted));
    };
    let mut ask = |substance, path: String| judge(substance, real.get(&path), twin.get(&path));
    for tray in ["inbox", "mine", "pending", "closed"] {
        KINDS.iter().for_each(|kind| ask(r#""opens":"#, format!("tasks?tray={tray}&kind={kind}")));
    }
    for id in model.entries.keys() {
        ask(r#""route":"product""#, format!("{}/access", entry_path(id)));
        ask(r#""state":"#, format!("tasks?tray=mine&on={}", encode(id)));
    }
    ask(r#""domains":[{"#, "products".to_owned());
    ask(r#""next":""#, "products?limit=1".to_owned());
    PRODUCTS.iter().for_each(|id| ask(r#""tables":[{"#, product_path(id)));
    for (number, id) in &real.tasks {
        let twins = twin.tasks.get(number).unwrap_or(id);
        judge(
            r#""events":"#,
            real.get(&format!("tasks/{id}")),
            twin.get(&format!("tasks/{twins}")),
        );
    }
    judge(r#""unread":true"#, real.notifications(), twin.notifications());

    // A cursor may hold a time and a task's id, but pages end at the same places.
    let lengths = [real, twin].map(|side| {
        let pages = side.caller.pages("tasks?tray=pending&kind=access&limit=2");
        Vec::from_iter(pages.iter().map(|page| items(&page["tasks"]).len()))
    });
    differences.extend((lengths[0] != lengths[1]).then(|| format!("pages of {lengths:?}")));
    differences
}

fn tasks_and_products_tell_nothing_hidden(host: Host) {
    let (first, mut tally) = (setting("CAIRN_TWIN_SEED", 1), Tally::default());
    for seed in first..first + setting("CAIRN_TWIN_CASES", 2) {
        let mut random = Random::new(!seed);
        let model = catalog(seed, &mut random);
        let deeds = deeds::random_deeds(&mut random, &model, DEEDS);
        let server = host.start_with(&VISITORS.map(user));
        // In one request, so that no review is opened for a state that the twin never has.
        let records = model.log.iter().flat_map(|(step, _)| match step {
            Step::Import(records) => records.clone(),
            _ => Vec::new(),
        });
        server.admin().import(&Vec::from_iter(records)).ok();
        deeds::open_products(&server, &PRODUCTS);
        let tasks = deeds::perform(&server, &deeds);

        for user in USERS {
            let real = Side { caller: Person(server.user(user)), tasks: tasks.clone() };
            let (_running, twin) = twin_of(host, user, &model, &deeds, &mut tally);
            assert_eq!(sorted(real.caller.ranked("")), model.visible(user), "what {user} sees");
            let differences = compare(&real, &twin, &model, &mut tally);
            let (count, some) =
                (differences.len(), differences[..differences.len().min(4)].join("\n"));
            assert!(count == 0, "CAIRN_TWIN_SEED={seed}, for {user}, {count} such as:\n{some}");
        }
    }
    tally.expect_all();
}
