use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;

use crate::PASSWORD;
use crate::certificates::{self, AUTHORITY, CERTIFICATE, KEY};
use crate::process::{Home, installed, on_path, run};

/// A PostgreSQL server with the database `postgres`, stopped on drop.
pub struct Postgres {
    server: Child,
    port: u16,
    programs: PathBuf,
    home: Home,
}

impl Postgres {
    /// `None` where PostgreSQL is not installed.
    pub fn start() -> Option<Self> {
        Self::launch(false)
    }

    /// Also offers TLS, with a certificate for `localhost` from [`Self::authority`].
    pub fn start_with_tls() -> Option<Self> {
        Self::launch(true)
    }

    fn launch(has_tls: bool) -> Option<Self> {
        let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let debian = debian.map(|version| version.path().join("bin/initdb"));
        let initdb = installed("postgresql", debian.chain(on_path("initdb")))?;
        let programs = initdb.parent()?.to_owned();
        let home = Home::new();
        let options = "-D data -U postgres -E UTF8 --no-locale --no-sync --auth-local=trust \
                       --auth-host=scram-sha-256";
        run(home.command(initdb).args(options.split(' ')), "");
        let mut settings = vec!["--listen_addresses=127.0.0.1".to_owned(), "--fsync=off".into()];
        if has_tls {
            certificates::issue(&home);
            settings.push("--ssl=on".into());
            settings.push(format!("--ssl_cert_file=../{CERTIFICATE}"));
            settings.push(format!("--ssl_key_file=../{KEY}"));
        }
        let (server, port) = home.serve(
            |port| {
                let mut server = home.command(programs.join("postgres"));
                server.args(["-D", "data", "-p", &port.to_string(), "-k"]).arg(home.path());
                server.args(&settings);
                server
            },
            |port| {
                let mut probe = home.command(programs.join("pg_isready"));
                probe.args(["-U", "postgres", "-p", &port.to_string(), "-h"]).arg(home.path());
                probe
            },
        );
        let postgres = Self { server, port, programs, home };
        postgres.sql("postgres", &format!("ALTER ROLE postgres PASSWORD '{PASSWORD}'"));
        Some(postgres)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// With the superuser's name and password.
    pub fn url(&self, database: &str) -> String {
        format!("postgres://postgres:{PASSWORD}@127.0.0.1:{}/{database}", self.port)
    }

    pub fn socket_folder(&self) -> &Path {
        self.home.path()
    }

    pub fn authority(&self) -> PathBuf {
        self.home.path().join(AUTHORITY)
    }

    /// Runs a `psql` script as the superuser, and gives the rows that it printed.
    pub fn sql(&self, database: &str, text: &str) -> String {
        let mut psql = self.home.command(self.programs.join("psql"));
        psql.args(["-XqAt", "-v", "ON_ERROR_STOP=1", "-U", "postgres", "-d", database]);
        run(psql.args(["-p", &self.port.to_string(), "-h"]).arg(self.home.path()), text)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Killing it would leave its workers and its shared memory behind.
        let mut stop = self.home.command(self.programs.join("pg_ctl"));
        let stopped = stop.args(["stop", "-D", "data", "-m", "immediate"]).output();
        if !stopped.is_ok_and(|output| output.status.success()) {
            let _ = self.server.kill();
        }
        let _ = self.server.wait();
    }
}
