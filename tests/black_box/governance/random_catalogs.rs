//! Decisions, search, the Access tab and previews agree with [`Model`] on random trees, nested and
//! cyclic groups, and expiries. `CAIRN_ACCESS_SEED` and `CAIRN_ACCESS_CASES` choose the catalogs.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::model::{End, Grant, Model, ROLES, covers};
use super::*;
use crate::twin::{Tally, setting};

on_both_hosts!(the_catalog_decides_as_the_model_does);

const USERS: usize = 5;
const GROUPS: usize = 6;
/// Each case is looked at on these days, between which grants and memberships end.
const DAYS: [i64; 3] = [0, 15, 25];
const ENDS: [End; 6] = [None, None, None, Some(-1), Some(10), Some(20)];

/// One tree with its own people. The last user is disabled.
struct Case {
    seed: u64,
    rng: Rng,
    entries: Vec<String>,
    users: Vec<String>,
    groups: Vec<String>,
    tokens: Vec<String>,
    model: Model,
}

fn bare(principal: &str) -> &str {
    principal.split_once(':').unwrap().1
}

fn ending(end: End, record: Value) -> Value {
    with(record, end.map_or(json!({}), |day| json!({ "expires": on_day(day) })))
}

fn record(it: &Grant) -> Value {
    ending(it.end, grant(&it.principal, it.role, &it.on))
}

