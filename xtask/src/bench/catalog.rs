//! A Cairn catalog to measure, on either host.

use std::net::SocketAddr;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use cairn_shared::limits::IMPORT_RECORDS;
use cairn_shared::record::ImportSummary;
use cairn_shared::search::{Mode, SearchRequest};
use fs_err as fs;
use serde::Serialize;
use tempfile::TempDir;

use crate::edge::{Variables, Workerd};
use crate::http::{self, Request, json_lines};
use crate::process::{Server, free_address, random_token};
use crate::project;

pub struct Catalog {
    pub server: Server,
    pub admin_token: String,
}

/// Not in the system's temporary folder, which may be memory that needs no syncing.
pub fn data_folder() -> Result<TempDir> {
    let parent = project::target().join("bench");
    fs::create_dir_all(&parent)?;
    Ok(tempfile::tempdir_in(parent)?)
}

impl Catalog {
    pub fn serve(program: &Path, data: &Path, mode: Mode) -> Result<Self> {
        Self::start(mode, |variables| {
            let address = free_address(0)?;
            let mut command = Command::new(program);
            command.args(["serve", "--port", &address.port().to_string(), "--data"]).arg(data);
            command.envs(variables).stdout(Stdio::null());
            Server::start("cairn serve", &mut command, address, "/healthz")
        })
    }

    pub fn edge(program: &Path, data: &Path, mode: Mode) -> Result<Self> {
        Self::start(mode, |variables| {
            Workerd::new(program.to_owned(), data, variables)?.quiet().start(free_address(0)?)
        })
    }

    /// The model runs only if hybrid search is what is measured.
    fn start(mode: Mode, host: impl FnOnce(Variables) -> Result<Server>) -> Result<Self> {
        let admin_token = random_token()?;
        let semantic = if mode == Mode::Hybrid { "on" } else { "off" };
        let variables = [("CAIRN_ADMIN_TOKEN", admin_token.as_str()), ("CAIRN_SEMANTIC", semantic)];
        let server = host(variables.map(|(name, value)| (name.into(), value.into())).into())?;
        Ok(Self { server, admin_token })
    }

    pub fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub fn import(&self, records: &[impl Serialize]) -> Result<()> {
        records.chunks(IMPORT_RECORDS / 10).try_for_each(|records| {
            let import = Request::import(self.address(), &self.admin_token, &json_lines(records)?);
            http::call::<ImportSummary>(self.address(), &import).map(drop)
        })
    }

    pub fn search(&self, token: &str, search: &SearchRequest) -> Request {
        let path = format!("/api/v1/search?{}", search.to_query_string());
        Request::get(self.address(), &path, Some(token))
    }

    pub fn wait_for_vectors(&self) -> Result<()> {
        let is_ready = http::wait_for_vectors(self.address(), &self.admin_token)?;
        anyhow::ensure!(is_ready, "this benchmark needs the embedding model, and it is off");
        Ok(())
    }
}
