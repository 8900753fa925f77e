//! Events that are malformed or too large.

use super::*;

on_both_hosts!(a_bad_event_is_refused_by_its_field, sizes_are_bounded);

fn a_bad_event_is_refused_by_its_field(host: Host) {
    let server = host.start();
    let (admin, good) = (server.admin(), event(("j", 1), "COMPLETE", 1, "a > b"));
    let before = fingerprint(&admin);
    let nameless = with_facets(dataset("b"), json!({ "schema": { "fields": [{}] } }));
    for (fields, field) in [
        (json!({ "eventTime": "yesterday" }), "eventTime"),
        (json!({ "eventType": "DONE" }), "eventType"),
        (json!({ "run": {} }), "run.runId"),
        (json!({ "run": { "runId": "" } }), "run.runId"),
        (json!({ "job": null }), "job"),
        (json!({ "job": named("", "j") }), "job.namespace"),
        (json!({ "job": named("etl", "a\nb") }), "job.name"),
        (json!({ "inputs": 7 }), "inputs"),
        (json!({ "inputs": [{ "name": "a" }] }), "inputs[0].namespace"),
        (json!({ "inputs": [named("bigquery", "a..b")] }), "inputs[0].name"),
        (json!({ "outputs": [named("file", &"/a".repeat(40))] }), "outputs[0].name"),
        (json!({ "outputs": [nameless] }), "outputs[0].facets.schema.fields[0].name"),
    ] {
        assert_eq!(admin.post("lineage", &with(good.clone(), fields)).refused(400)["field"], field);
    }
    let batch = admin.post("lineage/batch", &json!([good, { "job": good["job"] }]));
    assert_eq!(batch.refused(400)["field"], "[1].eventTime");
    let (twice, deep) = (format!("{good}{good}"), r#"{"name":"a","fields":["#.repeat(5_000));
    let deep = format!(r#"{{"dataset":{{"facets":{{"schema":{{"fields":[{deep}"#);
    for body in [&b""[..], b"{", b"7", b"\xff", twice.as_bytes(), deep.as_bytes()] {
        admin.call("POST", "lineage", body).refused(400);
    }
    let (plain, zipped) = (good.to_string(), admin.with_header("content-encoding", "gzip"));
    let packed = gzip(plain.as_bytes());
    for body in [plain.as_bytes(), &packed[..packed.len() - 4]] {
        zipped.call("POST", "lineage", body).refused(400);
    }
    admin.with_header("content-encoding", "br").post("lineage", &good).refused(415);
    assert_eq!(fingerprint(&admin), before);

    let odd = with_facets(dataset("b"), json!({ "custom": [1, { "x": null }], "schema": null }));
    let odd = with(good, json!({ "inputs": null, "outputs": [odd], "more": 1 }));
    zipped.call("POST", "lineage", &gzip(odd.to_string().as_bytes())).ok();
    assert_eq!(flow(&admin, "j"), ">b");
}

fn sizes_are_bounded(host: Host) {
    let server = host.start();
    let (admin, good) = (server.admin(), event(("j", 1), "COMPLETE", 1, "a > b"));
    let zipped = admin.with_header("content-encoding", "gzip");
    zipped.call("POST", "lineage", &gzip(&vec![b' '; 9 * MIB])).refused(413);
    admin.post("lineage/batch", &json!(vec![&good; 1_001])).refused(413);
    for fields in [
        json!({ "inputs": vec![dataset("a"); 2_001] }),
        json!({ "more": vec![json!({}); 150_001] }),
    ] {
        admin.post("lineage", &with(good.clone(), fields)).refused(413);
    }
    let wide = |run, columns| {
        let field = |number| with(dataset("a"), json!({ "field": format!("{number:01000}") }));
        let fields = Vec::from_iter((0..columns).map(field));
        let mut event = event(("j", run), "COMPLETE", run, "a > b");
        event["outputs"][0]["facets"] = json!({ "columnLineage": { "dataset": fields } });
        admin.post("lineage", &event)
    };
    wide(1, 2_100).refused(413);
    assert_eq!(admin.ranked(""), NOTHING);
    // Each is longer than one stored row, and two do not fit.
    for run in [1, 2] {
        wide(run, 1_500).ok();
    }
    let runs = &records(&admin, "job_runs")[0]["history"]["runs"];
    assert_eq!(each(runs, "at"), [minute(2)]);
}
