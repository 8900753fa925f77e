//! Which sources there are, and the names and roots that keep them apart.

use cairn_shared::Time;
use cairn_shared::access::Principal;
use cairn_shared::id::EntryId;
use cairn_shared::job::{Declaration, Declared, RootWish};
use cairn_shared::limits;
use cairn_shared::source::BUILT_IN_RUNNER;
use serde::{Deserialize, Serialize};

use super::crawl::StoredCrawl;
use crate::change::{Change, Outcome, check_name};
use crate::entries::PLACEHOLDER_SOURCE;
use crate::error::{Error, ErrorKind, Result};
use crate::host::Sql;
use crate::lineage::OPENLINEAGE;
use crate::products::CONTRACT_SOURCE;
use crate::store::params;

const NAME_CHARS: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredSource {
    pub name: String,
    pub kind: String,
    pub place: String,
    pub runner: Option<String>,
    pub wish: Option<RootWish>,
    pub root: Option<EntryId>,
    pub schedule: Option<String>,
    pub next: Option<Time>,
    pub paused: bool,
    pub is_set_up: bool,
    pub viewers: Vec<Principal>,
    pub owners: Vec<Principal>,
    /// Where its runner may write.
    pub areas: Vec<EntryId>,
    pub wanted: Vec<EntryId>,
    /// It goes once its entries are retired.
    pub is_leaving: bool,
}

impl StoredSource {
    pub fn all(sql: &dyn Sql) -> Result<Vec<Self>> {
        sql.all("SELECT record FROM sources ORDER BY name", &[], |row| row.json())
    }

    pub fn find(sql: &dyn Sql, name: &str) -> Result<Option<Self>> {
        sql.one("SELECT record FROM sources WHERE name = ?", params![name], |row| row.json())
    }

    pub fn load(sql: &dyn Sql, name: &str) -> Result<Self> {
        Self::find(sql, name)?.ok_or_else(|| Error::not_found("source"))
    }

    pub fn save(&self, sql: &dyn Sql) -> Result<()> {
        let record = serde_json::to_string(self)?;
        sql.execute("INSERT OR REPLACE INTO sources VALUES (?, ?)", params![&self.name, &record])
    }

    pub fn audit_target(&self) -> String {
        format!("source:{}", self.name)
    }

    /// A runner, but for the built-in one, changes entries only where an admin has approved that.
    pub fn lets_write(&self, crawl: &StoredCrawl, id: &EntryId) -> bool {
        let is_confined = crawl.record.is_job && self.runner.as_deref() != Some(BUILT_IN_RUNNER);
        !is_confined || self.areas.iter().any(|area| id.is_within(area))
    }

    /// `localhost` is another machine for each runner.
    fn is_at(&self, place: &str, runner: Option<&str>) -> bool {
        self.place == place && self.runner.as_deref().zip(runner).is_none_or(|(a, b)| a == b)
    }
}

/// Of the sources whose ids start with a root that the catalog gave them.
pub(crate) fn places_and_roots(sql: &dyn Sql) -> Result<Vec<(String, EntryId)>> {
    let crawled = "SELECT record FROM sources WHERE EXISTS \
                   (SELECT 1 FROM reported WHERE source = name AND extras IS NOT NULL)";
    let crawled: Vec<StoredSource> = sql.all(crawled, &[], |row| row.json())?;
    Ok(crawled.into_iter().filter_map(|it| Some((it.place, it.root?))).collect())
}

pub(super) fn conflict(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Conflict, reason)
}

pub(super) fn check_short_name(name: &str) -> Result<()> {
    check_name(name)?;
    // History lists the sources that spoke with commas between them.
    if name.chars().count() > NAME_CHARS || name.contains([',', '/']) || name.trim() != name {
        return Err(Error::invalid(format!(
            "a name has at most {NAME_CHARS} characters, no comma or slash, and no space at its ends"
        )));
    }
    Ok(())
}

fn is_reserved(name: &str) -> bool {
    [PLACEHOLDER_SOURCE, CONTRACT_SOURCE, OPENLINEAGE, ".", ".."].contains(&name)
}

