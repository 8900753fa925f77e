//! One SELECT.

use sqlparser::ast::{
    ConnectByKind, Distinct, Expr, GroupByExpr, Select, SelectFlavor, SelectItem,
    SelectItemQualifiedWildcardKind, Value as Literal, ValueTableMode,
};

use super::Tracer;
use super::expression::output_name;
use super::scope::AliasUse;
use crate::dialect::System;
use crate::limits::Traced;
use crate::relation::{Column, Relation};

impl Tracer<'_> {
    pub(super) fn select(&mut self, select: &Select, order: &[&Expr]) -> Traced<Relation> {
        self.from(&select.from)?;
        select.lateral_views.iter().try_for_each(|view| self.lateral_view(view))?;
        self.define_windows(&select.named_window)?;
        if self.system.has_lateral_aliases() {
            self.scope.alias_use = AliasUse::AfterColumns;
        }
        let mut output = Relation::default();
        select.projection.iter().try_for_each(|item| self.project(item, &mut output))?;
        if select.flavor == SelectFlavor::FromFirstNoSelect {
            output = self.star()?;
        }
        if let Some(exclude) = &select.exclude {
            self.exclude(&mut output, exclude)?;
        }
        self.clauses(select, order, &output)?;
        if let Some(ValueTableMode::AsValue | ValueTableMode::DistinctAsValue) =
            select.value_table_mode
            && let [only] = output.columns.as_slice()
            && (only.value.is_opaque() || !only.value.fields().is_empty())
        {
            return Relation::within(&only.value, &self.budget);
        }
        Ok(output)
    }

    fn project(&mut self, item: &SelectItem, output: &mut Relation) -> Traced<()> {
        let (all, options) = match item {
            SelectItem::UnnamedExpr(expr) => {
                let (name, value) = (output_name(self.system, expr), self.value(expr)?);
                output.columns.push(Column { name, value });
                return Ok(());
            }
            SelectItem::ExprWithAlias { expr, alias } => {
                let column = Column { name: self.system.name(alias), value: self.value(expr)? };
                self.scope.aliases.columns.push(column.clone());
                output.columns.push(column);
                return Ok(());
            }
            SelectItem::ExprWithAliases { expr, aliases } => {
                let value = self.derived([expr])?;
                let column = |name| Column { name, value: value.clone() };
                output.columns.extend(self.names(aliases).into_iter().map(column));
                return Ok(());
            }
            SelectItem::Wildcard(options) => (self.star()?, options),
            SelectItem::QualifiedWildcard(kind, options) => match kind {
                SelectItemQualifiedWildcardKind::ObjectName(name) => {
                    (self.qualified_star(name)?, options)
                }
                SelectItemQualifiedWildcardKind::Expr(expr) => {
                    (Relation::within(&self.value(expr)?, &self.budget)?, options)
                }
            },
        };
        output.extend(&self.adjusted(all, options)?, &self.budget)
    }

    /// The clauses that filter, group and sort.
    fn clauses(&mut self, select: &Select, order: &[&Expr], output: &Relation) -> Traced<()> {
        self.filter_by(select.prewhere.iter().chain(&select.selection))?;
        for clause in &select.connect_by {
            match clause {
                ConnectByKind::ConnectBy { relationships, .. } => self.filter_by(relationships)?,
                ConnectByKind::StartWith { condition, .. } => self.filter_by([&**condition])?,
            }
        }
        self.scope.alias_use = match self.system {
            System::BigQuery => AliasUse::BeforeColumns,
            _ => AliasUse::AfterColumns,
        };
        if let GroupByExpr::Expressions(keys, _) = &select.group_by {
            self.filter_by_keys(keys, output)?;
        }
        self.filter_by(select.having.iter().chain(&select.qualify))?;
        self.scope.alias_use = AliasUse::BeforeColumns;
        let selected = output.columns.iter().filter(|it| !it.name.is_empty()).cloned();
        self.scope.aliases = Relation::of(selected.collect());
        if let Some(Distinct::On(keys)) = &select.distinct {
            self.filter_by_keys(keys, output)?;
        }
        let sorts = select.sort_by.iter().map(|key| &key.expr);
        let spread = select.cluster_by.iter().chain(&select.distribute_by);
        self.filter_by_keys(order.iter().copied().chain(sorts).chain(spread), output)
    }

    /// Keys of GROUP BY or ORDER BY, where a number is the position of a column of `output`.
    pub(super) fn filter_by_keys<'e>(
        &mut self,
        keys: impl IntoIterator<Item = &'e Expr>,
        output: &Relation,
    ) -> Traced<()> {
        for key in keys {
            match position(key).filter(|_| output.is_listed()).and_then(|at| output.columns.get(at))
            {
                Some(column) => self.filter(&column.value)?,
                None => self.filter_by([key])?,
            }
        }
        Ok(())
    }
}

fn position(key: &Expr) -> Option<usize> {
    let Expr::Value(literal) = key else { return None };
    let Literal::Number(number, _) = &literal.value else { return None };
    number.parse::<usize>().ok()?.checked_sub(1)
}
