//! `cairn serve`: the catalog as one native process.

mod background;
mod built_in;
mod data_dir;
mod host;
mod http;
mod linger;
mod model;
mod outbound;
mod web;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use cairn_catalog::{Catalog, Settings};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::sync::Notify;

use self::data_dir::DataDir;
use self::host::NativeHost;
use self::http::Site;
use self::model::LocalModel;
use crate::terminal::note;

#[derive(clap::Args)]
#[command(after_help = "\
CAIRN_ADMIN_TOKEN, if set, is a bearer token for the first admin.
CAIRN_SEMANTIC=off runs without the embedding model, which is otherwise fetched once.
CAIRN_MODEL_DIR names a folder to take the model from, in place of the Hugging Face hub.
CAIRN_OIDC_ISSUER, CAIRN_OIDC_CLIENT_ID and CAIRN_OIDC_CLIENT_SECRET set up single sign-on.
CAIRN_PUBLIC_URL is where people reach the catalog, for the links in webhooks and email.")]
pub struct Args {
    /// The folder that holds the catalog; made if it is missing
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// 0 picks a free port
    #[arg(long, default_value_t = 8787)]
    port: u16,
    /// The address to listen on; 0.0.0.0 opens the catalog to the network
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    #[command(flatten)]
    sources: built_in::Sources,
    /// Serve the web app from this folder, while working on it
    #[arg(long, hide = true, value_name = "DIR")]
    web: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let settings = Settings::read(|name| std::env::var(name).ok())?;
    let plan = args.sources.plan()?;
    let cannot_open = || format!("cannot open the catalog in {}", args.data.display());
    let data = DataDir::claim(&args.data).with_context(cannot_open)?;
    let work_wanted = Arc::new(Notify::new());
    let model = settings.semantic.then(|| LocalModel::start(work_wanted.clone()));
    let host =
        NativeHost::open(&data.database, model, work_wanted.clone()).with_context(cannot_open)?;
    let catalog = Arc::new(Catalog::open(Arc::new(host), settings).with_context(cannot_open)?);

    // Dropping it waits for a change or a slice of work that is under way.
    let changes = Runtime::new()?;
    changes.spawn(background::run(catalog.clone(), work_wanted));
    let site = Site {
        api: cairn_api::router(catalog.clone()),
        changes: changes.handle().clone(),
        web_folder: args.web.as_deref().map(Arc::from),
    };
    Runtime::new()?.block_on(async {
        let stop = http::stop_signal()?;
        let listener = TcpListener::bind((args.host.as_str(), args.port))
            .await
            .with_context(|| format!("cannot listen on {} port {}", args.host, args.port))?;
        announce(&catalog, listener.local_addr()?)?;
        if let Some(plan) = plan {
            built_in::start(&catalog, listener.local_addr()?, plan)?;
        }
        Ok(site.serve(listener, stop).await?)
    })
}

fn announce(catalog: &Catalog, address: SocketAddr) -> Result<()> {
    if !address.ip().is_loopback() {
        note("This server speaks plain HTTP. On a network, put a proxy with HTTPS in front of it.");
    }
    let url = if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    };
    let mut greeting = format!("Cairn is running at {url}\n");
    if let Some(link) = catalog.first_admin_link()? {
        greeting += &format!("Sign in as the first admin (works once): {url}{}\n", link.path);
    }
    // A server goes on serving when nobody reads its output.
    let _ = io::stdout().write_all(greeting.as_bytes());
    Ok(())
}
