//! Random things that people do with tasks and products, and which of them a user may know of.

use std::collections::BTreeMap;

use super::Tally;
use super::edits::{is_table, is_term};
use super::model::{Model, USERS, is_within};
use super::random::Random;
use crate::governance::{Person, deleted, id_of, published};
use crate::harness::*;

/// They have no twin, so what they are given changes nothing that the model works out.
pub const VISITORS: [&str; 2] = ["dan", "eve"];
pub const PRODUCTS: [&str; 4] = ["product:a", "product:b", "product:c", "product:d"];

#[derive(Clone)]
pub enum What {
    Request {
        role: &'static str,
        outcome: Option<&'static str>,
    },
    Question,
    /// A description, and a link to this term.
    Proposal {
        term: String,
    },
    /// The admin's is added at once, and a visitor's awaits consent.
    Offer {
        product: &'static str,
    },
}

#[derive(Clone)]
pub struct Deed {
    pub number: usize,
    pub author: &'static str,
    pub on: String,
    pub what: What,
}

impl Model {
    pub fn holds(&self, user: &str, roles: &[&str], id: &str) -> bool {
        let principals = self.principals(user);
        self.live_grants().any(|([principal, role, on], _)| {
            principals.contains(principal) && roles.contains(&role.as_str()) && is_within(id, on)
        })
    }

    /// Whether the user owns something that a grant on `id` reaches.
    pub fn owns_within(&self, user: &str, id: &str) -> bool {
        self.live(|it| is_within(it, id)).iter().any(|it| self.holds(user, &["owner"], it))
    }
}

pub fn random_deeds(random: &mut Random, model: &Model, count: usize) -> Vec<Deed> {
    let data = model.live(|id| !id.starts_with("glossary:") && !id.starts_with("product:"));
    let (tables, terms) = (model.live(is_table), model.live(is_term));
    let mut deeds: Vec<Deed> = Vec::new();
    while deeds.len() < count {
        let mut author = random.pick(&[USERS.as_slice(), &VISITORS].concat());
        let mut on = random.pick(&tables);
        let what = match random.below(8) {
            0 => What::Question,
            1 => What::Proposal { term: random.pick(&terms) },
            2 | 3 => {
                author = random.pick(&["admin", VISITORS[0]]);
                What::Offer { product: random.pick(&PRODUCTS) }
            }
            kind => {
                on = if kind == 4 { random.pick(&PRODUCTS).to_owned() } else { random.pick(&data) };
                let role = if kind == 4 { "reader" } else { random.pick(&["reader", "writer"]) };
                let shows_nothing_new = VISITORS.contains(&author)
                    || (kind != 4 && model.visible(author).contains(&on));
                let approval = shows_nothing_new.then_some("approve");
                let outcome =
                    random.pick(&[None, None, Some("deny"), Some("ask"), approval, approval]);
                What::Request { role, outcome }
            }
        };
        let is_offer = |what: &What| matches!(what, What::Offer { .. });
        let repeats = |it: &Deed| it.author == author || (is_offer(&it.what) && is_offer(&what));
        if !deeds.iter().any(|other| other.on == on && repeats(other)) {
            deeds.push(Deed { number: deeds.len(), author, on, what });
        }
    }
    deeds
}

/// The deeds of a user's twin.
pub fn known_to(user: &str, deeds: &[Deed], model: &Model, tally: &mut Tally) -> Vec<Deed> {
    let visible = model.visible(user);
    let owns = |id: &str| model.holds(user, &["owner"], id);
    // Whoever lends a table to a product learns who subscribes to it.
    let lends_to = |id: &str| {
        let is_offered = |it: &Deed| matches!(it.what, What::Offer { product } if product == id);
        deeds.iter().any(|it| is_offered(it) && owns(&it.on))
    };
    let mut known = deeds.to_vec();
    known.retain(|Deed { author, on, what, .. }| {
        let (is_own, sees) = (*author == user, visible.contains(on));
        tally.note("one's own task on what is hidden by now", is_own && !sees);
        if let What::Proposal { term } = what {
            // Nobody is asked to approve what they cannot read all of.
            let is_hidden = !visible.contains(term);
            let is_for_them = model.holds(user, &["steward", "owner"], on);
            tally.note("a proposal with a hidden term", is_hidden && is_for_them);
            if is_hidden {
                return false;
            }
        }
        let is_known = match what {
            What::Offer { product } => {
                let is_listed = visible.contains(&(*product).to_owned());
                tally.note("a hidden table in a visible product", is_listed && !sees);
                tally.note("one's own table in a hidden product", !is_listed && owns(on));
                let is_shown = *author == "admin" || owns(product);
                owns(on) || (sees && is_listed && is_shown)
            }
            _ if is_own => sees,
            What::Request { outcome: Some("approve"), .. } => {
                model.owns_within(user, on) || lends_to(on)
            }
            What::Request { .. } => owns(on),
            What::Question | What::Proposal { .. } => model.holds(user, &["steward", "owner"], on),
        };
        tally.note("another's task on a visible entry", sees && !is_known);
        is_known
    });
    known
}

/// Makes products of these entries. A visitor owns them all, so as to offer them tables.
pub fn open_products(server: &Server, products: &[&str]) {
    let mut records = Vec::new();
    for &id in products {
        // At the top already, since adding a table raises it for all to see.
        let fields = json!({ "type": "data_product", "classification": "Restricted" });
        records.extend([edit(id, fields), published(id)]);
        records.push(grant(&format!("user:{}", VISITORS[0]), "owner", id));
    }
    if !records.is_empty() {
        server.admin().import(&records).ok();
    }
}

/// Does the deeds, and returns the id of each one's task.
pub fn perform(server: &Server, deeds: &[Deed]) -> BTreeMap<usize, String> {
    let admin = Person(server.admin());
    let mut callers = BTreeMap::new();
    let mut tasks = BTreeMap::new();
    for Deed { number, author, on, what } in deeds {
        let caller = callers.entry(author).or_insert_with(|| Person(server.user(author)));
        // Each author sees all for a moment, and so leaves tasks on what they see no more.
        let moment = [grant(&format!("user:{author}"), "viewer", "*")];
        admin.import(&moment).ok();
        let text = format!("Deed {number}");
        let task = match what {
            What::Request { role, .. } => {
                Some(caller.request(on, json!({ "role": role, "reason": text })).ok())
            }
            What::Question => Some(caller.post("tasks", &json!({ "on": on, "text": text })).ok()),
            What::Proposal { term } => {
                let link = set(on, &format!("term:{term}"), json!(true));
                let edits = [set(on, "description", json!(text)), link];
                Some(
                    caller.post("tasks", &json!({ "on": on, "proposal": { "edits": edits } })).ok(),
                )
            }
            What::Offer { product } => {
                caller.bundle(product, json!({ "add": [on], "reason": text })).ok();
                caller.tasks("mine", "consent").into_iter().find(|task| task["text"] == text)
            }
        };
        tasks.extend(task.map(|task| (*number, id_of(&task))));
        if let What::Request { outcome: Some(action), .. } = what {
            admin.says(action, &tasks[number], "So").ok();
        }
        admin.import(&moment.map(deleted)).ok();
    }
    tasks
}
