//! Stands in for Google's APIs. A test fails if a call or an answer departs from their documents.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use cairn_connectors::Config;
use serde_json::{Value, json};

use super::discovery;
use super::loopback::{Call, Loopback, answer};
use crate::emulators::environment;
use crate::support::at;

pub const ALWAYS: usize = usize::MAX;

#[derive(Default)]
struct State {
    pages: HashMap<String, Vec<Value>>,
    /// A status, its reason, and how many more calls get it.
    refusals: HashMap<String, (u16, &'static str, usize)>,
    faults: Vec<String>,
}

impl State {
    fn answer(&mut self, call: &Call) -> (u16, Value) {
        let refusal = |status: u16, reason: &str| {
            let error = json!({"code": status, "message": reason, "errors": [{"reason": reason}]});
            (status, json!({"error": error}))
        };
        if call.headers.get("authorization").is_none_or(|given| given != "Bearer dummy-token") {
            return refusal(401, "authError");
        }
        let script = call.query.get("parentJobId").map(|id| format!("#{id}"));
        let key = format!("{}{}", call.path, script.unwrap_or_default());
        if let Some((status, reason, left @ 1..)) = self.refusals.get_mut(&key) {
            *left -= 1;
            return refusal(*status, reason);
        }
        let Some(pages) = self.pages.get(&key) else { return refusal(404, "notFound") };
        let token = call.query.get("pageToken");
        let number = token.map_or(0, |token| token.strip_prefix("a+/=").unwrap().parse().unwrap());
        let mut page = pages[number].clone();
        if number + 1 < pages.len() {
            page["nextPageToken"] = format!("a+/={}", number + 1).into();
        }
        (200, page)
    }
}

pub struct Google {
    server: Loopback,
    state: Arc<Mutex<State>>,
}

impl Google {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let server = Loopback::start(move |call| {
            let mut state = shared.lock().unwrap();
            let (status, body) = state.answer(call);
            if let Err(fault) = discovery::check(call, (status == 200).then_some(&body)) {
                state.faults.push(format!("{}: {fault:#}", call.target));
            }
            answer(status, body)
        });
        Self { server, state }
    }

    pub fn config(&self, location: &str) -> Config {
        let env = environment(&[
            ("BIGQUERY_EMULATOR_HOST", &self.server.url),
            ("PUBSUB_EMULATOR_HOST", self.server.url.trim_start_matches("http://")),
            ("STORAGE_EMULATOR_HOST", &self.server.url),
            ("GOOGLE_OAUTH_ACCESS_TOKEN", "dummy-token"),
        ]);
        Config { env, ..at(location) }
    }

    pub fn serve(&self, path: &str, resource: Value) {
        self.serve_pages(path, vec![resource]);
    }

    pub fn serve_pages(&self, path: &str, pages: Vec<Value>) {
        self.state.lock().unwrap().pages.insert(path.to_owned(), pages);
    }

    /// Serves two items a page, after an empty page, as Google may.
    pub fn serve_list(&self, path: &str, field: &str, items: &[Value]) {
        let pages = items.chunks(2).map(|items| json!({field: items}));
        self.serve_pages(path, [json!({})].into_iter().chain(pages).collect());
    }

    pub fn refuse(&self, path: &str, status: u16, reason: &'static str, times: usize) {
        self.state.lock().unwrap().refusals.insert(path.to_owned(), (status, reason, times));
    }

    pub fn calls_to(&self, path: &str) -> Vec<Call> {
        self.server.calls().into_iter().filter(|call| call.path == path).collect()
    }
}

impl Drop for Google {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.state.lock().unwrap().faults, [""; 0]);
        }
    }
}
