//! The statements that change a table's rows.

use sqlparser::ast::{
    Assignment, AssignmentTarget, Delete, FromTable, Insert, Merge, MergeAction, MergeClauseKind,
    MergeInsertKind, MergeUpdateKind, ObjectName, OnConflict, OnConflictAction, OnInsert,
    TableAlias, TableFactor, TableObject, TableWithJoins, Update, UpdateTableFromKind,
};

use super::Tracer;
use super::scope::Source;
use super::table::{is_session_table, segments, unseen};
use crate::dialect::System;
use crate::limits::{Refusal, Traced};
use crate::merged::Merged;
use crate::names::means;
use crate::relation::{Column, Name, Relation};
use crate::value::Value;

fn table_of(factor: &TableFactor) -> Traced<(&ObjectName, Option<&TableAlias>)> {
    match factor {
        TableFactor::Table { name, alias, .. } => Ok((name, alias.as_ref())),
        _ => Err(Refusal::Unsupported),
    }
}

impl Tracer<'_> {
    pub(super) fn insert(&mut self, insert: &Insert) -> Traced<()> {
        let TableObject::TableName(table) = &insert.table else { return Err(Refusal::Unsupported) };
        if insert.multi_table_insert_type.is_some() {
            return Err(Refusal::Unsupported);
        }
        let source = insert.source.as_ref().map(|query| self.query(query)).transpose()?;
        let mut names: Vec<_> = insert.columns.iter().map(|name| self.last_name(name)).collect();
        names.extend(self.names(&insert.after_columns));
        let mut rows = match source {
            Some(source) if insert.by_name => source,
            Some(source) => self.placed(table, &source, names)?,
            None => self.assigned(&insert.assignments, &[])?,
        };
        if let Some(OnInsert::OnConflict(OnConflict {
            action: OnConflictAction::DoUpdate(update),
            ..
        })) = &insert.on
        {
            let alias = insert.table_alias.as_ref().map(|alias| self.names([&alias.alias]));
            let (name, relation) =
                (alias.unwrap_or_else(|| self.path(table)), self.destination(table)?);
            self.add_source(Source { name, relation, element: None })?;
            // A column that the INSERT leaves out has its default.
            let relation = Relation { unlisted: unseen().unlisted, ..rows.copy(&self.budget)? };
            self.scope.sources.push(Source {
                name: vec![Name::new("excluded")],
                relation,
                element: None,
            });
            self.filter_by(&update.selection)?;
            let assigned = self.assigned(&update.assignments, &[])?;
            self.write(table, std::mem::replace(&mut rows, assigned))?;
        }
        self.write(table, rows)
    }

    pub(super) fn update(&mut self, update: &Update) -> Traced<()> {
        let from = match &update.from {
            Some(UpdateTableFromKind::BeforeSet(from) | UpdateTableFromKind::AfterSet(from)) => {
                &from[..]
            }
            None => &[],
        };
        let (table, own) = self.changed(&update.table, from)?;
        self.filter_by(&update.selection)?;
        let rows = self.assigned(&update.assignments, &own)?;
        self.write(table, rows)
    }

    pub(super) fn delete(&mut self, delete: &Delete) -> Traced<()> {
        let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
        let ([item], []) = (from.as_slice(), delete.tables.as_slice()) else {
            return Err(Refusal::Unsupported);
        };
        let (table, _) = self.changed(item, delete.using.as_deref().unwrap_or_default())?;
        self.filter_by(&delete.selection)?;
        self.write(table, Relation::default())
    }

    /// Brings into scope the table that UPDATE or DELETE changes, and those that it reads.
    /// Returns that table, and what the statement calls it.
    fn changed<'s>(
        &mut self,
        item: &'s TableWithJoins,
        from: &'s [TableWithJoins],
    ) -> Traced<(&'s ObjectName, Vec<Name>)> {
        let (table, alias) = table_of(&item.relation)?;
        let own = alias.map_or_else(|| self.path(table), |alias| self.names([&alias.name]));
        // SQL Server names it again in FROM, and may give only its alias at first.
        let factors = from.iter().flat_map(|it| {
            std::iter::once(&it.relation).chain(it.joins.iter().map(|join| &join.relation))
        });
        let again = factors.filter_map(|factor| table_of(factor).ok()).find(|(name, alias)| {
            let is_alias = |alias: &TableAlias| matches!(&own[..], [only] if only.is(&self.system.name(&alias.name)));
            alias.map_or(*name == table, is_alias)
        });
        if let Some((table, _)) = again.filter(|_| self.system == System::SqlServer) {
            self.from(from)?;
            return Ok((table, own));
        }
        let start = self.mark();
        self.add_table(table, self.destination(table)?, alias)?;
        item.joins.iter().try_for_each(|join| self.join(join, start))?;
        self.from(from)?;
        Ok((table, own))
    }

    pub(super) fn merge(&mut self, merge: &Merge) -> Traced<()> {
        let (table, alias) = table_of(&merge.table)?;
        let own = alias.map_or_else(|| self.path(table), |alias| self.names([&alias.name]));
        self.factor(&merge.source, false)?;
        let source = self.star()?;
        self.add_table(table, self.destination(table)?, alias)?;
        self.filter_by([&*merge.on])?;
        let both = self.star()?;
        for clause in &merge.clauses {
            // Where one side has no row, a name can only mean the other.
            self.scope.joined = match clause.clause_kind {
                MergeClauseKind::Matched => both.copy(&self.budget)?,
                MergeClauseKind::NotMatchedBySource => self.destination(table)?,
                _ => source.copy(&self.budget)?,
            };
            self.filter_by(&clause.predicate)?;
            let rows = match &clause.action {
                MergeAction::Insert(insert) => {
                    let names = insert.columns.iter().map(|name| self.last_name(name)).collect();
                    match &insert.kind {
                        MergeInsertKind::Values(values) => {
                            let values = self.literal_rows(values)?;
                            self.placed(table, &values, names)?
                        }
                        MergeInsertKind::Row => self.placed(table, &source, names)?,
                        MergeInsertKind::Wildcard => source.copy(&self.budget)?,
                    }
                }
                MergeAction::Update(update) => match &update.kind {
                    MergeUpdateKind::Set(assignments) => self.assigned(assignments, &own)?,
                    MergeUpdateKind::Wildcard => source.copy(&self.budget)?,
                },
                MergeAction::Delete { .. } | MergeAction::DoNothing { .. } => Relation::default(),
            };
            self.write(table, rows)?;
        }
        Ok(())
    }

    /// The columns that SET gives values, in a table that the statement calls `own`.
    fn assigned(&mut self, assignments: &[Assignment], own: &[Name]) -> Traced<Relation> {
        let mut columns = Vec::new();
        for Assignment { target, value } in assignments {
            let value = self.value(value)?;
            match target {
                AssignmentTarget::ColumnName(name) => columns.push(self.set(name, value, own)?),
                AssignmentTarget::Tuple(names) => {
                    let values = Relation::within(&value, &self.budget)?;
                    for (name, value) in
                        names.iter().zip(values.positions(names.len(), &self.budget)?)
                    {
                        columns.push(self.set(name, value, own)?);
                    }
                }
            }
        }
        Ok(Relation::of(columns))
    }

    /// `SET t.a.b = value` gives the column `a` a field `b`.
    fn set(&self, name: &ObjectName, mut value: Value, own: &[Name]) -> Traced<Column> {
        let mut path = self.path(name);
        if let [first, _, ..] = path.as_slice() {
            if own.last().is_some_and(|table| table.is(first)) {
                path.remove(0);
            } else if self.system == System::MySql {
                // It sets a column of another table of the join.
                return Err(Refusal::Unsupported);
            }
        }
        let mut name = path.pop().unwrap_or_default();
        while let Some(parent) = path.pop() {
            value = Value::record(vec![Column { name, value }], &self.budget)?;
            name = parent;
        }
        Ok(Column { name, value })
    }

    /// `source` under the names listed, or else those of all the table's columns.
    fn placed(
        &self,
        table: &ObjectName,
        source: &Relation,
        mut names: Vec<Name>,
    ) -> Traced<Relation> {
        if names.is_empty() {
            names = Some(self.destination(table)?)
                .filter(Relation::is_listed)
                .unwrap_or_default()
                .names();
        }
        source.placed(names, &self.budget)
    }

    /// The columns that a table has before it is written.
    fn destination(&self, table: &ObjectName) -> Traced<Relation> {
        match self.temporary_position(table).and_then(|at| self.temporary.get(at)) {
            Some((_, rows)) => rows.relation.copy(&self.budget),
            None if means(&segments(table), self.target) => self.target_relation(),
            None => Ok(unseen()),
        }
    }

    fn write(&mut self, table: &ObjectName, relation: Relation) -> Traced<()> {
        let Some((_, rows)) =
            self.temporary_position(table).and_then(|at| self.temporary.get_mut(at))
        else {
            return self.write_permanent(table, relation);
        };
        rows.filters.gather(&mut self.filters, &self.budget)?;
        rows.filters = Value::using(self.filters.clone());
        let mut merged = Merged::from(std::mem::take(&mut rows.relation));
        merged.add_by_name(&relation, &self.budget)?;
        rows.relation = merged.finish(&self.budget)?;
        self.budget.spend(self.filters.len())
    }

    pub(super) fn write_permanent(&mut self, table: &ObjectName, relation: Relation) -> Traced<()> {
        let name = segments(table);
        self.budget.spend(name.iter().map(|segment| 1 + segment.len() / 8).sum())?;
        if is_session_table(&name) {
            return Ok(());
        }
        if means(&name, self.target) {
            self.written.push(self.finished(relation)?);
        }
        self.tables.writes.push(name);
        Ok(())
    }
}
