//! JSON Lines, and JSON arrays of objects. Values pass through; only their shapes are kept.

use std::cell::Cell;
use std::fmt;
use std::io::{BufReader, Read};

use anyhow::{Result, bail, ensure};
use cairn_shared::limits::{ENTRY_COLUMNS, ENTRY_LEVELS};
use indexmap::IndexMap;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::file::{StoredFile, peek};
use crate::format::{Empty, Hints};
use crate::grid::Spelling;
use crate::schema::{Field, Kind, Schema};

/// A nested object with more keys is a map, whose keys are data.
const RECORD_KEYS: usize = 300;
/// Those of objects that turn out to be maps count too.
const KEYS_IN_ALL: usize = 5 * ENTRY_COLUMNS;

/// `None` if it `may_be_document`, such as a settings file, and is one.
pub(crate) fn read(
    file: &StoredFile,
    hints: &Hints,
    sample: u64,
    may_be_document: bool,
) -> Result<Option<Schema>> {
    let (head, text) = peek(file.text(hints.encoding()?)?)?;
    let head = head.trim_ascii_start();
    ensure!(may_be_document || !head.is_empty(), Empty);
    ensure!(!head.starts_with(b"<"), "it holds HTML or XML, such as an error page, and no JSON");
    let is_array = head.starts_with(b"[");
    let line_end = head.iter().position(|byte| b"\r\n".contains(byte));
    let first_line = line_end.and_then(|end| head.get(..end)).map(<[u8]>::trim_ascii_end);
    let may_be_lines = head.starts_with(b"{") && first_line.is_none_or(|line| line.ends_with(b"}"));
    if may_be_document && !is_array && !may_be_lines {
        return Ok(None);
    }

    let (mut top, tally) = (Shape::default(), Tally::default());
    let mut text = BufReader::new(text).take(sample);
    let outcome = observe_all(&mut text, &mut top, &tally);
    let is_cut = text.limit() == 0;
    if let Err(error) = outcome
        && !(is_cut && error.is_eof())
    {
        // Syntax errors name a line and a column, and never a value.
        ensure!(!error.is_syntax() && !error.is_eof(), "it is not valid JSON: {error}");
        return Err(error.into());
    }
    let rows = tally.rows.get();
    let top = if is_array { top.items.map(|items| *items).unwrap_or_default() } else { top };
    let is_table = top.kind == Kind::Record && top.items.is_none() && !top.keys.is_empty();
    if may_be_document && (!is_table || !is_array && rows < 2 && first_line.is_none()) {
        return Ok(None);
    } else if !is_table {
        bail!("its lines are not all JSON objects with keys");
    }
    let fields = top.into_field("").fields;
    Ok(Some(Schema { fields, rows: (!is_cut).then_some(rows), ..Schema::default() }))
}

fn observe_all(text: impl Read, shape: &mut Shape, tally: &Tally) -> serde_json::Result<()> {
    let mut values = serde_json::Deserializer::from_reader(text);
    loop {
        match values.end() {
            Err(error) if error.is_syntax() => {
                Observer { shape, tally, level: 0, lists: 0 }.deserialize(&mut values)?;
            }
            end => return end,
        }
    }
}

#[derive(Default)]
struct Tally {
    rows: Cell<u64>,
    keys: Cell<usize>,
}

/// All that was seen in one place of the rows.
#[derive(Default)]
struct Shape {
    /// Of the values that are not arrays.
    kind: Kind,
    keys: IndexMap<String, Shape>,
    items: Option<Box<Shape>>,
}

impl Shape {
    fn into_field(self, name: &str) -> Field {
        match (self.items, self.kind) {
            (Some(items), Kind::Unknown) => items.into_field(name).list(),
            (Some(_), _) => Field::new(name, Kind::Json),
            (None, Kind::Record) if self.keys.is_empty() => Field::new(name, Kind::Json),
            (None, Kind::Record) => {
                let fields = self.keys.into_iter().map(|(key, shape)| shape.into_field(&key));
                Field::record(name, fields.collect())
            }
            (None, kind) => Field::new(name, kind),
        }
    }
}

/// An address, a date, a long number or a UUID.
fn is_data(key: &str) -> bool {
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    digits >= 5 && digits * 3 > key.len() || key.rfind('@').is_some_and(|at| at > 0)
}

struct Observer<'a> {
    shape: &'a mut Shape,
    tally: &'a Tally,
    /// How many objects lie around the value.
    level: usize,
    /// How many arrays lie directly around it.
    lists: usize,
}

impl Observer<'_> {
    fn saw<E>(self, kind: Kind) -> Result<(), E> {
        self.shape.kind = self.shape.kind.widen(kind);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Observer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        if self.shape.kind == Kind::Json || self.level.max(self.lists) > ENTRY_LEVELS {
            value.deserialize_ignored_any(IgnoredAny)?;
            return self.saw(Kind::Json);
        }
        value.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Observer<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        self.saw(Kind::Bool)
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        self.saw(Kind::Int64)
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.saw(if i64::try_from(number).is_ok() { Kind::Int64 } else { Kind::Float64 })
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        self.saw(Kind::Float64)
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        if text.is_empty() || self.shape.kind == Kind::String {
            return Ok(());
        }
        let mut moments = [Spelling::MonthFirst, Spelling::DayFirst, Spelling::Time].into_iter();
        let moment = moments.find_map(|spelling| spelling.parse(text));
        self.saw(moment.map_or(Kind::String, |moment| moment.kind()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self { shape, tally, level, lists } = self;
        let shape = shape.items.get_or_insert_default();
        while items.next_element_seed(Observer { shape, tally, level, lists: lists + 1 })?.is_some()
        {
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let Self { shape, tally, level, .. } = self;
        shape.kind = shape.kind.widen(Kind::Record);
        while let Some(key) = entries.next_key::<String>()? {
            if shape.kind == Kind::Record && !shape.keys.contains_key(&key) {
                tally.keys.update(|keys| keys + 1);
                if tally.keys.get() > KEYS_IN_ALL {
                    return Err(Error::custom(format!("it has more than {ENTRY_COLUMNS} columns")));
                }
                if level > 0 && (shape.keys.len() == RECORD_KEYS || is_data(&key)) {
                    *shape = Shape { kind: Kind::Json, ..Shape::default() };
                }
            }
            if shape.kind == Kind::Record {
                let shape = shape.keys.entry(key).or_default();
                entries.next_value_seed(Observer { shape, tally, level: level + 1, lists: 0 })?;
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        tally.rows.update(|rows| rows + u64::from(level == 0));
        Ok(())
    }
}
