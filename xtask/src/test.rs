//! `cargo xtask test`: every check and test.

use std::env;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use cairn_bundle::wasm;
use cairn_bundle::web::Mode;
use clap::{Args, ValueEnum};

use crate::process::{self, cargo};
use crate::{build, edge, project, tools};

#[derive(Args)]
pub struct Options {
    /// The parts to run; all of them unless given
    parts: Vec<Part>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// Formatting, linters and type checks
    Lint,
    /// Unit tests, and the API tests on both hosts
    Rust,
    /// The app in Chromium
    Browser,
}

const BROWSER_TESTS: &str = "tests/browser";
const PYTHON_CHECKS: [(&str, &str); 3] = [
    ("ruff", "format --check --no-cache ."),
    ("ruff", "check --no-cache ."),
    ("mypy", "--strict --ignore-missing-imports --cache-dir target/mypy xtask"),
];

pub fn run(options: &Options) -> Result<()> {
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    for part in parts {
        let start = Instant::now();
        match part {
            Part::Lint => lint(),
            Part::Rust => rust(),
            Part::Browser => browser(),
        }?;
        eprintln!("{part:?}: passed in {} s", start.elapsed().as_secs());
    }
    Ok(())
}

fn lint() -> Result<()> {
    tools::rust_linters()?;
    process::run(&mut cargo(&["fmt", "--all", "--check"]))?;
    for folder in ["edge", BROWSER_TESTS] {
        tools::npm_packages(folder)?;
        process::run(tools::npm(folder)?.args(["run", "lint"]))?;
    }
    let python = tools::python_programs()?;
    for (program, words) in PYTHON_CHECKS {
        process::run(
            Command::new(python.join(program)).current_dir(project::root()).args(words.split(' ')),
        )?;
    }
    let web = build::web(Mode::Release)?;
    let native = ["--workspace", "--all-targets"].as_slice();
    let wasm = [
        "--package",
        "cairn-edge",
        "--package",
        "cairn-edge-model",
        "--package",
        "cairn-app",
        "--target",
        wasm::TARGET,
    ];
    for scope in [native, &wasm] {
        let mut clippy = cargo(&["clippy", "--locked"]);
        process::run(clippy.args(scope).args(["--", "-D", "warnings"]).env("CAIRN_WEB_DIR", &web))?;
    }
    Ok(())
}

fn rust() -> Result<()> {
    build_hosts()?;
    process::run(with_hosts(&mut cargo(&["test", "--workspace", "--no-fail-fast"]))?)
}

fn browser() -> Result<()> {
    tools::npm_packages(BROWSER_TESTS)?;
    let chromium = tools::chromium()?;
    build_hosts()?;
    let mut npm = tools::npm(BROWSER_TESTS)?;
    // Most of them expect exactly the keyword matches; one that wants the model asks for it.
    process::run(with_hosts(
        npm.arg("test").env("CHROMIUM", chromium).env("CAIRN_SEMANTIC", "off"),
    )?)
}

fn build_hosts() -> Result<()> {
    edge::prepare()?;
    // The same selection as `cargo test` makes, so that the two share every compiled crate.
    let mut native = cargo(&["build", "--workspace", "--bins", "--tests"]);
    process::run(native.env("CAIRN_WEB_DIR", build::web_folder(Mode::Release)))
}

/// Tells the tests where the hosts are, and that they must not skip the model if it is here.
fn with_hosts(command: &mut Command) -> Result<&mut Command> {
    let python = tools::python_programs()?;
    let xtask = project::target().join("debug/xtask").with_extension(env::consts::EXE_EXTENSION);
    Ok(command
        .env("CAIRN_PYTHON", python.join("python"))
        .env("CAIRN_OIDC_MOCK", python.join("oidc-provider-mock"))
        .env("CAIRN_WEB_DIR", build::web_folder(Mode::Release))
        .env("CAIRN_BIN", project::cairn("debug"))
        .env("CAIRN_XTASK", xtask)
        .env(edge::PREBUILT, "1")
        .envs(cairn_meaning::files::cached().map(|_| ("CAIRN_MODEL_FETCHED", "1"))))
}
