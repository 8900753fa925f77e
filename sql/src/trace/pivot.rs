//! PIVOT and UNPIVOT, over the table in scope.

use sqlparser::ast::{Expr, ExprWithAlias, Ident, PivotValueSource};

use super::Tracer;
use super::expression::output_name;
use super::function::text;
use crate::dialect::System;
use crate::limits::Traced;
use crate::relation::{Column, Name, Relation, Unlisted};
use crate::value::{Doubt, Value};

impl Tracer<'_> {
    pub(super) fn pivot(
        &mut self,
        aggregates: &[ExprWithAlias],
        keys: &[Expr],
        source: &PivotValueSource,
    ) -> Traced<Relation> {
        let key = self.derived(keys)?;
        let mut cells = Vec::new();
        for aggregate in aggregates {
            let value = self.value(&aggregate.expr)?;
            cells.push(Value::derived([&value, &key], &self.budget)?);
        }
        let mut pivoted = self.unmentioned()?;
        let headings: Option<Vec<_>> = match source {
            PivotValueSource::List(values) => values.iter().map(|it| self.heading(it)).collect(),
            PivotValueSource::Subquery(query) => self.query(query).map(|_| None)?,
            PivotValueSource::Any(_) => None,
        };
        let is_named = aggregates.len() == 1 || aggregates.iter().all(|it| it.alias.is_some());
        let Some(headings) = headings.filter(|_| is_named) else {
            let doubts =
                Value::derived(&cells, &self.budget)?.doubted(Doubt::Construct, &self.budget)?;
            pivoted.unlisted.push(Unlisted::Each(doubts));
            return Ok(pivoted);
        };
        for heading in headings {
            for (aggregate, value) in aggregates.iter().zip(&cells) {
                let name = match (&aggregate.alias, self.system) {
                    (None, _) => heading.clone(),
                    (Some(_), System::Spark | System::Databricks) if cells.len() == 1 => {
                        heading.clone()
                    }
                    (Some(alias), System::BigQuery) => {
                        Name::new(&format!("{}_{}", alias.value, heading.text()))
                    }
                    (Some(alias), _) => Name::new(&format!("{}_{}", heading.text(), alias.value)),
                };
                self.budget.spend(1 + name.text().len() / 8)?;
                pivoted.columns.push(Column { name, value: value.clone() });
            }
        }
        Ok(pivoted)
    }

    /// The name of the column for one pivoted value, where it is certain.
    fn heading(&self, value: &ExprWithAlias) -> Option<Name> {
        match (&value.alias, &value.expr) {
            (Some(ident), _) | (None, Expr::Identifier(ident)) => Some(self.system.name(ident)),
            (None, literal) if self.system == System::Snowflake => {
                text(literal).map(|name| Name::new(&format!("'{}'", name.text())))
            }
            (None, literal) => text(literal),
        }
    }

    pub(super) fn unpivot(
        &mut self,
        value: &Expr,
        label: &Ident,
        groups: &[ExprWithAlias],
    ) -> Traced<Relation> {
        let mut columns = Vec::new();
        for (at, name) in members(value).iter().enumerate() {
            let values =
                self.values(groups.iter().filter_map(|group| members(&group.expr).get(at)))?;
            self.budget.scan(groups.len())?;
            let value = Value::either(&values, &self.budget)?;
            columns.push(Column { name: output_name(self.system, name), value });
        }
        let label = Column { name: self.system.name(label), value: Value::default() };
        let label_leads = !matches!(self.system, System::BigQuery | System::SqlServer);
        columns.insert(if label_leads { 0 } else { columns.len() }, label);
        let mut unpivoted = self.unmentioned()?;
        unpivoted.columns.extend(columns);
        Ok(unpivoted)
    }

    fn unmentioned(&self) -> Traced<Relation> {
        let mut rest = self.star()?;
        self.remove(&mut rest, &self.scope.mentioned)?;
        Ok(rest)
    }
}

fn members(expr: &Expr) -> &[Expr] {
    if let Expr::Tuple(members) = expr { members } else { std::slice::from_ref(expr) }
}
