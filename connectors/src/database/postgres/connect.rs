//! Connecting by the settings that `psql` would use.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use cairn_readers::Environment;
use postgres::config::{ChannelBinding, SslMode};
use postgres::{Client, Config, NoTls};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::password_file;
use super::tls::{self, Trust};
use crate::database::address::{Address, Dialect};

const CONNECT_SECONDS: u64 = 15;

pub const DIALECT: Dialect = Dialect {
    system: "postgres",
    other_scheme: "postgresql",
    port: 5432,
    parameters: &[
        ("host", Some("PGHOST")),
        ("port", Some("PGPORT")),
        ("dbname", Some("PGDATABASE")),
        ("user", Some("PGUSER")),
        ("password", Some("PGPASSWORD")),
        ("passfile", Some("PGPASSFILE")),
        ("sslmode", Some("PGSSLMODE")),
        ("sslrootcert", Some("PGSSLROOTCERT")),
        ("sslcert", Some("PGSSLCERT")),
        ("sslkey", Some("PGSSLKEY")),
        ("channel_binding", Some("PGCHANNELBINDING")),
        ("connect_timeout", Some("PGCONNECT_TIMEOUT")),
        ("application_name", Some("PGAPPNAME")),
        ("options", Some("PGOPTIONS")),
    ],
};

/// The file that a parameter names, or else the one in the home folder, if that exists.
fn file(address: &Address, env: &Environment, parameter: &str, at_home: &str) -> Option<PathBuf> {
    let usual = || Some(PathBuf::from(env.get("HOME")?).join(at_home)).filter(|path| path.exists());
    address.get(parameter).map(PathBuf::from).or_else(usual)
}

fn encryption(address: &Address, env: &Environment) -> Result<(SslMode, Trust)> {
    let authorities = file(address, env, "sslrootcert", ".postgresql/root.crt");
    let is_system = address.get("sslrootcert") == Some("system");
    let mode = address.get("sslmode").unwrap_or(if is_system { "verify-full" } else { "prefer" });
    ensure!(!is_system || mode == "verify-full", "sslrootcert=system needs sslmode=verify-full");
    Ok(match (mode, authorities.filter(|_| !is_system)) {
        _ if address.is_socket() => (SslMode::Disable, Trust::Anyone),
        ("disable", _) => (SslMode::Disable, Trust::Anyone),
        ("allow" | "prefer", _) => (SslMode::Prefer, Trust::Anyone),
        ("require", None) => (SslMode::Require, Trust::Anyone),
        ("require" | "verify-ca" | "verify-full", Some(file)) => {
            (SslMode::Require, Trust::Authorities { file, checks_name: mode == "verify-full" })
        }
        ("verify-full", None) => (SslMode::Require, Trust::System),
        ("verify-ca", None) => bail!("sslmode=verify-ca needs the authority's file as sslrootcert"),
        _ => bail!("sslmode must be disable, allow, prefer, require, verify-ca or verify-full"),
    })
}

pub fn connect(address: &Address, env: &Environment) -> Result<Client> {
    let user = address.get("user").or(env.get("USER").map(String::as_str));
    let user = user.context("name a user, in the URL or in PGUSER")?;
    let password = address.get("password").map(str::to_owned).or_else(|| {
        password_file::look_up(&file(address, env, "passfile", ".pgpass")?, address, user)
    });
    let seconds = address.get("connect_timeout").map_or(Ok(CONNECT_SECONDS), str::parse);
    let seconds = seconds.context("connect_timeout must be a number of seconds")?;
    let (mode, trust) = encryption(address, env)?;

    let mut config = Config::new();
    config.host(&address.host).port(address.port).dbname(&address.database).user(user);
    config.application_name(address.get("application_name").unwrap_or("cairn")).ssl_mode(mode);
    config.keepalives_idle(Duration::from_secs(60));
    config.channel_binding(match address.get("channel_binding") {
        Some("disable") => ChannelBinding::Disable,
        None | Some("prefer") => ChannelBinding::Prefer,
        Some("require") => ChannelBinding::Require,
        Some(_) => bail!("channel_binding must be disable, prefer or require"),
    });
    if seconds > 0 {
        config.connect_timeout(Duration::from_secs(seconds));
    }
    if let Some(options) = address.get("options") {
        config.options(options);
    }
    if let Some(password) = &password {
        config.password(password);
    }
    let client = if mode == SslMode::Disable {
        config.connect(NoTls)
    } else {
        let certificate = file(address, env, "sslcert", ".postgresql/postgresql.crt");
        let key = file(address, env, "sslkey", ".postgresql/postgresql.key");
        config.connect(MakeRustlsConnect::new(tls::config(trust, certificate.zip(key))?))
    };
    client.map_err(|error| {
        let error = super::snapshot::plain(error);
        match error.root_cause().to_string().as_str() {
            "password missing" => anyhow::anyhow!("give a password in PGPASSWORD or ~/.pgpass"),
            _ => error,
        }
    })
}
