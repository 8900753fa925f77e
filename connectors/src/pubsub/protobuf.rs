//! A Protocol Buffers definition as columns. Pub/Sub's have one top message and no imports.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, ensure};
use cairn_shared::limits;
use cairn_shared::record::ColumnRecord;
use prost_types::field_descriptor_proto::Label;
use prost_types::{DescriptorProto, FieldDescriptorProto};

// Field numbers in descriptor.proto, by which comments say where they stand.
const FILE_MESSAGES: i32 = 4;
const MESSAGE_FIELDS: i32 = 2;
const NESTED_MESSAGES: i32 = 3;

pub fn columns(definition: &str) -> Result<Vec<ColumnRecord>> {
    let file = protox_parse::parse("schema.proto", definition)
        .map_err(|error| anyhow!("it is not valid Protocol Buffers: {error}"))?;
    let top = file.message_type.first().context("it defines no message")?;
    let places = file.source_code_info.iter().flat_map(|info| &info.location);
    let comments = places.filter_map(|place| {
        let comment = place.leading_comments.as_ref().or(place.trailing_comments.as_ref())?;
        Some((place.path.as_slice(), comment.split_whitespace().collect::<Vec<_>>().join(" ")))
    });
    let mut schema = Schema { messages: HashMap::new(), comments: comments.collect() };
    let package = file.package.as_ref().map(|package| format!(".{package}")).unwrap_or_default();
    schema.define(&package, &[FILE_MESSAGES], &file.message_type);
    schema.fields(&[&format!("{package}.{}", top.name())], &mut 0)
}

struct Schema<'a> {
    /// By full name, each with its place in the file.
    messages: HashMap<String, (Vec<i32>, &'a DescriptorProto)>,
    comments: HashMap<&'a [i32], String>,
}

impl<'a> Schema<'a> {
    fn define(&mut self, scope: &str, place: &[i32], messages: &'a [DescriptorProto]) {
        for (position, message) in (0..).zip(messages) {
            let (name, place) =
                (format!("{scope}.{}", message.name()), [place, &[position]].concat());
            self.define(
                &name,
                &[&place, [NESTED_MESSAGES].as_slice()].concat(),
                &message.nested_type,
            );
            self.messages.insert(name, (place, message));
        }
    }

    /// The full name of a message, looked for from the innermost scope outwards.
    fn resolve(&self, scope: &str, name: &str) -> Option<String> {
        let scopes = std::iter::successors(Some(scope), |scope| Some(scope.rsplit_once('.')?.0));
        let candidates = scopes.map(|scope| format!("{scope}.{name}")).chain([name.to_owned()]);
        candidates.into_iter().find(|candidate| self.messages.contains_key(candidate))
    }

    /// The fields of the last message of `trail`, which holds those that enclose it.
    fn fields(&self, trail: &[&str], count: &mut usize) -> Result<Vec<ColumnRecord>> {
        let scope = trail.last().copied().unwrap_or_default();
        let Some((place, message)) = self.messages.get(scope) else { return Ok(Vec::new()) };
        let mut columns = Vec::new();
        for (position, field) in (0..).zip(&message.field) {
            *count += 1;
            ensure!(
                *count <= limits::ENTRY_COLUMNS,
                "it has over {} fields",
                limits::ENTRY_COLUMNS
            );
            let mut column = plain_column(field);
            let place = [place.as_slice(), &[MESSAGE_FIELDS, position]].concat();
            column.description = self.comments.get(place.as_slice()).cloned().into();
            // A message inside itself keeps its type's name, and is not opened again.
            if let Some(inner) = field.type_name.as_ref().and_then(|name| self.resolve(scope, name))
                && !trail.contains(&inner.as_str())
                && trail.len() < limits::ENTRY_LEVELS
            {
                column.fields = self.fields(&[trail, &[&inner]].concat(), count)?;
            }
            columns.push(column);
        }
        Ok(columns)
    }
}

fn plain_column(field: &FieldDescriptorProto) -> ColumnRecord {
    let scalar = || field.r#type().as_str_name().trim_start_matches("TYPE_").to_lowercase();
    let kind = field.type_name.as_ref().map_or_else(scalar, |n| n.trim_start_matches('.').into());
    let mode = match field.label() {
        Label::Repeated => Some("REPEATED".to_owned()),
        Label::Required => Some("REQUIRED".to_owned()),
        Label::Optional => None,
    };
    let name = field.name().to_owned();
    ColumnRecord { name, kind: Some(kind).into(), mode: mode.into(), ..ColumnRecord::default() }
}
