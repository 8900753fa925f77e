//! The items of a FROM clause.

use sqlparser::ast::{Expr, FunctionArguments, ObjectName, Query, TableAlias, TableFactor};

use super::Tracer;
use super::function::expressions;
use super::scope::Source;
use crate::limits::{Refusal, Traced};
use crate::relation::{Relation, Unlisted};
use crate::value::Doubt;

impl Tracer<'_> {
    /// Brings an item into scope. If it is `lateral`, a subquery sees the items before it.
    pub(super) fn factor(&mut self, factor: &TableFactor, lateral: bool) -> Traced<()> {
        match factor {
            TableFactor::Table { name, alias, args: None, .. } => self.named(name, alias.as_ref()),
            TableFactor::Table { name, alias, args: Some(args), .. } => {
                self.table_function(name, &expressions(&args.args), alias.as_ref())
            }
            TableFactor::Function { name, args, alias, .. } => {
                self.table_function(name, &expressions(args), alias.as_ref())
            }
            TableFactor::TableFunction { expr: Expr::Function(call), alias } => match &call.args {
                FunctionArguments::List(list) => {
                    self.table_function(&call.name, &expressions(&list.args), alias.as_ref())
                }
                _ => Err(Refusal::Unsupported),
            },
            TableFactor::Derived { lateral: declared, subquery, alias, .. } => {
                let relation = self.derived_table(subquery, lateral || *declared)?;
                self.add_aliased(relation, alias.as_ref())
            }
            TableFactor::UNNEST {
                alias,
                array_exprs,
                with_offset,
                with_offset_alias,
                with_ordinality,
            } => {
                let arrays = self.values(array_exprs)?;
                self.unnest(&arrays, alias.as_ref(), *with_ordinality)?;
                if *with_offset { self.offset(&arrays, with_offset_alias.as_ref()) } else { Ok(()) }
            }
            TableFactor::JsonTable { json_expr: document, alias, .. }
            | TableFactor::OpenJsonTable { json_expr: document, alias, .. } => {
                let value = self.derived([document])?;
                self.add_computed(value, alias.as_ref())
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                self.joins(table_with_joins)
            }
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let joined =
                    self.nested(|it| it.joins(table_with_joins).and_then(|()| it.star()))?;
                self.add_aliased(joined, alias.as_ref())
            }
            TableFactor::Pivot {
                table,
                aggregate_functions,
                value_column,
                value_source,
                alias,
                ..
            } => {
                let pivoted = self
                    .over(table, |it| it.pivot(aggregate_functions, value_column, value_source))?;
                self.add_aliased(pivoted, alias.as_ref())
            }
            TableFactor::Unpivot { table, value, name, columns, alias, .. } => {
                let unpivoted = self.over(table, |it| it.unpivot(value, name, columns))?;
                self.add_aliased(unpivoted, alias.as_ref())
            }
            TableFactor::MatchRecognize { table, alias, .. } => {
                let doubts =
                    self.over(table, |it| it.scope.joined.doubted(Doubt::Construct, &it.budget))?;
                self.filter(&doubts)?;
                self.add_aliased(Relation::unknown(Unlisted::Each(doubts)), alias.as_ref())
            }
            _ => Err(Refusal::Unsupported),
        }
    }

    /// Runs `trace` with only `table` in scope.
    fn over<T>(
        &mut self,
        table: &TableFactor,
        trace: impl FnOnce(&mut Self) -> Traced<T>,
    ) -> Traced<T> {
        self.nested(|tracer| tracer.factor(table, false).and_then(|()| trace(tracer)))
    }

    fn named(&mut self, name: &ObjectName, alias: Option<&TableAlias>) -> Traced<()> {
        let path = self.path(name);
        if self.system.unnests_implicitly()
            && let [first, .., last] = path.as_slice()
            && self.source(std::slice::from_ref(first)).is_some()
        {
            let array = self.resolve(&path)?;
            let name = alias.map_or_else(|| last.clone(), |alias| self.system.name(&alias.name));
            return self.add_elements(array, name);
        }
        let relation = self.table(name)?;
        self.add_table(name, relation, alias)
    }

    pub(super) fn add_table(
        &mut self,
        name: &ObjectName,
        relation: Relation,
        alias: Option<&TableAlias>,
    ) -> Traced<()> {
        match alias {
            Some(_) => self.add_aliased(relation, alias),
            None => self.add_source(Source { name: self.path(name), relation, element: None }),
        }
    }

    fn derived_table(&mut self, query: &Query, lateral: bool) -> Traced<Relation> {
        if lateral {
            return self.query(query);
        }
        let siblings = std::mem::take(&mut self.scope);
        let relation = self.query(query);
        self.scope = siblings;
        relation
    }

    pub(super) fn add_aliased(
        &mut self,
        relation: Relation,
        alias: Option<&TableAlias>,
    ) -> Traced<()> {
        let relation = relation.renamed(self.column_aliases(alias), &self.budget)?;
        let name = self.names(alias.map(|alias| &alias.name));
        self.add_source(Source { name, relation, element: None })
    }
}
