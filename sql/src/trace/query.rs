//! Queries: their CTEs and set operations.

use sqlparser::ast::{Cte, Expr, OrderByKind, Query, SetExpr, SetOperator, SetQuantifier, Values};

use super::{Rows, Tracer};
use crate::limits::{Refusal, Traced};
use crate::merged::Merged;
use crate::relation::{Column, Name, Relation, Unlisted};
use crate::value::Doubt;

/// dbt inlines an ephemeral model as a CTE of this prefix and the model's name.
const EPHEMERAL_PREFIX: &str = "__dbt__cte__";

/// A query after the first of a chain of set operations.
struct Operand<'q> {
    body: &'q SetExpr,
    operator: SetOperator,
    by_name: bool,
}

/// Such a chain nests to the left, too deeply to recurse.
fn unchain(mut body: &SetExpr) -> (&SetExpr, Vec<Operand<'_>>) {
    let mut operands = Vec::new();
    while let SetExpr::SetOperation { left, op, set_quantifier, right } = body {
        use SetQuantifier::{AllByName, ByName, DistinctByName};
        let by_name = matches!(set_quantifier, ByName | AllByName | DistinctByName);
        operands.push(Operand { body: right, operator: *op, by_name });
        body = left;
    }
    operands.reverse();
    (body, operands)
}

impl Tracer<'_> {
    pub(super) fn query(&mut self, query: &Query) -> Traced<Relation> {
        self.with_ctes(query, |tracer| {
            let order: Vec<_> = match query.order_by.as_ref().map(|order| &order.kind) {
                Some(OrderByKind::Expressions(keys)) => keys.iter().map(|key| &key.expr).collect(),
                _ => Vec::new(),
            };
            tracer.body(&query.body, &order)
        })
    }

    fn with_ctes(
        &mut self,
        query: &Query,
        trace: impl FnOnce(&mut Self) -> Traced<Relation>,
    ) -> Traced<Relation> {
        if !query.pipe_operators.is_empty() {
            return Err(Refusal::Unsupported);
        }
        let visible = self.ctes.len();
        if let Some(with) = &query.with {
            let may_recurse = with.recursive || self.system.recurses_implicitly();
            with.cte_tables.iter().try_for_each(|cte| self.define(cte, may_recurse))?;
        }
        let relation = trace(self);
        self.ctes.truncate(visible);
        relation
    }

    fn define(&mut self, cte: &Cte, may_recurse: bool) -> Traced<()> {
        let name = self.system.name(&cte.alias.name);
        let mut query = &*cte.query;
        while let (SetExpr::Query(inner), None) = (&*query.body, &query.with) {
            query = inner;
        }
        let (anchor, operands) = unchain(&query.body);
        let mut rows;
        if may_recurse && !operands.is_empty() {
            rows = self.cte_rows(cte, |it| it.with_ctes(query, |it| it.body(anchor, &[])))?;
            // Each round carries values one step further, until none is new.
            loop {
                let size = rows.relation.size();
                self.ctes.push((name.clone(), rows));
                rows = self.cte_rows(cte, |tracer| tracer.query(&cte.query))?;
                self.ctes.pop();
                if rows.relation.size() <= size {
                    break;
                }
            }
        } else {
            rows = self.cte_rows(cte, |tracer| tracer.query(&cte.query))?;
        }
        if let Some(model) = cte.alias.name.value.strip_prefix(EPHEMERAL_PREFIX) {
            rows = self.ephemeral(model, rows)?;
        }
        self.ctes.push((name, rows));
        Ok(())
    }

    fn cte_rows(
        &mut self,
        cte: &Cte,
        trace: impl FnOnce(&mut Self) -> Traced<Relation>,
    ) -> Traced<Rows> {
        let names = self.column_aliases(Some(&cte.alias));
        self.rows(|tracer| trace(tracer)?.renamed(names, &tracer.budget))
    }

    fn body(&mut self, body: &SetExpr, order: &[&Expr]) -> Traced<Relation> {
        let relation = match body {
            SetExpr::Select(select) => return self.nested(|tracer| tracer.select(select, order)),
            SetExpr::Query(query) => self.query(query)?,
            SetExpr::SetOperation { .. } => self.set_operations(body)?,
            SetExpr::Values(values) => self.literal_rows(values)?,
            SetExpr::Table(table) => {
                let idents = table.schema_name.iter().chain(&table.table_name).cloned();
                self.table(&idents.collect::<Vec<_>>().into())?
            }
            SetExpr::Insert(statement)
            | SetExpr::Update(statement)
            | SetExpr::Delete(statement)
            | SetExpr::Merge(statement) => {
                // What it returns comes from the tables that it reads, in ways not followed.
                let read = self.statement(statement)?;
                Relation::unknown(Unlisted::Each(read.doubted(Doubt::Construct, &self.budget)?))
            }
        };
        if !order.is_empty() {
            self.nested(|tracer| {
                tracer.scope.joined = relation.copy(&tracer.budget)?;
                tracer.filter_by_keys(order.iter().copied(), &relation)
            })?;
        }
        Ok(relation)
    }

    fn set_operations(&mut self, body: &SetExpr) -> Traced<Relation> {
        let (first, operands) = unchain(body);
        let mut merged = Merged::from(self.body(first, &[])?);
        for Operand { body, operator, by_name } in operands {
            let next = self.body(body, &[])?;
            if matches!(operator, SetOperator::Except | SetOperator::Minus) {
                self.filter(&next.all(&self.budget)?)?;
            } else if by_name {
                merged.add_by_name(&next, &self.budget)?;
            } else {
                merged.add_by_position(&next, &self.budget)?;
            }
        }
        merged.finish(&self.budget)
    }

    pub(super) fn literal_rows(&mut self, values: &Values) -> Traced<Relation> {
        let mut merged: Option<Merged> = None;
        for row in &values.rows {
            let unnamed = |value| Column { name: Name::default(), value };
            let row = Relation::of(self.values(&row.content)?.into_iter().map(unnamed).collect());
            match &mut merged {
                Some(merged) => merged.add_by_position(&row, &self.budget)?,
                None => merged = Some(row.into()),
            }
        }
        merged.map_or_else(|| Ok(Relation::default()), |merged| merged.finish(&self.budget))
    }
}
