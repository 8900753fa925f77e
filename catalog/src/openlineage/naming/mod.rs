//! Which entry a dataset's name means. Only what the sender sees has a say in it.

mod address;
mod databases;
mod paths;

use cairn_shared::id::EntryId;
use cairn_shared::openlineage::DatasetName;

use self::address::{Address, dotted};
use self::databases::Claim;
use crate::change::Change;
use crate::entries::Layers;
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::lineage::OPENLINEAGE;
use crate::sources::{is_container, places_and_roots};

/// How many of a dataset's symlinks are tried.
const SYMLINKS: usize = 8;

/// An id that has not been checked.
struct Path {
    system: String,
    segments: Vec<String>,
}

impl Path {
    fn new(system: &str, segments: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { system: system.to_owned(), segments: segments.into_iter().map(Into::into).collect() }
    }

    fn id(&self) -> Option<EntryId> {
        EntryId::new(&self.system, self.segments.clone()).ok()
    }
}

struct Meaning {
    path: Path,
    /// Ids that a connector may have given it instead, the likeliest first.
    others: Vec<Path>,
    claim: Option<Claim>,
}

impl From<Path> for Meaning {
    fn from(path: Path) -> Self {
        Self { path, others: Vec::new(), claim: None }
    }
}

/// From worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Presence {
    Missing,
    Placeholder,
    Reported,
}

fn presence(change: &Change<'_>, id: &EntryId) -> Result<Presence> {
    let Some(key) = change.visible(id) else {
        // Or a table that a crawl has retired would come back under another of its names.
        let key = change.state.tree.find(id).filter(|&key| change.may_write(key));
        let is_withdrawn = key.map_or(Ok(false), |key| change.is_withdrawn(key))?;
        return Ok(if is_withdrawn { Presence::Reported } else { Presence::Missing });
    };
    let is_reported = Layers::load(change.sql, key)?.is_some_and(|it| it.is_spoken_of());
    Ok(if is_reported { Presence::Reported } else { Presence::Placeholder })
}

fn bigquery(name: &str) -> Option<Meaning> {
    let (rest, table) = name.rsplit_once('.')?;
    let (project, dataset) = rest.rsplit_once(['.', ':'])?;
    let table = table.split(['$', '@']).next()?;
    let path =
        |table: &str| Path::new("bigquery", [project.replace("\\.", ".").as_str(), dataset, table]);
    let stem = table.trim_end_matches('*').trim_end_matches(|c: char| c.is_ascii_digit());
    let is_shard = table.ends_with('*') || table.len() - stem.len() == "20240101".len();
    let others = Vec::from_iter(is_shard.then(|| path(&format!("{stem}*"))));
    Some(Meaning { others, ..path(table).into() })
}

fn pubsub(change: &Change<'_>, name: &str) -> Option<Meaning> {
    let (kind, rest) = name.split_once(':')?;
    let (project, name) = rest.rsplit_once(':')?;
    if kind != "subscription" {
        return (kind == "topic").then(|| Path::new("pubsub", [project, name]).into());
    }
    // The connector puts a subscription below its topic, which its name does not give.
    let tree = &change.state.tree;
    let project_key = Path::new("pubsub", [project]).id().and_then(|id| tree.find(&id));
    let topics = project_key.map_or(&[][..], |key| tree.children(key)).iter();
    let others = topics
        .filter(|&&topic| tree.child(topic, name).is_some())
        .map(|&topic| Path::new("pubsub", [project, tree.node(topic).segment(), name]));
    let path = Path::new("pubsub", [project, &format!("subscription:{name}")]);
    Some(Meaning { others: others.collect(), ..path.into() })
}

/// Knows where each source is, and the root of its ids.
pub(super) struct Naming {
    sources: Vec<(String, EntryId)>,
}

impl Naming {
    pub fn load(sql: &dyn Sql) -> Result<Self> {
        Ok(Self { sources: places_and_roots(sql)? })
    }

    fn meaning(&self, change: &Change<'_>, dataset: &DatasetName) -> Result<Meaning> {
        let (address, name) = (Address::of(&dataset.namespace), dataset.name.as_str());
        let known = match address.scheme.as_str() {
            "bigquery" => bigquery(name),
            "pubsub" => pubsub(change, name),
            "kafka" if !address.server.is_empty() => Some(
                Path::new("kafka", [address.server_with_port(Some(9092)).as_str(), name]).into(),
            ),
            "file" if address.path.is_empty() => self.local_file(change, &address, name),
            _ => match paths::in_store(&address, name) {
                None => self.table(change, &address, name)?,
                found => found,
            },
        };
        Ok(known.unwrap_or_else(|| {
            let parts = dotted(name);
            let is_dotted = !name.contains('/') && !parts.contains(&String::new());
            let parts = if is_dotted { parts } else { vec![name.to_owned()] };
            Path::new(OPENLINEAGE, [address.whole].into_iter().chain(parts)).into()
        }))
    }

    fn find(
        &self,
        change: &Change<'_>,
        dataset: &DatasetName,
    ) -> Result<Option<(Presence, EntryId, Option<Claim>)>> {
        let Meaning { path, others, claim } = self.meaning(change, dataset)?;
        let Some(id) = path.id() else { return Ok(None) };
        let holds_others = |id: &EntryId| {
            change.visible(id).is_some_and(|key| is_container(change.state.tree.kind(key)))
        };
        let found = presence(change, &id)?;
        if found != Presence::Reported || holds_others(&id) {
            for other in others.iter().filter_map(Path::id).filter(|id| !holds_others(id)) {
                if presence(change, &other)? == Presence::Reported {
                    return Ok(Some((Presence::Reported, other, claim)));
                }
            }
        }
        Ok(Some((found, id, claim)))
    }

    /// `None` if the name cannot be an id.
    pub fn id(&self, change: &Change<'_>, dataset: &DatasetName) -> Result<Option<EntryId>> {
        Ok(self.find(change, dataset)?.map(|(_, id, _)| id))
    }

    /// The id of an input or output, by the first of its names that is best known to the catalog.
    pub fn settle(
        &self,
        change: &Change<'_>,
        dataset: &DatasetName,
        symlinks: &[DatasetName],
    ) -> Result<EntryId> {
        let mut best = self.find(change, dataset)?;
        for symlink in symlinks.iter().take(SYMLINKS) {
            let least = best.as_ref().map_or(Presence::Missing, |best| best.0);
            best = self.find(change, symlink)?.filter(|found| found.0 > least).or(best);
        }
        let (_, id, claim) = best.ok_or_else(|| {
            Error::invalid("this cannot be an id: it has an empty part, or is too long or too deep")
        })?;
        claim.map_or(Ok(()), |claim| claim.save(change)).map(|()| id)
    }
}
