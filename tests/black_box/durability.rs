//! What was acknowledged is there, whatever happens to the process.

use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::harness::*;

on_both_hosts!(
    acknowledged_imports_survive_kill_9,
    readers_see_an_import_whole_or_not_at_all,
    a_newer_format_is_refused_untouched,
);

const ROUNDS: u64 = 5;
const TABLES_IN_A_BATCH: usize = 40;

/// New tables, and a new word on one table that every batch rewrites.
fn batch(number: usize) -> String {
    let fields =
        json!({ "description": "filler ".repeat(100), "labels": { "batch": number.to_string() } });
    let new =
        (0..TABLES_IN_A_BATCH).map(|n| table(&format!("pg:db.b{number}_{n}"), fields.clone()));
    let latest = edit("pg:latest", json!({ "labels": { "last": number.to_string() } }));
    lines(&Vec::from_iter(new.chain([latest])))
}

/// Imports from batch `first` on until the server dies. Returns the first unacknowledged one.
fn import_until_crash(server: &mut Server, first: usize, delay: Duration) -> usize {
    let admin = server.admin();
    let (acknowledged, progress) = mpsc::channel();
    let writer = thread::spawn(move || {
        (first..).find(|&number| {
            let answer = admin.try_call("POST", "import", batch(number).as_bytes());
            answer.map(|answer| (answer.ok(), acknowledged.send(()))).is_err()
        })
    });
    assert_eq!(progress.iter().take(6).count(), 6);
    thread::sleep(delay);
    server.crash();
    writer.join().unwrap().unwrap()
}

fn acknowledged_imports_survive_kill_9(host: Host) {
    let mut server = host.start();
    let mut stored = 0;
    for round in 0..ROUNDS {
        let in_flight = import_until_crash(&mut server, stored, Duration::from_millis(round * 7));
        match host {
            Host::Native => server.restart(),
            Host::Edge => wait_until("xtask restarts workerd", || {
                let health = server.anonymous().try_call("GET", "/healthz", b"");
                health.is_ok_and(|answer| answer.status == 200)
            }),
        }
        let admin = server.admin();
        let last: usize =
            admin.entry("pg:latest")["labels"]["last"].as_str().unwrap().parse().unwrap();
        stored = last + 1;
        assert!([in_flight, in_flight + 1].contains(&stored), "{stored} of {in_flight} batches");
        assert_eq!(admin.found(&format!("label.last={last}")), ["latest"]);

        let indexed = sorted(admin.all("search?q=filler&limit=1000", "hits", "id"));
        let export = admin.export();
        let rows = export.lines().filter(|line| line.contains("filler"));
        let rows = Value::from_iter(rows.map(|line| line.parse::<Value>().unwrap()));
        assert_eq!(indexed.len(), stored * TABLES_IN_A_BATCH);
        assert!(indexed == sorted(each(&rows, "id")), "rows and index disagree");
    }
    server.settled();
    assert_eq!(server.admin().search("filler")["total"], stored * TABLES_IN_A_BATCH);
    let check = server.database().query_one("PRAGMA integrity_check", [], |row| row.get(0));
    assert_eq!(check, Ok("ok".to_owned()));
}

fn readers_see_an_import_whole_or_not_at_all(host: Host) {
    let server = host.start();
    let (writer, reader) = (server.admin(), server.admin());
    let writer =
        thread::spawn(move || (0..40).for_each(|n| drop(writer.import_text(batch(n)).ok())));
    let mut seen = 0;
    while !writer.is_finished() {
        let total = reader.get("search?q=filler").ok()["total"].as_u64().unwrap() as usize;
        assert!(total.is_multiple_of(TABLES_IN_A_BATCH) && total >= seen, "{total} after {seen}");
        seen = total;
    }
    writer.join().unwrap();
    assert!(seen > 0);
}

fn a_newer_format_is_refused_untouched(host: Host) {
    let mut server = host.start_with(&[table("pg:db.kept", json!({}))]);
    let database = server.database();
    let path = database.path().unwrap().to_owned();
    let shift = "UPDATE meta SET value = value + ? WHERE name = 'format'";
    assert_eq!(database.execute(shift, [1]), Ok(1));
    drop(database);
    let before = std::fs::read(&path).unwrap();

    let mut refusing = host.command(&server.data());
    let refusal = refusing.stdout(Stdio::null()).stderr(Stdio::piped()).output().unwrap();
    let message = String::from_utf8_lossy(&refusal.stderr);
    assert!(!refusal.status.success() && message.contains("newer"), "{message}");
    drop(server.database());
    assert!(std::fs::read(&path).unwrap() == before, "the catalog was written to");

    server.database().execute(shift, [-1]).unwrap();
    server.restart();
    assert_eq!(server.admin().found("kept"), ["kept"]);
}
