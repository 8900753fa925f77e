//! The statements of a script, and the tables that they create.

use sqlparser::ast::{
    CreateTable, Declare, DeclareAssignment, Expr, ObjectName, Query, Set, SetExpr, Statement,
};

use super::table::{is_session_table, segments, unseen};
use super::{Rows, Tracer};
use crate::dialect::System;
use crate::limits::Traced;
use crate::merged::Merged;
use crate::relation::{Column, Name, Relation};
use crate::value::{Doubt, Value};

impl Tracer<'_> {
    pub(super) fn script(&mut self, statements: &[Statement]) -> Traced<()> {
        statements.iter().try_for_each(|statement| self.statement(statement).map(drop))
    }

    /// Returns what the statement filters by.
    pub(super) fn statement(&mut self, statement: &Statement) -> Traced<Value> {
        self.budget.scan(self.temporary.len())?;
        let rows = self.rows(|tracer| {
            tracer.nested(|tracer| tracer.run(statement)).map(|()| Relation::default())
        })?;
        Ok(rows.filters)
    }

    fn run(&mut self, statement: &Statement) -> Traced<()> {
        match statement {
            Statement::Query(query) => self.bare_query(query),
            Statement::CreateTable(table) => self.create_table(table),
            Statement::CreateView(view) => {
                let names = self.names(view.columns.iter().map(|column| &column.name));
                let relation = self.query(&view.query)?.renamed(names, &self.budget)?;
                self.create(&view.name, view.temporary, relation)
            }
            Statement::Insert(insert) => self.insert(insert),
            Statement::Update(update) => self.update(update),
            Statement::Merge(merge) => self.merge(merge),
            Statement::Delete(delete) => self.delete(delete),
            Statement::Drop { names, .. } => {
                for name in names {
                    self.budget.scan(self.temporary.len())?;
                    self.temporary_position(name).map(|at| self.temporary.remove(at));
                }
                Ok(())
            }
            Statement::Declare { stmts, .. } => stmts.iter().try_for_each(|it| self.declare(it)),
            Statement::Set(Set::SingleAssignment { variable, values, .. }) => {
                self.assign(self.path(variable), values)
            }
            Statement::Set(Set::ParenthesizedAssignments { variables, values }) => {
                self.assign(variables.iter().map(|name| self.last_name(name)).collect(), values)
            }
            Statement::StartTransaction { statements, exception, .. } => {
                self.script(statements)?;
                exception.iter().flatten().try_for_each(|handler| self.script(&handler.statements))
            }
            Statement::If(branches) => {
                let blocks = std::iter::once(&branches.if_block).chain(&branches.elseif_blocks);
                blocks.chain(&branches.else_block).try_for_each(|it| self.script(it.statements()))
            }
            Statement::While(repeated) => self.script(repeated.while_block.statements()),
            _ => Ok(()),
        }
    }

    fn bare_query(&mut self, query: &Query) -> Traced<()> {
        let relation = self.query(query)?;
        let mut first = &*query.body;
        while let SetExpr::SetOperation { left, .. } = first {
            first = left;
        }
        let select = match first {
            SetExpr::Insert(_) | SetExpr::Update(_) | SetExpr::Delete(_) | SetExpr::Merge(_) => {
                return Ok(());
            }
            first => first.as_select(),
        };
        let into = select.and_then(|select| select.into.as_ref());
        let name = match into.map(|into| into.targets.as_slice()) {
            Some([Expr::Identifier(table)]) if !table.value.starts_with('@') => vec![table.clone()],
            Some([Expr::CompoundIdentifier(path)]) => path.clone(),
            Some(_) => return Ok(()),
            None => {
                self.last_query = Some(self.finished(relation)?);
                return Ok(());
            }
        };
        self.create(&name.into(), into.is_some_and(|into| into.temporary), relation)
    }

    fn create_table(&mut self, table: &CreateTable) -> Traced<()> {
        let names = self.names(table.columns.iter().map(|column| &column.name));
        let relation = match (&table.query, &table.clone) {
            // There the list adds columns, and does not rename the query's.
            (Some(query), _) if self.system == System::MySql => self.query(query)?,
            (Some(query), _) => self.query(query)?.renamed(names, &self.budget)?,
            (None, Some(original)) => self.table(original)?,
            (None, None) if names.is_empty() => unseen(),
            (None, None) => Relation::of(
                names.into_iter().map(|name| Column { name, value: Value::default() }).collect(),
            ),
        };
        self.create(&table.name, table.temporary || table.volatile, relation)
    }

    fn create(&mut self, name: &ObjectName, is_temporary: bool, relation: Relation) -> Traced<()> {
        if is_temporary || is_session_table(&segments(name)) {
            let rows = self.finished(relation)?;
            self.temporary.push((self.last_name(name), rows));
            return Ok(());
        }
        self.write_permanent(name, relation)
    }

    /// `relation`, with the filters of the statement so far.
    pub(super) fn finished(&self, relation: Relation) -> Traced<Rows> {
        self.budget.spend(self.filters.len())?;
        Ok(Rows { relation, filters: Value::using(self.filters.clone()) })
    }

    fn declare(&mut self, declaration: &Declare) -> Traced<()> {
        use DeclareAssignment::{Default, DuckAssignment, Expr, For, MsSqlAssignment};
        let value = declaration.assignment.as_ref().map(
            |(Expr(value)
             | Default(value)
             | DuckAssignment(value)
             | For(value)
             | MsSqlAssignment(value))| &**value,
        );
        self.assign(self.names(&declaration.names), value)
    }

    /// A variable comes from all that was ever assigned to it, since branches are not followed.
    fn assign<'e>(
        &mut self,
        names: Vec<Name>,
        values: impl IntoIterator<Item = &'e Expr>,
    ) -> Traced<()> {
        let mut value = self.derived(values)?;
        if names.len() > 1 {
            value = value.doubted(Doubt::Position, &self.budget)?;
        }
        let assigned = names.into_iter().map(|name| Column { name, value: value.clone() });
        let mut variables = Merged::from(std::mem::take(&mut self.variables));
        variables.add_by_name(&Relation::of(assigned.collect()), &self.budget)?;
        self.variables = variables.finish(&self.budget)?;
        Ok(())
    }
}
