//! `oidc-provider-mock`, a real OpenID Connect provider that signs in whoever is named.

use std::net::TcpListener;
use std::process::{Child, Stdio};

use crate::harness::*;

pub struct Provider {
    process: Child,
    pub url: String,
}

impl Provider {
    pub fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = program("CAIRN_OIDC_MOCK");
        command.args(["--require-nonce", "true", "--port", &port.to_string()]);
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let provider = Self { process, url: format!("http://127.0.0.1:{port}") };
        wait_until("the provider is up", || {
            Caller::new(&provider.url).try_call("GET", "/jwks", b"").is_ok()
        });
        provider
    }

    pub fn settings(&self) -> Vec<(&str, &str)> {
        vec![
            ("CAIRN_OIDC_ISSUER", &self.url),
            ("CAIRN_OIDC_CLIENT_ID", "cairn"),
            ("CAIRN_OIDC_CLIENT_SECRET", "s3:cr/et"),
        ]
    }

    pub fn set_claims(&self, subject: &str, claims: Value) {
        let request =
            ureq::put(format!("{}/users/{subject}", self.url)).content_type("application/json");
        request.config().proxy(None).build().send(claims.to_string()).unwrap();
    }

    /// Signs in at the address that the catalog gave, and returns where the browser is sent.
    pub fn authorize(&self, url: &str, subject: &str) -> String {
        assert!(url.starts_with(&self.url), "{url}");
        let request = ureq::post(url).config().proxy(None).max_redirects(0).build();
        let answer = request.send_form([("sub", subject)]).unwrap();
        answer.headers()["location"].to_str().unwrap().to_owned()
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
