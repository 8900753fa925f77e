//! Where the value of an expression comes from. An array counts as its elements.

use std::rc::Rc;

use crate::Field;
use crate::limits::{Budget, MAX_FIELD_DEPTH, Traced};
use crate::relation::{Column, Name, named};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// An input is read, whichever of its columns are.
    Rows(usize),
    Column(usize, Rc<str>),
    Doubt(usize, Doubt),
}

/// Why some columns of an input could not be followed. The first that applies is reported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    AmbiguousTable,
    Star,
    AmbiguousColumn,
    MissingColumn,
    Position,
    Unnamed,
    Construct,
}

impl Origin {
    pub fn input(&self) -> usize {
        let (Self::Rows(input) | Self::Column(input, _) | Self::Doubt(input, _)) = self;
        *input
    }

    fn parent(&self) -> Option<Self> {
        let Self::Column(input, path) = self else { return None };
        Some(Self::Column(*input, path.rsplit_once('.')?.0.into()))
    }
}

#[derive(Clone, Default)]
pub struct Value(Rc<Parts>);

#[derive(Default)]
struct Parts {
    /// What every part of it depends on. Sorted, as `copies` is.
    uses: Vec<Origin>,
    /// The structs of inputs that it is a copy of. Their fields are in `fields` too.
    copies: Vec<Origin>,
    fields: Vec<Column>,
    /// It may have fields that are not known.
    is_opaque: bool,
    /// The origins and fields within it, which is what walking it costs.
    size: usize,
    depth: usize,
}

impl Value {
    fn new(mut parts: Parts) -> Self {
        for origins in [&mut parts.uses, &mut parts.copies] {
            origins.sort();
            origins.dedup();
        }
        let inner = || parts.fields.iter().map(|field| &field.value.0);
        let own = 1 + parts.uses.len() + parts.copies.len();
        parts.size = inner().fold(own, |size, field| size.saturating_add(field.size));
        parts.depth = inner().map(|field| field.depth + 1).max().unwrap_or(0);
        Self(Rc::new(parts))
    }

    pub fn using(uses: Vec<Origin>) -> Self {
        Self::new(Parts { uses, ..Parts::default() })
    }

    pub fn opaque(uses: Vec<Origin>) -> Self {
        Self::new(Parts { uses, is_opaque: true, ..Parts::default() })
    }

    /// The columns of a known schema. Without an `input` they have a shape but no origin.
    pub fn columns(input: Option<usize>, fields: &[Field]) -> Vec<Column> {
        Self::columns_below(input, "", fields, 0)
    }

    fn columns_below(
        input: Option<usize>,
        at: &str,
        fields: &[Field],
        depth: usize,
    ) -> Vec<Column> {
        let column = |field: &Field| {
            let path = dotted(at, &field.name);
            let origins = Vec::from_iter(input.map(|input| Origin::Column(input, (*path).into())));
            let value = if field.fields.is_empty() || depth == MAX_FIELD_DEPTH {
                Self::using(origins)
            } else {
                let fields = Self::columns_below(input, &path, &field.fields, depth + 1);
                Self::new(Parts { copies: origins, fields, ..Parts::default() })
            };
            Column { name: Name::new(&field.name), value }
        };
        fields.iter().map(column).collect()
    }

    pub fn record(fields: Vec<Column>, budget: &Budget) -> Traced<Self> {
        budget.spend(fields.len())?;
        let record = Self::new(Parts { fields, ..Parts::default() });
        if record.0.depth > MAX_FIELD_DEPTH { record.flat(budget) } else { Ok(record) }
    }

    /// Whether both are the very same column, not merely alike.
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub fn size(&self) -> usize {
        self.0.size.max(1)
    }

    pub fn fields(&self) -> &[Column] {
        &self.0.fields
    }

    pub fn is_opaque(&self) -> bool {
        self.0.is_opaque && self.0.fields.is_empty()
    }

