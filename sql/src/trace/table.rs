//! What the name of a table refers to: a CTE, a temporary table, an input or something unseen.

use sqlparser::ast::ObjectName;

use super::{Rows, Tracer};
use crate::limits::Traced;
use crate::names::{best_matches, means};
use crate::relation::{Column, Name, Relation, Unlisted, named};
use crate::value::{Doubt, Origin, Value};

pub fn segments(name: &ObjectName) -> Vec<String> {
    name.0.iter().filter_map(|part| Some(part.as_ident()?.value.clone())).collect()
}

/// A table that is no input: it may have any column, and none gives a link.
pub fn unseen() -> Relation {
    Relation::unknown(Unlisted::Each(Value::opaque(Vec::new())))
}

impl Tracer<'_> {
    pub(super) fn table(&mut self, name: &ObjectName) -> Traced<Relation> {
        self.budget.scan(self.ctes.len() + self.temporary.len())?;
        let cte = match self.path(name).as_slice() {
            [only] => self.ctes.iter().rev().find(|(cte, _)| cte.is(only)),
            _ => None,
        };
        let temporary = self.temporary_position(name).and_then(|at| self.temporary.get(at));
        if let Some((_, rows)) = cte.or(temporary) {
            rows.filters.gather(&mut self.filters, &self.budget)?;
            return rows.relation.copy(&self.budget);
        }
        let written = segments(name);
        if is_session_table(&written) {
            return Ok(unseen());
        }
        self.budget.spend(
            self.inputs.len() / 4 + written.iter().map(|it| 1 + it.len() / 8).sum::<usize>(),
        )?;
        let relation = match best_matches(&written, self.inputs).as_slice() {
            [] if means(&written, self.target) => self.target_relation()?,
            [] => unseen(),
            [input] => self.input(*input)?,
            several => self.ambiguous(several)?,
        };
        self.tables.reads.push(written);
        Ok(relation)
    }

    pub(super) fn temporary_position(&self, name: &ObjectName) -> Option<usize> {
        let is_local = name.0.len() == 1 || is_session_table(&segments(name));
        let last = self.last_name(name);
        self.temporary.iter().rposition(|(table, _)| is_local && table.is(&last))
    }

    /// The target's own columns, which resolve names but give no link.
    pub(super) fn target_relation(&self) -> Traced<Relation> {
        self.budget.spend(self.target_columns.len())?;
        Ok(if self.target_columns.is_empty() {
            unseen()
        } else {
            Relation::of(self.target_columns.clone())
        })
    }

    fn input(&mut self, input: usize) -> Traced<Relation> {
        self.filters.push(Origin::Rows(input));
        let schema = self.schemas.entry(input).or_insert_with(|| match self.inputs.get(input) {
            Some(table) if !table.fields.is_empty() => {
                Relation::of(Value::columns(Some(input), &table.fields))
            }
            _ => Relation::unknown(Unlisted::Of(input)),
        });
        schema.copy(&self.budget)
    }

    fn ambiguous(&mut self, inputs: &[usize]) -> Traced<Relation> {
        let doubts = inputs.iter().map(|input| Origin::Doubt(*input, Doubt::AmbiguousTable));
        let doubts = Value::opaque(doubts.collect());
        self.filter(&doubts)?;
        Ok(Relation::unknown(Unlisted::Each(doubts)))
    }

    /// If the inlined `model` is an input, links end at its columns.
    pub(super) fn ephemeral(&mut self, model: &str, inlined: Rows) -> Traced<Rows> {
        self.budget.spend(self.inputs.len() / 4)?;
        match best_matches(&[model.to_owned()], self.inputs).as_slice() {
            [] => Ok(inlined),
            [input] => self.rows(|tracer| {
                let schema = tracer.input(*input)?;
                let column =
                    |name: Name| match named(&schema.columns, &name, &tracer.budget)?.as_slice() {
                        [known] => Ok((*known).clone()),
                        _ => Ok(Column { value: Unlisted::Of(*input).column(&name), name }),
                    };
                let columns =
                    inlined.relation.names().into_iter().map(column).collect::<Traced<_>>()?;
                let unlisted = (!inlined.relation.is_listed()).then_some(Unlisted::Of(*input));
                Ok(Relation { columns, unlisted: unlisted.into_iter().collect() })
            }),
            several => self.rows(|tracer| tracer.ambiguous(several)),
        }
    }
}

/// Whether its name alone makes a table temporary.
pub fn is_session_table(name: &[String]) -> bool {
    match name {
        [table] => table.starts_with('#'),
        [schema, _] => ["_session", "pg_temp"].iter().any(|it| it.eq_ignore_ascii_case(schema)),
        _ => false,
    }
}
