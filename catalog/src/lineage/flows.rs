//! Findings on edges. Whatever could alter one leaves a row in `unjudged`, and the background work
//! judges the edges into those entries, a slice at a time.

use cairn_shared::access::FIRST_ADMIN;
use cairn_shared::classification::Classification;
use cairn_shared::entry::Medallion;
use cairn_shared::lineage::OUTSIDE;
use hashbrown::HashMap;
use sha2::{Digest, Sha256};

use super::columns::overlaps;
use super::feeds::{Feed, Feeds, Jobs};
use super::steps::Way;
use crate::catalog::Catalog;
use crate::change::Change;
use crate::credentials::hex;
use crate::entries::{Layer, inherited};
use crate::error::Result;
use crate::host::Sql;
use crate::store::params;
use crate::tasks::{CATALOG, Matter, Opening};
use crate::tree::{Key, ROOT};
use crate::view::View;

/// Every writer of edges is covered by these, and none can forget.
pub(crate) const FLOW_TRIGGERS: [&str; 2] = [
    "CREATE TRIGGER edge_added AFTER INSERT ON lineage \
     BEGIN INSERT INTO unjudged VALUES (NULL, new.downstream); END",
    "CREATE TRIGGER edge_removed AFTER DELETE ON lineage \
     BEGIN INSERT INTO unjudged VALUES (NULL, old.downstream); END",
];

const ROWS_A_SLICE: u32 = 500;
/// A slice ends early once it has read this much SQL, or found this much to do.
const BYTES_A_SLICE: usize = 200 * 1024;
const TASKS_A_SLICE: usize = 20;
const COLUMNS_NAMED: usize = 10;

struct Fault {
    upstream: Key,
    /// Names the condition. It starts with `flow`, which the rounds leave alone.
    standing: String,
    title: String,
    text: String,
}

#[derive(Default)]
struct Slice {
    through: i64,
    /// Entries to judge in a later slice.
    later: Vec<Key>,
    ended: Vec<u32>,
    found: Vec<(Key, Fault)>,
    bytes: usize,
}

pub(crate) fn has_unjudged_flows(sql: &dyn Sql) -> Result<bool> {
    Ok(sql.one("SELECT 1 FROM unjudged LIMIT 1", &[], |_| Ok(()))?.is_some())
}

/// The levels of the column, and of the fields that it holds or lies in.
fn levels<'a>(table: &'a Layer, column: &'a str) -> impl Iterator<Item = Classification> {
    let classified =
        table.columns_with_paths().filter_map(|(path, it)| Some((it.notes.classification?, path)));
    classified.filter(move |(_, path)| overlaps(&path.join("."), column)).map(|(level, _)| level)
}

