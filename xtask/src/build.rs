//! Builds the web app, the worker and the native binary. Each step is skipped when up to date.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cairn_bundle::folder::Files;
use cairn_bundle::web::Mode;
use cairn_bundle::{folder, wasm, web};
use cairn_meaning::files;
use fs_err as fs;

use crate::process::{cargo, run};
use crate::{edge, project, tools};

/// Starts the last part of `edge/wrangler.toml`.
const MODEL_BINDING: &str = "\n# Without this binding";

pub fn web_folder(mode: Mode) -> PathBuf {
    project::target().join(if mode == Mode::Dev { "web-dev" } else { "web-release" })
}

pub fn worker_folder() -> PathBuf {
    project::target().join("worker")
}

pub fn model_worker_folder() -> PathBuf {
    project::target().join("model-worker")
}

pub fn web(mode: Mode) -> Result<PathBuf> {
    tools::wasm_target()?;
    web::build(project::workspace(), mode, &web_folder(mode))?;
    Ok(web_folder(mode))
}

/// Builds the catalog's worker.
pub fn worker() -> Result<PathBuf> {
    modules("cairn-edge", "edge/js/worker.js", Files::new(), worker_folder())
}

/// Builds the model's worker, unless the model is turned off or cannot be had.
pub fn model_worker() -> Result<Option<PathBuf>> {
    if env::var("CAIRN_SEMANTIC").is_ok_and(|value| edge::is_off(&value)) {
        return Ok(None);
    }
    if files::cached().is_none() {
        eprintln!("Fetching the model for search by meaning (23 MB, once).");
    }
    let explain = |error: &_| eprintln!("Search by meaning is off: {error:#}");
    let Ok(cache) = files::fetch().inspect_err(explain) else { return Ok(None) };
    let read = |name: &str| Ok((name.to_owned(), fs::read(cache.join(name))?));
    let bundled = [files::WEIGHTS, files::VOCABULARY, files::LEXICON].into_iter().map(read);
    let bundled = bundled.collect::<Result<_>>()?;
    modules("cairn-edge-model", "edge/js/model/worker.js", bundled, model_worker_folder()).map(Some)
}

/// Makes `out` hold a worker's modules, of which `worker.js` is the first.
fn modules(package: &str, entry: &str, mut files: Files, out: PathBuf) -> Result<PathBuf> {
    tools::wasm_target()?;
    let compiled = fs::read(project::workspace().compile(package, "release")?)?;
    files.insert("worker.js".to_owned(), fs::read(project::root().join(entry))?);
    folder::refresh(&out, &(wasm::STEPS, &compiled, &files), || {
        let mut modules = wasm::bind_for_worker(compiled.clone())?;
        modules.extend(files.clone());
        folder::write(&out, &modules)
    })?;
    Ok(out)
}

/// Builds the release binary, with the app inside.
pub fn cairn() -> Result<PathBuf> {
    let is_prebuilt = env::var_os(edge::PREBUILT).is_some();
    let web = if is_prebuilt { web_folder(Mode::Release) } else { web(Mode::Release)? };
    run(cargo(&["build", "--release", "--package", "cairn-cli"]).env("CAIRN_WEB_DIR", web))?;
    Ok(project::cairn("release"))
}

pub fn dist() -> Result<()> {
    let (binary, worker) = (cairn()?, worker()?);
    let dist = project::root().join("dist");
    let edge = dist.join("edge");

    folder::write(&edge.join("worker"), &folder::read(&worker)?)?;
    let assets = web::for_cloudflare(folder::read(&web_folder(Mode::Release))?);
    folder::write(&edge.join("public"), &assets)?;
    let mut settings = fs::read_to_string(project::root().join("edge/wrangler.toml"))?;
    let mut model = Files::new();
    if let Some(modules) = model_worker()? {
        model = folder::read(&modules)?;
        let own_settings = fs::read(project::root().join("edge/model/wrangler.toml"))?;
        model.insert("wrangler.toml".to_owned(), own_settings);
    } else {
        settings.truncate(settings.find(MODEL_BINDING).context("the model has no binding")?);
    }
    folder::write(&edge.join("model"), &model)?;
    fs::write(edge.join("wrangler.toml"), settings)?;

    let installed = dist.join(binary.file_name().context("the binary has no name")?);
    // A running binary cannot be written to, but it can be replaced.
    let staged = installed.with_added_extension("new");
    fs::copy(&binary, &staged)?;
    fs::rename(&staged, &installed)?;
    println!("{}\n{}", installed.display(), edge.display());
    Ok(())
}
