//! A contract's schema objects, with their properties as columns.

use std::collections::{BTreeMap, HashSet};

use cairn_shared::classification::Classification;
use cairn_shared::limits::{AT_ONCE, ENTRY_LEVELS};
use cairn_shared::product::ContractObject;
use cairn_shared::record::{ColumnRecord, Patch};

use super::document::{Object, Property, Text};
use super::left_out::LeftOut;
use super::{line, prose, required, short};
use crate::fault::{Fault, Notes, Result};
use crate::{counted, folded};

/// In all of a contract's objects, nested ones included.
const COLUMNS: usize = 20_000;

struct Reader<'a> {
    left_out: &'a mut LeftOut,
    columns: usize,
    /// The first line and the count of each classification that is none of Cairn's.
    unknown: BTreeMap<String, (usize, usize)>,
}

pub(super) fn read(
    objects: Vec<Object>,
    notes: &mut Notes,
    left_out: &mut LeftOut,
) -> Result<Vec<ContractObject>> {
    if let Some(extra) = objects.get(AT_ONCE) {
        let reason = format!("a contract has at most {AT_ONCE} schema objects");
        return Err(Fault::too_large(reason).on_line(line(&extra.name)));
    }
    let mut reader = Reader { left_out, columns: 0, unknown: BTreeMap::new() };
    let objects: Vec<_> = objects.into_iter().map(|o| reader.object(o)).collect::<Result<_>>()?;
    let mut names = HashSet::new();
    if let Some(twice) = objects.iter().find(|object| !names.insert(&object.physical_name)) {
        let reason = format!("the schema object `{}` is listed twice", twice.physical_name);
        return Err(Fault::new(reason).on_line(twice.line));
    }
    for (word, (line, count)) in reader.unknown {
        let text = format!(
            "The classification `{word}` of {} was not taken: use public, internal, confidential \
             or restricted.",
            counted(count, "column", "columns")
        );
        notes.add(line, text);
    }
    Ok(objects)
}

fn entry_type(physical_type: &str) -> &'static str {
    match folded(physical_type).as_str() {
        "topic" | "stream" | "queue" => "topic",
        "file" | "files" | "fileset" => "fileset",
        other if other.ends_with("view") => "view",
        _ => "table",
    }
}

impl Reader<'_> {
    fn object(&mut self, object: Object) -> Result<ContractObject> {
        let (line, name) = (line(&object.name), required(object.name, "name")?);
        self.left_out.quality_rules += object.quality.map_or(0, |rules| rules.len());
        let grain = prose(object.data_granularity_description).map(|g| format!("Granularity: {g}"));
        let texts: Vec<String> = prose(object.description).into_iter().chain(grain).collect();
        Ok(ContractObject {
            line,
            physical_name: short(object.physical_name, "physicalName")?.unwrap_or(name.clone()),
            name: short(object.business_name, "businessName")?.unwrap_or(name),
            kind: entry_type(&object.physical_type.unwrap_or_default()).to_owned(),
            description: prose(Some(texts.join("\n\n"))),
            columns: self.columns(object.properties, line, 1)?,
            table: None,
        })
    }

    /// `above` is the line of what holds them.
    fn columns(
        &mut self,
        properties: Option<Vec<Property>>,
        above: usize,
        level: usize,
    ) -> Result<Vec<ColumnRecord>> {
        let (mut columns, mut names) = (Vec::new(), HashSet::new());
        for (index, mut property) in properties.into_iter().flatten().enumerate() {
            let name = property.name.take().ok_or_else(|| {
                Fault::new(format!("property {} of this has no `name`", index + 1)).on_line(above)
            })?;
            let (line, name) = (line(&name), required(name, "name")?);
            let physical = short(property.physical_name.take(), "physicalName")?;
            if physical.as_ref().is_some_and(|physical| *physical != name) {
                self.left_out.name("Of columns", "name (beside physicalName)");
            }
            let name = physical.unwrap_or(name);
            self.columns += 1;
            let fault = if !names.insert(name.clone()) {
                Fault::new(format!("the property `{name}` is listed twice"))
            } else if level > ENTRY_LEVELS {
                Fault::new(format!("properties nest at most {ENTRY_LEVELS} levels deep"))
            } else if self.columns > COLUMNS {
                Fault::too_large(format!("a contract has at most {COLUMNS} properties"))
            } else {
                columns.push(ColumnRecord { name, ..self.column(property, line, level)? });
                continue;
            };
            return Err(fault.on_line(line));
        }
        Ok(columns)
    }

    /// An array takes its fields from its items, and their classification if that is higher.
    fn column(&mut self, property: Property, line: usize, level: usize) -> Result<ColumnRecord> {
        self.left_out.quality_rules += property.quality.map_or(0, |rules| rules.len());
        let items = property.items.map(|items| self.column(*items, line, level)).transpose()?;
        let items = items.unwrap_or_default();
        let kind = prose(property.physical_type).or(prose(property.logical_type));
        let kind = match (kind, items.kind.value()) {
            (Some(outer), Some(inner)) if folded(&outer) == "array" => {
                Some(format!("{outer}<{inner}>"))
            }
            (kind, _) => kind,
        };
        let (description, title) = (prose(property.description), prose(property.business_name));
        if description.is_some() && title.is_some() {
            self.left_out.name("Of columns", "businessName (beside description)");
        }
        let own = property.classification.and_then(|word| self.classification(&word));
        let fields = self.columns(property.properties, line, level + 1)?;
        let is_required = property.required == Some(true);
        Ok(ColumnRecord {
            kind: kind.into(),
            mode: if is_required { Patch::Value("REQUIRED".to_owned()) } else { Patch::Null },
            description: description.or(title).or(items.description.into_value()).into(),
            classification: own.max(items.classification.into_value()).into(),
            fields: if fields.is_empty() { items.fields } else { fields },
            ..ColumnRecord::default()
        })
    }

    fn classification(&mut self, text: &Text) -> Option<Classification> {
        let word = text.value.trim();
        let level = word.parse().ok();
        if level.is_none() && !word.is_empty() {
            self.unknown.entry(word.to_owned()).or_insert((line(text), 0)).1 += 1;
        }
        level.filter(|level| *level != Classification::Unclassified)
    }
}