impl View<'_> {
    /// What its columns have unless they are classified higher themselves.
    fn base_level(&self, key: Key) -> Classification {
        inherited(&self.state.tree, key).0
    }

    /// Something that is not classified yet is no fault until sensitive data reaches it.
    fn is_a_drop(from: Classification, to: Classification) -> bool {
        from > to && (to != Classification::Unclassified || from >= Classification::Confidential)
    }

    fn lowered_columns(&self, feed: &Feed, from: Key, to: Key) -> Result<Vec<String>> {
        let (source, target) = (self.layers(from)?, self.layers(to)?);
        let (source, target) = (source.merged(), target.merged());
        let level = |table, key, column| levels(table, column).fold(self.base_level(key), Ord::max);
        let pairs = Feed::pairs(&feed.links);
        let lowered = pairs.iter().filter_map(|pair| {
            let (high, low) = (level(&source, from, &pair.from), level(&target, to, &pair.to));
            Self::is_a_drop(high, low)
                .then(|| format!("{} ({low}) from {} ({high})", pair.to, pair.from))
        });
        Ok(lowered.collect())
    }

    fn faults(&self, from: Key, to: Key, feeds: &mut Option<Feeds>) -> Result<Vec<Fault>> {
        let (tree, mut faults) = (&self.state.tree, Vec::new());
        let mut add = |what: String, title: String, text: String| -> Result<()> {
            let text = format!(
                "It is fed by {}. {text} This closes by itself once that is mended; or say why it \
                 must stay.",
                tree.id(from)?
            );
            faults.push(Fault {
                upstream: from,
                standing: format!("flow {from} {what}"),
                title,
                text,
            });
            Ok(())
        };
        let name = tree.node(from).name();
        if let Some((origin, destination)) = self.forbidden_flow(from, to) {
            let there = if destination == OUTSIDE {
                "anything outside the perimeters"
            } else {
                destination
            };
            let text = format!("The perimeter {origin} allows no flow to {there}.");
            add(
                format!("{origin}\n{destination}"),
                format!("Data from {name} leaves its perimeter"),
                text,
            )?;
        }
        let layer = |key| self.outline.layer(key, tree.node(key));
        if (layer(from), layer(to)) == (Some(Medallion::Bronze), Some(Medallion::Gold)) {
            let text = "A gold table should be built from silver ones.".to_owned();
            add("bronze".to_owned(), format!("Gold data comes straight from bronze {name}"), text)?;
        }
        if Self::is_a_drop(self.classification(from), self.base_level(to)) {
            let feeds = match feeds {
                Some(feeds) => feeds,
                None => feeds.insert(self.feeds(to, &mut Jobs::new())?),
            };
            let lowered = feeds.of.get(&from).map(|feed| self.lowered_columns(feed, from, to));
            if let Some(lowered) = lowered.transpose()?.filter(|lowered| !lowered.is_empty()) {
                let (named, more) = lowered.split_at(lowered.len().min(COLUMNS_NAMED));
                let more = if more.is_empty() {
                    String::new()
                } else {
                    format!(", and {} more", more.len())
                };
                let text = format!(
                    "These columns come from more highly classified ones: {}{more}.",
                    named.join(", ")
                );
                // Accepting these columns does not accept the next one.
                let which = hex(&Sha256::digest(lowered.join("\n")));
                add(which, format!("Columns from {name} lose their classification"), text)?;
            }
        }
        Ok(faults)
    }

    fn judge_slice(&self) -> Result<Option<Slice>> {
        let statement = "SELECT sequence, entry FROM unjudged ORDER BY sequence LIMIT ?";
        let rows: Vec<(i64, Key)> = self
            .sql
            .all(statement, params![ROWS_A_SLICE], |row| Ok((row.integer()?, row.integer()?)))?;
        let Some(&(through, _)) = rows.last() else { return Ok(None) };
        let (mut slice, mut keys) =
            (Slice { through, ..Slice::default() }, Vec::from_iter(rows.iter().map(|it| it.1)));
        keys.sort_unstable();
        keys.dedup();
        slice.later.extend(keys.extract_if(.., |key| *key == ROOT));
        let jobs =
            Vec::from_iter(keys.extract_if(.., |key| self.sight.sees(*key) && self.is_job(*key)));
        slice.later.extend(self.table_steps(&jobs, Way::Down)?.into_iter().map(|step| step.1));

        let mut standing = HashMap::<Key, HashMap<String, u32>>::new();
        self.sql.each(
            "SELECT entry, standing, tasks.key FROM json_each(?) CROSS JOIN tasks ON entry = value \
             WHERE standing LIKE 'flow %'",
            params![&serde_json::to_string(&keys)?],
            |row| {
                Ok(_ = standing
                    .entry(row.integer()?)
                    .or_default()
                    .insert(row.string()?, row.integer()?))
            },
        )?;
        let mut upstream = HashMap::<Key, Vec<Key>>::new();
        for (to, from) in self.table_steps(&self.visible_in_order(keys.clone()), Way::Up)? {
            upstream.entry(to).or_default().push(from);
        }
        for to in keys {
            if slice.bytes > BYTES_A_SLICE || slice.found.len() + slice.ended.len() > TASKS_A_SLICE
            {
                slice.later.push(to);
                continue;
            }
            let (mut open, mut feeds) = (standing.remove(&to).unwrap_or_default(), None);
            for from in upstream.remove(&to).into_iter().flatten().filter(|&from| from != to) {
                let new = self.faults(from, to, &mut feeds)?.into_iter();
                slice.found.extend(
                    new.filter(|it| open.remove(&it.standing).is_none()).map(|it| (to, it)),
                );
            }
            slice.ended.extend(open.into_values());
            slice.bytes += feeds.map_or(0, |feeds| feeds.bytes);
        }
        Ok(Some(slice))
    }
}

impl Change<'_> {
    /// Has the edges at an entry judged again or, for the root, all of them.
    pub(crate) fn judge_again(&self, key: Key) -> Result<()> {
        let statement = match key {
            ROOT => "INSERT INTO unjudged VALUES (NULL, ?)",
            _ => {
                "INSERT INTO unjudged SELECT NULL, downstream FROM lineage WHERE upstream = ?1 \
                 UNION ALL SELECT * FROM (SELECT NULL, ?1 FROM lineage WHERE downstream = ?1 LIMIT 1)"
            }
        };
        self.sql.execute(statement, params![key])
    }

    fn finish_slice(&mut self, Slice { through, later, ended, found, .. }: Slice) -> Result<()> {
        if later.contains(&ROOT) {
            self.sql.execute(
                "DELETE FROM unjudged WHERE entry = ? AND sequence > ?",
                params![ROOT, through],
            )?;
            self.sql.execute(
                "INSERT INTO unjudged SELECT DISTINCT NULL, downstream FROM lineage",
                &[],
            )?;
        }
        let later =
            serde_json::to_string(&Vec::from_iter(later.iter().filter(|&&key| key != ROOT)))?;
        self.sql.execute(
            "INSERT INTO unjudged SELECT NULL, value FROM json_each(?)",
            params![&later],
        )?;
        self.sql.execute("DELETE FROM unjudged WHERE sequence <= ?", params![through])?;
        ended.into_iter().try_for_each(|task| self.release_task(task))?;
        found.into_iter().try_for_each(|(entry, Fault { upstream, standing, title, text })| {
            let matter = Matter::Finding { title, upstream: Some(upstream) };
            self.open_task(Opening { entry, matter, text: &text, standing: Some(standing) })
                .map(drop)
        })
    }
}

impl Catalog {
    /// Does one slice, if any is left to do, and says whether it did.
    pub(crate) fn judge_flows(&self) -> Result<bool> {
        if !has_unjudged_flows(&*self.host)? {
            return Ok(false);
        }
        let slice = self.view(&self.snapshot.read(), FIRST_ADMIN, self.now()).judge_slice()?;
        let Some(slice) = slice else { return Ok(false) };
        self.change(|_, _| Ok((CATALOG.to_owned(), None)), |change| change.finish_slice(slice))?;
        Ok(true)
    }
}
