//! Builds the web app, the worker and the native binary. Each step is skipped when up to date.

use std::path::PathBuf;

use anyhow::{Context, Result};
use cairn_bundle::web::Mode;
use cairn_bundle::{folder, wasm, web};
use fs_err as fs;

use crate::process::{cargo, run};
use crate::{project, tools};

pub fn web_folder(mode: Mode) -> PathBuf {
    project::target().join(if mode == Mode::Dev { "web-dev" } else { "web-release" })
}

pub fn worker_folder() -> PathBuf {
    project::target().join("worker")
}

pub fn web(mode: Mode) -> Result<PathBuf> {
    tools::wasm_target()?;
    web::build(project::workspace(), mode, &web_folder(mode))?;
    Ok(web_folder(mode))
}

/// Builds the worker's modules, of which `worker.js` is the first.
pub fn worker() -> Result<PathBuf> {
    tools::wasm_target()?;
    let compiled = fs::read(project::workspace().compile("cairn-edge", "release")?)?;
    let entry = fs::read(project::root().join("edge/js/worker.js"))?;
    let out = worker_folder();
    folder::refresh(&out, &(wasm::STEPS, &compiled, &entry), || {
        let mut modules = wasm::bind_for_worker(compiled.clone())?;
        modules.insert("worker.js".to_owned(), entry.clone());
        folder::write(&out, &modules)
    })?;
    Ok(out)
}

/// Builds the release binary, with the app inside.
pub fn cairn() -> Result<PathBuf> {
    let web = web(Mode::Release)?;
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
    fs::copy(project::root().join("edge/wrangler.toml"), edge.join("wrangler.toml"))?;

    let installed = dist.join(binary.file_name().context("the binary has no name")?);
    // A running binary cannot be written to, but it can be replaced.
    let staged = installed.with_added_extension("new");
    fs::copy(&binary, &staged)?;
    fs::rename(&staged, &installed)?;
    println!("{}\n{}", installed.display(), edge.display());
    Ok(())
}
