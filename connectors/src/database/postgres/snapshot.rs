//! Reads `pg_catalog` as of one moment.
//!
//! Each query scans one catalog table, and the joining is done here: just after many tables were
//! made the planner's statistics are stale, and it can pick a join that takes minutes.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, anyhow, bail};
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, IsolationLevel, Row, Transaction};

use super::views;
use crate::database::inventory::{Column, Key, Object, dotted};

pub type Oid = u32;

const SETTINGS: &str = "
    SET LOCAL search_path = pg_catalog; SET LOCAL jit = off; SET LOCAL lock_timeout = '500ms'";
const DATABASE: &str = "
    SELECT shobj_description(oid, 'pg_database'), pg_get_userbyid(datdba)
    FROM pg_database WHERE datname = current_database()";
const SCHEMAS: &str = "
    SELECT oid, nspname, obj_description(oid, 'pg_namespace'), pg_get_userbyid(nspowner)
    FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'";
const RELATIONS: &str = "
    SELECT oid, relnamespace, relname, relkind::text, pg_get_userbyid(relowner), reltuples::int8,
        CASE WHEN relispartition THEN (SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid) END
    FROM pg_class c WHERE relkind IN ('r', 'p', 'v', 'm', 'f')";
const COLUMNS: &str = "
    SELECT attrelid, attnum, attname, format_type(atttypid, atttypmod), attnotnull
    FROM pg_attribute WHERE attrelid = ANY($1) AND attnum > 0 AND NOT attisdropped";
const COMMENTS: &str = "
    SELECT objoid, objsubid::int2, description FROM pg_description
    WHERE classoid = 'pg_class'::regclass";
const KEYS: &str = "
    SELECT indrelid, unnest((indkey::int2[])[0:indnkeyatts - 1]), indisprimary FROM pg_index
    WHERE indisprimary OR indisunique AND indisvalid AND indnkeyatts = 1 AND indpred IS NULL";
const FOREIGN_KEYS: &str = "
    SELECT conrelid, own, confrelid,
        (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = other)
    FROM pg_constraint, unnest(conkey, confkey) AS pair(own, other)
    WHERE contype = 'f' AND conparentid = 0 ORDER BY conname";
/// `pg_depend` also has the columns inside a key's expression, and unlike `pg_get_partkeydef` it
/// needs no lock on the table.
const PARTITION_KEYS: &str = "
    SELECT partrelid, unnest(ARRAY(
            SELECT objsubid::int2 FROM pg_depend WHERE classid = 'pg_class'::regclass
                AND objid = partrelid AND refobjid = partrelid AND deptype = 'i')),
        CASE partstrat WHEN 'r' THEN 'range' WHEN 'l' THEN 'list' ELSE 'hash' END
    FROM pg_partitioned_table";
const VIEW_READS: &str = "
    SELECT ev_class, ARRAY(
        SELECT DISTINCT refobjid FROM pg_depend WHERE classid = 'pg_rewrite'::regclass
            AND objid = r.oid AND refclassid = 'pg_class'::regclass AND refobjid <> ev_class),
        ARRAY(SELECT refobjid FROM pg_depend WHERE classid = 'pg_rewrite'::regclass
            AND objid = r.oid AND refclassid = 'pg_proc'::regclass)
    FROM pg_rewrite r WHERE ev_type = '1'";
/// Without the immutable ones in C, which extensions bring by the hundred and which read no table.
const FUNCTIONS: &str = "
    SELECT oid, pronamespace, proname FROM pg_proc
    WHERE oid = ANY($1) AND (provolatile <> 'i' OR probin IS NULL)";

/// The server's own words, without the driver's around them.
pub fn plain(error: postgres::Error) -> anyhow::Error {
    match error.as_db_error() {
        Some(refusal) => anyhow!("{}", refusal.message()),
        None => error.into(),
    }
}

struct Partition {
    parent: Oid,
    is_leaf: bool,
    rows: Option<u64>,
}

struct Reader<'a> {
    transaction: Transaction<'a>,
    /// Those that are reported.
    relations: HashMap<Oid, Object>,
    /// Of every relation in a user's schema, since one that is reported can refer to any.
    paths: HashMap<Oid, Vec<String>>,
    partitions: HashMap<Oid, Partition>,
}

