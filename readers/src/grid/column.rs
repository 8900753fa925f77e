//! Settles each column's type and spelling, from all of its cells.

use anyhow::Result;

use super::{Body, Row, Spelling, Value};
use crate::format::Hints;
use crate::schema::{Field, Kind, Schema, ensure_width, make_distinct};

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub name: String,
    /// Of its cell in a [`Row`].
    pub position: usize,
    pub kind: Kind,
    /// `None` for text.
    pub spelling: Option<Spelling>,
    /// Another spelling fits too and gives other values, and nothing in the file decides.
    pub is_ambiguous: bool,
}

impl Column {
    /// Its value in a row, of its own kind. `None` if the cell does not fit, which can only
    /// happen past the sample.
    pub fn value(&self, row: &Row) -> Option<Value> {
        let cell = super::cell(row, self.position);
        let value = match (cell, self.spelling) {
            (Value::Null, _) => return Some(Value::Null),
            (_, None) => return Some(Value::Text(cell.to_string())),
            (Value::Text(text), Some(spelling)) => match spelling.parse(text) {
                Some(value) => value,
                None => return cell.is_missing().then_some(Value::Null),
            },
            (typed, Some(_)) => typed.clone(),
        };
        Some(match (value, self.kind) {
            (Value::Int(number), Kind::Float64) => Value::Float(number as f64),
            (Value::Date(day), Kind::DateTime) => Value::DateTime(day.into()),
            (Value::Date(day), Kind::Timestamp) => {
                Value::Timestamp(day.and_time(chrono::NaiveTime::MIN).and_utc())
            }
            (Value::DateTime(time), Kind::Timestamp) => Value::Timestamp(time.and_utc()),
            (value, kind) => (value.kind() == kind).then_some(value)?,
        })
    }
}

/// What a column's cells have left possible.
#[derive(Clone)]
struct Candidates {
    spellings: Vec<(Spelling, Kind)>,
    /// Whether two of them read some cell differently.
    disagree: bool,
    is_used: bool,
}

impl Candidates {
    fn observe(&mut self, cell: &Value) {
        self.is_used |= *cell != Value::Null;
        if self.spellings.is_empty() || cell.is_missing() {
            return;
        }
        let mut earlier = None;
        self.spellings.retain_mut(|(spelling, kind)| {
            let value = cell.as_text().map_or_else(|| Some(cell.clone()), |t| spelling.parse(t));
            let Some(value) = value else { return false };
            *kind = kind.widen(value.kind());
            self.disagree |= earlier.as_ref().is_some_and(|earlier| *earlier != value);
            earlier = Some(value);
            *kind != Kind::String
        });
    }

    fn only(&self) -> Option<Spelling> {
        if let [(spelling, _)] = self.spellings.as_slice() { Some(*spelling) } else { None }
    }
}

/// The outcome of one pass over a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Survey {
    pub columns: Vec<Column>,
    pub rows: u64,
    pub has_header: bool,
}

impl Survey {
    /// `semicolons` between cells suggest that commas in numbers are decimal.
    pub fn of<R>(mut body: Body<R>, hints: &Hints, semicolons: bool) -> Result<Self>
    where
        R: Iterator<Item = Result<Row>>,
    {
        let pick = |is_first, first, second| if is_first { first } else { second };
        let ruled_out = [
            hints.decimal_comma.map(|is| pick(is, Spelling::DecimalPoint, Spelling::DecimalComma)),
            hints.day_first.map(|is| pick(is, Spelling::MonthFirst, Spelling::DayFirst)),
        ];
        let allowed = Spelling::ALL.into_iter().filter(|one| !ruled_out.contains(&Some(*one)));
        let spellings = allowed.map(|spelling| (spelling, Kind::Unknown)).collect();
        let fresh = Candidates { spellings, disagree: false, is_used: false };

        let names = body.names().to_vec();
        let mut all = vec![fresh.clone(); names.len()];
        let mut rows = 0;
        for row in &mut body {
            let row = row?;
            if row.len() > all.len() {
                all.resize(row.len(), fresh.clone());
            }
            all.iter_mut().zip(&row).for_each(|(candidates, cell)| candidates.observe(cell));
            rows += 1;
        }

        let proven = Spelling::ALL.into_iter();
        let proven: Vec<_> = proven.filter(|s| all.iter().any(|c| c.only() == Some(*s))).collect();
        let name = |position: usize| names.get(position).cloned().unwrap_or_default();
        let mut columns: Vec<_> = (all.iter().enumerate())
            .skip_while(|(position, candidates)| !candidates.is_used && name(*position).is_empty())
            .map(|(position, all)| settle(name(position), position, all, &proven, semicolons))
            .collect();
        ensure_width(columns.len())?;
        make_distinct(columns.iter_mut().map(|column| &mut column.name));
        Ok(Self { columns, rows, has_header: !names.is_empty() })
    }

    pub(super) fn into_schema(self, is_whole: bool) -> Schema {
        let ambiguous = self.columns.iter().filter(|column| column.is_ambiguous);
        Schema {
            ambiguous: ambiguous.map(|column| column.name.clone()).collect(),
            fields: self.columns.into_iter().map(|c| Field::new(c.name, c.kind)).collect(),
            rows: is_whole.then_some(self.rows),
            lacks_header: !self.has_header,
            ..Schema::default()
        }
    }
}

/// `proven` are the spellings that some column of the file cannot do without.
fn settle(
    name: String,
    position: usize,
    candidates: &Candidates,
    proven: &[Spelling],
    semicolons: bool,
) -> Column {
    let mut left = candidates.spellings.clone();
    if left.iter().any(|(spelling, _)| proven.contains(spelling)) {
        left.retain(|(spelling, _)| proven.contains(spelling));
    }
    let fraction = left.iter().find(|(_, kind)| semicolons && *kind == Kind::Float64);
    let chosen = fraction.or(left.first());
    Column {
        name,
        position,
        kind: chosen.map_or(Kind::String, |(_, kind)| *kind),
        spelling: chosen.filter(|(_, kind)| *kind != Kind::Unknown).map(|(spelling, _)| *spelling),
        is_ambiguous: left.len() > 1 && candidates.disagree,
    }
}
