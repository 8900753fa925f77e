//! Lists and fetches what one dataset holds.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use cairn_readers::google::{self, Client};
use cairn_shared::crawled::Crawled;
use cairn_shared::id::{EntryId, url_encode};
use serde_json::Value;

use super::policy_tags::PolicyTags;
use super::pool::Pool;
use super::usage::History;
use super::{LARGE_PAGES, names, routine, row_policies, table};
use crate::Sink;

/// How many are fetched before any is handed on.
const BATCH: usize = 128;
/// After this many failures in a row that are no matter of rights, the service counts as down.
const FAILURES_IN_A_ROW: usize = 32;

#[derive(Clone, Copy)]
enum Kind {
    Table,
    Model,
    Routine,
}

impl Kind {
    fn word(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Model => "model",
            Self::Routine => "routine",
        }
    }
}

/// What becomes one entry.
struct Member {
    id: EntryId,
    kind: Kind,
    /// Its name in BigQuery, or those of its shards, oldest first.
    names: Vec<String>,
}

pub struct Contents<'a> {
    pub client: &'a Client,
    pub reads_row_policies: bool,
    pub tags: PolicyTags<'a>,
    pub history: History,
    pub pool: Pool,
}

impl Contents<'_> {
    pub fn crawl(&self, dataset: &EntryId, sink: &mut dyn Sink) -> Result<()> {
        let mut failures = 0;
        for batch in self.members(dataset, sink)?.chunks(BATCH) {
            let fetched = self.pool.map(batch, |member| self.fetch(member));
            for (member, fetched) in batch.iter().zip(fetched) {
                let is_failure = fetched.as_ref().is_err_and(|error| !google::is_forbidden(error));
                failures = if is_failure { failures + 1 } else { 0 };
                let place = names::place(&member.id);
                match fetched {
                    Ok(Some(found)) => sink.found(found)?,
                    Ok(None) => {}
                    Err(error) if failures == FAILURES_IN_A_ROW => {
                        return Err(
                            error.context(format!("BigQuery kept failing, last at {place}"))
                        );
                    }
                    Err(error) => sink.missed(place, Some(member.id.clone()), &error)?,
                }
            }
        }
        Ok(())
    }

    fn members(&self, dataset: &EntryId, sink: &mut dyn Sink) -> Result<Vec<Member>> {
        let mut members = BTreeMap::new();
        for kind in [Kind::Table, Kind::Model, Kind::Routine] {
            let listed = match self.list(dataset, kind) {
                Ok(listed) => listed,
                Err(error) => {
                    let error = error.context(format!("its {}s cannot be listed", kind.word()));
                    sink.missed(names::place(dataset), Some(dataset.clone()), &error)?;
                    // The others' ids depend on which tables there are.
                    if matches!(kind, Kind::Table) { break } else { continue }
                }
            };
            for name in listed {
                let segment = match kind {
                    Kind::Table => names::shard_family(&name),
                    // A routine may have the name of a table.
                    _ => members.contains_key(&name).then(|| format!("{name}()")),
                };
                let segment = segment.unwrap_or_else(|| name.clone());
                let member = Member { id: dataset.child(&segment)?, kind, names: Vec::new() };
                members.entry(segment).or_insert(member).names.push(name);
            }
        }
        Ok(members.into_values().collect())
    }

    fn list(&self, dataset: &EntryId, kind: Kind) -> Result<Vec<String>> {
        let word = kind.word();
        let (items, name) = (format!("/{word}s"), format!("/{word}Reference/{word}Id"));
        let path = format!("{}{items}", names::dataset_path(dataset));
        let mut all = Vec::new();
        for page in self.client.pages::<Value>(&path, LARGE_PAGES) {
            let mut page = page?;
            if let Some(Value::Array(tables)) = page.get_mut("tables") {
                tables.retain(|table| table.get("type").is_none_or(|kind| kind != "MODEL"));
            }
            all.extend(names::listed(&page, &items, &name)?);
        }
        all.sort();
        all.dedup();
        Ok(all)
    }

    /// `None` if it was deleted after the listing. Of shards, it takes the newest that is left.
    fn fetch(&self, member: &Member) -> Result<Option<Crawled>> {
        let dataset = names::dataset_path(&member.id);
        for (position, name) in member.names.iter().enumerate().rev() {
            let path = format!("{dataset}/{}s/{}", member.kind.word(), url_encode(name));
            let resource: Value = match self.client.get(&path, &[]) {
                Err(error) if google::is_missing(&error) => continue,
                resource => resource?,
            };
            let id = member.id.clone();
            let mut found = match member.kind {
                Kind::Table => self.table(id, &path, &resource)?,
                Kind::Model => routine::describe_model(id, &resource),
                Kind::Routine => routine::describe(id, &resource),
            };
            if member.id.last_segment().ends_with('*') {
                table::fold_shards(&mut found, position + 1);
            }
            found.details.figures.usage = self.history.usage(&member.id);
            return Ok(Some(found));
        }
        Ok(None)
    }

    fn table(&self, id: EntryId, path: &str, resource: &Value) -> Result<Crawled> {
        let mut found = table::describe(id, resource, &|tag| self.tags.name(tag))?;
        if found.entry.kind.value().is_some_and(|kind| kind == "table") {
            self.history.writes.describe(&mut found);
        }
        if !self.reads_row_policies {
            row_policies::mark_unread(&mut found, resource);
        } else if row_policies::are_possible(resource) {
            found.row_policies = row_policies::read(self.client, path).context(
                "its row policies cannot be read (the option `row_policies = false` goes without)",
            )?;
        }
        Ok(found)
    }
}
