//! What the reqsign crates need to find a cloud's credentials, done without an async runtime.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use bytes::Bytes;
use reqsign_core::{
    CommandExecute, CommandOutput, Context, Error, FileRead, HttpSend, Signer, SigningCredential,
    StaticEnv,
};
use reqsign_crypto_rustcrypto::RustCryptoProvider;
use ureq::Agent;
use ureq::http::{Request, Response, Uri};

use crate::{Environment, http};

/// A variable that is empty counts as not set.
pub fn variable<'a>(env: &'a Environment, name: &str) -> Option<&'a str> {
    env.get(name).map(String::as_str).filter(|value| !value.is_empty())
}

/// Whether to call without credentials, as public buckets allow.
pub fn is_anonymous(env: &Environment) -> bool {
    matches!(variable(env, "CAIRN_ANONYMOUS"), Some("true" | "1"))
}

/// An address given in place of a service's own, with a scheme and no slash at its end.
pub fn endpoint(address: &str, setting: &str) -> Result<String> {
    let scheme = if address.contains("://") { "" } else { "http://" };
    let address = format!("{scheme}{}", address.trim_end_matches('/'));
    if address.contains(['@', '?']) || address.parse::<Uri>().is_err() {
        bail!("{setting} must be an address such as http://127.0.0.1:9000, with no password in it");
    }
    Ok(address)
}

pub fn context(env: &Environment) -> Context {
    let home = variable(env, "HOME").or_else(|| variable(env, "USERPROFILE"));
    let envs = env.clone().into_iter().filter(|(_, value)| !value.is_empty()).collect();
    Context::new()
        .with_env(StaticEnv { home_dir: home.map(PathBuf::from), envs })
        .with_crypto(RustCryptoProvider)
        .with_file_read(Files)
        .with_http_send(Network)
        .with_command_execute(Programs(env.clone()))
}

pub fn sign<K: SigningCredential>(
    signer: Option<&Signer<K>>,
    request: Request<Vec<u8>>,
) -> Result<Request<Vec<u8>>> {
    let Some(signer) = signer else { return Ok(request) };
    let (mut head, body) = request.into_parts();
    pollster::block_on(signer.sign(&mut head, None)).map_err(without_causes)?;
    Ok(Request::from_parts(head, body))
}

/// The causes of reqsign's errors may quote a credentials file.
pub fn without_causes(error: Error) -> anyhow::Error {
    anyhow!("{error}")
}

#[derive(Debug)]
struct Files;

impl FileRead for Files {
    async fn file_read(&self, path: &str) -> reqsign_core::Result<Vec<u8>> {
        // The path is left out, because people put the key itself where its path belongs.
        std::fs::read(path).map_err(|error| {
            Error::config_invalid(format!("the file cannot be read: {}", error.kind()))
                .with_source(error)
        })
    }
}

/// A metadata server is near or absent, so it gets little time and no proxy.
static NEARBY: LazyLock<Agent> = LazyLock::new(|| {
    let agent = http::agent()
        .proxy(None)
        .timeout_connect(Some(Duration::from_secs(2)))
        .timeout_global(Some(Duration::from_secs(10)));
    agent.build().new_agent()
});

#[derive(Debug)]
struct Network;

impl HttpSend for Network {
    async fn http_send(&self, request: Request<Bytes>) -> reqsign_core::Result<Response<Bytes>> {
        let request = request.map(Vec::from);
        let reply = match request.uri().scheme_str() {
            Some("https") => http::send(|| Ok(request.clone()), http::is_busy),
            _ => send_nearby(request),
        };
        let reply = reply.map_err(|error| Error::unexpected(error.to_string()))?;
        Ok(reply.map(Bytes::from))
    }
}

fn send_nearby(request: Request<Vec<u8>>) -> Result<http::Reply> {
    let response = match request.method() == "GET" {
        true => NEARBY.run(request.map(drop)),
        false => NEARBY.run(request),
    };
    let (head, mut body) = response?.into_parts();
    Ok(Response::from_parts(head, body.read_to_vec()?))
}

/// Runs a profile's `credential_process`.
struct Programs(Environment);

impl std::fmt::Debug for Programs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Programs")
    }
}

impl CommandExecute for Programs {
    async fn command_execute(
        &self,
        program: &str,
        args: &[&str],
    ) -> reqsign_core::Result<CommandOutput> {
        let output = Command::new(program).args(args).env_clear().envs(&self.0).output();
        let output = output.map_err(|error| {
            Error::config_invalid(format!("the credentials program cannot run: {}", error.kind()))
        })?;
        // What it complains of could reach an error, and may hold a secret.
        let status = output.status.code().unwrap_or(-1);
        Ok(CommandOutput { status, stdout: output.stdout, stderr: Vec::new() })
    }
}
