//! The rows of several relations, one after another.

use crate::limits::{Budget, Traced};
use crate::relation::{Column, Name, Relation, Unlisted};
use crate::value::{Doubt, Value};

/// Values are merged once at the end, which keeps a long union linear.
pub struct Merged {
    columns: Vec<(Name, Vec<Value>)>,
    unlisted: Vec<Unlisted>,
}

impl From<Relation> for Merged {
    fn from(first: Relation) -> Self {
        let columns = first.columns.into_iter().map(|column| (column.name, vec![column.value]));
        Self { columns: columns.collect(), unlisted: first.unlisted }
    }
}

impl Merged {
    pub fn add_by_position(&mut self, next: &Relation, budget: &Budget) -> Traced<()> {
        if self.unlisted.is_empty() {
            let values = next.positions(self.columns.len(), budget)?;
            self.columns.iter_mut().zip(values).for_each(|((_, all), value)| all.push(value));
            return Ok(());
        }
        let misplaced = next.doubted(Doubt::Position, budget)?;
        budget.spend(self.columns.len())?;
        self.columns.iter_mut().for_each(|(_, all)| all.push(misplaced.clone()));
        self.blur(misplaced, budget)
    }

    pub fn add_by_name(&mut self, next: &Relation, budget: &Budget) -> Traced<()> {
        let unlisted = Relation { columns: Vec::new(), unlisted: self.unlisted.clone() };
        for (name, all) in &mut self.columns {
            all.extend(next.find(name, budget)?);
        }
        for column in &next.columns {
            budget.scan(self.columns.len())?;
            if !self.columns.iter().any(|(name, _)| name.is(&column.name)) {
                let mut all = vec![column.value.clone()];
                all.extend(unlisted.find(&column.name, budget)?);
                self.columns.push((column.name.clone(), all));
            }
        }
        next.unlisted.iter().try_for_each(|part| self.blur(part.all(budget)?, budget))
    }

    /// The unlisted columns now come from more than one relation.
    fn blur(&mut self, other: Value, budget: &Budget) -> Traced<()> {
        let own = Relation { columns: Vec::new(), unlisted: std::mem::take(&mut self.unlisted) };
        self.unlisted.push(Unlisted::Each(Value::either(&[own.all(budget)?, other], budget)?));
        Ok(())
    }

    pub fn finish(self, budget: &Budget) -> Traced<Relation> {
        let column =
            |(name, all): (_, Vec<_>)| Ok(Column { name, value: Value::either(&all, budget)? });
        let columns = self.columns.into_iter().map(column).collect::<Traced<_>>()?;
        Ok(Relation { columns, unlisted: self.unlisted })
    }
}