fn each_row(
    transaction: &mut Transaction,
    query: &str,
    oids: Option<Vec<Oid>>,
    mut each: impl FnMut(Row) -> Result<(), postgres::Error>,
) -> Result<()> {
    transaction.query_raw(query, oids).and_then(|rows| rows.for_each(&mut each)).map_err(plain)
}

fn object(path: Vec<String>, kind: &'static str, comment: Option<String>, owner: String) -> Object {
    let mut object = Object { path, kind, comment, ..Object::default() };
    // This role stands for whoever owns the database.
    object.details.suggested_owners.extend(Some(owner).filter(|role| role != "pg_database_owner"));
    object
}

impl Reader<'_> {
    /// The table that a relation is folded into, or else the relation itself.
    fn whole(&self, mut oid: Oid) -> Oid {
        while let Some(partition) = self.partitions.get(&oid) {
            oid = partition.parent;
        }
        oid
    }

    fn read_relations(&mut self, schemas: &HashMap<Oid, String>, only: &[String]) -> Result<()> {
        each_row(&mut self.transaction, RELATIONS, None, |row| {
            let Some(schema) = schemas.get(&row.try_get(1)?) else { return Ok(()) };
            let (oid, kind): (Oid, &str) = (row.try_get(0)?, row.try_get(3)?);
            // It is negative until the table is first analysed.
            let rows = u64::try_from(row.try_get::<_, i64>(5)?).ok();
            if let Some(parent) = row.try_get(6)? {
                self.partitions.insert(oid, Partition { parent, is_leaf: kind != "p", rows });
                return Ok(());
            }
            let path = vec![schema.clone(), row.try_get(2)?];
            self.paths.insert(oid, path.clone());
            let entry_type = match kind {
                "v" => "view",
                "m" => "materialized_view",
                "f" => "external_table",
                _ => "table",
            };
            let mut relation = object(path, entry_type, None, row.try_get(4)?);
            relation.details.figures.rows = rows.filter(|_| !matches!(kind, "v" | "p"));
            relation.details.figures.partitions = (kind == "p").then_some(0);
            if only.is_empty() || only.contains(schema) {
                self.relations.insert(oid, relation);
            }
            Ok(())
        })?;
        for leaf in self.partitions.values().filter(|partition| partition.is_leaf) {
            if let Some(table) = self.relations.get_mut(&self.whole(leaf.parent)) {
                let figures = &mut table.details.figures;
                *figures.partitions.get_or_insert(0) += 1;
                leaf.rows.inspect(|rows| *figures.rows.get_or_insert(0) += rows);
            }
        }
        Ok(())
    }

    /// A column's number is its place in the list, counted from 1. Dropped ones leave gaps.
    fn column<'a>(
        relations: &'a mut HashMap<Oid, Object>,
        row: &Row,
    ) -> Result<Option<&'a mut Column>, postgres::Error> {
        let place = usize::try_from(row.try_get::<_, i16>(1)? - 1).ok();
        let found = relations.get_mut(&row.try_get(0)?).zip(place);
        Ok(found.and_then(|(relation, place)| {
            if relation.columns.len() <= place {
                relation.columns.resize_with(place + 1, Column::default);
            }
            relation.columns.get_mut(place)
        }))
    }

    fn read_columns(&mut self) -> Result<()> {
        let references = self.transaction.query(FOREIGN_KEYS, &[]).map_err(plain)?;
        for row in references {
            let target = self.paths.get(&self.whole(row.try_get(2)?));
            if let Some((column, target)) = Self::column(&mut self.relations, &row)?.zip(target) {
                let name: String = row.try_get(3)?;
                column.references.get_or_insert_with(|| dotted(target.iter().chain([&name])));
            }
        }
        let Self { transaction, relations, .. } = self;
        each_row(transaction, COLUMNS, Some(relations.keys().copied().collect()), |row| {
            if let Some(column) = Self::column(relations, &row)? {
                (column.name, column.kind) = (row.try_get(2)?, row.try_get(3)?);
                column.is_required = row.try_get(4)?;
            }
            Ok(())
        })?;
        each_row(transaction, COMMENTS, None, |row| {
            if let Some(column) = Self::column(relations, &row)? {
                column.comment = row.try_get(2)?;
            } else if let Some(relation) = relations.get_mut(&row.try_get(0)?) {
                relation.comment = row.try_get(2)?;
            }
            Ok(())
        })?;
        each_row(transaction, KEYS, None, |row| {
            let key = if row.try_get(2)? { Key::Primary } else { Key::Unique };
            if let Some(column) = Self::column(relations, &row)? {
                column.key = column.key.max(Some(key));
            }
            Ok(())
        })?;
        each_row(transaction, PARTITION_KEYS, None, |row| {
            if let Some(column) = Self::column(relations, &row)? {
                column.partition = row.try_get(2)?;
            }
            Ok(())
        })?;
        relations.values_mut().for_each(|table| table.columns.retain(|c| !c.name.is_empty()));
        Ok(())
    }

    /// `calls` has each view with its functions, whose bodies hide what they read.
    fn note_functions(
        &mut self,
        calls: &[(Oid, Vec<Oid>)],
        schemas: &HashMap<Oid, String>,
    ) -> Result<()> {
        let called = calls.iter().flat_map(|(_, functions)| functions).copied().collect();
        let mut names = HashMap::<Oid, String>::new();
        each_row(&mut self.transaction, FUNCTIONS, Some(called), |row| {
            if let Some(schema) = schemas.get(&row.try_get(1)?) {
                let name: &str = row.try_get(2)?;
                names.insert(row.try_get(0)?, dotted([schema.as_str(), name]));
            }
            Ok(())
        })?;
        for (oid, functions) in calls {
            let own: BTreeSet<_> =
                functions.iter().filter_map(|it| names.get(it)).cloned().collect();
            let Some(view) = self.relations.get_mut(oid).filter(|_| !own.is_empty()) else {
                continue;
            };
            let noun = if own.len() == 1 { "function" } else { "functions" };
            let own = Vec::from_iter(own).join(", ");
            view.details
                .fact("Lineage", format!("reads the {noun} {own}, whose tables are not known"));
        }
        Ok(())
    }

    fn read_views(&mut self, schemas: &HashMap<Oid, String>) -> Result<()> {
        let mut calls: Vec<(Oid, Vec<Oid>)> = Vec::new();
        let mut reads: Vec<(Oid, Vec<Oid>)> = Vec::new();
        for row in self.transaction.query(VIEW_READS, &[]).map_err(plain)? {
            let (oid, tables): (Oid, Vec<Oid>) = (row.try_get(0)?, row.try_get(1)?);
            let paths = tables.iter().filter_map(|&table| self.paths.get(&self.whole(table)));
            let paths = paths.cloned().collect();
            if let Some(view) = self.relations.get_mut(&oid) {
                view.reads = paths;
                reads.push((oid, tables));
                calls.push((oid, row.try_get(2)?));
            }
        }
        self.note_functions(&calls, schemas)?;
        views::define(&mut self.transaction, &reads, &mut self.relations).map_err(plain)
    }
}