fn is_same(a: &Grant, b: &Grant) -> bool {
    (&a.principal, a.role, &a.on) == (&b.principal, b.role, &b.on)
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        // `n1` starts `n10`, but does not hold it.
        let mut entries = vec![format!("custom:c{seed}")];
        for n in 0..14 {
            entries.push(format!("{}.n{n}", rng.choice(&entries).unwrap()));
        }
        let users = Vec::from_iter((0..USERS).map(|n| format!("user:c{seed}_{n}")));
        let groups = Vec::from_iter((0..GROUPS).map(|n| format!("group:c{seed}_{n}")));
        let mut model = Model::default();
        for group in &groups {
            let members =
                [rng.choose_multiple(&users, 1), rng.choose_multiple(&groups, 2)].concat();
            let members = members.into_iter().filter(|member| *member != group);
            let joined = members.map(|it| (group.clone(), it.clone(), rng.choice(ENDS).unwrap()));
            model.members.extend(joined);
        }
        let mut case = Self { seed, rng, entries, users, groups, tokens: Vec::new(), model };
        for _ in 0..16 {
            let grant = case.any_grant();
            case.model.grants.retain(|other| !is_same(other, &grant));
            case.model.grants.push(grant);
        }
        case
    }

    fn any_grant(&mut self) -> Grant {
        let rng = &mut self.rng;
        let principal = rng.choice([&self.users, &self.groups]).unwrap();
        let mut principal = rng.choice(principal).unwrap().clone();
        let mut role = rng.choice(ROLES).unwrap();
        let mut on = rng.choice(&self.entries).unwrap().clone();
        match rng.u8(..24) {
            0 => principal = "group:everyone".to_owned(),
            1 => on = "*".to_owned(),
            2 => role = "admin",
            _ => {}
        }
        Grant { principal, role, on, end: rng.choice(ENDS).unwrap(), requested: false }
    }

    fn active(&self) -> &[String] {
        &self.users[..USERS - 1]
    }

    fn load(&mut self, server: &Server, admin: &Person) {
        let mut records = Vec::from_iter(self.users.iter().map(|id| user(bare(id))));
        records.push(disabled(bare(&self.users[USERS - 1])));
        for id in &self.groups {
            let members = self.model.members.iter().filter(|(group, ..)| group == id);
            let members = members.map(|(_, member, end)| match end {
                None => json!(member),
                Some(_) => ending(*end, json!({ "principal": member })),
            });
            records.push(group(bare(id), members.collect()));
        }
        records.extend(self.entries.iter().map(|id| edit(id, json!({ "type": "table" }))));
        records.extend(self.model.grants.iter().map(record));
        admin.import(&records).ok();

        for principal in self.active().to_vec() {
            let token = server.token(bare(&principal));
            let on = self.rng.choice(&self.entries).unwrap().clone();
            let (role, days) = (ROLES[self.rng.usize(1..3)], self.rng.choice([10, 20]).unwrap());
            if self.model.holds(&principal, "viewer", &on)
                && !self.model.holds(&principal, role, &on)
            {
                let asker = Person(server.bearer(&token));
                let asked = asker.request(&on, json!({ "role": role, "days": days }));
                admin.approve(&id_of(&asked.ok())).ok();
                self.model.grants.push(Grant {
                    principal,
                    role,
                    on,
                    end: Some(days),
                    requested: true,
                });
            }
            self.tokens.push(token);
        }
    }

    fn compare_decisions(&mut self, server: &Server, tally: &mut Tally) {
        for (user, token) in self.users.iter().zip(&self.tokens) {
            let (caller, model) = (server.bearer(token), &self.model);
            let mut found = caller.ranked("");
            found.retain(|id| covers(&self.entries[0], id));
            let visible = self.entries.iter().filter(|id| model.holds(user, "viewer", id));
            assert_eq!(sorted(found), sorted(visible.cloned().collect()), "{user} searches");

            for id in &self.entries {
                let role = self.rng.choice(ROLES).unwrap();
                let answer = caller.get(&format!("check?role={role}&on={id}"));
                if !model.holds(user, "viewer", id) {
                    assert_eq!(answer.status, 404, "{user}: {answer}");
                    continue;
                }
                let (check, ways) = (answer.ok(), model.ways(user, role, id));
                assert_eq!(check["allowed"], !ways.is_empty(), "{user}: {answer}");
                tally.note("a refusal", ways.is_empty());
                let Some(nearest) = ways.iter().map(|way| way.on.len()).max() else { continue };
                let because = &check["because"];
                let named = ways.iter().find(|way| {
                    (way.requested || because["principal"] == way.principal)
                        && because["role"] == way.role
                        && because["on"] == way.on
                });
                assert_eq!(named.map(|way| way.on.len()), Some(nearest), "{user}: {answer}");
                let by = named.unwrap();
                let is_direct =
                    |(group, member, _): &(_, _, _)| (group, member) == (&by.principal, user);
                let is_nested =
                    self.groups.contains(&by.principal) && !model.members.iter().any(is_direct);
                tally.note("a role through nested groups", is_nested);
                tally.note("a role through a request", by.requested);
                tally.note("a role on the whole catalog", by.on == "*");
                tally.note(
                    "a role that has ended",
                    !Model { day: 30, ..model.clone() }.holds(user, role, id),
                );
            }
        }
    }

    /// Those of this case among the parties that an answer lists.
    fn own(&self, parties: &Value) -> Vec<String> {
        Vec::from_iter(principals(parties).into_iter().filter(|user| self.users.contains(user)))
    }

    fn compare_ways(&mut self, server: &Server, admin: &Person) {
        let model = &self.model;
        let modelled = |it: &Grant| {
            let route = if it.requested { "request" } else { "grant" };
            json!([it.principal, it.role, it.on, route, it.end]).to_string()
        };
        let listed = |way: &Value| {
            let end = way["expires"].is_string().then(|| day_of(&way["expires"]));
            json!([way["party"]["principal"], way["role"], way["on"], way["route"], end])
                .to_string()
        };
        let ours = format!(":c{}_", self.seed);
        for id in self.rng.choose_multiple(&self.entries, 3) {
            let mut all = items(&admin.access(id)["all"]).to_vec();
            all.retain(|way| way["on"] != "*" || way["party"].to_string().contains(&ours));
            let wanted = sorted(model.reaching(id).into_iter().map(modelled).collect());
            assert_eq!(sorted(all.iter().map(listed).collect()), wanted, "the ways into {id}");
            assert!(all.iter().rev().is_sorted_by_key(|way| way["on"].as_str().unwrap().len()));
            for way in all.iter().filter(|way| way["party"]["principal"] != "group:everyone") {
                let party = way["party"]["principal"].as_str().unwrap();
                let inside = self.active().iter().filter(|user| model.is_in(user, party));
                let inside = Vec::from_iter(inside.cloned());
                assert_eq!(way["people"], inside.len(), "{way}");
                assert!(
                    party.starts_with("user:") || principals(&way["members"]) == inside,
                    "{way}"
                );
            }

            for (user, token) in self.users.iter().zip(&self.tokens) {
                let own =
                    |it: &Grant| modelled(&Grant { end: model.end_for(user, it), ..it.clone() });
                let wanted = sorted(model.ways(user, "viewer", id).into_iter().map(own).collect());
                if !wanted.is_empty() {
                    let access = Person(server.bearer(token)).access(id);
                    let mine = sorted(items(&access["mine"]).iter().map(listed).collect());
                    assert_eq!(mine, wanted, "the ways of {user} into {id}");
                    assert_eq!(access["all"].is_array(), model.holds(user, "owner", id));
                }
            }
        }
    }

    fn compare_preview(&mut self, admin: &Person, tally: &mut Tally) {
        let (mut after, mut changes, mut records) = (self.model.clone(), Vec::new(), Vec::new());
        for _ in 0..self.rng.usize(1..4) {
            let is_revoked = self.rng.bool();
            let held = self.rng.choice(&self.model.grants).unwrap().clone();
            let change = if is_revoked { held } else { self.any_grant() };
            // Those would reach into the other cases.
            let is_shared = change.principal == "group:everyone" || change.on == "*";
            if is_shared || changes.iter().any(|other| is_same(other, &change)) {
                continue;
            }
            after.grants.retain(|it| !is_same(it, &change) || (it.requested && !is_revoked));
            after.grants.extend((!is_revoked).then(|| change.clone()));
            records.push(with(record(&change), json!({ "delete": is_revoked })));
            changes.push(change);
        }
        if changes.is_empty() {
            return;
        }
        let affected = |gained: bool, role: &str, on: &str| {
            let held = |user: &str| [&self.model, &after].map(|model| model.holds(user, role, on));
            let changed = self.active().iter().filter(|user| held(user) == [!gained, gained]);
            Vec::from_iter(changed.cloned())
        };
        let answer = admin.change_grants(&records, true);
        let mut reported = BTreeSet::new();
        for effect in items(&answer.ok()["effects"]) {
            let [role, on] = ["role", "on"].map(|field| effect[field].as_str().unwrap().to_owned());
            let gained = effect["gained"] == true;
            assert_eq!(self.own(&effect["members"]), affected(gained, &role, &on), "{answer}");
            assert_eq!(effect["people"], items(&effect["members"]).len(), "{answer}");
            assert_eq!(effect["entries"], self.entries.iter().filter(|id| covers(&on, id)).count());
            assert!(reported.insert((gained, role, on)), "{answer}");
        }
        for Grant { role, on, .. } in &changes {
            for gained in [true, false] {
                let happens = !affected(gained, role, on).is_empty();
                let is_reported = reported.contains(&(gained, (*role).to_owned(), on.clone()));
                assert_eq!(is_reported, happens, "{role} on {on}: {answer}");
                tally.note(if gained { "a gain" } else { "a loss" }, happens);
            }
        }
        tally.note("a change that affects nobody", reported.is_empty());
    }
}

fn the_catalog_decides_as_the_model_does(host: Host) {
    let mut server = company(host);
    let first = setting("CAIRN_ACCESS_SEED", 1);
    let mut cases =
        Vec::from_iter((first..first + setting("CAIRN_ACCESS_CASES", 12)).map(Case::new));
    cases.iter_mut().for_each(|case| case.load(&server, &Person(server.admin())));
    let mut tally = Tally::default();
    for day in DAYS {
        if day > 0 {
            go_to_day(&mut server, day);
        }
        let admin = Person(server.admin());
        for case in &mut cases {
            println!("CAIRN_ACCESS_SEED={} on day {day}", case.seed);
            case.model.day = day;
            (0..6).for_each(|_| case.compare_preview(&admin, &mut tally));
            case.compare_decisions(&server, &mut tally);
            case.compare_ways(&server, &admin);
            let joins =
                |a: &str, b: &str| case.model.members.iter().any(|it| (&*it.0, &*it.1) == (a, b));
            tally.note(
                "a cycle",
                case.model.members.iter().any(|(group, member, _)| joins(member, group)),
            );
        }
    }
    tally.expect_all();
}
