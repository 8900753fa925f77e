//! workerd's configuration: the local counterpart of `edge/wrangler.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cairn_bundle::web::Mode;
use cairn_bundle::{folder, serve};
use serde_json::json;

use super::Variables;
use crate::{build, project};

const TEMPLATE: &str = include_str!("workerd.capnp");
const WRANGLER: &str = include_str!("../../../edge/wrangler.toml");

/// Where `embed "/…"` looks.
pub fn import_paths() -> [PathBuf; 3] {
    [project::target().into(), build::web_folder(Mode::Release), project::root().join("edge/js")]
}

pub fn text(variables: &Variables) -> Result<String> {
    let is_off = variables.get("CAIRN_SEMANTIC").is_some_and(|value| super::is_off(value));
    let model = Some(build::model_worker_folder()).filter(|folder| folder.exists() && !is_off);
    let model = model.map(|folder| modules(&folder)).transpose()?;
    let model_service = model.as_ref().map(|modules| {
        format!(r#"(name = "model", worker = (compatibilityDate = {{{{date}}}}, modules = [{modules}])),"#)
    });
    let bindings = (variables.keys())
        .map(|name| format!("(name = {0}, fromEnvironment = {0}),", quoted(name)))
        .chain(model.map(|_| r#"(name = "MODEL", service = "model"),"#.to_owned()));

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
        .replace("{{model}}", &model_service.unwrap_or_default())
        .replace("{{date}}", date.context("edge/wrangler.toml has no compatibility date")?)
        .replace("{{modules}}", &modules(&build::worker_folder())?)
        .replace("{{files}}", &files.collect::<String>())
        .replace("{{rules}}", &quoted(&rules.to_string()))
        .replace("{{bindings}}", &bindings.collect::<String>()))
}

/// The modules in a folder of the target folder, `worker.js` first.
fn modules(folder: &Path) -> Result<String> {
    let mut names = folder::names(folder)?;
    names.sort_by_key(|name| name != "worker.js");
    let folder = folder.strip_prefix(project::target())?.display();
    let module = |name: &String| {
        let kind = match name.rsplit('.').next() {
            Some("wasm") => "wasm",
            Some("bin") => "data",
            Some("txt") => "text",
            _ => "esModule",
        };
        embed(name, kind, &format!("{folder}/{name}"))
    };
    Ok(names.iter().map(module).collect())
}

fn embed(name: &str, kind: &str, file: &str) -> String {
    format!("(name = {}, {kind} = embed {}),", quoted(name), quoted(&format!("/{file}")))
}

fn quoted(text: &str) -> String {
    json!(text).to_string()
}
