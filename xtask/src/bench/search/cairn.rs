//! Cairn on either host, driven through its public API.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use cairn_shared::admin::Status;
use cairn_shared::classification::Classification;
use cairn_shared::id::EntryId;
use cairn_shared::record::ImportSummary;
use cairn_shared::search::{Mode, SearchPage, SearchRequest};
use cairn_shared::session::Token;
use fs_err as fs;
use serde::Serialize;
use serde_json::{Value, json};

use super::Engine;
use super::corpus::Column;
use super::workload::{self, Entry, USERS, Workload};
use crate::bench::catalog::Catalog;
use crate::http::{self, JSON, Request, json_lines};
use crate::process::Server;

pub struct Cairn {
    pub catalog: Catalog,
    mode: Mode,
    user_tokens: Vec<String>,
}

impl Cairn {
    pub fn new(catalog: Catalog, workload: &Workload, mode: Mode) -> Result<Self> {
        catalog.import(&definitions(workload))?;
        let (address, admin_token) = (catalog.address(), &catalog.admin_token);
        let token = |user| {
            let body = json!({ "user": workload::user(user) }).to_string();
            let body = (JSON, body.as_bytes());
            let request =
                Request::with_body("POST", address, "/api/v1/tokens", Some(admin_token), body);
            http::call::<Token>(address, &request)?.token.context("a new token has no secret")
        };
        let user_tokens = (0..USERS).map(token).collect::<Result<_>>()?;
        Ok(Self { catalog, mode, user_tokens })
    }

    fn status(&self) -> Result<Status> {
        http::status(self.catalog.address(), &self.catalog.admin_token)
    }
}

impl Engine for Cairn {
    fn server(&self) -> &Server {
        &self.catalog.server
    }

    fn load(&self, entries: &[Entry]) -> Result<Request> {
        let lines = json_lines(entries.iter().map(record))?;
        Ok(Request::import(self.catalog.address(), &self.catalog.admin_token, &lines))
    }

    fn loaded(&self, answer: &[u8]) -> Result<usize> {
        Ok(serde_json::from_slice::<ImportSummary>(answer)?.created)
    }

    fn merging(&self) -> Result<bool> {
        Ok(self.status()?.merging)
    }

    fn search(&self, user: usize, words: &str) -> Result<Request> {
        let search = SearchRequest { q: words.to_owned(), mode: self.mode, ..Default::default() };
        Ok(self.catalog.search(self.user_tokens.get(user).context("no such user")?, &search))
    }

    fn total(&self, answer: &[u8]) -> Result<usize> {
        Ok(serde_json::from_slice::<SearchPage>(answer)?.total)
    }

    fn wasm_memory_bytes(&self) -> Result<Option<usize>> {
        Ok(self.status()?.wasm_memory_bytes)
    }
}

/// An entry record that borrows its columns, of which a workload has millions.
#[derive(Serialize)]
struct EntryRecord<'a> {
    kind: &'static str,
    source: &'static str,
    id: &'a EntryId,
    r#type: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    description: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    classification: Option<Classification>,
    labels: BTreeMap<&'static str, &'static str>,
    terms: &'a [EntryId],
    columns: &'a [Column],
}

fn record<'a>(entry: &'a Entry) -> EntryRecord<'a> {
    EntryRecord {
        kind: "entry",
        source: "warehouse",
        id: &entry.id,
        r#type: entry.kind,
        description: entry.description,
        classification: Some(entry.classification).filter(|c| *c != Classification::Unclassified),
        labels: entry.labels.iter().copied().collect(),
        terms: &entry.terms,
        columns: entry.columns,
    }
}

/// Every record but the tables, each after those that it names.
fn definitions(workload: &Workload) -> Vec<Value> {
    let containers = &workload.containers;
    let mut users: BTreeSet<_> =
        containers.iter().filter_map(|entry| entry.owner.clone()).collect();
    let mut groups: BTreeMap<_, _> = containers.iter().map(|e| (&e.readers, Vec::new())).collect();
    for (number, memberships) in workload.memberships.iter().enumerate() {
        let user = workload::user(number);
        for group in memberships {
            groups.entry(group).or_default().push(format!("user:{user}"));
        }
        users.insert(user);
    }

    let mut records: Vec<_> = users.iter().map(|id| json!({ "kind": "user", "id": id })).collect();
    records.extend(
        groups.iter().map(|(id, members)| json!({ "kind": "group", "id": id, "members": members })),
    );
    records.extend(containers.iter().chain(&workload.terms).map(|entry| json!(record(entry))));
    for entry in containers {
        let grant = |principal, role| json!({ "kind": "grant", "principal": principal, "role": role, "on": entry.id });
        records.push(grant(format!("group:{}", entry.readers), "viewer"));
        records.extend(entry.owner.iter().map(|owner| grant(format!("user:{owner}"), "owner")));
    }
    records
}

/// Writes the workload for use with `cairn import` and a profiler.
pub fn write(folder: &Path, workload: &Workload) -> Result<()> {
    let lines = |lines: &[String]| lines.join("\n") + "\n";
    fs::create_dir_all(folder)?;
    fs::write(folder.join("definitions.jsonl"), json_lines(definitions(workload))?)?;
    fs::write(folder.join("tables.jsonl"), json_lines(workload.tables.iter().map(record))?)?;
    fs::write(folder.join("users.txt"), lines(&Vec::from_iter((0..USERS).map(workload::user))))?;
    fs::write(folder.join("queries.txt"), lines(&workload.queries.measured))?;
    Ok(fs::write(folder.join("warm-up.txt"), lines(&workload.queries.warm_up))?)
}
