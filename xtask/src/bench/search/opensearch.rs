//! OpenSearch, set up for this one job: see also `opensearch-index.json`.
//!
//! Where the engines differ, it has the lighter task. It stores only what a hit shows, not the
//! schemas; it is told the caller's groups; and it does not say where a hit matched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cairn_bundle::folder;
use fs_err as fs;
use serde::Serialize;
use serde_json::{Value, json};

use super::workload::{Entry, Workload};
use super::{Engine, corpus};
use crate::http::{self, JSON, JSON_LINES, Request};
use crate::process::{Server, free_address, run};
use crate::project;

const PACKAGE: &str = "opensearch=3.5";
const INDEX: &str = include_str!("opensearch-index.json");
const FIELDS: [&str; 7] = [
    "name^8",
    "term_names^4",
    "columns^3",
    "description^2",
    "path",
    "label_text",
    "column_descriptions",
];
const FACETS: [&str; 6] = ["type", "system", "classification", "owner", "labels", "terms"];
const HIT_DESCRIPTION_CHARS: usize = 200;

/// Returns the conda environment. Its package has no plugins, so no security layer or telemetry.
pub fn install() -> Result<PathBuf> {
    let prefix = project::target().join("tools/opensearch");
    folder::refresh(&prefix, &PACKAGE, || {
        let micromamba = which::which("micromamba").context(
            "OpenSearch comes from conda-forge, and micromamba is missing; \
             install it, or leave OpenSearch out with `--engines serve,edge`",
        )?;
        let mut create = Command::new(micromamba);
        create.args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
        ]);
        run(create.arg("--prefix").arg(&prefix).arg(PACKAGE))?;
        Ok(fs::create_dir_all(prefix.join("libexec/opensearch/plugins"))?)
    })?;
    Ok(prefix)
}

pub struct OpenSearch {
    server: Server,
    memberships: Vec<Vec<String>>,
}

impl OpenSearch {
    pub fn start(prefix: &Path, data: &Path, workload: &Workload) -> Result<Self> {
        let address = free_address(0)?;
        let home = prefix.join("libexec/opensearch");
        let log = fs::File::create(data.join("output.log"))?.into_file();
        let mut command = Command::new(home.join("bin/opensearch"));
        command.env("OPENSEARCH_JAVA_HOME", prefix.join("lib/jvm"));
        command.env("OPENSEARCH_PATH_CONF", configure(&home, data, address.port())?);
        command.env("OPENSEARCH_TMPDIR", data).env_remove("OPENSEARCH_JAVA_OPTS");
        command.current_dir(data).stdout(log.try_clone()?).stderr(log);
        #[cfg(unix)]
        leave_root(&mut command, data)?;

        let ready = "/_cluster/health?wait_for_status=green";
        let server = Server::start("OpenSearch", &mut command, address, ready)
            .with_context(|| fs::read_to_string(data.join("output.log")).unwrap_or_default())?;
        let create = Request::with_body("PUT", address, "/catalog", None, (JSON, INDEX.as_bytes()));
        http::call::<Value>(address, &create)?;

        let engine = Self { server, memberships: workload.memberships.clone() };
        let rest = [workload.containers.as_slice(), &workload.terms].concat();
        super::load(&engine, &rest, rest.len())?;
        Ok(engine)
    }
}

/// Writes the package's own settings (a 1 GB heap among them) for one node on loopback.
fn configure(home: &Path, data: &Path, port: u16) -> Result<PathBuf> {
    let mut files = folder::read(&home.join("config"))?;
    let settings = json!({
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_address(0)?.port(),
        "path.data": data.join("data"),
        "path.logs": data.join("logs"),
        "cluster.routing.allocation.disk.threshold_enabled": false,
    });
    files.insert("opensearch.yml".to_owned(), settings.to_string().into());
    // The collector's log would go into the package's folder.
    let options = fs::read_to_string(home.join("config/jvm.options"))?;
    let options: Vec<_> = options.lines().filter(|line| !line.contains("gc.log")).collect();
    files.insert("jvm.options".to_owned(), options.join("\n").into());
    folder::write(&data.join("config"), &files)?;
    Ok(data.join("config"))
}

