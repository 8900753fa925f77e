//! How runs add up to a job's lineage.

use super::*;
use crate::crawls::{Source, tables};

on_both_hosts!(
    an_edge_goes_when_a_completed_run_lacks_it,
    order_and_repeats_make_no_difference,
    few_runs_are_kept_and_the_last_completed_one_is_among_them,
    a_retired_table_does_not_come_back_for_an_edge,
    a_cycle_has_each_node_and_edge_once,
    the_python_client_is_understood,
);

fn an_edge_goes_when_a_completed_run_lacks_it(host: Host) {
    let server = shop(host);
    let (sam, admin) = (server.user("sam"), server.admin());
    for (event, expected) in [
        (event(("j", 1), "START", 1, "a b > sales"), "a b>sales"),
        (event(("j", 1), "COMPLETE", 2, "c >"), "a b c>sales"),
        (event(("j", 2), "START", 3, "d > sales"), "a b c d>sales"),
        (event(("j", 2), "FAIL", 4, ">"), "a b c d>sales"),
        (event(("j", 3), "COMPLETE", 5, ">"), "a b c d>sales"),
        (event(("j", 4), "COMPLETE", 7, "b orders > sales"), "b orders>sales"),
        (event(("j", 5), "COMPLETE", 6, "late > sales"), "b orders>sales"),
        (job_event("j", 8, "a > sales"), "a>sales"),
    ] {
        send(&sam, &event);
        assert_eq!(flow(&admin, "j"), expected, "{event}");
    }
    assert_eq!(sam.found("type=table"), ["a", "orders", "sales"]);
    assert_eq!(admin.entry("job:etl.j")["type"], "job");
    assert_eq!(admin.ranked("type=job sales"), NOTHING);

    admin.import(&[edit(&id("a"), json!({ "delete": true }))]).ok();
    send(&sam, &event(("j", 6), "START", 9, ">"));
    assert_eq!(flow(&admin, "j"), ">sales");
}

fn random_events(random: &mut fastrand::Rng) -> Vec<Value> {
    let mut events = Vec::new();
    for (job, run) in ["x", "y"].into_iter().flat_map(|job| (0..5).map(move |run| (job, run))) {
        let start = random.u32(0..12);
        let end = ["COMPLETE", "COMPLETE", "FAIL", "ABORT", "OTHER"][random.usize(0..5)];
        for (step, kind) in (0..).zip(["START", "RUNNING", end]) {
            let mut some = |names: &str, odds| {
                Vec::from_iter(names.split(' ').filter(|_| random.u8(0..odds) == 0)).join(" ")
            };
            let flow = format!("{} > {}", some("a b c d e", 5), some("d e f", 4));
            let at = start + step * random.u32(0..3);
            let mut event = event((job, run), kind, at, &flow);
            event["job"]["facets"] = json!({
                "sql": { "query": format!("SELECT {}", random.u8(..)) },
                "documentation": { "description": format!("Text {}", random.u8(..)) },
            });
            events.push(event);
        }
    }
    events.push(job_event("x", random.u32(0..12), "a > f"));
    events.push(event(("y", 9), "START", 0, "> f"));
    events
}

fn order_and_repeats_make_no_difference(host: Host) {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut events = random_events(&mut random);
        let [first, second] = [(); 2].map(|()| {
            let server = shop(host);
            let (sam, admin) = (server.user("sam"), server.admin());
            random.shuffle(&mut events);
            for (count, event) in (1..).zip(&events) {
                send(&sam, event);
                send(&sam, &events[random.usize(0..count)]);
            }
            let before = fingerprint(&admin);
            sam.post("lineage/batch", &json!(events)).ok();
            assert_eq!(fingerprint(&admin), before, "seed {seed}");
            let graphs = ["job:etl.x", "job:etl.y"].map(|job| graph(&admin, job));
            (graphs, admin.found(""), records(&admin, "job_runs"))
        });
        assert_eq!(first, second, "seed {seed}");
    }
}

fn few_runs_are_kept_and_the_last_completed_one_is_among_them(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let mut events = vec![event(("j", 0), "COMPLETE", 0, "a > z")];
    events.extend((1..30).map(|run| event(("j", run), "FAIL", run, "b > z")));
    events.extend((30..60).map(|run| event(("j", run), "COMPLETE", run, ">")));
    admin.post("lineage/batch", &json!(events)).ok();
    assert_eq!(flow(&admin, "j"), "a b>z");
    assert_eq!(records(&admin, "job_runs")[0]["history"]["runs"].as_array().unwrap().len(), 21);
    let before = fingerprint(&admin);
    events.iter().for_each(|event| drop(send(&admin, event)));
    assert_eq!(fingerprint(&admin), before);
}

fn a_retired_table_does_not_come_back_for_an_edge(host: Host) {
    let server = host.start();
    let admin = server.admin();
    let source = Source::new(&admin, "warehouse");
    source.crawl(&tables(SHOP, "a b z"));
    let mut described = event(("j", 1), "COMPLETE", 1, "a b > z");
    described["inputs"][0]["facets"] = json!({ "schema": { "fields": [{ "name": "x" }] } });
    send(&admin, &described);
    source.insist(&tables(SHOP, "b z"));
    let receipt = send(&admin, &event(("j", 2), "COMPLETE", 2, "a b > z"));
    assert_eq!(receipt["left_out"], json!([dataset("a")]));
    assert_eq!((admin.sees(&id("a")), flow(&admin, "j").as_str()), (false, "b>z"));
    source.crawl(&tables(SHOP, "a b z"));
    assert_eq!(flow(&admin, "j"), "a b>z");
}

fn a_cycle_has_each_node_and_edge_once(host: Host) {
    let server = host.start();
    let admin = server.admin();
    for (job, flow) in [("j1", "a > b"), ("j2", "b > c"), ("j3", "c > a")] {
        send(&admin, &event((job, 1), "COMPLETE", 1, flow));
    }
    let jobs = ["j1", "j2", "j3"].map(|job| format!("job:etl.{job}"));
    let nodes = [["a", "b", "c"].map(id), jobs].concat();
    for start in &nodes {
        let graph = graph(&admin, start);
        assert_eq!(sorted(each(&graph["nodes"], "id")), nodes, "{start}");
        assert_eq!([each(&graph["edges"], "to").len(), edges(&graph).len()], [6, 6], "{start}");
    }
}

fn the_python_client_is_understood(host: Host) {
    let server = shop(host);
    let mut python = program("CAIRN_PYTHON");
    python.args(["-c", include_str!("client.py"), server.url(), &server.token("sam")]);
    let output = python.env("NO_PROXY", "*").env("no_proxy", "*").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let admin = server.admin();
    assert_eq!([flow(&admin, "load"), flow(&admin, "plan")], ["orders>daily", "daily>weekly"]);
    assert_eq!(admin.entry("job:etl.load")["description"], "Adds up the orders");
    assert_eq!(each(&admin.entry(&id("daily"))["columns"], "name"), ["total"]);
    assert_eq!(admin.entry(&id("notes"))["description"], "Kept by hand");
}
