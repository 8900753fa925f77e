use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use super::{Value, each, excerpt, json, lines, sorted};

pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

pub fn entry_path(id: &str) -> String {
    format!("entries/{}", encode(id))
}

pub fn search_path(query: &str) -> String {
    format!("search?q={}", encode(query))
}

#[derive(Debug)]
pub struct Answer {
    pub request: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let Ok(value) = serde_json::from_str(&self.text) else { panic!("not JSON: {self}") };
        value
    }

    /// The body of an answer that must be a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{self}");
        if self.status == 204 { Value::Null } else { self.json() }
    }

    /// The problem document of an answer that must have this status.
    #[track_caller]
    pub fn refused(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self}");
        assert_eq!(self.header("content-type"), "application/problem+json", "{self}");
        let problem = self.json();
        assert_eq!(problem["status"], status);
        assert!(problem["detail"].as_str().is_some_and(|detail| !detail.is_empty()), "{self}");
        problem
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} -> {} {}", self.request, self.status, excerpt(&self.text))
    }
}

/// Calls one server with one credential. A path with no leading slash is below `/api/v1/`.
#[derive(Clone)]
pub struct Caller {
    agent: Agent,
    url: String,
    headers: Vec<(String, String)>,
}

impl Caller {
    pub fn new(url: &str) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(300)));
        Self { agent: config.build().new_agent(), url: url.to_owned(), headers: Vec::new() }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut caller = self.clone();
        caller.headers.push((name.to_owned(), value.to_owned()));
        caller
    }

    /// The same server, with another token.
    pub fn with_token(&self, token: &str) -> Self {
        Self::new(&self.url).with_header("authorization", &format!("Bearer {token}"))
    }

    /// With the cookie that an answer set.
    #[track_caller]
    pub fn with_cookie_of(&self, answer: &Answer) -> Self {
        answer.ok();
        let cookie = answer.header("set-cookie");
        assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Strict"), "{cookie}");
        self.with_header("cookie", cookie.split(';').next().unwrap())
    }

    /// Fails when there is no whole answer, as when the server dies.
    pub fn try_call(&self, method: &str, path: &str, body: &[u8]) -> Result<Answer, ureq::Error> {
        let base = if path.starts_with('/') { "" } else { "/api/v1/" };
        let mut request =
            Request::builder().method(method).uri(format!("{}{base}{path}", self.url));
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let response = match method {
            "POST" => {
                let format = if path.ends_with("import") { "x-ndjson" } else { "json" };
                let request = request.header("content-type", format!("application/{format}"));
                self.agent.run(request.body(body)?)
            }
            _ => self.agent.run(request.body(())?),
        };
        let (head, reply) = response?.into_parts();
        let text = reply.into_with_config().lossy_utf8(true).read_to_string()?;
        let sent = String::from_utf8_lossy(&body[..body.len().min(400)]);
        let request = excerpt(&format!("{method} {path} {sent}"));
        Ok(Answer { request, status: head.status.as_u16(), headers: head.headers, text })
    }

    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: &[u8]) -> Answer {
        match self.try_call(method, path, body) {
            Ok(answer) => answer,
            Err(error) => panic!("{method} {}: {error}", excerpt(path)),
        }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Answer {
        self.call("GET", path, b"")
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: &Value) -> Answer {
        self.call("POST", path, body.to_string().as_bytes())
    }

    #[track_caller]
    pub fn put(&self, path: &str) -> Answer {
        self.call("PUT", path, b"")
    }

    #[track_caller]
    pub fn edit(&self, edits: &[Value]) -> Answer {
        self.post("edits", &json!({ "edits": edits }))
    }

    #[track_caller]
    pub fn move_entry(&self, id: &str, to: &str) -> Answer {
        self.post(&format!("{}/move", entry_path(id)), &json!({ "to": to }))
    }

    #[track_caller]
    pub fn delete(&self, path: &str) -> Answer {
        self.call("DELETE", path, b"")
    }

    #[track_caller]
    pub fn import(&self, records: &[Value]) -> Answer {
        self.import_text(lines(records))
    }

    #[track_caller]
    pub fn import_text(&self, text: impl AsRef<[u8]>) -> Answer {
        self.call("POST", "import", text.as_ref())
    }

    #[track_caller]
    pub fn export(&self) -> String {
        let answer = self.get("export");
        assert_eq!(answer.status, 200, "{answer}");
        answer.text
    }

    #[track_caller]
    pub fn entry(&self, id: &str) -> Value {
        self.get(&entry_path(id)).ok()
    }

    #[track_caller]
    pub fn search(&self, query: &str) -> Value {
        self.get(&format!("{}&limit=1000", search_path(query))).ok()
    }

    /// The ids of the hits, best first.
    #[track_caller]
    pub fn ranked(&self, query: &str) -> Vec<String> {
        each(&self.search(query)["hits"], "id")
    }

    /// The names of the hits, in alphabetical order.
    #[track_caller]
    pub fn found(&self, query: &str) -> Vec<String> {
        sorted(each(&self.search(query)["hits"], "name"))
    }

    /// Whether the caller can read the entry. Search must agree.
    #[track_caller]
    pub fn sees(&self, id: &str) -> bool {
        let answer = self.get(&entry_path(id));
        assert!([200, 404].contains(&answer.status), "{answer}");
        let listed = self.ranked("").iter().any(|hit| hit == id);
        assert_eq!(listed, answer.status == 200, "search and read disagree on {id}");
        listed
    }

    #[track_caller]
    pub fn may(&self, role: &str, on: &str) -> bool {
        self.get(&format!("check?role={role}&on={}", encode(on))).ok()["allowed"] == true
    }

    /// Every page of a listing whose path has a query string.
    #[track_caller]
    pub fn pages(&self, path: &str) -> Vec<Value> {
        let mut pages = vec![self.get(path).ok()];
        while let Some(cursor) = pages[pages.len() - 1]["next"].as_str() {
            assert!(pages.len() < 10_000, "{path} never ends");
            pages.push(self.get(&format!("{path}&cursor={}", encode(cursor))).ok());
        }
        pages
    }

    /// The field `name` of each item of `list`, over every page.
    #[track_caller]
    pub fn all(&self, path: &str, list: &str, name: &str) -> Vec<String> {
        self.pages(path).iter().flat_map(|page| each(&page[list], name)).collect()
    }
}
