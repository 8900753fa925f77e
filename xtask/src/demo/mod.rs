//! `cargo xtask demo`: the edge worker with an invented company in it.

mod company;

use anyhow::{Context, Result};
use cairn_shared::record::ImportSummary;
use clap::Args;
use fs_err as fs;

use crate::edge::{self, Supervisor, Workerd};
use crate::http::{self, Request};
use crate::process::{free_address, random_token};
use crate::project;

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
    let workerd = Workerd::new(program, &data, variables)?.quiet();
    let supervisor = Supervisor::new()?;
    let server = workerd.start(address)?;

    let import = Request::import(address, &token, &http::json_lines(company::records()?)?);
    http::call::<ImportSummary>(address, &import).context("could not load the demo company")?;
    http::wait_for_vectors(address, &token)?;
    println!("The Cairn demo is running at http://{address}");
    println!("Open it and pick an account. Ctrl-C stops it; each start is a fresh catalog.");
    supervisor.keep_running(&workerd, server)
}
