//! Follows values through the syntax tree. Each CTE is traced once, however often it is read.

mod date_parts;
mod expression;
mod from;
mod function;
mod join;
mod operands;
mod pivot;
mod query;
mod scope;
mod script;
mod select;
mod star;
mod table;
mod unnest;
mod write;

use std::collections::{HashMap, HashSet};

use sqlparser::ast::{Expr, Ident, ObjectName, TableAlias};

use self::scope::Scope;
use crate::dialect::System;
use crate::limits::{Budget, Refusal, Traced};
use crate::links::Linker;
use crate::relation::{Column, Name, Relation};
use crate::value::{Origin, Value};
use crate::{Columns, Dialect, Table, Tables, parse};

/// A result, with what chose and ordered its rows.
#[derive(Default)]
struct Rows {
    relation: Relation,
    filters: Value,
}

pub struct Tracer<'a> {
    system: System,
    target: &'a Table,
    target_columns: Vec<Column>,
    inputs: &'a [Table],
    /// The columns of the inputs read so far.
    schemas: HashMap<usize, Relation>,
    budget: Budget,
    /// The innermost query's, within `outer`.
    scope: Scope,
    outer: Vec<Scope>,
    ctes: Vec<(Name, Rows)>,
    temporary: Vec<(Name, Rows)>,
    variables: Relation,
    /// Of the CTE or statement being traced.
    filters: Vec<Origin>,
    written: Vec<Rows>,
    last_query: Option<Rows>,
    tables: Tables,
}

impl<'a> Tracer<'a> {
    pub fn new(dialect: Dialect, target: &'a Table, inputs: &'a [Table]) -> Self {
        Self {
            system: dialect.0,
            target,
            target_columns: Value::columns(None, &target.fields),
            inputs,
            schemas: HashMap::new(),
            budget: Budget::default(),
            scope: Scope::default(),
            outer: Vec::new(),
            ctes: Vec::new(),
            temporary: Vec::new(),
            variables: Relation::default(),
            filters: Vec::new(),
            written: Vec::new(),
            last_query: None,
            tables: Tables::default(),
        }
    }

    pub fn columns(mut self, sql: &str) -> Traced<Columns> {
        self.script(&parse::statements(sql, self.system)?)?;
        if self.written.is_empty() {
            self.written.push(self.last_query.ok_or(Refusal::WritesOthers)?);
        }
        let mut linker = Linker::new(&self.target_columns, &self.budget);
        self.written.iter().try_for_each(|rows| linker.add(&rows.relation, &rows.filters))?;
        Ok(linker.finish(self.inputs.len()))
    }

    pub fn tables(mut self, sql: &str) -> Traced<Tables> {
        self.script(&parse::statements(sql, self.system)?)?;
        for names in [&mut self.tables.reads, &mut self.tables.writes] {
            let mut seen = HashSet::new();
            names.retain(|name| seen.insert(name.clone()));
        }
        Ok(self.tables)
    }

    /// Keeps the filters of `trace` apart: they count only where its result is used.
    fn rows(&mut self, trace: impl FnOnce(&mut Self) -> Traced<Relation>) -> Traced<Rows> {
        let around = std::mem::take(&mut self.filters);
        let relation = trace(self)?;
        Ok(Rows { relation, filters: Value::using(std::mem::replace(&mut self.filters, around)) })
    }

    fn filter(&mut self, value: &Value) -> Traced<()> {
        value.gather(&mut self.filters, &self.budget)
    }

    fn filter_by<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Traced<()> {
        let value = self.derived(exprs)?;
        self.filter(&value)
    }

    fn names<'i>(&self, idents: impl IntoIterator<Item = &'i Ident>) -> Vec<Name> {
        idents.into_iter().map(|ident| self.system.name(ident)).collect()
    }

    fn path(&self, name: &ObjectName) -> Vec<Name> {
        self.names(name.0.iter().filter_map(|part| part.as_ident()))
    }

    fn last_name(&self, name: &ObjectName) -> Name {
        self.path(name).pop().unwrap_or_default()
    }

    fn column_aliases(&self, alias: Option<&TableAlias>) -> Vec<Name> {
        self.names(alias.iter().flat_map(|alias| &alias.columns).map(|column| &column.name))
    }
}
