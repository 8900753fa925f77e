//! Gets the tools that the tasks need, or says how to.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cairn_bundle::{folder, wasm};
use fs_err as fs;

use crate::process::{cargo, output, run};
use crate::project;

pub fn wasm_target() -> Result<()> {
    let mut rustc = Command::new("rustc");
    rustc.current_dir(project::root()).args(["--print", "target-libdir", "--target", wasm::TARGET]);
    if Path::new(&output(&mut rustc)?).exists() {
        return Ok(());
    }
    rustup(&["target", "add", wasm::TARGET]).with_context(|| {
        format!("Rust's {} target is missing, and could not be added", wasm::TARGET)
    })
}

pub fn rust_linters() -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if output(&mut cargo(&[subcommand, "--version"])).is_err() {
            rustup(&["component", "add", component])
                .with_context(|| format!("{component} is missing, and could not be added"))?;
        }
    }
    Ok(())
}

fn rustup(args: &[&str]) -> Result<()> {
    run(Command::new("rustup").current_dir(project::root()).args(args))
}

pub fn npm(folder: &str) -> Result<Command> {
    let program = which::which("npm").context("npm is missing; install Node.js 26 or later")?;
    let mut npm = Command::new(program);
    npm.current_dir(project::root().join(folder));
    Ok(npm)
}

/// Installs what the lock file of `folder` names, unless that is installed.
pub fn npm_packages(folder: &str) -> Result<()> {
    let path = project::root().join(folder);
    let lock_file = fs::read(path.join("package-lock.json"))?;
    folder::refresh(&path.join("node_modules"), &lock_file, || {
        let options = ["--ignore-scripts", "--no-audit", "--no-fund"];
        run(npm(folder)?.arg("ci").args(options).stdout(std::io::stderr()))
            .with_context(|| format!("could not get the npm packages of {folder}/"))
    })
}

/// The folder of programs of a Python environment that holds the tests' packages.
pub fn python_programs() -> Result<PathBuf> {
    python_environment("python", "tests/requirements.txt")
}

/// The folder of programs of the Python environment `name`, which holds the packages in `list`.
pub fn python_environment(name: &str, list: &str) -> Result<PathBuf> {
    let (list, home) = (project::root().join(list), project::target().join(name));
    let programs = home.join("bin");
    folder::refresh(&home, &fs::read(&list)?, || {
        run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&home))
            .context("this needs Python 3.10 or later, with its venv module")?;
        run(Command::new(programs.join("pip"))
            .args(["install", "--quiet", "--requirement"])
            .arg(&list))
    })?;
    Ok(programs)
}

/// The workerd program itself, not npm's wrapper, so that its process is the one supervised.
pub fn workerd() -> Result<PathBuf> {
    npm_packages("edge")?;
    let mut node = Command::new("node");
    node.current_dir(project::root().join("edge"));
    let path = output(node.args(["--print", "require('workerd').default"]));
    Ok(path.context("could not find workerd for this platform")?.into())
}

/// `CHROMIUM` if set, else a Chromium or Chrome on the path, else Playwright's own.
pub fn chromium() -> Result<PathBuf> {
    let installed = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
    let named = env::var_os("CHROMIUM").map(PathBuf::from);
    match named.or_else(|| installed.iter().find_map(|name| which::which(name).ok())) {
        Some(path) => Ok(path),
        None => playwright_chromium().context(
            "could not get Chromium; install it (on Debian, `apt-get install chromium`) \
             or set CHROMIUM to its path",
        ),
    }
}

fn playwright_chromium() -> Result<PathBuf> {
    run(npm("tests/browser")?.args(["exec", "--no", "playwright-core", "install", "chromium"]))?;
    let mut node = Command::new("node");
    node.current_dir(project::root().join("tests/browser"));
    Ok(output(node.args(["--print", "require('playwright-core').chromium.executablePath()"]))?
        .into())
}
