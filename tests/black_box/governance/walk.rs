//! Every operation of the served OpenAPI document, as each kind of caller. `routes.txt` says what
//! each must get, and an operation that it leaves out fails the test.

use std::collections::BTreeSet;

use super::*;
use crate::crawls::{Source, declare, found, new_runner};
use crate::identity::receiver::Receiver;

on_both_hosts!(every_operation_has_a_stated_expectation, every_caller_gets_what_is_stated);

const USERS: [Option<&str>; 6] =
    [None, Some("uma"), Some("ana"), Some("sam"), Some("olga"), Some("admin")];
const GLOSSARY: &str = "glossary:trade";

struct Route {
    statuses: Vec<u16>,
    method: &'static str,
    path: &'static str,
    body: &'static str,
}

fn routes() -> impl Iterator<Item = Route> {
    let lines = include_str!("routes.txt").lines();
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (statuses, request) = line.split_once("  ").expect(line);
        let statuses =
            Vec::from_iter(statuses.split(' ').map(|status| status.parse().expect(line)));
        assert_eq!(statuses.len(), USERS.len(), "{line}");
        let mut parts = request.splitn(3, ' ');
        let [method, path, body] = [(); 3].map(|()| parts.next().unwrap_or_default());
        Route { statuses, method, path, body }
    })
}

/// The same for a route and for its place in the document.
fn operation(method: &str, path: &str) -> String {
    let segments = path.trim_start_matches("/api/v1/").split('?').next().unwrap().split('/');
    let segments = segments.map(|it| if it.starts_with(['$', '{']) { "{}" } else { it });
    format!("{} {}", method.to_uppercase(), Vec::from_iter(segments).join("/"))
}

fn every_operation_has_a_stated_expectation(host: Host) {
    let document = host.start().admin().get("openapi.json").ok();
    let mut served = BTreeSet::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        served.extend(methods.as_object().unwrap().keys().map(|method| operation(method, path)));
    }
    let stated = BTreeSet::from_iter(routes().map(|route| operation(route.method, route.path)));
    let (unstated, gone) = (&served - &stated, &stated - &served);
    assert!(unstated.is_empty(), "say in routes.txt who may call {unstated:?}");
    assert!(gone.is_empty(), "routes.txt names what is not served: {gone:?}");
}

/// Makes what the routes act on. Whatever a call could use up is made anew for each.
struct Things {
    admin: Person,
    bo: Person,
    review: String,
    receiver: Receiver,
    made: usize,
}

fn roles_on(id: &str) -> [Value; 3] {
    [("user:ana", "viewer"), ("user:sam", "steward"), ("user:olga", "owner")]
        .map(|(who, role)| grant(who, role, id))
}

impl Things {
    fn new(server: &Server) -> Self {
        let [admin, bo, olga] = people(server, ["admin", "bo", "olga"]);
        let records = [term("glossary:trade.net", "Net", &[]), grant("user:bo", "reader", BUYERS)];
        admin.import(&[records.as_slice(), &roles_on(GLOSSARY)].concat()).ok();
        Self {
            review: id_of(&olga.awaits(1, "review")[0]),
            admin,
            bo,
            receiver: Receiver::start(),
            made: 0,
        }
    }