/// OpenSearch does not run as root, so root runs it as `nobody`.
#[cfg(unix)]
fn leave_root(command: &mut Command, data: &Path) -> Result<()> {
    use std::os::unix::fs::{MetadataExt, chown};
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65_534;
    if fs::metadata(data)?.uid() == 0 {
        for folder in [data, &data.join("config")] {
            chown(folder, Some(NOBODY), Some(NOBODY))?;
        }
        command.uid(NOBODY).gid(NOBODY);
    }
    Ok(())
}

impl Engine for OpenSearch {
    fn server(&self) -> &Server {
        &self.server
    }

    fn load(&self, entries: &[Entry]) -> Result<Request> {
        let mut lines = Vec::new();
        for entry in entries {
            lines.extend(http::json_lines([json!({ "index": { "_id": entry.id } })])?);
            lines.extend(http::json_lines([document(entry)])?);
        }
        let path = "/catalog/_bulk?refresh=true";
        Ok(Request::with_body("POST", self.server.address, path, None, (JSON_LINES, &lines)))
    }

    fn loaded(&self, answer: &[u8]) -> Result<usize> {
        let answer: Value = serde_json::from_slice(answer)?;
        let items =
            answer.get("items").and_then(Value::as_array).context("no items in a bulk answer")?;
        match items.iter().find_map(|item| item.pointer("/index/error")) {
            Some(error) => anyhow::bail!("OpenSearch refused an entry: {error}"),
            None => Ok(items.len()),
        }
    }

    fn merging(&self) -> Result<bool> {
        let address = self.server.address;
        let stats = http::call(address, &Request::get(address, "/catalog/_stats/merge", None))?;
        Ok(number(&stats, "/_all/total/merges/current")? > 0)
    }

    fn search(&self, user: usize, words: &str) -> Result<Request> {
        let text = match words {
            "" => json!({ "match_all": {} }),
            _ => json!({ "multi_match": {
                "query": words, "fields": FIELDS, "type": "cross_fields", "operator": "and",
            } }),
        };
        let visible = json!({ "terms": { "readers": self.memberships.get(user) } });
        let facets = FACETS.map(|field| (field, json!({ "terms": { "field": field } })));
        let search = json!({
            "size": 20,
            "track_total_hits": true,
            "query": { "bool": { "must": text, "filter": visible } },
            "aggs": BTreeMap::from(facets),
        });
        let body = search.to_string();
        let body = (JSON, body.as_bytes());
        Ok(Request::with_body("POST", self.server.address, "/catalog/_search", None, body))
    }

    fn total(&self, answer: &[u8]) -> Result<usize> {
        let answer = serde_json::from_slice(answer)?;
        ensure!(number(&answer, "/_shards/failed")? == 0, "a search failed: {answer}");
        number(&answer, "/hits/total/value")
    }

    fn wasm_memory_bytes(&self) -> Result<Option<usize>> {
        Ok(None)
    }
}

fn number(answer: &Value, pointer: &str) -> Result<usize> {
    let number = answer.pointer(pointer).and_then(Value::as_u64);
    Ok(number.with_context(|| format!("OpenSearch's answer lacks {pointer}"))?.try_into()?)
}

#[derive(Serialize)]
struct Document<'a> {
    columns: Vec<&'a str>,
    column_descriptions: Vec<&'a str>,
    #[serde(flatten)]
    rest: Value,
}

fn document<'a>(entry: &'a Entry) -> Document<'a> {
    let columns = corpus::flatten(entry.columns);
    let labels: Vec<_> = entry.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let rest = json!({
        "hit": {
            "type": entry.kind,
            "name": entry.id.last_segment(),
            "description": String::from_iter(entry.description.chars().take(HIT_DESCRIPTION_CHARS)),
            "classification": entry.classification,
            "owner": entry.owner,
            "columns": columns.len(),
        },
        "name": entry.id.last_segment(),
        "term_names": Vec::from_iter(entry.terms.iter().map(|term| term.last_segment())),
        "description": entry.description,
        "path": entry.id.parent(),
        "label_text": labels,
        "readers": entry.readers,
        "type": entry.kind,
        "system": entry.id.system(),
        "classification": entry.classification,
        "owner": entry.owner,
        "labels": labels,
        "terms": entry.terms,
    });
    let descriptions = columns.iter().map(|column| column.description.as_str());
    Document {
        columns: columns.iter().map(|column| column.name.as_str()).collect(),
        column_descriptions: descriptions.filter(|text| !text.is_empty()).collect(),
        rest,
    }
}
