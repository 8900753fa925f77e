use super::*;

on_both_hosts!(
    a_runner_writes_only_where_an_admin_approved,
    a_job_is_leased_retried_and_never_applied_twice,
    a_schedule_queues_each_time_once,
);

fn lease(runner: &Caller, offer: Value, seconds: u32) -> Value {
    runner.post("jobs/lease", &json!({ "sources": [offer], "seconds": seconds })).ok()["job"]
        .clone()
}

fn next_job(runner: &Caller, seconds: u32) -> Value {
    let mut job = Value::Null;
    wait_until("a job is due", || {
        job = lease(runner, json!({ "source": "erp" }), seconds);
        !job.is_null()
    });
    job
}

fn work(runner: &Caller, job: &Value, found: &[Value]) -> Value {
    report(runner, job, json!({ "found": found })).ok();
    end(runner, job, everything()).ok()
}

fn approved(server: &Server) -> (Caller, Source) {
    let runner = new_runner(&server.admin(), "eu");
    declare(&runner, "erp").ok();
    let source = Source { admin: server.admin(), name: "erp".to_owned() };
    source.set_up(json!({ "approve": ["pg:erp"] }));
    (runner, source)
}

fn a_runner_writes_only_where_an_admin_approved(host: Host) {
    let server = host.start_with(&[table("pg:hr.pay", json!({ "description": "Ours" }))]);
    let admin = server.admin();
    let [runner, other] = ["eu", "us"].map(|name| new_runner(&admin, name));
    declare(&runner, "erp").ok();
    declare(&other, "erp").refused(409);
    assert_eq!(lease(&other, json!({ "source": "erp" }), 60), Value::Null);
    runner.post("jobs/begin", &json!({ "source": "erp" })).refused(403);

    let ends = json!({ "upstream": ["pg:hr.pay", "pg:hr.made_up"], "downstream": ["pg:hr.pay"] });
    let listing = [
        with(found("pg:erp.a", json!({})), ends),
        found("pg:hr.pay", json!({ "description": "Theirs" })),
    ];
    let job = next_job(&runner, 60);
    report(&other, &job, json!({})).refused(404);
    assert_eq!(counts(&work(&runner, &job, &listing)), [0; 4]);
    assert_eq!(admin.get("sources/erp").ok()["wanted"], json!(["pg:erp", "pg:hr"]));
    wait_until("the admins are told", || {
        findings(&admin) == ["The source erp waits to be set up in the catalog"]
    });

    admin.post("sources/erp/setup", &json!({ "approve": ["pg:erp"] })).ok();
    assert_eq!(counts(&work(&runner, &next_job(&runner, 60), &listing)), [1, 0, 0, 0]);
    assert_eq!(admin.found("type=table"), ["a", "pay"]);
    assert_eq!(admin.entry("pg:hr.pay")["description"], "Ours");
    assert_eq!(
        each(&admin.get(&format!("{}/lineage", entry_path("pg:erp.a"))).ok()["edges"], "from"),
        ["pg:hr.pay"]
    );

    // What it no longer asks for is no longer asked of an admin.
    admin.post("sources/erp/crawls", &json!({})).ok();
    assert_eq!(
        work(&runner, &next_job(&runner, 60), &tables("pg:erp", "a"))["counts"]["problems"],
        0
    );
    wait_until("the finding closes", || findings(&admin).is_empty());

    admin.delete("runners/eu").ok();
    declare(&runner, "erp").refused(401);
    declare(&other, "erp").ok();
    let moved = json!({ "name": "erp", "kind": "Test", "place": "elsewhere" });
    other.post("jobs/declare", &moved).refused(409);
    admin.post("jobs/declare", &with(moved, json!({ "preview": true }))).ok();
    assert_eq!(admin.get("sources/erp").ok()["place"], "erp");
    assert_eq!(
        counts(&work(&other, &next_job(&other, 60), &[])),
        [0; 4],
        "nor may it retire anything"
    );
    admin.import(&[user("runner:eu")]).refused(400);
}

fn a_job_is_leased_retried_and_never_applied_twice(host: Host) {
    let server = host.start();
    let (runner, source) = approved(&server);
    let first = next_job(&runner, 1);
    report(&runner, &first, json!({ "found": tables("pg:erp", "a b") })).ok();
    let second = next_job(&runner, 60);
    assert_eq!((&second["crawl"], &second["attempt"]), (&first["crawl"], &json!(2)));
    assert_eq!(lease(&runner, json!({ "source": "erp" }), 60), Value::Null);
    report(&runner, &first, json!({ "found": tables("pg:erp", "late") })).refused(409);
    end(&runner, &first, everything()).refused(409);

    let crawl = work(&runner, &second, &tables("pg:erp", "a b c"));
    end(&runner, &second, everything()).refused(409);
    assert_eq!(source.lines(&crawl), ["added pg:erp.a", "added pg:erp.b", "added pg:erp.c"]);
    source.act(&crawl, "undo");
    assert_eq!(source.admin.found(""), NOTHING);

    source.admin.post("sources/erp/crawls", &json!({})).ok();
    let states = [(); 3].map(|()| {
        end(&runner, &next_job(&runner, 1), json!({ "failed": "Down" })).ok()["state"].clone()
    });
    assert_eq!(states, ["queued", "queued", "failed"]);
    wait_until("the admins are told", || findings(&source.admin).len() == 1);
}

fn a_schedule_queues_each_time_once(host: Host) {
    let server = host.start();
    let (runner, source) = approved(&server);
    work(&runner, &next_job(&runner, 60), &[]);
    let offer = |next: &str| lease(&runner, json!({ "source": "erp", "next": next }), 60);
    let [earlier, past, later] = [-20, -10, 3_600].map(from_now);
    assert_eq!(
        [offer(&earlier), offer(&earlier)],
        [Value::Null, Value::Null],
        "its clock is behind"
    );
    work(&runner, &offer(&past), &[]);

    source.admin.post("sources/erp/pause", &json!({ "paused": true })).ok();
    assert_eq!(offer(&later), Value::Null);
    let resumed = source.admin.post("sources/erp/pause", &json!({ "paused": false })).ok();
    assert_eq!((offer(&later), &resumed["next"]), (Value::Null, &json!(later)));
    assert_eq!(source.admin.get("sources/erp/crawls").ok()["crawls"].as_array().unwrap().len(), 2);
}
