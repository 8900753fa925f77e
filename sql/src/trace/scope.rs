//! What a name in an expression refers to.

use super::Tracer;
use crate::dialect::System;
use crate::limits::Traced;
use crate::relation::{Name, Relation, Unlisted, one_of};
use crate::value::{Doubt, Value};

/// Words that read like columns, but that no table lists.
const PSEUDO_COLUMNS: &[&str] = &[
    "_file_name",
    "_partitiondate",
    "_partitiontime",
    "_table_suffix",
    "current_date",
    "current_datetime",
    "current_role",
    "current_schema",
    "current_user",
    "default",
    "rownum",
    "session_user",
    "sysdate",
];

/// One item of a FROM clause.
pub struct Source {
    /// Its alias, or the segments of its name.
    pub name: Vec<Name>,
    pub relation: Relation,
    /// What its name alone stands for, if it unnests an array.
    pub element: Option<Value>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum AliasUse {
    #[default]
    Never,
    AfterColumns,
    BeforeColumns,
}

#[derive(Default)]
pub struct Scope {
    pub sources: Vec<Source>,
    /// What `*` gives.
    pub joined: Relation,
    pub aliases: Relation,
    pub alias_use: AliasUse,
    pub windows: Vec<(Name, Value)>,
    /// The columns that expressions have named, which a pivot leaves out.
    pub mentioned: Vec<Name>,
}

impl Scope {
    fn source(&self, qualifier: &[Name]) -> Option<&Source> {
        let fits = |source: &&Source| {
            let mut pairs = source.name.iter().rev().zip(qualifier.iter().rev());
            !source.name.is_empty() && pairs.all(|(a, b)| a.is(b))
        };
        // `db.t.c` may qualify a table written as `t`, but `t.t.c` is a field of its column `t`.
        let is_long_enough = |source: &&Source| {
            source.name.len() >= qualifier.len()
                || !source.name.first().zip(qualifier.first()).is_some_and(|(a, b)| a.is(b))
        };
        self.sources.iter().filter(fits).find(is_long_enough)
    }
}

impl Tracer<'_> {
    /// Runs `trace` in a new scope within the current one.
    pub(super) fn nested<T>(&mut self, trace: impl FnOnce(&mut Self) -> Traced<T>) -> Traced<T> {
        self.outer.push(std::mem::take(&mut self.scope));
        let result = trace(self);
        self.scope = self.outer.pop().unwrap_or_default();
        result
    }

    fn scopes(&self) -> impl Iterator<Item = &Scope> {
        std::iter::once(&self.scope).chain(self.outer.iter().rev())
    }

    pub(super) fn source(&self, qualifier: &[Name]) -> Option<&Source> {
        self.scopes().find_map(|scope| scope.source(qualifier))
    }

    pub(super) fn add_source(&mut self, source: Source) -> Traced<()> {
        self.scope.joined.extend(&source.relation, &self.budget)?;
        self.scope.sources.push(source);
        Ok(())
    }

    /// The value of `column`, `table.column.field` and the like.
    pub(super) fn resolve(&mut self, path: &[Name]) -> Traced<Value> {
        self.scope.mentioned.extend(path.last().cloned());
        self.budget.scan(self.scopes().map(|scope| 4 * scope.sources.len()).sum())?;
        let (value, fields) = match (self.qualified(path)?, path) {
            (Some(found), _) => found,
            (None, [name, fields @ ..]) => (self.unqualified(name)?, fields),
            (None, []) => return Ok(Value::default()),
        };
        fields.iter().try_fold(value, |value, field| value.field(field, &self.budget))
    }

    /// The column, and the fields after it, if the path starts with a table's name.
    fn qualified<'p>(&self, path: &'p [Name]) -> Traced<Option<(Value, &'p [Name])>> {
        for scope in self.scopes() {
            for length in 1..path.len().min(5) {
                let (qualifier, rest) = path.split_at(length);
                if let Some(source) = scope.source(qualifier)
                    && let [column, fields @ ..] = rest
                {
                    let value = match &source.element {
                        Some(element) => element.field(column, &self.budget)?,
                        None => source.relation.column(column, &self.budget)?,
                    };
                    return Ok(Some((value, fields)));
                }
            }
            // A struct or a lambda's parameter hides the tables of the queries around it.
            if let [first, _, ..] = path
                && scope.joined.listed(first, &self.budget)?.is_some()
            {
                break;
            }
        }
        Ok(None)
    }

    fn unqualified(&self, name: &Name) -> Traced<Value> {
        let budget = &self.budget;
        // Tables of unknown schema on the way out could each have the column.
        let mut places = Vec::new();
        let mut certain = None;
        for scope in self.scopes() {
            certain = self.listed_in(scope, name)?;
            if certain.is_some() {
                break;
            }
            budget.spend(scope.joined.unlisted.len())?;
            places.extend(scope.joined.unlisted.iter().map(|part| part.column(name)));
            if scope.alias_use == AliasUse::AfterColumns {
                certain = scope.aliases.listed(name, budget)?;
            }
            if certain.is_some() {
                break;
            }
        }
        if certain.is_none() {
            certain = self.variables.listed(name, budget)?;
            let is_pseudo =
                PSEUDO_COLUMNS.iter().any(|word| word.eq_ignore_ascii_case(name.text()));
            if is_pseudo || name.text().starts_with('@') {
                return Ok(certain.unwrap_or_default());
            }
        }
        places.extend(certain);
        if let Some(value) = one_of(places, budget)? {
            return Ok(value);
        }
        let searched =
            self.scopes().map(|scope| scope.joined.doubted(Doubt::MissingColumn, budget));
        Value::derived(&searched.collect::<Traced<Vec<_>>>()?, budget)
    }

    fn listed_in(&self, scope: &Scope, name: &Name) -> Traced<Option<Value>> {
        if scope.alias_use == AliasUse::BeforeColumns
            && let Some(value) = scope.aliases.listed(name, &self.budget)?
        {
            return Ok(Some(value));
        }
        match scope.source(std::slice::from_ref(name)) {
            Some(Source { element: Some(element), .. }) => Ok(Some(element.clone())),
            // BigQuery alone prefers a table to a column of the same name.
            Some(source) if self.system == System::BigQuery => {
                source.relation.row(&self.budget).map(Some)
            }
            Some(source) if scope.joined.listed(name, &self.budget)?.is_none() => {
                // Of a table without a schema, it could be the row or a column.
                let is_table = !matches!(source.relation.unlisted[..], [Unlisted::Each(_)]);
                is_table.then(|| source.relation.row(&self.budget)).transpose()
            }
            _ => scope.joined.listed(name, &self.budget),
        }
    }
}
