//! The twin is given the same crawls, without the tables that the user cannot see.

use crate::crawls::{Source, columns, found};
use crate::harness::*;

on_both_hosts!(crawls_of_hidden_tables_leave_no_trace);

const VISIBLE: [&str; 4] = ["pg:db.seen.a", "pg:db.seen.b", "pg:db.owned.c", "pg:db.owned.d"];
const HIDDEN: [&str; 3] = ["pg:db.hidden.x", "pg:db.hidden.y", "pg:db.hidden.z"];
const SCHEMAS: [&str; 3] = ["pg:db.seen", "pg:db.owned", "pg:db.hidden"];

fn listing(random: &mut fastrand::Rng) -> Vec<Value> {
    let mut ids = [HIDDEN.as_slice(), &VISIBLE].concat();
    ids.retain(|_| random.u8(..6) > 0);
    let table = |id: &&str| {
        let mut fields = columns(random.choice(["id", "id pay", "pay zip"]).unwrap());
        fields["columns"][0]["classification"] = json!(random.choice(["Internal", "Confidential"]));
        let upstream = [(); 2].map(|()| random.choice(&ids).unwrap().replace("pg:", ""));
        let select = random.choice(["*", "pay", "a.pay, b.id AS zip", "a.* "]).unwrap();
        let sql = format!("SELECT {select} FROM {} a, {} b", upstream[0], upstream[1]);
        let details = json!({ "sql": sql, "figures": { "rows": random.u8(..) } });
        let upstream = upstream.map(|name| format!("pg:{name}"));
        with(found(id, fields), json!({ "details": details, "upstream": upstream }))
    };
    let schemas = SCHEMAS.map(|id| found(id, json!({ "type": "schema" })));
    schemas.into_iter().chain(ids.iter().map(table)).collect()
}

fn without_hidden(listing: &[Value]) -> Vec<Value> {
    let is_hidden = |id: &Value| id.as_str().is_some_and(|id| id.starts_with(SCHEMAS[2]));
    let mut seen =
        Vec::from_iter(listing.iter().filter(|it| !is_hidden(&it["entry"]["id"])).cloned());
    let ends = seen.iter_mut().filter_map(|it| it.get_mut("upstream")?.as_array_mut());
    ends.for_each(|ends| ends.retain(|id| !is_hidden(id)));
    seen
}

/// Without what comes from the clock or from chance.
fn settled(value: &mut Value) {
    for name in ["at", "created", "updated", "confirmed", "last_seen", "inbox", "task"] {
        value.get_mut(name).into_iter().for_each(|it| *it = json!(it.is_null()));
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(settled),
        Value::Object(fields) => fields.values_mut().for_each(settled),
        _ => {}
    }
}

fn answers(ana: &Caller) -> Vec<Value> {
    let reads = [
        "",
        "/origins",
        "/history",
        "/lineage",
        "/lineage/columns?column=pay",
        "/impact?column=pay",
    ];
    let edges =
        [VISIBLE[0], VISIBLE[2], HIDDEN[0]].map(|from| format!("/lineage/edge?from={from}"));
    let reads = Vec::from_iter(reads.into_iter().chain(edges.iter().map(String::as_str)));
    let paths =
        VISIBLE.iter().chain(&HIDDEN).flat_map(|id| reads.iter().map(|it| entry_path(id) + it));
    let paths = paths.chain(["notifications", "search?q=pay", "home"].map(str::to_owned));
    let mut answers = json!(Vec::from_iter(paths.map(|path| json!([path, ana.get(&path).json()]))));
    // Findings on edges come in their own time. `lineage/zones.rs` shows whom they are hidden from.
    let told =
        answers.as_array_mut().unwrap().iter_mut().filter_map(|it| it[1].get_mut("notifications"));
    told.for_each(|it| {
        it.as_array_mut().unwrap().retain(|it| !it["text"].to_string().contains("Columns from"))
    });
    settled(&mut answers);
    answers.as_array().unwrap().clone()
}

fn crawls_of_hidden_tables_leave_no_trace(host: Host) {
    let mut random = fastrand::Rng::with_seed(super::setting("CAIRN_TWIN_SEED", 1));
    let servers = [(); 2].map(|()| host.start_with(&[user("ana")]));
    let [real, twin] = servers.each_ref().map(|server| Source::new(&server.admin(), "db"));
    let [in_real, in_twin] = servers.each_ref().map(|server| server.user("ana"));
    let (hidden_grant, mut all) = (grant("user:ana", "viewer", SCHEMAS[2]), String::new());
    for round in 0..10 {
        let listing = listing(&mut random);
        real.insist(&listing);
        twin.insist(&without_hidden(&listing));
        if round == 0 {
            let grants =
                [grant("user:ana", "viewer", SCHEMAS[0]), grant("user:ana", "owner", SCHEMAS[1])];
            real.admin.import(&[&grants[..], std::slice::from_ref(&hidden_grant)].concat()).ok();
            twin.admin.import(&grants).ok();
            for id in VISIBLE.iter().chain(&HIDDEN) {
                let star = format!("home/stars/{}", encode(id));
                in_real.put(&star);
                in_twin.put(&star);
            }
            real.admin.import(&[with(hidden_grant.clone(), json!({ "delete": true }))]).ok();
        }
        for (got, wanted) in answers(&in_real).iter().zip(answers(&in_twin)) {
            assert_eq!(*got, wanted, "round {round}");
            all += &got.to_string();
        }
    }
    for substance in [
        "The schema of",
        "dropped a protection",
        "SELECT",
        r#""rows":"#,
        r#""from":"pay""#,
        "unresolved\":\"",
    ] {
        assert!(all.contains(substance), "{substance} never came up");
    }

    real.admin.import(&[hidden_grant]).ok();
    let pairs = answers(&in_real).into_iter().zip(answers(&in_twin));
    let leaks =
        Vec::from_iter(pairs.filter(|(got, wanted)| got != wanted).map(|it| it.0[0].to_string()));
    for read in ["/origins", "/columns", "/edge", "/impact", "notifications"] {
        assert!(leaks.iter().any(|path| path.contains(read)), "{read} would not notice a leak");
    }
}
