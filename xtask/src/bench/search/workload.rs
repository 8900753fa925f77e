//! A large company's catalog, made of copies of the real tables.
//!
//! Each dataset is readable by one of 20 teams, and each user is in 6 of them.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use cairn_shared::classification::Classification::{self, *};
use cairn_shared::id::EntryId;
use fastrand::Rng;

use super::corpus::{Column, Table};
use super::queries::{self, Queries};

pub const USERS: usize = 50;
const TEAMS: usize = 20;
const TEAMS_OF_A_USER: usize = 6;
const OWNERS: usize = 200;
const TERMS: usize = 300;
const DATASET_TABLES: usize = 25;

/// The group that every user is in.
pub const STAFF: &str = "staff";

const DOMAINS: [&str; 12] = [
    "finance",
    "marketing",
    "logistics",
    "research",
    "support",
    "risk",
    "growth",
    "retail",
    "people",
    "platform",
    "legal",
    "supply",
];
const REGIONS: [&str; 5] = ["emea", "apac", "amer", "nordics", "latam"];
const PREFIXES: [&str; 10] = ["", "", "", "", "stg_", "raw_", "fct_", "dim_", "int_", "tmp_"];
const SUFFIXES: [&str; 10] =
    ["", "", "", "", "_v2", "_daily", "_history", "_snapshot", "_latest", "_archive"];
const LAYERS: [&str; 3] = ["bronze", "silver", "gold"];
const CLASSIFICATIONS: [Classification; 7] =
    [Unclassified, Unclassified, Public, Internal, Internal, Confidential, Restricted];

#[derive(Clone)]
pub struct Entry<'a> {
    pub id: EntryId,
    pub kind: &'static str,
    pub description: &'a str,
    pub columns: &'a [Column],
    pub classification: Classification,
    pub labels: Vec<(&'static str, &'static str)>,
    pub terms: Vec<EntryId>,
    /// The group that may see it.
    pub readers: String,
    /// The user who owns it, who is not among those who search.
    pub owner: Option<String>,
}

impl Entry<'_> {
    fn new(id: EntryId, kind: &'static str, readers: String, owner: Option<String>) -> Self {
        let (labels, terms, classification) = Default::default();
        Self {
            id,
            kind,
            description: "",
            columns: &[],
            classification,
            labels,
            terms,
            readers,
            owner,
        }
    }
}

pub struct Workload<'a> {
    /// The groups of each user who searches.
    pub memberships: Vec<Vec<String>>,
    /// The glossary and the datasets, which carry the grants.
    pub containers: Vec<Entry<'a>>,
    pub terms: Vec<Entry<'a>>,
    pub tables: Vec<Entry<'a>>,
    pub queries: Queries,
}

impl<'a> Workload<'a> {
    pub fn generate(corpus: &'a [Table], tables: usize, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let glossary = EntryId::new("glossary", vec!["business".to_owned()])?;
        let mut workload = Self {
            queries: Queries::draw(corpus, &mut rng)?,
            memberships: (0..USERS).map(|_| groups_of_a_user(&mut rng)).collect(),
            terms: terms(corpus, &glossary, &mut rng)?,
            containers: vec![Entry::new(glossary, "glossary", STAFF.to_owned(), None)],
            tables: Vec::new(),
        };
        // Every real table is used once before any is used again.
        let same_dataset = |a: &Table, b: &Table| a.path[..2] == b.path[..2];
        let datasets = corpus.chunk_by(same_dataset).flat_map(|real| real.chunks(DATASET_TABLES));
        let mut datasets: Vec<_> = datasets.collect();
        while workload.tables.len() < tables {
            rng.shuffle(&mut datasets);
            for real in &datasets {
                let room = tables - workload.tables.len();
                workload.add_dataset(real.get(..room).unwrap_or(real), &mut rng)?;
            }
        }
        Ok(workload)
    }

    fn add_dataset(&mut self, real: &'a [Table], rng: &mut Rng) -> Result<()> {
        let Some(Table { system, path: [_, real_name, _], .. }) = real.first() else {
            return Ok(());
        };
        let number = self.containers.len();
        let domain = pick(rng, DOMAINS)?;
        let path =
            vec![format!("{domain}-{}", pick(rng, REGIONS)?), format!("{real_name}_{number}")];
        let owner = format!("owner{}@example.com", rng.usize(..OWNERS));
        let id = EntryId::new(system, path)?;
        let dataset = Entry::new(id, "dataset", team(number % TEAMS), Some(owner));

        let (prefix, suffix, layer) =
            (pick(rng, PREFIXES)?, pick(rng, SUFFIXES)?, pick(rng, LAYERS)?);
        for Table { path: [.., name], description, columns, .. } in real {
            let terms = (0..rng.usize(..3)).map(|_| Ok(pick(rng, &self.terms)?.id.clone()));
            let terms = Vec::from_iter(terms.collect::<Result<BTreeSet<_>>>()?);
            self.tables.push(Entry {
                id: child(&dataset.id, format!("{prefix}{name}{suffix}"))?,
                kind: if rng.u8(..5) == 0 { "view" } else { "table" },
                description,
                columns,
                classification: pick(rng, CLASSIFICATIONS)?,
                labels: vec![("domain", domain), ("layer", layer)],
                terms,
                ..dataset.clone()
            });
        }
        self.containers.push(dataset);
        Ok(())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.containers.iter().chain(&self.terms).chain(&self.tables)
    }

    /// How many entries each user may see.
    pub fn visible(&self) -> Vec<usize> {
        let count =
            |groups: &Vec<_>| self.entries().filter(|e| groups.contains(&e.readers)).count();
        self.memberships.iter().map(count).collect()
    }
}

pub fn user(number: usize) -> String {
    format!("user{number}@example.com")
}

fn team(number: usize) -> String {
    format!("team{number}")
}

fn groups_of_a_user(rng: &mut Rng) -> Vec<String> {
    let teams = rng.choose_multiple(0..TEAMS, TEAMS_OF_A_USER).into_iter().map(team);
    teams.chain([STAFF.to_owned()]).collect()
}

/// Named after real columns of two words.
fn terms<'a>(corpus: &[Table], glossary: &EntryId, rng: &mut Rng) -> Result<Vec<Entry<'a>>> {
    let names = corpus.iter().flat_map(|table| &table.columns).map(|c| queries::words(&c.name));
    let names: BTreeSet<_> = names.filter(|words| words.len() == 2).collect();
    let term = |words: Vec<String>| {
        Ok(Entry::new(child(glossary, words.join("_"))?, "term", STAFF.to_owned(), None))
    };
    rng.choose_multiple(names, TERMS).into_iter().map(term).collect()
}

fn child(parent: &EntryId, name: String) -> Result<EntryId> {
    Ok(EntryId::new(parent.system(), [parent.segments(), &[name]].concat())?)
}

fn pick<I: IntoIterator<IntoIter: ExactSizeIterator>>(rng: &mut Rng, from: I) -> Result<I::Item> {
    rng.choice(from).context("there is nothing to choose from")
}
