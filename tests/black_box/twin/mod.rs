//! Hidden means absent: a caller gets the very same answers from the real catalog as from a twin
//! that never held anything hidden from them.
//!
//! `edits` makes a random history, `model` works out who sees what, `replay` writes the twin, and
//! `reads` lists what is asked of both. A new feature adds a row to `EDITS` and one to `READS`.
//! `governance` does the same for tasks and products, and `crawls` for what crawls leave behind.
//! `CAIRN_TWIN_SEED` and `CAIRN_TWIN_CASES` choose the catalogs.

mod crawls;
mod deeds;
mod edits;
mod fields;
mod governance;
mod model;
mod random;
mod reads;
mod replay;

use std::collections::BTreeMap;

use self::edits::History;
use self::model::{Mark, Model, USERS};
use self::random::Random;
use self::reads::{ATTEMPTS, BY_MEANING, READS};
use crate::harness::*;
use crate::meaning::embedded;

on_both_hosts!(
    a_caller_cannot_tell_the_catalog_from_its_twin,
    nor_can_one_who_searches_by_meaning,
    every_read_would_show_a_leak
);

const CHECKPOINTS: usize = 2;
const STEPS_BETWEEN_CHECKPOINTS: usize = 40;
const PAGES_FOLLOWED: usize = 3;

/// How often each thing worth testing came up.
#[derive(Debug, Default)]
pub struct Tally(BTreeMap<String, usize>);

impl Tally {
    pub fn note(&mut self, what: impl Into<String>, happened: bool) {
        *self.0.entry(what.into()).or_default() += usize::from(happened);
    }

    pub fn expect_all(&self) {
        println!("{self:#?}");
        let missed: Vec<_> = self.0.iter().filter(|(_, count)| **count == 0).collect();
        assert!(missed.is_empty(), "these never came up, so run more cases: {missed:?}");
    }
}

struct Case {
    seed: u64,
    server: Server,
    has_model: bool,
    history: History,
    random: Random,
}

pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

fn start(host: Host, has_model: bool) -> Server {
    if has_model { host.start_with_meaning() } else { host.start() }
}

impl Case {
    fn new(host: Host, seed: u64, has_model: bool) -> Self {
        let mut history = History::new(seed);
        let server = start(host, has_model);
        history.first_step().send(&server.admin());
        Self { seed, server, has_model, history, random: Random::new(!seed) }
    }

    fn live(&mut self, tally: &mut Tally) {
        let admin = self.server.admin();
        let callers = USERS.map(|user| self.server.user(user));
        let mut segments = 0;
        for step in 0..STEPS_BETWEEN_CHECKPOINTS {
            self.history.next_steps(tally).iter().for_each(|step| step.send(&admin));
            let (user, caller) = (USERS[step % USERS.len()], &callers[step % USERS.len()]);
            self.mark(user, caller);
            // Whatever the server caches for a caller must not outlive a change.
            caller.search(&self.random.word());
            let now = admin.get("status").ok()["segments"].as_u64().unwrap();
            tally.note("a merge", now < segments);
            segments = now;
        }
        tally.note("a merge", self.server.settled()["segments"].as_u64().unwrap() < segments);
    }

    fn mark(&mut self, user: &'static str, caller: &Caller) {
        for id in self.random.some(&self.history.model.visible(user), 2) {
            let (list, key) =
                (self.random.pick(&["stars", "recent"]), self.model().entries[&id].key);
            caller.put(&format!("home/{list}/{}", encode(&id))).ok();
            self.history.model.marks.push(Mark { user, list, key });
        }
    }

    fn model(&self) -> &Model {
        &self.history.model
    }

    /// Asks the catalog and the user's twin the same things. Returns the differences by read.
    fn compare(&mut self, user: &str, tally: &mut Tally) -> BTreeMap<&'static str, Vec<String>> {
        let twin_server = start(self.server.host, self.has_model);
        let admin = twin_server.admin();
        self.model().twin(user, tally).iter().for_each(|step| step.send(&admin));
        let (real, twin) = (self.server.user(user), twin_server.user(user));
        self.model().twin_marks(user, tally).iter().for_each(|path| drop(twin.put(path).ok()));
        assert!(!self.has_model || (embedded(&self.server) && embedded(&twin_server)));
        // Two catalogs that both hid too much would also agree.
        let listed = sorted(twin.ranked(""));
        assert_eq!(listed, self.model().visible(user), "seed {}: what {user} sees", self.seed);

