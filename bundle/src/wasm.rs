//! Compiles a crate of the workspace to wasm and generates its JavaScript bindings.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::folder::Files;

pub const TARGET: &str = "wasm32-unknown-unknown";

/// An input of every folder made here: a change to the steps makes it stale.
pub const STEPS: &str = include_str!("wasm.rs");

/// What cargo sets for a build script of the native build, and would mislead a nested cargo.
const NATIVE_SETTINGS: [&str; 4] =
    ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_TARGET"];

#[derive(Debug, Clone, Copy)]
pub struct Workspace<'a> {
    pub root: &'a Path,
    /// A build script must name one of its own: the cargo that runs it has locked the usual one.
    pub target_dir: &'a Path,
}

impl Workspace<'_> {
    /// Builds `package` with a cargo profile and returns the path of its wasm.
    pub fn compile(self, package: &str, profile: &str) -> Result<PathBuf> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(self.root).stdout(std::io::stderr());
        cargo.args(["build", "--lib", "--package", package, "--profile", profile]);
        cargo.args(["--target", TARGET, "--target-dir"]).arg(self.target_dir);
        for name in NATIVE_SETTINGS {
            cargo.env_remove(name);
        }
        ensure!(
            cargo.status().context("could not run cargo")?.success(),
            "could not build {package} for {TARGET}; cargo's error is above \
             (if the target is missing, run `rustup target add {TARGET}`)"
        );
        let folder = if profile == "dev" { "debug" } else { profile };
        let file = format!("{}.wasm", package.replace('-', "_"));
        Ok(self.target_dir.join(TARGET).join(folder).join(file))
    }
}

/// Makes `NAME_bg.wasm`, `NAME.js` and the snippets that it imports. `finish` edits `NAME.js`.
fn bind(bindgen: &mut Bindgen, finish: impl FnOnce(&str) -> String) -> Result<Files> {
    let name = bindgen.stem()?.to_owned();
    let mut output = bindgen.typescript(false).remove_producers_section(true).generate_output()?;
    let mut files = Files::new();
    files.insert(format!("{name}.js"), finish(output.js()).into());
    files.insert(format!("{name}_bg.wasm"), output.wasm_mut().emit_wasm());
    for (owner, snippets) in output.snippets() {
        for (n, snippet) in snippets.iter().enumerate() {
            files.insert(format!("snippets/{owner}/inline{n}.js"), snippet.clone().into());
        }
    }
    for (path, module) in output.local_modules() {
        files.insert(format!("snippets/{path}"), module.clone().into());
    }
    Ok(files)
}

/// `app.js`, which starts the app when a page loads it, and what it needs.
pub(crate) fn bind_for_browser(wasm: Vec<u8>, keep_names: bool) -> Result<Files> {
    let mut bindgen = Bindgen::new();
    bindgen.input_bytes("app", wasm).web(true)?.omit_default_module_path(false);
    bindgen.remove_name_section(!keep_names);
    // The content security policy allows no inline script to make this call.
    bind(&mut bindgen, |js| format!("{js}\n__wbg_init();\n"))
}

/// `index.js` and what it needs, as the modules of a worker.
pub fn bind_for_worker(wasm: Vec<u8>) -> Result<Files> {
    let mut bindgen = Bindgen::new();
    // Without the abort handler, a trap hangs its request and leaves a broken instance serving.
    bindgen.input_bytes("index", wasm).module(true)?.force_enable_abort_handler(true);
    // In workerd a plain import of a wasm file already gives the module.
    bind(&mut bindgen, |js| js.replace("import source ", "import "))
}