    /// Its own origins, less those that a copied struct around it stands for.
    pub fn origins_within(&self, parent: Option<&Self>) -> impl Iterator<Item = &Origin> {
        let copied = parent.map_or(&[][..], |parent| &parent.0.copies);
        let is_covered = move |origin: &Origin| {
            !copied.is_empty()
                && origin.parent().is_some_and(|up| copied.binary_search(&up).is_ok())
        };
        self.0.uses.iter().chain(&self.0.copies).filter(move |origin| !is_covered(origin))
    }

    /// Adds the origins of it and of all its fields.
    pub fn gather(&self, into: &mut Vec<Origin>, budget: &Budget) -> Traced<()> {
        budget.spend(self.size())?;
        self.gather_within(None, into);
        Ok(())
    }

    fn gather_within(&self, parent: Option<&Self>, into: &mut Vec<Origin>) {
        into.extend(self.origins_within(parent).cloned());
        self.fields().iter().for_each(|field| field.value.gather_within(Some(self), into));
    }

    /// Something computed from all of `values`.
    pub fn derived<'v>(
        values: impl IntoIterator<Item = &'v Self>,
        budget: &Budget,
    ) -> Traced<Self> {
        let mut uses = Vec::new();
        values.into_iter().try_for_each(|value| value.gather(&mut uses, budget))?;
        Ok(Self::using(uses))
    }

    pub fn flat(&self, budget: &Budget) -> Traced<Self> {
        Self::derived([self], budget)
    }

    /// No link, and a doubt on each input behind it. Earlier doubts stand.
    pub fn doubted(&self, doubt: Doubt, budget: &Budget) -> Traced<Self> {
        let mut origins = Vec::new();
        self.gather(&mut origins, budget)?;
        let doubted = |origin| match origin {
            Origin::Doubt(..) => origin,
            _ => Origin::Doubt(origin.input(), doubt),
        };
        Ok(Self::opaque(origins.into_iter().map(doubted).collect()))
    }

    /// Any one of `values`. Structs keep their fields apart if they agree on them.
    pub fn either(values: &[Self], budget: &Budget) -> Traced<Self> {
        if let [only] = values {
            return Ok(only.clone());
        }
        let structs: Vec<_> = values.iter().map(Self::fields).filter(|it| !it.is_empty()).collect();
        let first = structs.first().copied().unwrap_or_default();
        let agrees = |fields: &&[Column]| {
            fields.len() == first.len()
                && fields.iter().zip(first).all(|(a, b)| a.name.is_empty() || a.name.is(&b.name))
        };
        if !structs.iter().all(agrees) {
            return Self::derived(values, budget);
        }
        let mut parts = Parts::default();
        for Self(value) in values {
            budget.spend(1 + value.uses.len() + value.copies.len())?;
            parts.uses.extend_from_slice(&value.uses);
            parts.copies.extend_from_slice(&value.copies);
            parts.is_opaque |= value.is_opaque;
        }
        budget.spend(first.len())?;
        for (at, field) in first.iter().enumerate() {
            let each = structs.iter().filter_map(|fields| Some(fields.get(at)?.value.clone()));
            let value = Self::either(&each.collect::<Vec<_>>(), budget)?;
            parts.fields.push(Column { name: field.name.clone(), value });
        }
        Ok(Self::new(parts))
    }

    /// A field that is not known, such as a key of JSON, comes from the whole value.
    pub fn field(&self, name: &Name, budget: &Budget) -> Traced<Self> {
        if let [field] = named(self.fields(), name, budget)?.as_slice() {
            return self.with_own_uses(&field.value, budget);
        }
        let mut uses = Vec::new();
        self.gather(&mut uses, budget)?;
        Ok(Self::opaque(uses))
    }

    /// Its fields, as columns in their own right.
    pub fn spread(&self, budget: &Budget) -> Traced<Vec<Column>> {
        let column = |field: &Column| {
            Ok(Column {
                name: field.name.clone(),
                value: self.with_own_uses(&field.value, budget)?,
            })
        };
        self.fields().iter().map(column).collect()
    }

    fn with_own_uses(&self, field: &Self, budget: &Budget) -> Traced<Self> {
        Self::either(&[field.clone(), Self::using(self.0.uses.clone())], budget)
    }
}

pub fn dotted(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}
