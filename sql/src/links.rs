//! Turns what was written to the target into links and reasons.

use std::collections::BTreeSet;

use crate::limits::{Budget, Traced};
use crate::relation::{Column, Relation, named};
use crate::value::{Doubt, Origin, Value, dotted};
use crate::{Columns, Link};

/// The one reason that another statement on the same table can lift.
pub const NEVER_READ: &str = "The SQL never reads this table.";

fn reason(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::AmbiguousTable => "A name in the SQL fits this table and another.",
        Doubt::Star => "The SQL takes all columns of a table whose schema is not known.",
        Doubt::AmbiguousColumn => "A column in the SQL could come from more than one place.",
        Doubt::MissingColumn => "The SQL names a column that is not in the known schemas.",
        Doubt::Position => "Columns are matched by position, and their order is not known.",
        Doubt::Unnamed => "The SQL gives a column no name.",
        Doubt::Construct => "Some columns pass through a construct that is not traced.",
    }
}

pub struct Linker<'a> {
    budget: &'a Budget,
    /// The target's columns.
    schema: &'a [Column],
    links: BTreeSet<Link>,
    fed: BTreeSet<Origin>,
    /// What was read without feeding a column.
    others: Vec<Origin>,
}

impl<'a> Linker<'a> {
    pub fn new(schema: &'a [Column], budget: &'a Budget) -> Self {
        Self { budget, schema, links: BTreeSet::new(), fed: BTreeSet::new(), others: Vec::new() }
    }

    pub fn add(&mut self, written: &Relation, filters: &Value) -> Traced<()> {
        filters.gather(&mut self.others, self.budget)?;
        for part in &written.unlisted {
            part.all(self.budget)?.gather(&mut self.others, self.budget)?;
        }
        let is_aligned = written.is_listed() && written.columns.len() == self.schema.len();
        for (at, column) in written.columns.iter().enumerate() {
            self.budget.spend(column.value.size())?;
            let known = match named(self.schema, &column.name, self.budget)?.as_slice() {
                [known] => Some(*known),
                // The system made a name up for it.
                _ if column.name.is_empty() && is_aligned => self.schema.get(at),
                _ => None,
            };
            match known {
                Some(known) => {
                    self.link(&column.value, None, known.name.text(), Some(known.value.fields()))?;
                }
                None if column.name.is_empty() => {
                    let doubted = column.value.doubted(Doubt::Unnamed, self.budget)?;
                    doubted.gather(&mut self.others, self.budget)?;
                }
                None => self.link(&column.value, None, column.name.text(), None)?,
            }
        }
        Ok(())
    }

    /// A field that the target's `schema` lacks counts as part of its parent.
    fn link(
        &mut self,
        value: &Value,
        parent: Option<&Value>,
        to: &str,
        schema: Option<&[Column]>,
    ) -> Traced<()> {
        for origin in value.origins_within(parent) {
            if let Origin::Column(input, from) = origin {
                self.budget.spend(8 + (from.len() + to.len()) / 16)?;
                let (from, to) = (from.to_string(), Some(to.to_owned()));
                self.links.insert(Link { input: *input, from, to });
                self.fed.insert(origin.clone());
            } else {
                self.others.push(origin.clone());
            }
        }
        for field in value.fields() {
            let known = schema.map(|schema| named(schema, &field.name, self.budget)).transpose()?;
            let (to, schema) = match known.as_deref() {
                Some([known]) => (dotted(to, known.name.text()), Some(known.value.fields())),
                None if !field.name.is_empty() => (dotted(to, field.name.text()), None),
                _ => (to.to_owned(), Some(&[][..])),
            };
            self.link(&field.value, Some(value), &to, schema)?;
        }
        Ok(())
    }

    pub fn finish(mut self, inputs: usize) -> Columns {
        self.others.sort();
        self.others.dedup();
        let read: BTreeSet<_> = self.others.iter().chain(&self.fed).map(Origin::input).collect();
        let unread = (0..inputs).filter(|input| !read.contains(input));
        let mut unresolved: Vec<_> = unread.map(|input| (input, NEVER_READ.to_owned())).collect();
        for origin in &self.others {
            match origin {
                Origin::Column(input, from) if !self.fed.contains(origin) => {
                    self.links.insert(Link { input: *input, from: from.to_string(), to: None });
                }
                Origin::Doubt(input, doubt) => unresolved.push((*input, reason(*doubt).to_owned())),
                _ => {}
            }
        }
        unresolved.sort_by_key(|(input, _)| *input);
        unresolved.dedup_by_key(|(input, _)| *input);
        Columns { links: self.links.into_iter().collect(), unresolved }
    }
}
