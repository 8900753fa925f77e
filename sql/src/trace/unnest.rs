//! The items of a FROM clause that make rows from values.

use sqlparser::ast::{Expr, FunctionArguments, Ident, LateralView, ObjectName, TableAlias};

use super::Tracer;
use super::function::expressions;
use super::scope::Source;
use crate::dialect::System;
use crate::limits::{Refusal, Traced};
use crate::relation::{Column, Name, Relation, Unlisted};
use crate::value::{Doubt, Value};

const FLATTEN_COLUMNS: [&str; 6] = ["SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS"];
/// The built-in functions whose every column is computed from their arguments.
const COMPUTING_PREFIXES: [&str; 8] =
    ["generate_", "json", "regexp_", "split_", "string_", "explode", "posexplode", "inline"];

fn each(names: impl IntoIterator<Item = Name>, value: &Value) -> Relation {
    Relation::of(names.into_iter().map(|name| Column { name, value: value.clone() }).collect())
}

impl Tracer<'_> {
    pub(super) fn unnest(
        &mut self,
        arrays: &[Value],
        alias: Option<&TableAlias>,
        ordinality: bool,
    ) -> Traced<()> {
        let name = alias.map(|alias| self.system.name(&alias.name));
        let aliases = self.column_aliases(alias).len().saturating_sub(usize::from(ordinality));
        let mut columns = match arrays {
            [array] if self.system == System::BigQuery => {
                return self.add_elements(array.clone(), name.unwrap_or_default());
            }
            [array] if !array.fields().is_empty() && aliases != 1 => array.spread(&self.budget)?,
            [array] if aliases > 1 => {
                return self.add_computed(array.flat(&self.budget)?, alias);
            }
            _ => {
                let name = name.unwrap_or_else(|| Name::new("unnest"));
                arrays.iter().map(|it| Column { name: name.clone(), value: it.clone() }).collect()
            }
        };
        if ordinality {
            let value = Value::derived(arrays, &self.budget)?;
            columns.push(Column { name: Name::new("ordinality"), value });
        }
        self.add_aliased(Relation::of(columns), alias)
    }

    /// An array's elements under `name`. If they are structs, their fields are columns too.
    pub(super) fn add_elements(&mut self, array: Value, name: Name) -> Traced<()> {
        let relation = if array.is_opaque() || !array.fields().is_empty() {
            Relation::within(&array, &self.budget)?
        } else {
            each([name.clone()], &array)
        };
        self.add_source(Source { name: vec![name], relation, element: Some(array) })
    }

    pub(super) fn offset(&mut self, arrays: &[Value], alias: Option<&Ident>) -> Traced<()> {
        let name = alias.map_or_else(|| Name::new("offset"), |alias| self.system.name(alias));
        self.add_aliased(each([name], &Value::derived(arrays, &self.budget)?), None)
    }

    pub(super) fn table_function(
        &mut self,
        name: &ObjectName,
        args: &[&Expr],
        alias: Option<&TableAlias>,
    ) -> Traced<()> {
        let function = self.last_name(name).text().to_ascii_lowercase();
        let values = self.values(args.iter().copied())?;
        let all = Value::derived(&values, &self.budget)?;
        match function.as_str() {
            "unnest" => self.unnest(&values, alias, false),
            "flatten" => self.add_aliased(each(FLATTEN_COLUMNS.map(Name::new), &all), alias),
            _ if COMPUTING_PREFIXES.iter().any(|prefix| function.starts_with(prefix)) => {
                self.add_computed(all, alias)
            }
            _ => self.add_computed(all.doubted(Doubt::Construct, &self.budget)?, alias),
        }
    }

    /// An item whose every column has this value.
    pub(super) fn add_computed(&mut self, value: Value, alias: Option<&TableAlias>) -> Traced<()> {
        let relation = match self.column_aliases(alias) {
            names if names.is_empty() => Relation::unknown(Unlisted::Each(value)),
            names => each(names, &value),
        };
        self.add_aliased(relation, alias)
    }

    pub(super) fn lateral_view(&mut self, view: &LateralView) -> Traced<()> {
        let Expr::Function(call) = &view.lateral_view else { return Err(Refusal::Unsupported) };
        let FunctionArguments::List(list) = &call.args else { return Err(Refusal::Unsupported) };
        let function = self.last_name(&call.name).text().to_ascii_lowercase();
        let values = self.values(expressions(&list.args))?;
        let all = Value::derived(&values, &self.budget)?;
        let names = self.names(&view.lateral_col_alias);
        let relation = match (function.trim_end_matches("_outer"), &values[..], &names[..]) {
            ("explode", [array], [_]) => each(names, array),
            ("posexplode", [array], [position, element]) => Relation::of(vec![
                Column { name: position.clone(), value: all },
                Column { name: element.clone(), value: array.clone() },
            ]),
            ("inline", [array], _) => {
                Relation::within(array, &self.budget)?.renamed(names, &self.budget)?
            }
            (_, _, []) => Relation::unknown(Unlisted::Each(all)),
            _ => each(names, &all),
        };
        self.add_source(Source {
            name: self.path(&view.lateral_view_name),
            relation,
            element: None,
        })
    }
}
