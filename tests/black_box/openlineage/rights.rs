//! What a sender may say, and what they learn by saying it.

use super::*;

on_both_hosts!(
    outputs_need_a_steward_or_a_writer,
    hidden_inputs_are_left_out_as_missing_ones_are,
    a_job_belongs_to_those_who_write_its_outputs,
    events_without_outputs_wait,
    a_hidden_input_is_not_the_senders_to_drop,
);

fn outputs_need_a_steward_or_a_writer(host: Host) {
    let server = shop(host);
    let (admin, [sam, wes, vic]) =
        (server.admin(), ["sam", "wes", "vic"].map(|it| server.user(it)));
    let writes = |outputs| event(("j", 1), "COMPLETE", 1, &format!("orders > {outputs}"));
    let before = fingerprint(&admin);
    assert_eq!(vic.post("lineage", &writes("sales")).refused(403)["field"], "outputs[0]");
    assert_eq!(wes.post("lineage", &writes("sales new")).refused(403)["field"], "outputs[1]");
    let hidden = sam.post("lineage", &writes("new hr.staff.pay_bands")).refused(404);
    for missing in ["new hr.staff.none", "new none.none.none"] {
        assert_eq!(sam.post("lineage", &writes(missing)).refused(404), hidden);
    }
    let batch = json!([writes("new"), writes("hr.staff.pay_bands")]);
    assert_eq!(sam.post("lineage/batch", &batch).refused(404)["field"], "[1].outputs[0]");
    vic.post("lineage", &dataset_event(1, dataset("sales"))).refused(403);
    assert_eq!(fingerprint(&admin), before);

    send(&wes, &writes("sales"));
    send(&sam, &writes("new"));
    assert_eq!(flow(&admin, "j"), "orders>new sales");
    assert!(!sam.sees("job:etl.j"));
    assert_eq!(records(&sam, "job_runs").len(), 0);
    sam.import(&records(&admin, "job_runs")).refused(403);
}

fn hidden_inputs_are_left_out_as_missing_ones_are(host: Host) {
    let server = shop(host);
    let reads =
        event(("j", 1), "COMPLETE", 1, "hr.staff.none hr.staff.pay_bands new orders > sales");
    let left_out = ["hr.staff.none", "hr.staff.pay_bands", "new"].map(dataset);
    assert_eq!(
        send(&server.user("wes"), &reads),
        json!({ "waiting": false, "left_out": left_out })
    );
    assert_eq!(flow(&server.admin(), "j"), "orders>sales");
}

fn a_job_belongs_to_those_who_write_its_outputs(host: Host) {
    let server = shop(host);
    let (admin, sam, uma) = (server.admin(), server.user("sam"), server.user("uma"));
    admin
        .import(&[grant("user:uma", "steward", "bigquery:hr"), grant("user:uma", "viewer", SHOP)])
        .ok();
    send(&sam, &event(("j", 1), "COMPLETE", 1, "orders > sales"));
    send(&admin, &event(("mail", 1), "COMPLETE", 1, "orders >"));
    let before = fingerprint(&admin);
    for job in ["j", "mail"] {
        let own = event((job, 2), "COMPLETE", 2, "> hr.staff.pay_bands");
        assert_eq!(uma.post("lineage", &own).refused(403)["field"], "job.name");
        for event in [event((job, 2), "COMPLETE", 2, "sales >"), job_event(job, 2, ">")] {
            assert_eq!(send(&uma, &event)["waiting"], true);
        }
    }
    assert_eq!(fingerprint(&admin), before);

    // Nor does an old run give its outputs to whoever has the job now.
    send(&admin, &event(("j", 3), "COMPLETE", 3, "> hr.staff.pay_bands"));
    uma.post("lineage", &event(("j", 1), "COMPLETE", 4, ">")).refused(403);
    assert_eq!(flow(&admin, "j"), ">pay_bands");
}

fn events_without_outputs_wait(host: Host) {
    let server = shop(host);
    let (admin, sam, uma) = (server.admin(), server.user("sam"), server.user("uma"));
    let before = fingerprint(&admin);
    assert_eq!(send(&uma, &event(("j", 2), "START", 5, ">"))["waiting"], true);
    assert_eq!(send(&sam, &event(("j", 1), "START", 1, "new orders >"))["waiting"], true);
    assert_eq!(fingerprint(&admin), before);
    assert_eq!(send(&sam, &event(("j", 1), "COMPLETE", 2, "> sales"))["waiting"], false);
    assert_eq!(flow(&admin, "j"), "new orders>sales");
    assert_eq!(records(&admin, "job_runs")[0]["history"]["runs"].as_array().unwrap().len(), 1);

    // A job stays its sender's through a run that writes nothing.
    send(&sam, &event(("j", 3), "COMPLETE", 3, "orders >"));
    send(&sam, &event(("j", 4), "COMPLETE", 4, "sales >"));
    assert_eq!(flow(&admin, "j"), "sales>");

    admin.import(&[grant("user:sam", "steward", "job:etl")]).ok();
    send(&sam, &event(("mail", 1), "COMPLETE", 1, "orders >"));
    assert_eq!(flow(&admin, "mail"), "orders>");
}

fn a_hidden_input_is_not_the_senders_to_drop(host: Host) {
    let server = shop(host);
    let (admin, sam) = (server.admin(), server.user("sam"));
    send(&admin, &event(("j", 1), "COMPLETE", 1, "hr.staff.pay_bands orders > sales"));
    for run in [2, 3] {
        send(&sam, &event(("j", run), "COMPLETE", run, "new > sales"));
        assert_eq!(flow(&admin, "j"), "new pay_bands>sales");
    }
    assert!(!graph(&sam, &id("sales")).to_string().contains("pay_bands"));
    send(&admin, &event(("j", 4), "COMPLETE", 4, "new > sales"));
    assert_eq!(flow(&admin, "j"), "new>sales");
}
