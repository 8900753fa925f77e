//! A database's URL, completed from the environment.
//!
//! These are not web URLs: the host may be missing, or be a socket's folder. No error quotes any
//! part of one, because a password with a stray `/` or `?` spills into the other parts.

use std::collections::BTreeMap;
use std::net::IpAddr;

use anyhow::{Context, Result, bail, ensure};
use cairn_shared::id::url_encode;
use percent_encoding::percent_decode_str;

use crate::Config;

const HINT: &str = "in a password, write `/` as %2F, `?` as %3F, `@` as %40 and `%` as %25";

pub struct Dialect {
    /// The system of its ids, and the usual scheme.
    pub system: &'static str,
    pub other_scheme: &'static str,
    pub port: u16,
    /// Each parameter that it takes, with the environment variable that stands in for it.
    pub parameters: &'static [(&'static str, Option<&'static str>)],
}

/// It has no `Debug`, because it holds a password.
pub struct Address {
    dialect: &'static Dialect,
    /// A name, an IP address or, starting with `/`, where the socket is.
    pub host: String,
    pub port: u16,
    pub database: String,
    settings: BTreeMap<&'static str, String>,
}

fn decode(text: &str) -> Result<String> {
    let decoded = percent_decode_str(text).decode_utf8().ok();
    Ok(decoded.with_context(|| format!("the URL is not UTF-8 once decoded; {HINT}"))?.into_owned())
}

fn split_at(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

/// What the URL says, given without its scheme. A parameter wins over the part that it repeats.
fn settings(rest: &str, dialect: &Dialect) -> Result<BTreeMap<&'static str, String>> {
    let (rest, query) = split_at(rest, '?');
    let (authority, database) = split_at(rest, '/');
    ensure!(!database.contains('@'), "the URL has an `@` after a `/`; {HINT}");
    let (credentials, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    ensure!(!server.contains(','), "the URL must name one host; {HINT}");
    let (user, password) = split_at(credentials, ':');
    let (host, port) = match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, port)) => (host, port.trim_start_matches(':')),
        None => split_at(server, ':'),
    };
    let mut given = vec![("user", user), ("password", password), ("host", host), ("port", port)];
    given.push(("dbname", database.trim_end_matches('/')));
    for (name, value) in query.split('&').filter(|p| !p.is_empty()).map(|p| split_at(p, '=')) {
        let known = dialect.parameters.iter().map(|&(known, _)| known);
        let Some(name) = known.clone().find(|known| known.eq_ignore_ascii_case(name)) else {
            let known = known.collect::<Vec<_>>().join(", ");
            bail!("the URL has a parameter that is not one of: {known}; {HINT}");
        };
        given.push((name, value));
    }
    given.retain(|(_, value)| !value.is_empty());
    given.into_iter().map(|(name, value)| Ok((name, decode(value)?))).collect()
}

impl Address {
    /// `None` if the location has another scheme.
    pub fn parse(config: &Config, dialect: &'static Dialect) -> Result<Option<Self>> {
        let Some((scheme, rest)) = config.location.trim().split_once("://") else {
            return Ok(None);
        };
        if ![dialect.system, dialect.other_scheme].contains(&scheme.to_lowercase().as_str()) {
            return Ok(None);
        }
        let mut settings = settings(rest, dialect)?;
        for &(name, variable) in dialect.parameters {
            let value = variable.and_then(|variable| config.env.get(variable));
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                settings.entry(name).or_insert_with(|| value.clone());
            }
        }
        let port = settings.remove("port").map_or(Some(dialect.port), |port| port.parse().ok());
        let host = settings.remove("socket").or(settings.remove("host"));
        Ok(Some(Self {
            dialect,
            host: host.unwrap_or_else(|| "localhost".to_owned()),
            port: port.with_context(|| format!("the URL's port is not a port number; {HINT}"))?,
            database: settings.remove("dbname").with_context(|| {
                format!("the URL must name a database, as in {}://HOST/DATABASE", dialect.system)
            })?,
            settings,
        }))
    }

    pub fn system(&self) -> &'static str {
        self.dialect.system
    }

    pub fn get(&self, parameter: &str) -> Option<&str> {
        self.settings.get(parameter).map(String::as_str)
    }

    pub fn is_socket(&self) -> bool {
        self.host.starts_with('/')
    }

    pub fn place(&self) -> String {
        let host = match self.host.parse::<IpAddr>() {
            Ok(ip) if ["127.0.0.1", "::1"].contains(&ip.to_string().as_str()) => "localhost".into(),
            Ok(IpAddr::V6(ip)) => format!("[{ip}]"),
            _ if self.is_socket() => url_encode(self.host.trim_end_matches('/')),
            _ => self.host.trim_end_matches('.').to_lowercase(),
        };
        format!("{}://{host}:{}/{}", self.system(), self.port, url_encode(&self.database))
    }

    pub fn unreachable(&self) -> String {
        format!("cannot connect to {}", self.place())
    }
}
