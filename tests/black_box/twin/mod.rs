//! Hidden means absent: a caller gets the very same answers from the real catalog as from a twin
//! that never held anything hidden from them.
//!
//! `edits` makes a random history, `model` works out who sees what and writes the twin, and
//! `reads` lists what is asked of both. A new feature adds a row to `EDITS` and one to `READS`.
//! `CAIRN_TWIN_SEED` and `CAIRN_TWIN_CASES` choose the catalogs.

mod edits;
mod model;
mod random;
mod reads;

use std::collections::BTreeMap;

use self::edits::History;
use self::model::{Model, USERS};
use self::random::Random;
use self::reads::READS;
use crate::harness::*;

on_both_hosts!(a_caller_cannot_tell_the_catalog_from_its_twin, every_read_would_show_a_leak);

const CHECKPOINTS: usize = 2;
const IMPORTS_BETWEEN_CHECKPOINTS: usize = 30;
const PAGES_FOLLOWED: usize = 3;

/// How often each thing worth testing came up.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<String, usize>);

impl Tally {
    pub fn note(&mut self, what: impl Into<String>, happened: bool) {
        *self.0.entry(what.into()).or_default() += usize::from(happened);
    }
}

struct Case {
    seed: u64,
    server: Server,
    history: History,
    random: Random,
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

impl Case {
    fn new(host: Host, seed: u64) -> Self {
        let mut history = History::new(seed);
        let server = host.start_with(&history.first_import());
        Self { seed, server, history, random: Random::new(!seed) }
    }

    fn live(&mut self, tally: &mut Tally) {
        let admin = self.server.admin();
        let callers = USERS.map(|user| self.server.user(user));
        let mut segments = 0;
        for step in 0..IMPORTS_BETWEEN_CHECKPOINTS {
            admin.import(&self.history.next_import(tally)).ok();
            // Whatever the server caches for a caller must not outlive a change.
            callers[step % callers.len()].search(&self.random.word());
            let now = admin.get("status").ok()["segments"].as_u64().unwrap();
            tally.note("a merge", now < segments);
            segments = now;
        }
        tally.note("a merge", self.server.settled()["segments"].as_u64().unwrap() < segments);
    }

    fn model(&self) -> &Model {
        &self.history.model
    }

    /// Asks the catalog and the user's twin the same things. Returns the differences by read.
    fn compare(&mut self, user: &str, tally: &mut Tally) -> BTreeMap<&'static str, Vec<String>> {
        let twin_server = self.server.host.start();
        for import in self.model().twin(user, tally) {
            twin_server.admin().import(&import).ok();
        }
        let (real, twin) = (self.server.user(user), twin_server.user(user));
        // Two catalogs that both hid too much would also agree.
        let listed = sorted(twin.ranked(""));
        assert_eq!(listed, self.model().visible(user), "seed {}: what {user} sees", self.seed);

        let mut differences = BTreeMap::<_, Vec<_>>::new();
        for read in READS {
            for first in (read.paths)(&mut self.random, &self.history.model) {
                let mut path = first.clone();
                for _ in 0..PAGES_FOLLOWED {
                    let (got, wanted) = (real.get(&path), twin.get(&path));
                    assert!(got.status < 500, "seed {}: {got}", self.seed);
                    let substantial = got.status == 200 && got.text.contains(read.substance);
                    tally.note(format!("a full answer from {}", read.name), substantial);
                    differences.entry(read.name).or_default().extend(difference(&got, &wanted));
                    let page: Value = got.text.parse().unwrap_or_default();
                    let Some(cursor) = page["next"].as_str() else { break };
                    path = format!("{first}&cursor={}", encode(cursor));
                }
            }
        }
        differences.retain(|_, found| !found.is_empty());
        differences
    }
}

fn difference(real: &Answer, twin: &Answer) -> Option<String> {
    if (real.status, &real.text) == (twin.status, &twin.text) {
        return None;
    }
    let same = real.text.chars().zip(twin.text.chars()).take_while(|(a, b)| a == b).count();
    let around = |answer: &Answer| {
        let text: String = answer.text.chars().skip(same.saturating_sub(160)).take(320).collect();
        format!("{} …{text}…", answer.status)
    };
    Some(format!("{}\n  real: {}\n  twin: {}", real.request, around(real), around(twin)))
}

fn a_caller_cannot_tell_the_catalog_from_its_twin(host: Host) {
    let first = setting("CAIRN_TWIN_SEED", 1);
    let mut tally = Tally::default();
    for seed in first..first + setting("CAIRN_TWIN_CASES", 3) {
        let mut case = Case::new(host, seed);
        for _ in 0..CHECKPOINTS {
            case.live(&mut tally);
            for user in USERS {
                let report: Vec<_> = (case.compare(user, &mut tally).iter())
                    .map(|(read, all)| format!("{} in {read}, such as {}", all.len(), all[0]))
                    .collect();
                let report = report.join("\n");
                assert!(report.is_empty(), "CAIRN_TWIN_SEED={seed}, for {user}:\n{report}");
            }
        }
    }
    println!("{tally:#?}");
    let missed: Vec<_> = tally.0.iter().filter(|(_, count)| **count == 0).collect();
    assert!(missed.is_empty(), "these never came up, so run more cases: {missed:?}");
}

/// The leak is a grant that the server has and the model has not.
fn every_read_would_show_a_leak(host: Host) {
    let mut case = Case::new(host, 1);
    let user = USERS[0];
    case.server.admin().import(&[grant(&format!("user:{user}"), "viewer", "*")]).ok();
    let caught = case.compare(user, &mut Tally::default());
    for read in READS {
        assert!(caught.contains_key(read.name), "{} did not notice the leak", read.name);
    }
}
