//! Connecting by the settings that the `mysql` client would use.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use mysql::{Conn, DriverError, Error, OptsBuilder, SslOpts};

use crate::database::address::{Address, Dialect};
use crate::database::crypto_provider;

pub const DIALECT: Dialect = Dialect {
    system: "mysql",
    other_scheme: "mariadb",
    port: 3306,
    parameters: &[
        ("host", Some("MYSQL_HOST")),
        ("port", Some("MYSQL_TCP_PORT")),
        ("socket", None),
        ("user", Some("USER")),
        ("password", Some("MYSQL_PWD")),
        ("ssl-mode", None),
        ("ssl-ca", None),
    ],
};

/// The cause alone: the driver wraps each in the name of its type.
pub fn plain(error: Error) -> anyhow::Error {
    match error {
        Error::MySqlError(refusal) => anyhow!(refusal.message),
        Error::DriverError(DriverError::CouldNotConnect(Some((_, _, kind)))) => anyhow!("{kind}"),
        Error::DriverError(cause) => anyhow!("{cause}"),
        Error::IoError(cause) => anyhow!("{cause}"),
        Error::CodecError(cause) => anyhow!("{cause}"),
        other => anyhow!("{other}"),
    }
}

pub fn connect(address: &Address) -> Result<Conn> {
    let authority = address.get("ssl-ca").map(PathBuf::from);
    let usual_mode = if authority.is_some() { "VERIFY_IDENTITY" } else { "PREFERRED" };
    let mode = address.get("ssl-mode").unwrap_or(usual_mode).to_uppercase();
    let tls = SslOpts::default().with_root_cert_path(authority);
    let tls = match mode.as_str() {
        _ if address.is_socket() => None,
        "DISABLED" => None,
        "PREFERRED" | "REQUIRED" => Some(tls.with_danger_accept_invalid_certs(true)),
        "VERIFY_CA" => Some(tls.with_danger_skip_domain_validation(true)),
        "VERIFY_IDENTITY" => Some(tls),
        _ => bail!("ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY"),
    };
    // The driver takes the process's provider, and panics if a build has two and none is chosen.
    let _ = crypto_provider().install_default();
    let options = OptsBuilder::new()
        .user(Some(address.get("user").context("name a user in the URL")?))
        .pass(address.get("password"))
        .db_name(Some(&address.database))
        .prefer_socket(false)
        .tcp_connect_timeout(Some(Duration::from_secs(15)))
        .read_timeout(Some(Duration::from_secs(600)));
    let options = match address.is_socket() {
        true => options.socket(Some(&address.host)),
        false => options.ip_or_hostname(Some(&address.host)).tcp_port(address.port),
    };
    match Conn::new(options.clone().ssl_opts(tls)) {
        Err(Error::DriverError(DriverError::TlsNotSupported)) if mode == "PREFERRED" => {
            Conn::new(options).map_err(plain)
        }
        Err(Error::DriverError(DriverError::TlsNotSupported)) => bail!("it does not offer TLS"),
        connection => connection.map_err(plain),
    }
}
