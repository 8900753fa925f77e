//! The value of an expression.

use sqlparser::ast::{
    AccessExpr, CaseWhen, Expr, InTarget, LambdaFunction, Query, StructField, Subscript,
    ValueTableMode,
};

use super::Tracer;
use super::operands::push_operands;
use crate::dialect::System;
use crate::limits::{Refusal, Traced};
use crate::relation::{Column, Name};
use crate::value::Value;

impl Tracer<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Traced<Value> {
        self.budget.spend(1)?;
        match expr {
            Expr::Identifier(ident) => self.resolve(&[self.system.name(ident)]),
            Expr::CompoundIdentifier(idents) => self.resolve(&self.names(idents)),
            Expr::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            Expr::Nested(inner) => self.value(inner),
            Expr::Function(function) => self.function(function),
            Expr::Subquery(query) => self.scalar(query),
            Expr::Exists { subquery, .. } => self.query(subquery).map(|_| Value::default()),
            Expr::Case { operand, conditions, else_result, .. } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            Expr::Array(array) => self.either(&array.elem, []),
            Expr::Tuple(values) => self.record(values.iter().map(|value| (None, value))),
            Expr::Struct { values, fields } => {
                let declared =
                    |at| fields.get(at).and_then(|it: &StructField| it.field_name.as_ref());
                let system = self.system;
                let name = |at, value| {
                    declared(at).map_or_else(|| output_name(system, value), |it| system.name(it))
                };
                self.record(
                    values.iter().enumerate().map(|(at, value)| (Some(name(at, value)), value)),
                )
            }
            Expr::Dictionary(fields) => {
                let system = self.system;
                self.record(fields.iter().map(|it| (Some(system.name(&it.key)), &*it.value)))
            }
            Expr::Named { expr, .. } => self.value(expr),
            Expr::Lambda(lambda) => self.lambda(lambda, &Value::default()),
            Expr::QualifiedWildcard(name, _) => self.qualified_star(name)?.all(&self.budget),
            Expr::MatchAgainst { columns, .. } => {
                let values = columns.iter().map(|column| self.resolve(&self.path(column)));
                Value::derived(&values.collect::<Traced<Vec<_>>>()?, &self.budget)
            }
            Expr::In { target: InTarget::Subquery(_), .. } => self.derived([expr]),
            _ if push_operands(expr, &mut Vec::new()) => self.derived([expr]),
            _ => Err(Refusal::Unsupported),
        }
    }

    /// Something computed from `exprs`. Operators chain deeply, so they are walked in a loop.
    pub(super) fn derived<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Traced<Value> {
        let mut pending: Vec<_> = exprs.into_iter().collect();
        pending.reverse();
        let mut origins = Vec::new();
        while let Some(expr) = pending.pop() {
            self.budget.spend(1)?;
            if let Expr::In { expr, target: InTarget::Subquery(query), .. } = expr {
                pending.push(expr);
                self.query(query)?.all(&self.budget)?.gather(&mut origins, &self.budget)?;
            } else if !push_operands(expr, &mut pending) {
                self.value(expr)?.gather(&mut origins, &self.budget)?;
            }
        }
        Ok(Value::using(origins))
    }

    pub(super) fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Traced<Vec<Value>> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    /// One of `results`, as `conditions` decide.
    fn either<'e>(
        &mut self,
        results: impl IntoIterator<Item = &'e Expr>,
        conditions: impl IntoIterator<Item = &'e Expr>,
    ) -> Traced<Value> {
        let mut values = self.values(results)?;
        values.push(self.derived(conditions)?);
        Value::either(&values, &self.budget)
    }

    fn case(
        &mut self,
        operand: Option<&Expr>,
        arms: &[CaseWhen],
        other: Option<&Expr>,
    ) -> Traced<Value> {
        let results = arms.iter().map(|arm| &arm.result).chain(other);
        self.either(results, arms.iter().map(|arm| &arm.condition).chain(operand))
    }

    pub(super) fn record<'e>(
        &mut self,
        fields: impl Iterator<Item = (Option<Name>, &'e Expr)>,
    ) -> Traced<Value> {
        let column = |(name, expr): (Option<Name>, _)| {
            Ok(Column { name: name.unwrap_or_default(), value: self.value(expr)? })
        };
        let fields = fields.map(column).collect::<Traced<_>>()?;
        Value::record(fields, &self.budget)
    }

    pub(super) fn scalar(&mut self, query: &Query) -> Traced<Value> {
        let relation = self.query(query)?;
        match relation.columns.as_slice() {
            [only] if relation.is_listed() && !selects_struct(query) => Ok(only.value.clone()),
            _ => relation.row(&self.budget),
        }
    }

    /// The body's value, where each parameter stands for `element`.
    pub(super) fn lambda(&mut self, lambda: &LambdaFunction, element: &Value) -> Traced<Value> {
        let names = self.names(lambda.params.iter().map(|parameter| &parameter.name));
        self.nested(|tracer| {
            let parameters = names.into_iter().map(|name| Column { name, value: element.clone() });
            tracer.scope.joined.columns.extend(parameters);
            tracer.value(&lambda.body)
        })
    }

    /// `a.b[i].c` and the like.
    fn access(&mut self, root: &Expr, chain: &[AccessExpr]) -> Traced<Value> {
        let dotted = chain.iter().map_while(|step| match step {
            AccessExpr::Dot(Expr::Identifier(ident)) => Some(ident),
            _ => None,
        });
        let (mut value, taken) = match root {
            Expr::Identifier(first) => {
                let path = self.names(std::iter::once(first).chain(dotted));
                (self.resolve(&path)?, path.len() - 1)
            }
            _ => (self.value(root)?, 0),
        };
        for step in chain.iter().skip(taken) {
            let index = match step {
                AccessExpr::Dot(Expr::Identifier(field)) => {
                    value = value.field(&self.system.name(field), &self.budget)?;
                    continue;
                }
                // A method, whose result has another shape.
                AccessExpr::Dot(call) => {
                    value = value.flat(&self.budget)?;
                    self.derived([call])?
                }
                AccessExpr::Subscript(Subscript::Index { index }) => self.derived([index])?,
                AccessExpr::Subscript(Subscript::Slice { lower_bound, upper_bound, stride }) => {
                    self.derived(lower_bound.iter().chain(upper_bound).chain(stride))?
                }
            };
            value = Value::either(&[value, index], &self.budget)?;
        }
        Ok(value)
    }
}

fn selects_struct(query: &Query) -> bool {
    let mode = query.body.as_select().and_then(|select| select.value_table_mode);
    matches!(mode, Some(ValueTableMode::AsStruct | ValueTableMode::DistinctAsStruct))
}

/// The name that an expression has without an alias.
pub fn output_name(system: System, expr: &Expr) -> Name {
    let is_postgres = matches!(system, System::Postgres | System::Redshift);
    let mut expr = expr;
    let ident = loop {
        match expr {
            Expr::Nested(inner) => expr = inner,
            Expr::Cast { expr: inner, .. } if is_postgres => expr = inner,
            Expr::Identifier(ident) | Expr::Named { name: ident, .. } => break Some(ident),
            Expr::CompoundIdentifier(idents) => break idents.last(),
            Expr::CompoundFieldAccess { access_chain, .. } => match access_chain.last() {
                Some(AccessExpr::Dot(last)) => expr = last,
                _ => break None,
            },
            Expr::Function(call) if is_postgres => {
                break call.name.0.last().and_then(|it| it.as_ident());
            }
            _ => break None,
        }
    };
    ident.map(|ident| system.name(ident)).unwrap_or_default()
}
