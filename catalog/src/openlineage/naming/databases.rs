//! The tables of database servers. Their ids start with the database's name, which two servers
//! can share.

use cairn_shared::access::Role;
use cairn_shared::id::{EntryId, url_encode};

use super::address::{Address, dotted};
use super::{Meaning, Naming, Path};
use crate::change::Change;
use crate::error::Result;
use crate::store::params;
use crate::tree::{Key, ROOT, Tree};

/// The system (as dbt names its adapter), the default port, and the parts of a table's name.
/// All of these ignore the case of a name that is not quoted.
fn dialect(scheme: &str) -> Option<(&'static str, Option<u16>, usize)> {
    Some(match scheme {
        "postgres" | "postgresql" => ("postgres", Some(5432), 3),
        "mysql" | "mariadb" => ("mysql", Some(3306), 2),
        "snowflake" => ("snowflake", None, 3),
        "redshift" => ("redshift", Some(5439), 3),
        "mssql" | "sqlserver" => ("sqlserver", Some(1433), 3),
        "oracle" => ("oracle", Some(1521), 3),
        "trino" => ("trino", None, 3),
        "databricks" | "unitycatalog" => ("databricks", Some(443), 3),
        "hive" => ("hive", None, 2),
        _ => return None,
    })
}

/// That a root which no source holds means this server from now on.
pub(super) struct Claim {
    root: EntryId,
    server: String,
}

fn claim_key(root: &EntryId) -> String {
    root.to_string().to_lowercase()
}

impl Claim {
    /// It bears on every sender, so only a steward of the whole database makes one.
    pub fn save(&self, change: &Change<'_>) -> Result<()> {
        if !change.may_at(Role::Steward, &respelled(change, self.root.clone())) {
            return Ok(());
        }
        let statement = "INSERT OR IGNORE INTO database_servers VALUES (?, ?)";
        change.sql.execute(statement, params![&claim_key(&self.root), &self.server])
    }
}

/// Children are in order of their names in lower case, so these stand around the name's own place.
fn children_in_any_case(tree: &Tree, parent: Key, name: &str) -> Vec<Key> {
    let (Ok(at) | Err(at)) = tree.child_position(parent, name);
    let (before, after) = tree.children(parent).split_at_checked(at).unwrap_or_default();
    let is_alike = |&&key: &&Key| tree.node(key).segment().eq_ignore_ascii_case(name);
    let before = before.iter().rev().take_while(is_alike);
    before.chain(after.iter().take_while(is_alike)).copied().collect()
}

/// The id in the catalog's spelling, as far as it leads to exactly one entry that the sender sees.
fn respelled(change: &Change<'_>, id: EntryId) -> EntryId {
    let tree = &change.state.tree;
    let (mut keys, mut best) = (Vec::from_iter(tree.child(ROOT, id.system())), id.clone());
    for (depth, segment) in (1..).zip(id.segments()) {
        keys = keys.into_iter().flat_map(|key| children_in_any_case(tree, key, segment)).collect();
        let spelled = keys.iter().filter(|&&key| change.sees(key)).filter_map(|&key| {
            let above = tree.path(key).into_iter().skip(1);
            let below = id.segments().iter().skip(depth).map(String::as_str);
            Path::new(id.system(), above.chain(below)).id()
        });
        match Vec::from_iter(spelled).as_slice() {
            [only] => best = only.clone(),
            several if several.contains(&id) => best = id.clone(),
            _ => {}
        }
    }
    best
}

impl Naming {
    pub(super) fn table(
        &self,
        change: &Change<'_>,
        address: &Address<'_>,
        name: &str,
    ) -> Result<Option<Meaning>> {
        let Some((system, port, levels)) = dialect(&address.scheme) else { return Ok(None) };
        let mut parts = dotted(name);
        if parts.len() < levels && !address.path.is_empty() {
            parts.insert(0, address.path.to_owned());
        }
        if parts.len() < levels || address.server.is_empty() {
            return Ok(None);
        }
        // A producer that escapes nothing leaves the dots in a table's name.
        let table = parts.split_off(levels - 1).join(".");
        parts.push(table);
        let Some((database, rest)) = parts.split_first() else { return Ok(None) };
        let below = |root: &str| {
            let segments = [root].into_iter().chain(rest.iter().map(String::as_str));
            Path::new(system, segments).id().map(|id| respelled(change, id))
        };
        let meaning = |id: EntryId| Meaning::from(Path::new(system, id.segments()));
        let server = address.server_with_port(port);
        let place = format!("{system}://{server}/{}", url_encode(database));

        let sources = self.sources.iter().filter(|(at, _)| at.eq_ignore_ascii_case(&place));
        let crawled = sources
            .filter_map(|(at, root)| Some((*at != place, below(root.last_segment())?)))
            .filter(|(_, id)| change.may_at(Role::Viewer, id));
        if let Some((_, id)) = crawled.min() {
            return Ok(Some(meaning(id)));
        }
        let Some(root) = Path::new(system, [database]).id() else { return Ok(None) };
        let key = claim_key(&root);
        let statement = "SELECT server FROM database_servers WHERE root = ?";
        let claimed = change.sql.one(statement, params![&key], |row| row.string())?;
        let is_held = claimed.as_ref().is_some_and(|other| *other != server)
            || (self.sources.iter())
                .any(|(at, other)| !at.eq_ignore_ascii_case(&place) && claim_key(other) == key);
        let own = below(&format!("{database}@{server}"));
        let has_own = |id: &EntryId| change.sees(change.nearest_entry(id));
        if is_held || own.as_ref().is_some_and(has_own) {
            return Ok(own.map(meaning));
        }
        let claim = claimed.is_none().then_some(Claim { root, server });
        Ok(below(database).map(|id| Meaning { claim, ..meaning(id) }))
    }
}
