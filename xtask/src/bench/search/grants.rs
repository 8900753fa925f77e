//! What a change of grants costs the next search, in a catalog with many people and grants.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cairn_shared::search::{Mode, SearchPage};
use fastrand::Rng;
use serde_json::{Value, json};

use super::cairn::Cairn;
use super::workload::{self, Workload};
use super::{Engine, Kind, Options, corpus, load, searches, wait_for_merges};
use crate::bench::catalog::data_folder;
use crate::bench::measure::{self, Latencies};
use crate::bench::report::{Target, print_table};
use crate::http::{Connection, Request, json_lines};
use crate::project;

const USERS: usize = 10_000;
const GROUPS: usize = 2_000;
const GRANTS: usize = 50_000;
const GROUPS_OF_A_USER: usize = 8;
/// The others are each inside one of these.
const OUTER_GROUPS: usize = 200;
const CHANGES: usize = 300;
/// Long enough to meet the background round that follows the changes.
const AFTERWARDS: Duration = Duration::from_secs(3);
const TARGET: Target = Target::AtMost(10.0);

/// The workload's own users are among them, and keep their teams.
fn crowd(workload: &Workload, rng: &mut Rng) -> Result<Vec<Value>> {
    let mut members = vec![Vec::new(); GROUPS];
    let mut join =
        |group: usize, member| members.get_mut(group).map(|members| members.push(member));
    for user in 0..USERS {
        for _ in 0..GROUPS_OF_A_USER {
            join(rng.usize(..GROUPS), format!("user:{}", workload::user(user)));
        }
    }
    for inner in OUTER_GROUPS..GROUPS {
        join(rng.usize(..OUTER_GROUPS), format!("group:crowd{inner}"));
    }
    let users = (0..USERS).map(|user| json!({ "kind": "user", "id": workload::user(user) }));
    let group = |(number, members)| json!({ "kind": "group", "id": format!("crowd{number}"), "members": members });
    let mut records: Vec<_> = users.chain(members.iter().enumerate().map(group)).collect();
    for number in 0..GRANTS {
        let entries = if number % 2 == 0 { &workload.containers } else { &workload.tables };
        let on = &rng.choice(entries).context("there is nothing to grant on")?.id;
        let principal = match number % 5 {
            0 => format!("user:{}", workload::user(rng.usize(..USERS))),
            _ => format!("group:crowd{}", rng.usize(..GROUPS)),
        };
        let role = if number % 3 == 0 { "reader" } else { "viewer" };
        records.push(json!({ "kind": "grant", "principal": principal, "role": role, "on": on }));
    }
    Ok(records)
}

/// The times of a change, of the changed user's first search after it, and of the same search warm.
fn measure_changes(cairn: &Cairn, workload: &Workload, rng: &mut Rng) -> Result<[Latencies; 3]> {
    let (address, admin) = (cairn.catalog.address(), &cairn.catalog.admin_token);
    let mut connection = Connection::open(address)?;
    let mut times: [Vec<_>; 3] = Default::default();
    for (number, words) in workload.queries.measured.iter().take(CHANGES).enumerate() {
        let (user, role) =
            (number % workload::USERS, if number % 2 == 0 { "viewer" } else { "owner" });
        let on = &rng.choice(&workload.tables).context("there is nothing to grant on")?.id;
        let principal = format!("user:{}", workload::user(user));
        let grant = json!({ "kind": "grant", "principal": principal, "role": role, "on": on });
        let (change, search) =
            (Request::import(address, admin, &json_lines([grant])?), cairn.search(user, words)?);
        for (times, request) in times.iter_mut().zip([&change, &search, &search]) {
            let start = Instant::now();
            connection.send(request)?;
            times.push(start.elapsed());
        }
        let found: SearchPage =
            serde_json::from_slice(&connection.send(&cairn.search(user, &on.to_string())?)?)?;
        ensure!(
            found.hits.first().is_some_and(|hit| hit.id == *on),
            "the grant on {on} did not count"
        );
    }
    Ok(times.map(Latencies::new))
}

/// In milliseconds.
fn slowest_afterwards(cairn: &Cairn, workload: &Workload) -> Result<f64> {
    let (searches, end) =
        (searches(cairn, &workload.queries.measured)?, Instant::now() + AFTERWARDS);
    let searches = searches.iter().cycle().take_while(|_| Instant::now() < end);
    Ok(Latencies::of(cairn.catalog.address(), searches)?.0.percentile(100))
}

pub fn run(options: &Options, seed: u64) -> Result<()> {
    let corpus = corpus::read(&project::root().join(&options.corpus))?;
    let workload = Workload::generate(&corpus, options.tables, seed)?;
    let titles = [
        "",
        "change, median (ms)",
        "first search, median",
        "p99",
        "warm search, median",
        "slowest search afterwards",
        "first against warm",
        "wasm memory (MB)",
    ];
    let mut rows = vec![titles.map(str::to_owned).to_vec()];
    for kind in options.engines.iter().filter(|&&kind| kind != Kind::Opensearch) {
        let (program, data, mut rng) = (kind.prepare()?, data_folder()?, Rng::with_seed(seed));
        eprintln!("{}: loading", kind.name());
        let catalog = kind.catalog(&program, data.path(), Mode::Keyword)?.context("no catalog")?;
        let cairn = Cairn::new(catalog, &workload, Mode::Keyword)?;
        load(&cairn, &workload.tables, options.batch.into())?;
        cairn.catalog.import(&crowd(&workload, &mut rng)?)?;
        wait_for_merges(&cairn)?;
        measure::send_all(
            cairn.catalog.address(),
            1,
            &searches(&cairn, &workload.queries.warm_up)?,
        )?;

        let [change, first, warm] = measure_changes(&cairn, &workload, &mut rng)?;
        let figures = [
            change.percentile(50),
            first.percentile(50),
            first.percentile(99),
            warm.percentile(50),
            slowest_afterwards(&cairn, &workload)?,
        ];
        let verdict =
            TARGET.verdict(first.percentile(50), Some(warm.percentile(50))).unwrap_or_default();
        let memory = cairn.wasm_memory_bytes()?.map(|bytes| format!("{:.1}", bytes as f64 / 1e6));
        let figures = figures.map(|milliseconds| format!("{milliseconds:.2}"));
        rows.push(
            [kind.name().to_owned()]
                .into_iter()
                .chain(figures)
                .chain([verdict, memory.unwrap_or_default()])
                .collect(),
        );
    }
    print_table(&rows);
    Ok(())
}