/// The first of `stem`, `stem-2`, `stem-3`, … that is free.
fn first_free(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number: usize| format!("{stem}-{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|it| !is_taken(it)).unwrap_or_default()
}

/// Two servers with one database name get a root each.
fn free_root(source: &StoredSource, all: &[StoredSource]) -> Result<Option<EntryId>> {
    let (system, stem) = match &source.wish {
        None => return Ok(None),
        Some(RootWish::Name(system)) => (system.as_str(), source.name.as_str()),
        Some(RootWish::Id(id)) => (id.system(), id.last_segment()),
    };
    let is_elsewhere = |other: &&StoredSource| {
        other.name != source.name && !other.is_at(&source.place, source.runner.as_deref())
    };
    let roots = all.iter().filter(is_elsewhere).filter_map(|other| other.root.as_ref());
    let taken =
        Vec::from_iter(roots.filter(|it| it.system() == system).map(|it| it.last_segment()));
    let segment = first_free(stem, |segment| taken.contains(&segment));
    let root = EntryId::new(system, vec![segment]);
    root.map(Some).map_err(|error| Error::invalid(error).in_field("root"))
}

/// The name under which a declared source is, or will be, kept.
fn chosen_name(declared: &Declaration, runner: Option<&str>, all: &[StoredSource]) -> String {
    if !declared.by_place {
        return declared.name.clone();
    }
    let known = all.iter().find(|it| it.kind == declared.kind && it.is_at(&declared.place, runner));
    known.map(|known| known.name.clone()).unwrap_or_else(|| {
        let plain: String = declared.name.replace([',', '/'], "-").chars().take(80).collect();
        first_free(plain.trim(), |name| is_reserved(name) || all.iter().any(|it| it.name == name))
    })
}

impl Change<'_> {
    /// `runner` is `None` for an admin.
    pub(super) fn declare(&mut self, runner: Option<&str>, given: Declaration) -> Result<Declared> {
        let all = StoredSource::all(self.sql)?;
        let name = chosen_name(&given, runner, &all);
        let Declaration { kind, place, root: wish, schedule, preview, .. } = given;
        check_short_name(&name).map_err(|error| error.in_field("name"))?;
        check_name(&kind).map_err(|error| error.in_field("kind"))?;
        check_name(&place).map_err(|error| error.in_field("place"))?;
        schedule.as_deref().map_or(Ok(()), check_name).map_err(|e| e.in_field("schedule"))?;
        if is_reserved(&name) {
            return Err(Error::invalid(format!("`{name}` is reserved")).in_field("name"));
        }
        let before = all.iter().find(|source| source.name == name);
        match before {
            None if all.len() >= limits::SOURCES => {
                return Err(Error::invalid(format!("there can be {} sources", limits::SOURCES)));
            }
            Some(it) if it.runner.as_deref().zip(runner).is_some_and(|(a, b)| a != b) => {
                return Err(conflict(format!(
                    "the source `{name}` belongs to another runner; choose another name, or have \
                     an admin remove that runner"
                )));
            }
            Some(it) if it.kind != kind => {
                return Err(conflict(format!("`{name}` is a source of another kind")));
            }
            Some(it) if it.is_leaving => {
                return Err(conflict(format!("`{name}` is being removed; try again in a moment")));
            }
            _ => {}
        }
        let mut source = StoredSource { name, kind, ..before.cloned().unwrap_or_default() };
        if let Some(before) = before.filter(|_| preview) {
            return Ok(Declared { name: source.name, is_new: false, is_set_up: before.is_set_up });
        }
        // Until an admin approves it, a runner cannot move a source that has entries.
        let has_entries = "SELECT 1 FROM reported WHERE source = ? AND extras IS NOT NULL LIMIT 1";
        let may_move = runner.is_none_or(|runner| runner == BUILT_IN_RUNNER)
            || !source.areas.is_empty()
            || self.sql.one(has_entries, params![&source.name], |_| Ok(()))?.is_none();
        if !may_move && (source.place != place || source.wish != wish) {
            return Err(conflict(format!("`{}` is a source at another place", source.name)));
        }
        source.place = place;
        if let Some(runner) = runner {
            source.runner = Some(runner.to_owned());
            source.next.take_if(|_| source.schedule != schedule);
            source.schedule = schedule;
        }
        if source.wish != wish {
            source.wish = wish;
            source.root = free_root(&source, &all)?;
        }
        let outcome = Outcome::of(before, Some(&source));
        if outcome != Outcome::Unchanged {
            source.save(self.sql)?;
            self.audit("source", outcome, None, &source.audit_target(), &source.place)?;
        }
        let is_taken_over = before.is_none_or(|before| before.runner != source.runner);
        if runner.is_some_and(|it| is_taken_over || it == BUILT_IN_RUNNER && !source.paused) {
            self.queue_crawl(&source, false, None)?;
        }
        Ok(Declared { name: source.name, is_new: before.is_none(), is_set_up: source.is_set_up })
    }
}
