//! Starts workerd on one catalog's folder.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::net::SocketAddr;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, bail};
use fs_err as fs;

use super::config;
use crate::process::Server;

/// The worker's settings, by name.
pub type Variables = BTreeMap<String, String>;

pub struct Workerd {
    program: PathBuf,
    data: PathBuf,
    lock: File,
    variables: Variables,
    quiet: bool,
}

impl Workerd {
    pub fn new(program: PathBuf, data: &Path, variables: Variables) -> Result<Self> {
        let data = path::absolute(data)?;
        fs::create_dir_all(data.join("objects"))?;
        Ok(Self { program, lock: lock(&data)?, data, variables, quiet: false })
    }

    /// Drops what the worker logs, except its errors.
    pub fn quiet(self) -> Self {
        Self { quiet: true, ..self }
    }

    pub fn start(&self, address: SocketAddr) -> Result<Server> {
        let config = self.data.join("workerd.capnp");
        fs::write(&config, config::text(&self.variables)?)?;

        let mut command = Command::new(&self.program);
        command.arg("serve").arg(config).args(["--socket-addr", &format!("http={address}")]);
        for folder in config::import_paths() {
            command.arg("--import-path").arg(folder);
        }
        // The values go by the environment, so that no secret is written down.
        command.current_dir(&self.data).envs(&self.variables);
        // Sharing the lock keeps the folder taken even if workerd outlives xtask.
        command.stdin(self.lock.try_clone()?);
        if self.quiet {
            // With a control descriptor, workerd reports its address there and not on stderr.
            command.args(["--control-fd", "1"]).stdout(Stdio::null());
        }
        Server::start("workerd", &mut command, address, "/healthz")
    }
}

fn lock(data: &Path) -> Result<File> {
    let file = fs::File::create(data.join("workerd.lock"))?.into_file();
    // A server that was just killed takes a moment to let go.
    for _ in 0..40 {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(50)),
            result => return Ok(result.map(|()| file)?),
        }
    }
    bail!("another server is using the catalog in {}; stop it first", data.display())
}
