//! The company's people, each calling the API as themselves, so that tasks and logs name them.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cairn_shared::id::url_encode;
use cairn_shared::review::{Review, Verdict};
use cairn_shared::session::Token;
use cairn_shared::task::{Action, Task, TaskKind, Tasks};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::company::user;
use crate::http::{self, Connection, JSON, JSON_LINES, Request};

/// Acts with the server's own token. Everyone else goes by their login.
pub const ADMIN: &str = "admin";
const PATIENCE: Duration = Duration::from_secs(60);

pub type Chapter = fn(&mut Cast) -> Result<()>;

pub struct Cast {
    address: SocketAddr,
    admin_token: String,
    tokens: BTreeMap<String, Token>,
}

impl Cast {
    pub fn new(address: SocketAddr, admin_token: &str) -> Self {
        Self { address, admin_token: admin_token.to_owned(), tokens: BTreeMap::new() }
    }

    /// Leaves no token behind.
    pub fn play(address: SocketAddr, admin_token: &str, chapter: Chapter) -> Result<()> {
        let mut cast = Self::new(address, admin_token);
        chapter(&mut cast)?;
        for token in std::mem::take(&mut cast.tokens).into_values() {
            let path = format!("tokens/{}", url_encode(&token.id));
            cast.send::<()>(ADMIN, "DELETE", &path, (JSON, b""))?;
        }
        Ok(())
    }

    fn token(&mut self, who: &str) -> Result<String> {
        if who == ADMIN {
            return Ok(self.admin_token.clone());
        }
        if !self.tokens.contains_key(who) {
            let token =
                self.post(ADMIN, "tokens", &json!({ "user": user(who), "name": "Demo" }))?;
            self.tokens.insert(who.to_owned(), token);
        }
        self.tokens.get(who).and_then(|token| token.token.clone()).context("a token has no secret")
    }

    /// An answer without content reads as `null`.
    pub fn send<T: DeserializeOwned>(
        &mut self,
        who: &str,
        method: &str,
        path: &str,
        body: (&str, &[u8]),
    ) -> Result<T> {
        let (token, path) = (self.token(who)?, format!("/api/v1/{path}"));
        let request = match method {
            "GET" => Request::get(self.address, &path, Some(&token)),
            _ => Request::with_body(method, self.address, &path, Some(&token), body),
        };
        let answer = Connection::open(self.address)?.send(&request);
        let answer = answer.with_context(|| format!("{method} {path} as {who}"))?;
        Ok(serde_json::from_slice(if answer.is_empty() { b"null" } else { &answer })?)
    }

    pub fn get<T: DeserializeOwned>(&mut self, who: &str, path: &str) -> Result<T> {
        self.send(who, "GET", path, (JSON, b""))
    }

    pub fn post<T: DeserializeOwned>(&mut self, who: &str, path: &str, body: &Value) -> Result<T> {
        self.send(who, "POST", path, (JSON, body.to_string().as_bytes()))
    }

    pub fn import(&mut self, who: &str, records: &[impl Serialize]) -> Result<()> {
        let lines = http::json_lines(records)?;
        self.send::<IgnoredAny>(who, "POST", "import", (JSON_LINES, &lines)).map(drop)
    }

    pub fn request(&mut self, who: &str, on: &str, days: u32, reason: &str) -> Result<Task> {
        let request = json!({ "on": on, "role": "reader", "reason": reason, "days": days });
        self.post(who, "access-requests", &request)
    }

    pub fn act(&mut self, who: &str, action: Action, task: &Task, note: &str) -> Result<()> {
        self.post(who, "task-actions", &json!({ "ids": [task.id], "action": action, "note": note }))
    }

    pub fn inbox(&mut self, who: &str, kind: TaskKind) -> Result<Vec<Task>> {
        Ok(self.get::<Tasks>(who, &format!("tasks?kind={kind}"))?.tasks)
    }

    /// Waits for the tasks that the catalog opens by itself, in the background.
    pub fn await_tasks(&mut self, who: &str, kind: TaskKind, count: usize) -> Result<Vec<Task>> {
        let start = Instant::now();
        loop {
            let tasks = self.inbox(who, kind)?;
            if tasks.len() >= count {
                return Ok(tasks);
            }
            ensure!(start.elapsed() < PATIENCE, "{who} has {} of {count} {kind}s", tasks.len());
            sleep(Duration::from_millis(50));
        }
    }

    /// Keeps every reader but the users in `revoked`.
    pub fn sign(&mut self, who: &str, review: &Review, revoked: &[&str], note: &str) -> Result<()> {
        let verdicts = review.readers.iter().map(|reader| {
            let goes = revoked.iter().any(|login| reader.way.party.principal.id() == user(login));
            (&reader.id, if goes { Verdict::Revoke } else { Verdict::Keep })
        });
        let body = json!({ "verdicts": BTreeMap::from_iter(verdicts), "sign": true, "note": note });
        self.post(who, &format!("reviews/{}", url_encode(&review.id)), &body)
    }
}
