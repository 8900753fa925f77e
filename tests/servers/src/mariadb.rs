use std::path::PathBuf;
use std::process::{Child, Command};

use crate::PASSWORD;
use crate::certificates::{self, AUTHORITY, CERTIFICATE, KEY};
use crate::process::{Home, installed, on_path, run};

const SOCKET: &str = "server.sock";
const STORAGE: [&str; 3] =
    ["--innodb-log-file-size=8M", "--innodb-flush-method=nosync", "--debug-no-sync"];

/// A MariaDB server, stopped on drop.
pub struct MariaDb {
    server: Child,
    port: u16,
    home: Home,
}

fn client(home: &Home) -> Command {
    let mut client = home.command("mariadb");
    client.args(["--no-defaults", "-BN", "--default-character-set=utf8mb4", "-uroot", "-S"]);
    client.arg(home.path().join(SOCKET));
    client
}

impl MariaDb {
    /// `None` where MariaDB is not installed.
    pub fn start() -> Option<Self> {
        Self::launch(false)
    }

    /// Also offers TLS, with a certificate for `localhost` from [`Self::authority`].
    pub fn start_with_tls() -> Option<Self> {
        Self::launch(true)
    }

    fn launch(has_tls: bool) -> Option<Self> {
        let program = installed("mariadb-server-core", on_path("mariadbd"))?;
        installed("mariadb-client-core", on_path("mariadb"))?;
        let home = Home::new();
        let file = |option: &str, name| format!("--{option}={}", home.path().join(name).display());
        // Servers that share a folder for temporary tables delete each other's.
        let mut settings =
            vec!["--no-defaults".into(), file("datadir", "data"), file("tmpdir", "")];
        settings.extend(STORAGE.map(String::from));
        let mut install = home.command("mariadb-install-db");
        install.args(&settings).args(["--auth-root-authentication-method=normal"]);
        run(install.args(["--skip-test-db", "--skip-name-resolve"]), "");
        settings.extend([file("socket", SOCKET), "--bind-address=127.0.0.1".into()]);
        if has_tls {
            certificates::issue(&home);
            settings.extend([file("ssl-cert", CERTIFICATE), file("ssl-key", KEY)]);
        }
        let (server, port) = home.serve(
            |port| {
                let mut server = home.command(&program);
                server.args(&settings).arg(format!("--port={port}"));
                server
            },
            |_| {
                let mut probe = client(&home);
                probe.args(["-e", "SELECT 1"]);
                probe
            },
        );
        let mariadb = Self { server, port, home };
        mariadb.sql("mysql", &format!("GRANT ALL ON *.* TO cairn IDENTIFIED BY '{PASSWORD}'"));
        Some(mariadb)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// With the name and password of a user who may do anything.
    pub fn url(&self, database: &str) -> String {
        format!("mysql://cairn:{PASSWORD}@127.0.0.1:{}/{database}", self.port)
    }

    pub fn socket(&self) -> PathBuf {
        self.home.path().join(SOCKET)
    }

    pub fn authority(&self) -> PathBuf {
        self.home.path().join(AUTHORITY)
    }

    /// Runs a script as `root`, and gives the rows that it printed. The database `mysql` exists.
    pub fn sql(&self, database: &str, text: &str) -> String {
        run(client(&self.home).arg(database), text)
    }
}

impl Drop for MariaDb {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
