//! Aspect types, inferred from their aspects: an import file does not define them.

use std::collections::BTreeMap;

use cairn_shared::entry::Aspect;
use cairn_shared::record::{AspectField, AspectTypeRecord, FieldType};
use cairn_shared::{Time, limits};
use serde_json::Value;

use crate::notes;

type Fields = BTreeMap<String, Shape>;

/// The narrowest type that fits every value so far. Text fits anything, written out as JSON.
#[derive(Default)]
enum Shape {
    #[default]
    Unknown,
    Scalar(FieldType),
    List(Box<Shape>),
    Record(Fields),
}

fn scalar_type(value: &Value) -> FieldType {
    match value {
        Value::Bool(_) => FieldType::Bool,
        Value::Number(number) if number.is_i64() => FieldType::Int,
        Value::Number(_) => FieldType::Double,
        Value::String(text) if text.parse::<Time>().is_ok() => FieldType::Datetime,
        _ => FieldType::String,
    }
}

fn learn_fields(fields: &mut Fields, record: &Aspect, level: usize) {
    for (name, value) in record.iter().filter(|(name, _)| notes::is_name(name)) {
        fields.entry(name.clone()).or_default().learn(value, level);
    }
}

fn conform_fields(fields: &Fields, record: &Aspect) -> Aspect {
    let given = record.iter().filter(|(_, value)| !value.is_null());
    given
        .filter_map(|(name, value)| Some((name.clone(), fields.get(name)?.conform(value))))
        .collect()
}

fn define_fields(fields: &Fields) -> Vec<AspectField> {
    fields
        .iter()
        .map(|(name, shape)| AspectField { name: name.clone(), ..shape.define() })
        .collect()
}

impl Shape {
    fn learn(&mut self, value: &Value, level: usize) {
        use FieldType::{Double, Int};
        let can_nest = |record: &Aspect| {
            level < limits::ASPECT_LEVELS && record.keys().all(|name| notes::is_name(name))
        };
        *self = match (std::mem::take(self), value) {
            (shape, Value::Null) => shape,
            (Self::Unknown, Value::Array(_)) => Self::List(Box::default()).with(value, level),
            (Self::Unknown, Value::Object(_)) => Self::Record(Fields::new()).with(value, level),
            (Self::Unknown, _) => Self::Scalar(scalar_type(value)),
            (Self::List(mut item), Value::Array(items)) => {
                // The catalog has no lists of lists.
                if items.iter().any(Value::is_array) {
                    *item = Self::Scalar(FieldType::String);
                }
                items.iter().for_each(|value| item.learn(value, level));
                Self::List(item)
            }
            (Self::Record(mut fields), Value::Object(record)) if can_nest(record) => {
                learn_fields(&mut fields, record, level + 1);
                Self::Record(fields)
            }
            (Self::Scalar(kind), _) if kind == scalar_type(value) => Self::Scalar(kind),
            (Self::Scalar(Int | Double), Value::Number(_)) => Self::Scalar(Double),
            _ => Self::Scalar(FieldType::String),
        };
    }

    fn with(mut self, value: &Value, level: usize) -> Self {
        self.learn(value, level);
        self
    }

    fn conform(&self, value: &Value) -> Value {
        match (self, value) {
            (Self::List(item), Value::Array(items)) => {
                items.iter().filter(|it| !it.is_null()).map(|it| item.conform(it)).collect()
            }
            (Self::Record(fields), Value::Object(record)) => conform_fields(fields, record).into(),
            (Self::Scalar(FieldType::String), _) if !value.is_string() => value.to_string().into(),
            _ => value.clone(),
        }
    }

    fn define(&self) -> AspectField {
        let of = |kind| AspectField { kind, ..AspectField::default() };
        match self {
            Self::Unknown => of(FieldType::String),
            Self::Scalar(kind) => of(*kind),
            Self::List(item) => {
                let is_known = !matches!(**item, Self::Unknown);
                AspectField {
                    items: is_known.then(|| item.define().into()),
                    ..of(FieldType::Array)
                }
            }
            Self::Record(fields) => {
                AspectField { fields: define_fields(fields), ..of(FieldType::Record) }
            }
        }
    }
}

#[derive(Default)]
pub struct Shapes(BTreeMap<String, Fields>);

impl Shapes {
    pub fn learn(&mut self, type_id: &str, data: &Aspect) {
        learn_fields(self.0.entry(type_id.to_owned()).or_default(), data, 1);
    }

    /// The aspect as its inferred type wants it.
    pub fn conform(&self, type_id: &str, data: &Aspect) -> Aspect {
        self.0.get(type_id).map(|fields| conform_fields(fields, data)).unwrap_or_default()
    }

    pub fn definition(&self, type_id: &str) -> AspectTypeRecord {
        let fields = self.0.get(type_id).map(define_fields).unwrap_or_default();
        AspectTypeRecord { id: type_id.to_owned(), fields, ..AspectTypeRecord::default() }
    }
}
