//! Builds the web app, or takes it from `CAIRN_WEB_DIR`, and lists its files for embedding.

use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cairn_bundle::wasm::Workspace;
use cairn_bundle::{folder, web};

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = package.parent().context("the package has no workspace")?;

    println!("cargo::rerun-if-env-changed=CAIRN_WEB_DIR");
    let web_dir = match env::var_os("CAIRN_WEB_DIR") {
        Some(given) => watched(root.join(given)),
        None => build_app(root, &out)?,
    };

    let mut list = String::from("&[\n");
    for name in folder::read(&web_dir)?.keys() {
        writeln!(list, "({name:?}, include_bytes!({:?})),", web_dir.join(name))?;
    }
    Ok(std::fs::write(out.join("web_files.rs"), list + "]")?)
}

fn build_app(root: &Path, out: &Path) -> Result<PathBuf> {
    for source in web::SOURCES {
        watched(root.join(source));
    }
    let mode = if env::var("PROFILE")? == "release" { web::Mode::Release } else { web::Mode::Dev };
    let web_dir = out.join("web");
    web::build(Workspace { root, target_dir: &out.join("target") }, mode, &web_dir)?;
    Ok(web_dir)
}

fn watched(path: PathBuf) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}
