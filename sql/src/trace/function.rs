//! The value of a call.

use std::ops::Range;

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause, FunctionArguments, Ident,
    NamedWindowDefinition, NamedWindowExpr, WindowSpec, WindowType,
};

use super::Tracer;
use super::date_parts::unit_position;
use super::expression::output_name;
use crate::limits::Traced;
use crate::relation::Name;
use crate::value::{Doubt, Value};

/// The arguments that a function hands on as they are, so that their fields stay apart.
fn kept_arguments(function: &str) -> Range<usize> {
    match function {
        "coalesce" | "ifnull" | "nvl" | "array_concat" | "array" => 0..usize::MAX,
        "if" | "iff" | "iif" => 1..3,
        "any_value" | "array_agg" | "array_concat_agg" | "array_reverse" | "collect_list"
        | "collect_set" | "explode" | "explode_outer" | "unnest" | "first" | "last" | "filter"
        | "first_value" | "last_value" | "nth_value" | "lag" | "lead" | "max_by" | "min_by" => 0..1,
        _ => 0..0,
    }
}

fn argument(arg: &FunctionArg) -> &FunctionArgExpr {
    let (FunctionArg::Named { arg, .. }
    | FunctionArg::ExprNamed { arg, .. }
    | FunctionArg::Unnamed(arg)) = arg;
    arg
}

pub fn expressions(args: &[FunctionArg]) -> Vec<&Expr> {
    let expression = |arg| match argument(arg) {
        FunctionArgExpr::Expr(expr) => Some(expr),
        _ => None,
    };
    args.iter().filter_map(expression).collect()
}

impl Tracer<'_> {
    pub(super) fn function(&mut self, call: &Function) -> Traced<Value> {
        let name = self.last_name(&call.name).text().to_ascii_lowercase();
        let mut modifiers: Vec<_> = call.within_group.iter().map(|order| &order.expr).collect();
        modifiers.extend(call.filter.as_deref());
        let mut values = Vec::new();
        match &call.args {
            FunctionArguments::None => {}
            FunctionArguments::Subquery(query) => values.push(self.scalar(query)?),
            FunctionArguments::List(list) => {
                values = self.arguments(&name, &list.args)?;
                for clause in &list.clauses {
                    match clause {
                        FunctionArgumentClause::Where(expr) => modifiers.push(expr),
                        FunctionArgumentClause::Having(bound) => modifiers.push(&bound.1),
                        FunctionArgumentClause::OrderBy(orders) => {
                            modifiers.extend(orders.iter().map(|order| &order.expr));
                        }
                        _ => {}
                    }
                }
            }
        }
        values.push(self.derived(modifiers)?);
        match &call.over {
            Some(WindowType::WindowSpec(spec)) => values.push(self.window(spec)?),
            Some(WindowType::NamedWindow(name)) => values.push(self.named_window(name)?),
            None => {}
        }
        // A function of the user's own may return anything.
        if call.name.0.len() > 1 {
            let mut origins = Vec::new();
            values.iter().try_for_each(|value| value.gather(&mut origins, &self.budget))?;
            return Ok(Value::opaque(origins));
        }
        Value::either(&values, &self.budget)
    }

    /// What each argument adds to the result.
    fn arguments(&mut self, function: &str, args: &[FunctionArg]) -> Traced<Vec<Value>> {
        let (exprs, system) = (expressions(args), self.system);
        match function {
            "struct" if exprs.len() == args.len() => {
                let fields = exprs.into_iter().map(|expr| (Some(output_name(system, expr)), expr));
                return Ok(vec![self.record(fields)?]);
            }
            "named_struct" => {
                let pairs = exprs.as_chunks().0.iter();
                return Ok(vec![self.record(pairs.map(|[key, value]| (text(key), *value)))?]);
            }
            _ => {}
        }
        let (unit, kept) = (unit_position(system, function, &exprs), kept_arguments(function));
        let plain = exprs.iter().enumerate().filter(|(at, _)| Some(*at) != unit);
        let (lambdas, plain): (Vec<_>, Vec<_>) =
            plain.partition(|(_, expr)| matches!(expr, Expr::Lambda(_)));
        let given = self.values(plain.iter().map(|(_, expr)| **expr))?;
        let mut values = Vec::new();
        for (_, expr) in &lambdas {
            if let Expr::Lambda(lambda) = expr {
                let element = Value::either(&given, &self.budget)?;
                let result = self.lambda(lambda, &element)?;
                if matches!(function, "transform" | "list_transform" | "array_transform") {
                    return Ok(vec![result]);
                }
                values.push(result.flat(&self.budget)?);
            }
        }
        for ((at, _), value) in plain.iter().zip(given) {
            let is_kept = kept.contains(at) || value.fields().is_empty();
            values.push(if is_kept { value } else { value.flat(&self.budget)? });
        }
        for arg in args.iter().filter(|_| !matches!(function, "count" | "count_big")) {
            let relation = match argument(arg) {
                FunctionArgExpr::Expr(_) => continue,
                FunctionArgExpr::QualifiedWildcard(name) => self.qualified_star(name)?,
                FunctionArgExpr::Wildcard => self.star()?,
                FunctionArgExpr::WildcardWithOptions(options) => {
                    self.star().and_then(|all| self.adjusted(all, options))?
                }
            };
            values.push(relation.all(&self.budget)?);
        }
        Ok(values)
    }

    pub(super) fn define_windows(&mut self, windows: &[NamedWindowDefinition]) -> Traced<()> {
        for NamedWindowDefinition(name, window) in windows {
            let value = match window {
                NamedWindowExpr::NamedWindow(other) => self.named_window(other)?,
                NamedWindowExpr::WindowSpec(spec) => self.window(spec)?,
            };
            self.scope.windows.push((self.system.name(name), value));
        }
        Ok(())
    }

    fn window(&mut self, spec: &WindowSpec) -> Traced<Value> {
        let orders = spec.order_by.iter().map(|order| &order.expr);
        let own = self.derived(spec.partition_by.iter().chain(orders))?;
        let base = spec.window_name.as_ref().map(|name| self.named_window(name)).transpose()?;
        Value::derived(base.iter().chain([&own]), &self.budget)
    }

    fn named_window(&self, name: &Ident) -> Traced<Value> {
        self.budget.scan(self.scope.windows.len())?;
        let name = self.system.name(name);
        match self.scope.windows.iter().find(|(window, _)| window.is(&name)) {
            Some((_, value)) => Ok(value.clone()),
            None => self.scope.joined.doubted(Doubt::Construct, &self.budget),
        }
    }
}

/// A string literal, as a name.
pub fn text(expr: &Expr) -> Option<Name> {
    let Expr::Value(literal) = expr else { return None };
    literal.value.clone().into_string().map(|text| Name::new(&text))
}
