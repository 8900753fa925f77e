//! Other programs: those run to their end, and servers.

use std::env;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::{Child, Command, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::http::{Connection, Request};
use crate::project;

pub fn cargo(args: &[&str]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(project::root()).env("CARGO_TARGET_DIR", project::target()).args(args);
    // These describe xtask itself, and build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let own =
            |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        if name.to_str().is_some_and(own) {
            cargo.env_remove(name);
        }
    }
    cargo
}

fn describe(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

pub fn run(command: &mut Command) -> Result<()> {
    let status =
        command.status().with_context(|| format!("could not run `{}`", describe(command)))?;
    ensure!(status.success(), "`{}` failed ({status})", describe(command));
    Ok(())
}

pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.output().with_context(|| format!("could not run `{}`", describe(command)))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{}` failed: {}", describe(command), complaint.trim());
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// The loopback address of `port` if it is free. Port 0 picks one.
pub fn free_address(port: u16) -> Result<SocketAddr> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    Ok(listener.local_addr()?)
}

/// A child process that listens for HTTP, and is ended when dropped.
pub struct Server {
    name: &'static str,
    child: Child,
    pub address: SocketAddr,
}

impl Server {
    /// Returns once a GET of `ready_path` succeeds.
    pub fn start(
        name: &'static str,
        command: &mut Command,
        address: SocketAddr,
        ready_path: &str,
    ) -> Result<Self> {
        let child = command.spawn().with_context(|| format!("could not start {name}"))?;
        let mut server = Self { name, child, address };
        server.wait_until_ready(ready_path)?;
        Ok(server)
    }

    fn wait_until_ready(&mut self, path: &str) -> Result<()> {
        let deadline = Instant::now() + Duration::from_secs(180);
        loop {
            if let Some(status) = self.ended()? {
                bail!("{} ended while starting ({status})", self.name);
            }
            if let Ok(mut connection) = Connection::open(self.address) {
                let answer = connection.send(&Request::get(self.address, path, None));
                return answer.map(drop).with_context(|| format!("{} is not healthy", self.name));
            }
            ensure!(Instant::now() < deadline, "{} did not start listening", self.name);
            sleep(Duration::from_millis(20));
        }
    }

    pub fn ended(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.child.try_wait()?)
    }

    pub fn resident_bytes(&self) -> Result<usize> {
        let id = self.child.id().to_string();
        Ok(output(Command::new("ps").args(["-o", "rss=", "-p", &id]))?.parse::<usize>()? * 1024)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Every server here has made durable all that it acknowledged, so none needs notice.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A bearer token for a catalog that lives only as long as this task.
pub fn random_token() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(anyhow::Error::msg)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
