//! Which addresses the catalog may be told to call. No error quotes one, since it may be a secret.

use std::net::IpAddr;

use http::Uri;

use crate::error::{Error, Result};

const URL_BYTES: usize = 2_048;

fn parse(url: &str) -> Result<Uri> {
    if url.len() > URL_BYTES {
        return Err(Error::invalid(format!("this is longer than {URL_BYTES} bytes")));
    }
    let is_web = |uri: &Uri| {
        matches!(uri.scheme_str(), Some("http" | "https"))
            && uri.host().is_some_and(|host| !host.is_empty())
    };
    let uri = url.parse().ok().filter(is_web);
    let uri =
        uri.ok_or_else(|| Error::invalid("give a whole address, starting with `https://`"))?;
    if url.contains('#') || uri.authority().is_some_and(|it| it.as_str().contains('@')) {
        return Err(Error::invalid("this address cannot hold a user name, a password or a `#`"));
    }
    Ok(uri)
}

/// Secrets and log records travel in these calls, so only this machine may be called without TLS.
pub(crate) fn check(url: &str) -> Result<()> {
    let uri = parse(url)?;
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    (is_local || uri.scheme_str() == Some("https"))
        .then_some(())
        .ok_or_else(|| Error::invalid("use `https://`; only this machine can be called without it"))
}

/// With its port, if it has one.
pub(crate) fn host(url: &str) -> String {
    parse(url).ok().and_then(|uri| Some(uri.authority()?.to_string())).unwrap_or_default()
}

/// An address that has no path, without the slash that may end it.
pub(crate) fn origin(url: &str) -> Result<String> {
    if parse(url)?.path_and_query().is_some_and(|rest| !["", "/"].contains(&rest.as_str())) {
        return Err(Error::invalid("leave out the path: Cairn is served at the root of its host"));
    }
    Ok(url.trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_goes_without_tls() {
        for url in
            ["https://a.invalid/x?y", "http://localhost:1/", "http://[::1]:1", "http://127.0.0.1"]
        {
            assert!(check(url).is_ok(), "{url}");
        }
        for url in
            ["http://a.invalid", "http://localhost.invalid", "https://u:p@a.invalid", "/x", ""]
        {
            assert!(check(url).is_err(), "{url}");
        }
    }

    #[test]
    fn an_origin_has_no_path() {
        assert_eq!(origin("https://a.invalid:8/").unwrap(), "https://a.invalid:8");
        assert!(origin("https://a.invalid/cairn").is_err());
    }
}