    /// A thing of this kind, and an id of the same form that names nothing.
    fn make(&mut self, kind: &str) -> [String; 2] {
        self.made += 1;
        let unique = format!("n{}", self.made);
        let made = |record| drop(self.admin.import(&[record]).ok());
        let entry = || {
            made(edit(&format!("{SALES}.{unique}"), json!({ "type": "table" })));
            format!("{SALES}.{unique}")
        };
        let thing = match kind {
            "unique" => return [unique.clone(), unique],
            "table" => ORDERS.to_owned(),
            "dataset" => SALES.to_owned(),
            "glossary" => GLOSSARY.to_owned(),
            "search" => "mine".to_owned(),
            "review" => self.review.clone(),
            "entry" => entry(),
            "written" => {
                let id = format!("bigquery:shop.data.{unique}");
                self.admin
                    .import(&[&[table(&id, json!({}))], roles_on(&id).as_slice()].concat())
                    .ok();
                unique
            }
            "fed" => {
                let id = entry();
                made(lineage(ORDERS, &id));
                id
            }
            "request" => self.bo.asks_for(&entry()),
            "question" => id_of(&self.bo.post("tasks", &json!({ "on": ORDERS, "text": "?" })).ok()),
            "token" => id_of(&self.admin.post("tokens", &json!({ "user": "olga" })).ok()),
            "receiver" => self.receiver.url.clone(),
            "webhook" => {
                let webhook =
                    json!({ "name": unique, "url": self.receiver.url, "feed": "data_access" });
                id_of(&self.admin.post("webhooks", &webhook).ok())
            }
            "runner" => {
                self.admin.post("runners", &json!({ "name": unique })).ok();
                unique
            }
            "source" => {
                declare(&new_runner(&self.admin, &unique), &unique).ok();
                unique
            }
            "job" | "crawl" | "held" => {
                let source = Source::new(&self.admin, &unique);
                let crawled = || source.crawl(&[found(&format!("lake:{unique}.t"), json!({}))]);
                let id = match kind {
                    "job" => source.begin(false)["crawl"].clone(),
                    "crawl" => crawled()["id"].clone(),
                    _ => [crawled(), source.crawl(&[])][1]["id"].clone(),
                };
                return [id.to_string(), "0".to_owned()];
            }
            "group" => {
                made(group(&unique, json!([])));
                unique
            }
            "user" => {
                made(user(&unique));
                unique
            }
            "product" => {
                let id = id_of(&self.admin.post("products", &json!({ "name": unique })).ok());
                self.admin.import(&[roles_on(&id).as_slice(), &[published(&id)]].concat()).ok();
                id
            }
            other => panic!("nothing is made for ${other}"),
        };
        [thing.clone(), format!("{thing}_missing")]
    }

    /// The text with real things for its `$words`, and with missing ones.
    fn fill(&mut self, text: &str) -> [String; 2] {
        let text = text.replace("\\n", "\n");
        let mut pieces = text.split('$');
        let mut filled = [pieces.next().unwrap(); 2].map(str::to_owned);
        for piece in pieces {
            let (kind, rest) =
                piece.split_at(piece.bytes().take_while(u8::is_ascii_lowercase).count());
            for (text, thing) in filled.iter_mut().zip(self.make(kind)) {
                text.extend([&thing, rest]);
            }
        }
        filled
    }
}

fn every_caller_gets_what_is_stated(host: Host) {
    let server = company(host);
    let (mut things, admin) = (Things::new(&server), server.admin());
    let callers = USERS.map(|user| user.map_or(server.anonymous(), |user| server.user(user)));
    let last_logged = || {
        let log = admin.get("audit?limit=20").ok();
        let is_walker = |record: &&Value| USERS.contains(&record["actor"].as_str());
        items(&log["records"]).iter().find(is_walker).cloned()
    };
    let (mut faults, runner) = (Vec::new(), new_runner(&admin, "walker"));
    for Route { statuses, method, path, body } in routes() {
        if statuses[0] == 401 && !path.starts_with("jobs/") {
            let answer = runner.call(method, &things.fill(path)[0], b"{}");
            faults.extend((answer.status != 401).then(|| format!("a runner got in: {answer}")));
        }
        for ((user, caller), status) in USERS.iter().zip(&callers).zip(statuses) {
            let ([path, missing_path], [body, missing_body]) =
                (things.fill(path), things.fill(body));
            let (caller, before) = (caller.with_header("x-cairn-app", "1"), last_logged());
            let answer = caller.call(method, &path, body.as_bytes());
            let mut expect = |is_so: bool, what: &str| {
                faults.extend((!is_so).then(|| format!("{user:?} should {what}: {answer}")));
            };
            expect(answer.status == status, &format!("get {status}"));
            if answer.status >= 400 {
                answer.refused(answer.status);
                expect(last_logged() == before, "have changed nothing");
            }
            if answer.status == 401 {
                expect(answer.header("www-authenticate").starts_with("Bearer"), "be challenged");
                let wrong = server.bearer("wrong").call(method, &path, body.as_bytes());
                expect(wrong.status == 401, "get no further with a wrong token");
            }
            if answer.status == 404 {
                let missing = caller.call(method, &missing_path, missing_body.as_bytes());
                expect(
                    missing.text.replace("_missing", "") == answer.text,
                    &format!("get {missing}"),
                );
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
