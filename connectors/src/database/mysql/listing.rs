//! Reads `information_schema`, one query for each of its tables that matter.

use std::collections::HashMap;

use anyhow::{Context, Result};
use mysql::prelude::{FromRow, Queryable};
use mysql::{Conn, from_row_opt};

use super::connect::plain;
use crate::database::inventory::{Column, Fault, Key, Object, dotted};
use crate::relations;

const SETTINGS: [&str; 3] =
    ["SET NAMES utf8mb4", "SET SESSION lock_wait_timeout = 1", "START TRANSACTION READ ONLY"];
const TABLES: &str = "
    SELECT table_name, table_type, table_comment, table_rows, engine FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type NOT IN ('SEQUENCE', 'TEMPORARY')";
const COLUMNS: &str = "
    SELECT table_name, column_name, column_type, is_nullable, column_key, column_comment
    FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY ordinal_position";
const FOREIGN_KEYS: &str = "
    SELECT table_name, column_name, referenced_table_schema, referenced_table_name,
        referenced_column_name
    FROM information_schema.key_column_usage
    WHERE table_schema = DATABASE() AND referenced_column_name IS NOT NULL ORDER BY constraint_name";
const PARTITIONS: &str = "
    SELECT table_name, partition_method, partition_expression FROM information_schema.partitions
    WHERE table_schema = DATABASE() AND partition_name IS NOT NULL";
const VIEWS: &str = "
    SELECT table_name, view_definition, table_schema FROM information_schema.views
    WHERE table_schema = DATABASE()";

type Text = Option<String>;

fn each_row<T: FromRow>(connection: &mut Conn, query: &str, mut each: impl FnMut(T)) -> Result<()> {
    for row in connection.query_iter(query).map_err(plain)? {
        let row = from_row_opt(row.map_err(plain)?).ok();
        each(row.context("information_schema does not have the documented form")?);
    }
    Ok(())
}

/// The server stores a view in one spelling: each table as `` `database`.`table` ``, after `from`
/// or `join`. MariaDB has no other record of what a view reads.
fn tables_read(sql: &str, database: &str) -> Vec<Vec<String>> {
    let after_keyword = ["from ", "join "]
        .into_iter()
        .flat_map(|word| sql.match_indices(word))
        .filter_map(|(at, word)| sql.get(at + word.len()..));
    let names =
        after_keyword.map(|rest| relations::dotted(rest.trim_start_matches('('), |_| false));
    let tables = names.filter_map(|(parts, _)| match parts.as_slice() {
        [schema, table] if schema.text == database => Some(vec![table.text.clone()]),
        _ => None,
    });
    tables.collect()
}

fn relation(name: &str, kind: &str, comment: Text, rows: Option<u64>, engine: Text) -> Object {
    let mut relation = Object { path: vec![name.to_owned()], kind: "table", ..Object::default() };
    if kind.ends_with("VIEW") {
        relation.kind = "view";
        // A view has no comment. The server puts "VIEW" there, or what is wrong with it.
        let fault = comment.filter(|comment| !["", "VIEW"].contains(&comment.as_str()));
        relation.fault = fault.map(Fault::Unreadable);
    } else {
        relation.comment = comment;
        relation.details.figures.rows = rows;
        relation.details.fact("Engine", engine);
    }
    relation
}

pub fn read(mut connection: Conn) -> Result<Vec<Object>> {
    let connection = &mut connection;
    SETTINGS.iter().try_for_each(|setting| connection.query_drop(setting)).map_err(plain)?;
    let mut tables = HashMap::new();
    each_row(
        connection,
        TABLES,
        |(name, kind, comment, rows, engine): (String, String, _, _, _)| {
            tables.insert(name.clone(), relation(&name, &kind, comment, rows, engine));
        },
    )?;
    each_row(connection, COLUMNS, |row: (String, String, String, String, String, Text)| {
        let (table, name, kind, nullable, key, comment) = row;
        let Some(table) = tables.get_mut(&table) else { return };
        let key = match key.as_str() {
            "PRI" => Some(Key::Primary),
            "UNI" => Some(Key::Unique),
            _ => None,
        };
        let is_required = nullable == "NO";
        table.columns.push(Column { name, kind, is_required, comment, key, ..Column::default() });
    })?;
    each_row(connection, FOREIGN_KEYS, |row: (String, String, String, String, String)| {
        let (table, name, its_schema, its_table, its_column) = row;
        let Some(table) = tables.get_mut(&table) else { return };
        if let Some(column) = table.columns.iter_mut().find(|column| column.name == name) {
            column.references.get_or_insert(dotted([its_schema, its_table, its_column]));
        }
    })?;
    each_row(connection, PARTITIONS, |(table, method, key): (String, Text, Text)| {
        let Some(table) = tables.get_mut(&table) else { return };
        *table.details.figures.partitions.get_or_insert(0) += 1;
        let key = key.unwrap_or_default();
        for column in table.columns.iter_mut().filter(|c| key.contains(&format!("`{}`", c.name))) {
            column.partition = method.as_deref().map(str::to_lowercase);
        }
    })?;
    each_row(connection, VIEWS, |(view, sql, database): (String, Text, String)| {
        let Some(view) = tables.get_mut(&view) else { return };
        // It is empty for a user without SHOW VIEW.
        view.details.sql = sql.filter(|sql| !sql.is_empty());
        view.reads = tables_read(view.details.sql.as_deref().unwrap_or_default(), &database);
    })?;
    for table in tables.values_mut().filter(|table| table.columns.is_empty()) {
        let cause = "the server lists no columns for it: it is broken, locked or not granted";
        table.fault.get_or_insert(Fault::Unreadable(cause.to_owned()));
    }
    let database = Object { kind: "database", ..Object::default() };
    Ok(tables.into_values().chain([database]).collect())
}
