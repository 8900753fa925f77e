//! workerd's configuration: the local counterpart of `edge/wrangler.toml`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cairn_bundle::web::Mode;
use cairn_bundle::{folder, serve};
use serde_json::json;

use crate::{build, project};

const TEMPLATE: &str = include_str!("workerd.capnp");
const WRANGLER: &str = include_str!("../../../edge/wrangler.toml");

/// Where `embed "/…"` looks.
pub fn import_paths() -> [PathBuf; 3] {
    [build::worker_folder(), build::web_folder(Mode::Release), project::root().join("edge/js")]
}

pub fn text<'a>(variables: impl Iterator<Item = &'a String>) -> Result<String> {
    let modules = folder::names(&build::worker_folder())?;
    let modules = modules
        .iter()
        .filter(|name| *name != "worker.js")
        .map(|name| embed(name, if name.ends_with(".wasm") { "wasm" } else { "esModule" }, name));
    let variables =
        variables.map(|name| format!("(name = {0}, fromEnvironment = {0}),", quoted(name)));

    let files = folder::names(&build::web_folder(Mode::Release))?;
    let served = files.iter().filter(|name| serve::is_served(name));
    let headers: BTreeMap<_, _> = served.map(|name| (name, serve::headers(name))).collect();
    let rules = json!({
        "index": serve::INDEX,
        "hashed": serve::HASHED,
        "encodings": serve::ENCODINGS,
        "headers": headers,
    });
    let files = files.iter().map(|name| embed(&format!("/{name}"), "data", name));

    let date = WRANGLER.lines().find_map(|line| line.strip_prefix("compatibility_date = "));
    Ok(TEMPLATE
        .replace("{{date}}", date.context("edge/wrangler.toml has no compatibility date")?)
        .replace("{{modules}}", &modules.collect::<String>())
        .replace("{{files}}", &files.collect::<String>())
        .replace("{{rules}}", &quoted(&rules.to_string()))
        .replace("{{variables}}", &variables.collect::<String>()))
}

fn embed(name: &str, kind: &str, file: &str) -> String {
    format!("(name = {}, {kind} = embed {}),", quoted(name), quoted(&format!("/{file}")))
}

fn quoted(text: &str) -> String {
    json!(text).to_string()
}
