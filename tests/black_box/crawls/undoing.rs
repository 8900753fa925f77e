use super::*;

on_both_hosts!(
    undoing_crawls_in_turn_gives_back_each_earlier_catalog,
    an_undo_leaves_later_work_alone,
    a_large_undo_goes_on_after_a_crash,
);

/// All of a catalog but its times, and the policy tags that crawls defined.
fn state(admin: &Caller) -> Vec<Value> {
    let records = admin.export().lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>();
    let records = records.into_iter().filter(|record| record["kind"] != "policy_tag");
    records.map(|record| with(record, json!({ "created": 0, "updated": 0 }))).collect()
}

fn random_listing(random: &mut fastrand::Rng, secondary: bool) -> Vec<Value> {
    let ids = ["pg:a", "pg:a.x", "pg:a.x.t1", "pg:a.x.t2", "pg:a.y.t3", "pg:b.z.t4", "pg:b.z.t5"];
    let mut listing = Vec::new();
    for id in ids {
        let mut fields = columns(random.choice(["id", "id email", "email zip"]).unwrap());
        fields["description"] = json!(random.choice(["", "One", "Two"]));
        fields["secondary"] = json!(secondary);
        fields["columns"][0]["policy_tag"] = json!(random.choice(["", "", "", "pii", "pay"]));
        let upstream = Vec::from_iter(
            random.choice([ids[2], ids[5], "kafka:c.topic"]).filter(|_| random.bool()),
        );
        let item = with(found(id, fields), json!({ "upstream": upstream }));
        listing.extend((random.u8(..3) > 0).then_some(item));
    }
    listing
}

fn undoing_crawls_in_turn_gives_back_each_earlier_catalog(host: Host) {
    let server = host.start_with(&[edit("pg:a.x.t2", json!({ "description": "By hand" }))]);
    let admin = server.admin();
    let sources = [Source::new(&admin, "warehouse"), Source::new(&admin, "dbt")];
    for seed in 0..8 {
        let (mut random, mut done) = (fastrand::Rng::with_seed(seed), Vec::new());
        for _ in 0..5 {
            let (which, before) = (random.usize(..2), state(&admin));
            done.push((
                which,
                before,
                sources[which].insist(&random_listing(&mut random, which == 1)),
            ));
        }
        // The first of each round stays, so that later rounds meet retired entries too.
        for (which, before, crawl) in done.into_iter().skip(seed as usize % 2).rev() {
            if counts(&crawl).iter().sum::<u64>() > counts(&crawl)[2] {
                assert_eq!(sources[which].act(&crawl, "undo")["state"], "undone");
            }
            let now = state(&admin);
            let odd = |a: &[Value], b: &[Value]| {
                lines(&Vec::from_iter(a.iter().filter(|it| !b.contains(it)).cloned()))
            };
            assert!(
                now == before,
                "seed {seed}, {crawl}\nleft:\n{}lost:\n{}",
                odd(&now, &before),
                odd(&before, &now)
            );
        }
    }
}

fn an_undo_leaves_later_work_alone(host: Host) {
    let server = host.start();
    let (admin, source) = (server.admin(), Source::new(&server.admin(), "erp"));
    let described = |text: &str| {
        ["a", "b"].map(|it| found(&format!("pg:erp.{it}"), json!({ "description": text })))
    };
    source.crawl(&described("First"));
    let second = source.crawl(&described("Second"));
    source.crawl(&[described("Second")[0].clone(), described("Third")[1].clone()]);
    admin.import(&[edit("pg:erp.a", json!({ "labels": { "tier": "one" } }))]).ok();

    assert_eq!(source.act(&second, "undo")["counts"]["kept"], 1);
    let [a, b] = ["pg:erp.a", "pg:erp.b"].map(|id| admin.entry(id));
    assert_eq!(
        [&a["description"], &a["labels"]["tier"], &b["description"]],
        ["First", "one", "Third"]
    );
    admin.post(&format!("crawls/{}/undo", second["id"]), &json!({})).refused(409);
}

fn a_large_undo_goes_on_after_a_crash(host: Host) {
    let mut server = host.start();
    let names = Vec::from_iter((0..1_200).map(|n| format!("t{n}"))).join(" ");
    let crawl = Source::new(&server.admin(), "erp").crawl(&tables("pg:erp", &names));
    let begun = server.admin().post(&format!("crawls/{}/undo", crawl["id"]), &json!({})).ok();
    assert_eq!(begun["state"], "undoing");
    server.crash();
    server.restart();
    assert_eq!(Source::new(&server.admin(), "erp").settled(&crawl)["state"], "undone");
    assert_eq!(server.admin().found(""), NOTHING);
}
