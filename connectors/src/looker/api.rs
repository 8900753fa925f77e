//! A session with Looker's API 4.0.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cairn_readers::Environment;
use cairn_readers::http::{self, Refusal, Reply};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, StatusCode, header};
use url::{Url, form_urlencoded};

const PAGE: usize = 100;
/// A token is renewed this long before it ends.
const MARGIN: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct Token {
    access_token: String,
    expires_in: u32,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

/// Logs out on drop.
pub struct Api {
    base: Url,
    credentials: String,
    token: String,
    renew_at: Instant,
}

pub fn url(base: &Url, path: &[&str]) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path);
    }
    url
}

/// Whether Looker refused one thing, while it still answers for others.
pub fn is_refusal(error: &anyhow::Error) -> bool {
    let ends_all = [StatusCode::UNAUTHORIZED, StatusCode::TOO_MANY_REQUESTS];
    error.downcast_ref::<Refusal>().is_some_and(|refusal| !ends_all.contains(&refusal.status))
}

fn body<T: DeserializeOwned>(reply: Reply) -> Result<T> {
    let message = |body: &[u8]| Some(http::json::<Failure>(body).ok()?.message);
    http::json(&http::success(reply, message)?)
}

impl Api {
    pub fn log_in(origin: &Url, env: &Environment) -> Result<Self> {
        let variable = |name| env.get(name).with_context(|| format!("{name} is not set"));
        let credentials = form_urlencoded::Serializer::new(String::new())
            .append_pair("client_id", variable("LOOKERSDK_CLIENT_ID")?)
            .append_pair("client_secret", variable("LOOKERSDK_CLIENT_SECRET")?)
            .finish();
        let base = url(origin, &["api", "4.0"]);
        let mut api = Self { base, credentials, token: String::new(), renew_at: Instant::now() };
        api.renew()?;
        Ok(api)
    }

    fn renew(&mut self) -> Result<()> {
        let request = || {
            let request = Request::post(url(&self.base, &["login"]).as_str())
                .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
            Ok(request.body(self.credentials.clone().into_bytes())?)
        };
        let reply = http::send(request, http::is_busy)?;
        // Not a `Refusal`, so that it ends the crawl. Looker says 404 to wrong credentials.
        anyhow::ensure!(
            reply.status().is_success(),
            "Looker answered {} to the login: check the port, LOOKERSDK_CLIENT_ID and \
             LOOKERSDK_CLIENT_SECRET",
            reply.status()
        );
        let token: Token = body(reply)?;
        let life = Duration::from_secs(token.expires_in.into());
        self.renew_at = Instant::now() + life.saturating_sub(MARGIN);
        self.token = token.access_token;
        Ok(())
    }

    fn request(&self, method: Method, url: &Url) -> Result<Request<Vec<u8>>> {
        let request = Request::builder().method(method).uri(url.as_str());
        Ok(request
            .header(header::AUTHORIZATION, format!("Bearer {}", self.token))
            .body(Vec::new())?)
    }

    pub fn get<T: DeserializeOwned>(&mut self, path: &[&str], query: &[(&str, &str)]) -> Result<T> {
        let mut url = url(&self.base, path);
        url.query_pairs_mut().extend_pairs(query);
        if Instant::now() >= self.renew_at {
            self.renew()?;
        }
        let send = |api: &Self| http::send(|| api.request(Method::GET, &url), http::is_busy);
        let mut reply = send(self)?;
        if reply.status() == StatusCode::UNAUTHORIZED {
            self.renew()?;
            reply = send(self)?;
        }
        body(reply)
    }

    /// Every page of a list. Only a page with nothing new ends it, as Looker may give fewer than
    /// were asked for.
    pub fn list<T: DeserializeOwned + PartialEq>(
        &mut self,
        path: &str,
        fields: &str,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        loop {
            let (limit, offset) = (PAGE.to_string(), all.len().to_string());
            let query = [("fields", fields), ("limit", &limit), ("offset", &offset)];
            let page: Vec<T> = self.get(&[path], &query)?;
            if page.iter().all(|item| all.contains(item)) {
                return Ok(all);
            }
            all.extend(page);
        }
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        if !self.token.is_empty() {
            // The token ends by itself within the hour, so a failure costs nothing.
            let logout = url(&self.base, &["logout"]);
            let _ = http::send(|| self.request(Method::DELETE, &logout), |_| false);
        }
    }
}
