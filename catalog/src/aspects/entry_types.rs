//! Custom entry types. An entry may have any type; defining one names it and can demand aspects.

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::limits;
use cairn_shared::record::EntryTypeRecord;
use cairn_shared::types::Types;
use serde::Serialize;

use crate::access::Target;
use crate::change::{Change, Outcome, check_name};
use crate::entries::Layer;
use crate::error::{Error, Result};
use crate::store::params;
use crate::view::View;

pub(super) fn definition_json(record: &impl Serialize) -> Result<String> {
    let json =
        Some(serde_json::to_string(record)?).filter(|json| json.len() <= limits::DEFINITION_BYTES);
    json.ok_or_else(|| {
        Error::invalid(format!("a type has at most {} bytes", limits::DEFINITION_BYTES))
    })
}

impl Change<'_> {
    pub(crate) fn apply_entry_type(&mut self, record: EntryTypeRecord) -> Result<Outcome> {
        self.require_admin("define entry types")?;
        check_name(&record.id).map_err(|error| error.in_field("id"))?;
        for (index, kind) in record.required_aspects.iter().enumerate() {
            self.aspect_fields(kind)
                .map_err(|error| error.in_field(format!("required_aspects[{index}]")))?;
        }
        let outcome = Outcome::of(self.state.entry_types.get(&record.id), Some(&record));
        if outcome != Outcome::Unchanged {
            let definition = definition_json(&record)?;
            self.sql.execute(
                "INSERT OR REPLACE INTO entry_types VALUES (?, ?)",
                params![&record.id, &definition],
            )?;
            self.audit("entry_type", outcome, None, &format!("entry_type:{}", record.id), "")?;
            Arc::make_mut(&mut self.state.entry_types).insert(record.id.clone(), record);
        }
        Ok(outcome)
    }

    /// An entry that lacked an aspect before it was demanded can still be edited.
    pub(crate) fn check_required_aspects(&self, before: &Layer, after: &Layer) -> Result<()> {
        let Some(definition) =
            after.kind.as_ref().and_then(|kind| self.state.entry_types.get(kind))
        else {
            return Ok(());
        };
        let has =
            |layer: &Layer, kind: &str| layer.notes.aspects().any(|(present, _)| present == kind);
        let is_due = |kind: &&String| before.kind != after.kind || has(before, kind);
        let mut due = definition
            .required_aspects
            .iter()
            .filter(|kind| self.sees_aspect_type(kind))
            .filter(is_due);
        match due.find(|kind| !has(after, kind)) {
            Some(kind) => Err(Error::invalid(format!(
                "an entry of the type `{}` needs this aspect",
                definition.id
            ))
            .in_field(kind)
            .in_field("aspects")),
            None => Ok(()),
        }
    }
}

impl View<'_> {
    pub(crate) fn entry_types(&self) -> Vec<EntryTypeRecord> {
        let mut types: Vec<EntryTypeRecord> = self.state.entry_types.values().cloned().collect();
        for definition in &mut types {
            definition.required_aspects.retain(|kind| self.sight.aspect_types.contains(kind));
        }
        types
    }

    pub(crate) fn types(&self) -> Types {
        let visible = || self.sight.aspect_types.iter();
        Types {
            entry_types: self.entry_types(),
            aspect_types: visible()
                .filter_map(|id| self.state.aspect_types.get(id))
                .cloned()
                .collect(),
            owned: visible()
                .filter(|id| self.may(Role::Owner, &Target::AspectType((*id).clone())))
                .cloned()
                .collect(),
        }
    }
}
