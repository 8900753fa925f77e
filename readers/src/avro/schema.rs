//! An Avro schema as fields.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use cairn_shared::limits::ENTRY_LEVELS;
use serde_json::Value;

use crate::schema::{Field, Kind, Schema, ensure_width};

pub(super) fn parse(json: &str) -> Result<Schema> {
    let schema: Value = serde_json::from_str(json).context("the Avro schema is not JSON")?;
    let top = Names::default().field("value", &schema, "", 0)?;
    let description = text(&schema, "doc").map(str::to_owned);
    let fields = if top.kind == Kind::Record && !top.repeated { top.fields } else { vec![top] };
    Ok(Schema { fields, description, ..Schema::default() })
}

fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str().filter(|text| !text.is_empty())
}

fn primitive(name: &str) -> Option<Kind> {
    Some(match name {
        "null" => Kind::Unknown,
        "boolean" => Kind::Bool,
        "int" | "long" => Kind::Int64,
        "float" | "double" => Kind::Float64,
        "bytes" | "fixed" => Kind::Bytes,
        "string" | "enum" => Kind::String,
        _ => return None,
    })
}

fn logical(schema: &Value) -> Option<Kind> {
    let number = |key| u32::try_from(schema.get(key)?.as_u64()?).ok();
    Some(match text(schema, "logicalType")? {
        "decimal" => {
            Kind::Numeric { precision: number("precision")?, scale: number("scale").unwrap_or(0) }
        }
        "uuid" => Kind::String,
        "date" => Kind::Date,
        name if name.starts_with("time-") => Kind::Time,
        name if name.starts_with("timestamp-") => Kind::Timestamp,
        name if name.starts_with("local-timestamp-") => Kind::DateTime,
        _ => return None,
    })
}

fn full_name(name: &str, namespace: &str) -> String {
    match name.contains('.') || namespace.is_empty() {
        true => name.to_owned(),
        false => format!("{namespace}.{name}"),
    }
}

#[derive(Default)]
struct Names<'a> {
    /// Each named type, with the namespace that it stands in.
    defined: HashMap<String, (&'a Value, String)>,
    /// The records being read. One that holds itself has no end as columns.
    open: Vec<String>,
    /// A few names that use each other twice can stand for billions of fields.
    steps: usize,
}

impl<'a> Names<'a> {
    fn field(&mut self, name: &str, schema: &'a Value, space: &str, depth: usize) -> Result<Field> {
        const STEPS_A_COLUMN: usize = 8;
        self.steps += 1;
        ensure_width(self.steps / STEPS_A_COLUMN)?;
        let required = |field| Field { required: true, ..field };
        if depth > ENTRY_LEVELS * 4 {
            return Ok(Field::new(name, Kind::Json));
        }
        let kind = match schema {
            Value::Array(branches) => return self.union(name, branches, space, depth + 1),
            Value::String(kind) => kind.as_str(),
            _ => match schema.get("type").context("a part of the Avro schema has no type")? {
                Value::String(kind) => kind.as_str(),
                inner => return self.field(name, inner, space, depth + 1),
            },
        };
        let own_name = text(schema, "name").map(|own| {
            full_name(own, schema.get("namespace").and_then(Value::as_str).unwrap_or(space))
        });
        if let Some(own) = &own_name {
            self.defined.insert(own.clone(), (schema, space.to_owned()));
        }
        if let Some(kind) = logical(schema).or(primitive(kind)) {
            return Ok(Field { required: kind != Kind::Unknown, ..Field::new(name, kind) });
        }
        let part = |key| schema.get(key).with_context(|| format!("an Avro {kind} lacks `{key}`"));
        match kind {
            "array" => Ok(self.field(name, part("items")?, space, depth + 1)?.list()),
            "map" => {
                let value = self.field("value", part("values")?, space, depth + 1)?;
                let key = required(Field::new("key", Kind::String));
                Ok(Field::record(name, vec![key, value]).list())
            }
            "record" | "error" => {
                let own = own_name.unwrap_or_default();
                if self.open.contains(&own) {
                    return Ok(required(Field::new(name, Kind::Json)));
                }
                let fields = self.members(own, part("fields")?, depth + 1)?;
                Ok(required(Field::record(name, fields)))
            }
            _ => {
                let known = self.defined.get(&full_name(kind, space)).or(self.defined.get(kind));
                let Some((schema, space)) = known.cloned() else {
                    bail!("the Avro schema uses the type `{kind}` without defining it");
                };
                self.field(name, schema, &space, depth + 1)
            }
        }
    }

    fn members(&mut self, record: String, members: &'a Value, depth: usize) -> Result<Vec<Field>> {
        let space = record.rsplit_once('.').map_or("", |(space, _)| space).to_owned();
        self.open.push(record);
        let mut fields = Vec::new();
        for member in members.as_array().context("an Avro record's fields are not a list")? {
            let name = text(member, "name").context("an Avro field has no name")?;
            let schema = member.get("type").context("an Avro field has no type")?;
            let description = text(member, "doc").or(text(schema, "doc")).map(str::to_owned);
            fields.push(Field { description, ..self.field(name, schema, &space, depth)? });
        }
        self.open.pop();
        Ok(fields)
    }

    fn union(&mut self, name: &str, of: &'a [Value], space: &str, depth: usize) -> Result<Field> {
        let mut branches = Vec::new();
        for branch in of.iter().filter(|branch| *branch != "null") {
            branches.push(self.field(name, branch, space, depth)?);
        }
        let is_nullable = branches.len() < of.len();
        let is_number = |b: &Field| matches!(b.kind, Kind::Int64 | Kind::Float64) && !b.repeated;
        let field = match branches.len() {
            0 | 1 => branches.pop().unwrap_or_else(|| Field::new(name, Kind::Unknown)),
            _ if branches.iter().all(is_number) => {
                Field::new(name, branches.iter().fold(Kind::Unknown, |all, b| all.widen(b.kind)))
            }
            _ => Field::new(name, Kind::Json),
        };
        Ok(Field { required: !is_nullable && !field.repeated, ..field })
    }
}
