//! Events that real producers sent, and an export of them.

use std::fs;

use super::*;

on_both_hosts!(recorded_events_load_and_survive_an_export, an_imported_job_goes_on);

const CORPUS: &str = "../../shared/corpus/openlineage";

/// Jobs, datasets, edges into jobs, edges out of jobs, and edges to a column. Each dataset's
/// name gives an id of its own, so naming changes none of the counts that come with the files.
const FILES: [(&str, [usize; 5]); 8] = [
    ("airflow", [16, 13, 14, 10, 16]),
    // These two state 10 and 4 column edges, of which 7 and 2 only join, filter or group.
    ("spark-column-lineage", [4, 3, 2, 3, 3]),
    ("spark-bigquery", [3, 2, 2, 1, 2]),
    ("dbt-tests", [5, 5, 5, 0, 0]),
    ("dbt-build", [3, 2, 2, 2, 1]),
    ("full-event", [1, 1, 1, 1, 0]),
    ("spark-serde", [1, 2, 1, 1, 0]),
    ("food-delivery", [13, 13, 14, 13, 39]),
];

fn column_edges(job: &Value) -> BTreeSet<String> {
    let runs = job["history"]["runs"].as_array().unwrap().iter();
    let columns = runs.filter_map(|run| run["flow"]["columns"].as_array()).flatten();
    columns.filter(|column| column["to"].is_string()).map(Value::to_string).collect()
}

fn copy_of(admin: &Caller, host: Host) -> Server {
    let (copy, export) = (host.start(), admin.export());
    export.lines().for_each(|line| drop(copy.admin().import_text(line).ok()));
    assert_eq!(copy.admin().export(), export);
    assert_eq!(copy.admin().import_text(&export).ok()["updated"], 0);
    copy
}

fn recorded_events_load_and_survive_an_export(host: Host) {
    let Ok(invalid) = fs::read(format!("{CORPUS}/invalid-no-run-id.jsonl")) else {
        return println!("skipped: no {CORPUS}");
    };
    let refusal = host.start().admin().call("POST", "lineage", &invalid).refused(400);
    assert_eq!(refusal["field"], "run.runId");
    for (file, expected) in FILES {
        let server = host.start();
        let admin = server.admin();
        for line in fs::read_to_string(format!("{CORPUS}/{file}.jsonl")).unwrap().lines() {
            admin.call("POST", "lineage", line.as_bytes()).ok();
        }
        let jobs = admin.ranked("type=job");
        let count = |side: usize| jobs.iter().map(|job| ends(&admin, job)[side].len()).sum();
        let columns = records(&admin, "job_runs").iter().map(|it| column_edges(it).len()).sum();
        let counts = [jobs.len(), admin.ranked("type=table").len(), count(0), count(1), columns];
        assert_eq!(counts, expected, "{file}");
        let copy = copy_of(&admin, host);
        for job in &jobs {
            assert_eq!(graph(&copy.admin(), job), graph(&admin, job), "{job}");
        }
    }
}

fn an_imported_job_goes_on(host: Host) {
    let server = shop(host);
    let admin = server.admin();
    send(&admin, &event(("j", 1), "COMPLETE", 1, "gone > sales"));
    send(&admin, &event(("j", 2), "COMPLETE", 2, "a b > sales"));
    admin.import(&[lineage(&id("b"), "job:etl.j")]).ok();
    assert_eq!(each(&json!(records(&admin, "lineage")), "from"), [id("b")]);

    let copy = copy_of(&admin, host);
    assert_eq!(graph(&copy.admin(), &id("sales")), graph(&admin, &id("sales")));
    assert!(!copy.admin().sees(&id("gone")));
    send(&copy.user("wes"), &event(("j", 3), "COMPLETE", 3, "orders > sales"));
    assert_eq!(flow(&copy.admin(), "j"), "b orders>sales");

    let short = with(records(&admin, "job_runs").remove(0), json!({ "datasets": [] }));
    assert_eq!(admin.import(&[short]).refused(400)["field"], "datasets");
}
