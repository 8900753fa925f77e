use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use anyhow::Result;
use cairn_connectors::Config;
use cairn_shared::crawled::Listed;
use serde_json::{Value, json};
use tiny_http::{Request, Response, Server};

use crate::reading::{problem_places, record, upstream, with_env, with_option};
use crate::support::{Crawl, at, python_program};

const INSTANCE: &str = "looker:`127.0.0.1`";
const CALLS_A_TOKEN: usize = 5;
const LARGEST_PAGE: usize = 2;

/// Answers from `looker/instance.json`, in small pages, with tokens that end early.
struct StandIn {
    answers: Value,
    calls: Vec<Value>,
    logins: usize,
    calls_left: usize,
}

impl StandIn {
    fn answer(&mut self, request: &mut Request) -> (u16, Value) {
        let url = url::Url::parse(&format!("http://localhost{}", request.url())).unwrap();
        let path = url.path().strip_prefix("/api/4.0").unwrap();
        let query: BTreeMap<_, _> = url.query_pairs().collect();
        let mut answer = self.answers[path].clone();
        let token = format!("Bearer token-{}", self.logins);
        if path == "/login" {
            let form = std::io::read_to_string(request.as_reader()).unwrap();
            if form != "client_id=cairn&client_secret=s%26cret" {
                return (404, json!({"message": "Not found"}));
            }
            (self.logins, self.calls_left) = (self.logins + 1, CALLS_A_TOKEN);
            answer["access_token"] = json!(format!("token-{}", self.logins));
        } else if request.headers().iter().all(|header| header.value != *token) {
            return (401, json!({"message": "Requires authentication."}));
        } else if path != "/logout" {
            if self.calls_left == 0 {
                return (401, json!({"message": "Requires authentication."}));
            }
            self.calls_left -= 1;
            if answer.is_null() {
                return (404, json!({"message": "Not found"}));
            }
        }
        if let Some(offset) = query.get("offset") {
            let rest = answer.as_array().unwrap().iter().skip(offset.parse().unwrap());
            answer = rest.take(LARGEST_PAGE).cloned().collect();
        }
        let method = request.method().as_str();
        self.calls.push(json!({"method": method, "path": path, "query": query, "answer": answer}));
        (if answer.is_null() { 204 } else { 200 }, answer)
    }
}

/// A crawl, and the calls of it that were answered.
fn crawl(adjust: impl Fn(Config) -> Config) -> (Result<Crawl>, Vec<Value>) {
    let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
    let credentials = [("LOOKERSDK_CLIENT_ID", "cairn"), ("LOOKERSDK_CLIENT_SECRET", "s&cret")];
    let config = with_env(at(format!("looker+http://{}", server.server_addr())), &credentials);
    let requests = Arc::clone(&server);
    let serving = thread::spawn(move || {
        let answers = serde_json::from_str(include_str!("looker/instance.json")).unwrap();
        let mut stand_in = StandIn { answers, calls: Vec::new(), logins: 0, calls_left: 0 };
        for mut request in requests.incoming_requests() {
            let (status, answer) = stand_in.answer(&mut request);
            request
                .respond(Response::from_string(answer.to_string()).with_status_code(status))
                .unwrap();
        }
        stand_in.calls
    });
    let crawl = Crawl::of(&adjust(config));
    server.unblock();
    (crawl, serving.join().unwrap())
}

#[test]
fn dashboards_lead_through_explores_to_tables() {
    let (crawl, calls) = crawl(|config| with_option(config, "databases", json!({"erp": "erp-2"})));
    let crawl = crawl.unwrap();
    let [stock, staff, orders] =
        ["erp.stock", "hr.staff", "shop.orders"].map(|name| format!("{INSTANCE}.explores.{name}"));
    let [weekly, overview] =
        ["12", "`shop::overview`"].map(|name| format!("{INSTANCE}.dashboards.{name}"));
    assert_eq!(crawl.ids(), [INSTANCE, &stock, &staff, &orders, &weekly, &overview]);
    assert_eq!(upstream(crawl.get(&weekly)), [stock.as_str(), &staff, &orders]);
    assert_eq!(upstream(crawl.get(&overview)), [orders.as_str()]);
    let in_bigquery = ["shop.crm.buyers", "shop.marts.calendar", "shop-raw.pos.orders"];
    assert_eq!(upstream(crawl.get(&orders)), in_bigquery.map(|name| format!("bigquery:{name}")));
    let in_postgres = ["postgres:erp-2.public.articles", "postgres:erp-2.store.Stock"];
    assert_eq!(upstream(crawl.get(&stock)), in_postgres);
    let expected = json!([
        {"name": "orders.id", "type": "number", "description": "Its number",
            "labels": {"field": "dimension", "key": "primary"}},
        {"name": "orders.count", "type": "count", "labels": {"field": "measure"}},
    ]);
    assert_eq!(record(crawl.get(&orders))["columns"], expected);
    assert_eq!(record(crawl.get(&weekly))["name"], "Weekly sales");
    assert!(crawl.get(&weekly).details.url.as_ref().unwrap().ends_with("/dashboards/12"));

    assert_eq!(
        problem_places(&crawl),
        ["explore erp::broken", "connection secret", "dashboard 14"]
    );
    assert_eq!(crawl.problems[2].spares, format!("{INSTANCE}.dashboards.14").parse().ok());
    assert_eq!(crawl.listed, Some(Listed::Everything));
    assert!(calls.iter().filter(|call| call["path"] == "/login").count() > 1);
    assert_eq!(calls.last().unwrap()["path"], "/logout");
}

#[test]
fn personal_folders_are_listed_on_request() {
    let (crawl, _) = crawl(|config| with_option(config, "personal_folders", json!(true)));
    assert_eq!(record(crawl.unwrap().get(&format!("{INSTANCE}.dashboards.13")))["name"], "Scratch");
}

#[test]
fn wrong_credentials_are_named_but_not_shown() {
    let (refused, _) = crawl(|config| with_env(config, &[("LOOKERSDK_CLIENT_SECRET", "hunter2")]));
    let (in_url, _) = crawl(|it| at(it.location.replace("://", "://cairn:hunter2@")));
    for error in [refused, in_url].map(|crawl| format!("{:?}", crawl.unwrap_err())) {
        assert!(error.contains("LOOKERSDK_CLIENT_SECRET") && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn every_call_and_answer_fits_lookers_sdk() {
    let (_, calls) = crawl(|config| with_option(config, "personal_folders", json!(true)));
    assert!(calls.len() > 10);
    let mut check = Command::new(python_program("python"));
    check.args(["-c", include_str!("looker/check.py")]).stdin(Stdio::piped());
    let mut check = check.spawn().unwrap();
    check.stdin.take().unwrap().write_all(json!(calls).to_string().as_bytes()).unwrap();
    assert!(check.wait().unwrap().success());
}