        let mut differences = BTreeMap::<_, Vec<_>>::new();
        let mut judge = |name, substance, got: &Answer, wanted: &Answer| {
            assert!(got.status < 500, "seed {}: {got}", self.seed);
            tally.note(format!("a full answer from {name}"), content(got).contains(substance));
            differences.entry(name).or_default().extend(difference(got, wanted));
        };
        for read in READS.iter().chain(BY_MEANING.iter().filter(|_| self.has_model)) {
            for first in (read.paths)(&mut self.random, &self.history.model) {
                let mut path = first.clone();
                for _ in 0..PAGES_FOLLOWED {
                    let got = real.get(&path);
                    judge(read.name, read.substance, &got, &twin.get(&path));
                    let page: Value = got.text.parse().unwrap_or_default();
                    let Some(cursor) = page["next"].as_str() else { break };
                    path = format!("{first}&cursor={}", encode(cursor));
                }
            }
        }
        for attempt in ATTEMPTS {
            for _ in 0..attempt.count {
                let (path, body) = (attempt.request)(&mut self.random, &self.history.model);
                let (got, wanted) = (real.post(&path, &body), twin.post(&path, &body));
                judge(attempt.name, attempt.substance, &got, &wanted);
            }
        }
        differences.retain(|_, found| !found.is_empty());
        differences
    }

    fn expect_no_difference(&mut self, tally: &mut Tally) {
        for user in USERS {
            let report: Vec<_> = (self.compare(user, tally).iter())
                .map(|(read, all)| format!("{} in {read}, such as {}", all.len(), all[0]))
                .collect();
            let (seed, report) = (self.seed, report.join("\n"));
            assert!(report.is_empty(), "CAIRN_TWIN_SEED={seed}, for {user}:\n{report}");
        }
    }
}

/// All of an answer but the times of history's events and of edges, which come from the clock.
fn content(answer: &Answer) -> String {
    let text = answer.text.replace(r#""last_seen":""#, r#""at":""#);
    let mut pieces = text.split(r#""at":""#);
    let start =
        format!("{} {} {}", answer.status, answer.header("location"), pieces.next().unwrap());
    pieces.fold(start, |text, piece| text + piece.split_once('"').unwrap().1)
}

fn difference(real: &Answer, twin: &Answer) -> Option<String> {
    let (got, wanted) = (content(real), content(twin));
    (got != wanted).then(|| {
        let same = got.chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count();
        let around =
            |text: &str| text.chars().skip(same.saturating_sub(160)).take(320).collect::<String>();
        format!("{}\n  real: …{}…\n  twin: …{}…", real.request, around(&got), around(&wanted))
    })
}

fn a_caller_cannot_tell_the_catalog_from_its_twin(host: Host) {
    let first = setting("CAIRN_TWIN_SEED", 1);
    let mut tally = Tally::default();
    for seed in first..first + setting("CAIRN_TWIN_CASES", 3) {
        let mut case = Case::new(host, seed, false);
        for _ in 0..CHECKPOINTS {
            case.live(&mut tally);
            case.expect_no_difference(&mut tally);
        }
    }
    tally.expect_all();
}

/// The catalog embeds its entries as they come and change, and the twin all at once.
fn nor_can_one_who_searches_by_meaning(host: Host) {
    let mut case = Case::new(host, setting("CAIRN_TWIN_SEED", 1), true);
    if !embedded(&case.server) {
        return;
    }
    let mut tally = Tally::default();
    case.live(&mut tally);
    case.expect_no_difference(&mut tally);

    case.server.admin().import(&[grant(&format!("user:{}", USERS[0]), "viewer", "*")]).ok();
    let caught = case.compare(USERS[0], &mut Tally::default());
    for name in BY_MEANING.map(|read| read.name) {
        assert!(tally.0[&format!("a full answer from {name}")] > 10, "{name} hardly came up");
        assert!(caught.contains_key(name), "{name} would not notice a leak");
    }
}

/// The leak is grants that the server has and the model has not.
fn every_read_would_show_a_leak(host: Host) {
    let (mut case, user) = (Case::new(host, 1, false), USERS[0]);
    case.live(&mut Tally::default());
    let leaks = ["*", "aspect_type:cost"].map(|on| grant(&format!("user:{user}"), "viewer", on));
    case.server.admin().import(&leaks).ok();
    let visible = case.model().visible(user);
    let hidden = case.model().live(|id| !visible.iter().any(|seen| seen == id));
    case.server.user(user).put(&format!("home/stars/{}", encode(&hidden[0]))).ok();

    let caught = case.compare(user, &mut Tally::default());
    for name in READS.map(|read| read.name).into_iter().chain(ATTEMPTS.map(|it| it.name)) {
        assert!(caught.contains_key(name), "{name} did not notice the leak");
    }
}
