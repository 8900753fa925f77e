//! From a contract's servers to the tables that the catalog knows.

use std::collections::HashSet;

use cairn_shared::classification::Classification;
use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::product::{self, ContractObject};
use cairn_shared::record::ColumnRecord;

use super::document::Server;
use super::{line, prose};
use crate::fault::{Fault, Notes};
use crate::{Lookup, folded};

const SERVERS: usize = 20;
/// A note on a table names this many of its columns.
const NAMED_COLUMNS: usize = 8;

/// Where a server's tables stand in the catalog.
struct Home {
    system: String,
    path: Vec<String>,
}

impl Home {
    fn of(server: Server) -> Option<Self> {
        let system = match folded(&server.kind.value).as_str() {
            "postgresql" | "cloudsql" => "postgres".to_owned(),
            other => other.to_owned(),
        };
        let Server { project, catalog, database, service_name, dataset, schema, .. } = server;
        let cluster = server.server.filter(|_| system == "kafka");
        let parts = [cluster, project, catalog, database, service_name, dataset, schema];
        let path: Vec<String> = parts.into_iter().filter_map(prose).collect();
        (!path.is_empty() && system != product::SYSTEM).then_some(Self { system, path })
    }

    /// The name as written, and then as the database folds one that is not quoted. A dotted name
    /// may be one name, or bring its own schema and database.
    fn ids(&self, name: &str) -> Vec<EntryId> {
        let mut paths = vec![[self.path.as_slice(), &[name.to_owned()]].concat()];
        if name.contains('.') {
            let parts: Vec<String> = name.split('.').map(str::to_owned).collect();
            let outer = self.path.iter().take((self.path.len() + 1).saturating_sub(parts.len()));
            paths.push(outer.chain(&parts).cloned().collect());
            paths.push([self.path.as_slice(), &parts].concat());
        }
        let fold: fn(&str) -> String = match self.system.as_str() {
            "snowflake" | "oracle" | "db2" => str::to_uppercase,
            "postgres" | "redshift" | "databricks" | "trino" | "presto" | "athena" | "glue"
            | "hive" | "impala" => str::to_lowercase,
            _ => str::to_owned,
        };
        let refolded: Vec<Vec<String>> =
            paths.iter().map(|path| path.iter().map(|segment| fold(segment)).collect()).collect();
        let all = paths.into_iter().chain(refolded);
        all.filter_map(|path| EntryId::new(&self.system, path).ok()).collect()
    }
}

fn is_production(server: &Server) -> bool {
    let name = server.environment.as_ref().or(server.server.as_ref());
    name.is_some_and(|name| ["prod", "production", "prd", "live"].contains(&&*folded(name)))
}

/// Sets each object's `table`. Where there is a production server, a copy on another never counts.
pub(super) fn resolve<L: Lookup>(
    lookup: &L,
    mut servers: Vec<Server>,
    objects: &mut [ContractObject],
    notes: &mut Notes,
) -> Result<(), L::Error> {
    if let Some(extra) = servers.get(SERVERS) {
        let reason = format!("a contract has at most {SERVERS} servers");
        return Err(Fault::too_large(reason).on_line(line(&extra.kind)).into());
    }
    if servers.iter().any(is_production) {
        servers.retain(is_production);
    }
    let homes: Vec<Home> = servers.into_iter().filter_map(Home::of).collect();
    let mut taken = HashSet::new();
    for object in objects {
        let ids: Vec<_> = homes.iter().flat_map(|home| home.ids(&object.physical_name)).collect();
        let mut found = ids.iter().filter_map(|id| lookup.entry(id).transpose());
        let table = found.find(|entry| entry.as_ref().map_or(true, holds_data)).transpose()?;
        match (table, ids.first()) {
            (Some(table), _) if !taken.insert(table.id.clone()) => {
                let reason = format!("an earlier schema object is `{}` too", table.id);
                return Err(Fault::new(reason).on_line(object.line).into());
            }
            (Some(table), _) => {
                compare(object, &table, notes);
                object.table = Some(table.id);
            }
            (None, Some(id)) => {
                let text = format!("There is no table `{id}`, or you may not see it.");
                notes.add(object.line, text);
            }
            (None, None) => {}
        }
    }
    Ok(())
}

/// A dataset of the same name must not be bundled with all that it holds.
fn holds_data(entry: &Entry) -> bool {
    !entry.columns.is_empty() || ["table", "view", "topic", "fileset"].contains(&&*entry.kind)
}

fn highest(column: &ColumnRecord) -> Classification {
    let own = column.classification.value().copied().unwrap_or_default();
    column.fields.iter().map(highest).fold(own, Ord::max)
}

/// A contract never changes a table, so where the two disagree its importer should know.
fn compare(object: &ContractObject, table: &Entry, notes: &mut Notes) {
    let known: HashSet<String> = table.columns.iter().map(|c| folded(&c.name)).collect();
    let missing = object.columns.iter().filter(|column| !known.contains(&folded(&column.name)));
    let missing: Vec<String> = missing.map(|column| format!("`{}`", column.name)).collect();
    if !missing.is_empty() && !known.is_empty() {
        let more = if missing.len() > NAMED_COLUMNS { " and more" } else { "" };
        let named = missing.into_iter().take(NAMED_COLUMNS).collect::<Vec<_>>().join(", ");
        notes.add(object.line, format!("`{}` lacks the contract's {named}{more}.", table.id));
    }
    let level = object.columns.iter().map(highest).max().unwrap_or_default();
    if level > table.classification {
        let text = format!(
            "The contract has {level} columns, but `{}` is {}. Ask its steward to raise that.",
            table.id, table.classification
        );
        notes.add(object.line, text);
    }
}
