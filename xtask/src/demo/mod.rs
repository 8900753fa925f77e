//! `cargo xtask demo`: the edge worker with an invented company in it.

mod cast;
mod company;
mod lake;
mod pipelines;
mod products;
mod story;

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result};
use clap::Args;
use fs_err as fs;

use self::cast::Cast;
use self::lake::Lake;
use crate::edge::{self, Supervisor, Workerd};
use crate::process::{free_address, random_token};
use crate::{http, project};

/// Shifts the clock of a demo catalog.
const DAYS: &str = "CAIRN_DEMO_DAYS";

#[derive(Args)]
pub struct Options {
    /// 8787 unless given, or a free port if that one is busy
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(options: &Options) -> Result<()> {
    let program = edge::prepare()?;
    let address = match options.port {
        Some(port) => free_address(port),
        None => free_address(edge::DEFAULT_PORT).or_else(|_| free_address(0)),
    }?;
    // Named by the port, which is free, so no running demo is using it.
    let data = project::target().join("demo").join(address.port().to_string());
    if data.exists() {
        fs::remove_dir_all(&data)?;
    }

    let mut variables = edge::inherited_variables();
    let token = variables.entry("CAIRN_ADMIN_TOKEN".to_owned()).or_insert(random_token()?).clone();
    variables
        .insert("CAIRN_DEMO_ACCOUNTS".to_owned(), serde_json::to_string(&company::accounts())?);
    variables.remove(DAYS);
    let supervisor = Supervisor::new()?;
    for (days_ago, chapter) in story::PAST {
        let mut then = variables.clone();
        then.insert(DAYS.to_owned(), format!("-{days_ago}"));
        // Loading the model takes longer than the chapter, and the last start embeds everything.
        then.insert("CAIRN_SEMANTIC".to_owned(), "off".to_owned());
        let workerd = Workerd::new(program.clone(), &data, then)?.quiet();
        // On a port of its own, so that no visitor lands in the past.
        let server = workerd.start(free_address(0)?)?;
        Cast::play(server.address, &token, chapter).context("could not load the demo company")?;
    }
    let workerd = Workerd::new(program, &data, variables)?.quiet();
    let server = workerd.start(address)?;
    Cast::play(address, &token, story::today).context("could not load the demo company")?;
    http::wait_for_vectors(address, &token)?;
    println!("The Cairn demo is running at http://{address}");
    println!("Open it and pick an account. Ctrl-C stops it; each start is a fresh catalog.");
    let is_stopping = &AtomicBool::new(false);
    let lake = Lake { address, admin_token: &token, folder: data.join("lake"), is_stopping };
    thread::scope(|scope| {
        scope.spawn(|| {
            if let Some(error) = lake.run().err().filter(|_| !is_stopping.load(Ordering::Relaxed)) {
                eprintln!("The stores' files were not crawled: {error:#}");
            }
        });
        let outcome = supervisor.keep_running(&workerd, server);
        is_stopping.store(true, Ordering::Relaxed);
        outcome
    })
}
