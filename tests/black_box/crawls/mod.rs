//! Crawls, through the calls that a runner makes. `command_line` has the runner itself.

mod news;
mod protections;
mod runners;
mod safety;
mod undoing;

use crate::harness::*;

/// A table, as a connector reports it.
pub fn found(id: &str, fields: Value) -> Value {
    json!({ "entry": with(json!({ "id": id, "type": "table" }), fields) })
}

pub fn tables(parent: &str, names: &str) -> Vec<Value> {
    names.split(' ').map(|name| found(&format!("{parent}.{name}"), json!({}))).collect()
}

pub fn columns(names: &str) -> Value {
    let column = |name| json!({ "name": name, "type": "STRING" });
    json!({ "columns": Vec::from_iter(names.split(' ').map(column)) })
}

/// Added, changed, unchanged and retired.
pub fn counts(crawl: &Value) -> [u64; 4] {
    ["added", "changed", "unchanged", "retired"].map(|it| crawl["counts"][it].as_u64().unwrap())
}

pub fn new_runner(admin: &Caller, name: &str) -> Caller {
    admin
        .with_token(admin.post("runners", &json!({ "name": name })).ok()["token"].as_str().unwrap())
}

pub fn declare(caller: &Caller, name: &str) -> Answer {
    caller.post("jobs/declare", &json!({ "name": name, "kind": "Test", "place": name }))
}

pub fn report(caller: &Caller, job: &Value, batch: Value) -> Answer {
    let batch = with(batch, json!({ "attempt": job["attempt"] }));
    caller.post(&format!("jobs/{}/report", job["crawl"]), &batch)
}

pub fn end(caller: &Caller, job: &Value, ending: Value) -> Answer {
    let end = json!({ "attempt": job["attempt"], "ending": ending });
    caller.post(&format!("jobs/{}/end", job["crawl"]), &end)
}

pub fn everything() -> Value {
    json!({ "listed": "everything" })
}

/// A source that an admin crawls.
pub struct Source {
    pub admin: Caller,
    pub name: String,
}

impl Source {
    pub fn new(admin: &Caller, name: &str) -> Self {
        declare(admin, name).ok();
        Self { admin: admin.clone(), name: name.to_owned() }
    }

    pub fn begin(&self, preview: bool) -> Value {
        self.admin.post("jobs/begin", &json!({ "source": self.name, "preview": preview })).ok()
    }

    #[track_caller]
    pub fn run(&self, preview: bool, batch: Value, ending: Value) -> Value {
        let job = self.begin(preview);
        report(&self.admin, &job, batch).ok();
        self.settled(&end(&self.admin, &job, ending).ok())
    }

    #[track_caller]
    pub fn crawl(&self, found: &[Value]) -> Value {
        self.run(false, json!({ "found": found }), everything())
    }

    /// Crawls, and confirms if that is asked for.
    #[track_caller]
    pub fn insist(&self, found: &[Value]) -> Value {
        let crawl = self.crawl(found);
        if crawl["state"] == "held" { self.act(&crawl, "confirm") } else { crawl }
    }

    #[track_caller]
    pub fn act(&self, crawl: &Value, action: &str) -> Value {
        self.settled(&self.admin.post(&format!("crawls/{}/{action}", crawl["id"]), &json!({})).ok())
    }

    pub fn settled(&self, crawl: &Value) -> Value {
        let mut now = crawl.clone();
        wait_until("the crawl has settled", || {
            now = self.admin.get(&format!("crawls/{}", crawl["id"])).ok();
            now["state"] != "retiring" && now["state"] != "undoing"
        });
        now
    }

    pub fn lines(&self, crawl: &Value) -> Vec<String> {
        let pages = self.admin.pages(&format!("crawls/{}/lines?limit=3", crawl["id"]));
        let lines = pages.iter().flat_map(|page| page["lines"].as_array().unwrap());
        let words = |line: &Value| {
            ["effect", "subject", "text"].map(|it| line[it].as_str().unwrap().to_owned())
        };
        lines.map(|line| words(line).join(" ").trim().to_owned()).collect()
    }

    #[track_caller]
    pub fn set_up(&self, setup: Value) -> Value {
        self.admin.post(&format!("sources/{}/setup", self.name), &setup).ok()
    }
}

pub fn origins(caller: &Caller, id: &str) -> Value {
    caller.get(&format!("{}/origins", entry_path(id))).ok()["origins"].clone()
}

pub fn findings(caller: &Caller) -> Vec<String> {
    each(&caller.get("tasks?kind=finding").ok()["tasks"], "title")
}
