//! `cargo xtask`: builds, runs, tests and benchmarks Cairn.

mod bench;
mod build;
mod demo;
mod edge;
mod http;
mod leaks;
mod process;
mod project;
mod test;
mod tools;

use std::process::ExitCode;

use anyhow::Result;
use cairn_bundle::web::Mode;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Run the edge worker with a fresh demo company
    Demo(demo::Options),
    /// Run every check and test
    Test(test::Options),
    /// Build dist/cairn and dist/edge/
    Dist,
    /// Run the edge worker in workerd on 127.0.0.1
    Edge(edge::Options),
    /// Run the benchmarks, each beside its peer
    Bench(bench::Options),
    /// Put leaks into a copy of the code, and check that the twin test finds each
    Leaks,
    /// Build the web app into target/web-release
    App {
        /// Build quickly, without optimising, into target/web-dev
        #[arg(long)]
        dev: bool,
    },
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Demo(options) => demo::run(&options),
        Task::Test(options) => test::run(&options),
        Task::Dist => build::dist(),
        Task::Edge(options) => edge::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Leaks => leaks::run(),
        Task::App { dev } => {
            let folder = build::web(if dev { Mode::Dev } else { Mode::Release })?;
            println!("{}", folder.display());
            Ok(())
        }
    }
}