/// The schemas in `only` with their relations or, if it is empty, the database and all it holds.
pub fn read(client: &mut Client, only: &[String]) -> Result<Vec<Object>> {
    let snapshot = client.build_transaction().isolation_level(IsolationLevel::RepeatableRead);
    let mut transaction = snapshot.read_only(true).start().map_err(plain)?;
    transaction.batch_execute(SETTINGS).map_err(plain)?;
    let (mut objects, mut schemas) = (Vec::new(), HashMap::new());
    if only.is_empty() {
        let row = transaction.query_one(DATABASE, &[]).map_err(plain)?;
        objects.push(object(Vec::new(), "database", row.try_get(0)?, row.try_get(1)?));
    }
    each_row(&mut transaction, SCHEMAS, None, |row| {
        let name: String = row.try_get(1)?;
        if only.is_empty() || only.contains(&name) {
            objects.push(object(vec![name.clone()], "schema", row.try_get(2)?, row.try_get(3)?));
        }
        schemas.insert(row.try_get(0)?, name);
        Ok(())
    })?;
    if let Some(missing) = only.iter().find(|name| schemas.values().all(|known| known != *name)) {
        bail!("it has no schema `{missing}`");
    }
    let (relations, paths, partitions) = Default::default();
    let mut reader = Reader { transaction, relations, paths, partitions };
    reader.read_relations(&schemas, only)?;
    reader.read_columns()?;
    reader.read_views(&schemas)?;
    objects.extend(reader.relations.into_values());
    Ok(objects)
}
