//! The columns of a table, a query or a join.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use crate::limits::{Budget, MAX_NAME_BYTES, Traced};
use crate::value::{Doubt, Origin, Value};

/// Empty for an expression that has none.
#[derive(Clone, Default)]
pub struct Name {
    text: Rc<str>,
    /// The same in any case, so that finding a column compares only numbers.
    key: u64,
}

impl Name {
    pub fn new(text: &str) -> Self {
        if text.len() > MAX_NAME_BYTES {
            return Self::default();
        }
        let mut hasher = DefaultHasher::new();
        text.to_lowercase().hash(&mut hasher);
        Self { text: text.into(), key: hasher.finish() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Ignoring case.
    pub fn is(&self, other: &Self) -> bool {
        self.key == other.key && !self.is_empty()
    }
}

#[derive(Clone)]
pub struct Column {
    pub name: Name,
    pub value: Value,
}

/// The columns called exactly `name`, or failing that in any case.
pub fn named<'c>(columns: &'c [Column], name: &Name, budget: &Budget) -> Traced<Vec<&'c Column>> {
    let mut found: Vec<_> = columns.iter().filter(|column| column.name.is(name)).collect();
    budget.scan(columns.len())?;
    budget.spend(found.len())?;
    if found.len() > 1 && found.iter().any(|column| column.name.text == name.text) {
        found.retain(|column| column.name.text == name.text);
    }
    Ok(found)
}

/// Columns whose names and number are not known.
#[derive(Clone)]
pub enum Unlisted {
    /// Those of an input without a schema.
    Of(usize),
    /// Each of them has this value.
    Each(Value),
}

impl Unlisted {
    pub fn column(&self, name: &Name) -> Value {
        match self {
            Self::Of(input) if name.is_empty() => {
                Value::opaque(vec![Origin::Doubt(*input, Doubt::Unnamed)])
            }
            Self::Of(input) => Value::opaque(vec![Origin::Column(*input, name.text.clone())]),
            Self::Each(value) => value.clone(),
        }
    }

    /// What listing them gives.
    pub fn all(&self, budget: &Budget) -> Traced<Value> {
        match self {
            Self::Of(input) => Ok(Value::opaque(vec![Origin::Doubt(*input, Doubt::Star)])),
            Self::Each(value) => value.doubted(Doubt::Construct, budget),
        }
    }
}

#[derive(Clone, Default)]
pub struct Relation {
    pub columns: Vec<Column>,
    /// With any of these, the positions of `columns` are not known either.
    pub unlisted: Vec<Unlisted>,
}

impl Relation {
    pub fn of(columns: Vec<Column>) -> Self {
        Self { columns, unlisted: Vec::new() }
    }

    pub fn unknown(unlisted: Unlisted) -> Self {
        Self { columns: Vec::new(), unlisted: vec![unlisted] }
    }

    /// The fields of a struct.
    pub fn within(value: &Value, budget: &Budget) -> Traced<Self> {
        if value.fields().is_empty() {
            return Ok(Self::unknown(Unlisted::Each(value.clone())));
        }
        Ok(Self::of(value.spread(budget)?))
    }

    pub fn is_listed(&self) -> bool {
        self.unlisted.is_empty()
    }

    pub fn names(&self) -> Vec<Name> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    pub fn extend(&mut self, other: &Self, budget: &Budget) -> Traced<()> {
        budget.spend(other.columns.len() + other.unlisted.len())?;
        self.columns.extend_from_slice(&other.columns);
        self.unlisted.extend_from_slice(&other.unlisted);
        Ok(())
    }

    pub fn copy(&self, budget: &Budget) -> Traced<Self> {
        let mut copy = Self::default();
        copy.extend(self, budget)?;
        Ok(copy)
    }

    /// The column that is known to have this name.
    pub fn listed(&self, name: &Name, budget: &Budget) -> Traced<Option<Value>> {
        let found = named(&self.columns, name, budget)?;
        one_of(found.into_iter().map(|column| column.value.clone()).collect(), budget)
    }

    /// Valid SQL names no column that two tables have, so a listed one rules out the unlisted.
    pub fn find(&self, name: &Name, budget: &Budget) -> Traced<Option<Value>> {
        match self.listed(name, budget)? {
            None => one_of(self.unlisted.iter().map(|part| part.column(name)).collect(), budget),
            found => Ok(found),
        }
    }

    /// A column that the SQL says is there.
    pub fn column(&self, name: &Name, budget: &Budget) -> Traced<Value> {
        self.find(name, budget)?.map_or_else(|| self.doubted(Doubt::MissingColumn, budget), Ok)
    }

    /// Something computed from all its columns.
    pub fn all(&self, budget: &Budget) -> Traced<Value> {
        let unlisted = self.unlisted.iter().map(|part| part.all(budget));
        let unlisted = unlisted.collect::<Traced<Vec<_>>>()?;
        Value::derived(self.columns.iter().map(|column| &column.value).chain(&unlisted), budget)
    }

    pub fn doubted(&self, doubt: Doubt, budget: &Budget) -> Traced<Value> {
        self.all(budget)?.doubted(doubt, budget)
    }

    /// A whole row, as a struct.
    pub fn row(&self, budget: &Budget) -> Traced<Value> {
        if self.is_listed() {
            return Value::record(self.columns.clone(), budget);
        }
        // A field of it could be any column.
        self.doubted(Doubt::Star, budget)
    }

    /// Its values in order, where the SQL needs exactly `count`.
    pub fn positions(&self, count: usize, budget: &Budget) -> Traced<Vec<Value>> {
        budget.spend(count)?;
        if self.is_listed() && self.columns.len() == count {
            return Ok(self.columns.iter().map(|column| column.value.clone()).collect());
        }
        Ok(vec![self.doubted(Doubt::Position, budget)?; count])
    }

    /// Its columns under exactly these names.
    pub fn placed(&self, names: Vec<Name>, budget: &Budget) -> Traced<Self> {
        if names.is_empty() {
            return Ok(Self::unknown(Unlisted::Each(self.doubted(Doubt::Position, budget)?)));
        }
        let values = self.positions(names.len(), budget)?;
        Ok(Self::of(
            names.into_iter().zip(values).map(|(name, value)| Column { name, value }).collect(),
        ))
    }

    /// With new names for its first columns.
    pub fn renamed(mut self, names: Vec<Name>, budget: &Budget) -> Traced<Self> {
        if names.is_empty() {
            return Ok(self);
        }
        if !self.is_listed() {
            let mut renamed = self.placed(names, budget)?;
            renamed.unlisted.push(Unlisted::Each(self.doubted(Doubt::Position, budget)?));
            return Ok(renamed);
        }
        self.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        Ok(self)
    }

    /// It grows as long as a recursive query finds new origins.
    pub fn size(&self) -> usize {
        let each = self.unlisted.iter().filter_map(|part| match part {
            Unlisted::Each(value) => Some(value),
            Unlisted::Of(_) => None,
        });
        let values = self.columns.iter().map(|column| &column.value).chain(each);
        values.fold(0, |size, value| size.saturating_add(value.size()))
    }
}

/// The only place that a name can come from, or a doubt on all that it could.
pub fn one_of(mut places: Vec<Value>, budget: &Budget) -> Traced<Option<Value>> {
    if places.len() > 1 {
        return Value::derived(&places, budget)?.doubted(Doubt::AmbiguousColumn, budget).map(Some);
    }
    Ok(places.pop())
}
