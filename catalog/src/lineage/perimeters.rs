//! Perimeters: zones of the catalog, and the flows between them that are allowed.

use std::collections::BTreeSet;
use std::sync::Arc;

use cairn_shared::limits;
use cairn_shared::lineage::{OUTSIDE, PerimeterRecord};
use serde::{Deserialize, Serialize};

use crate::change::{Change, Outcome, check_count, check_name};
use crate::error::{Error, Result};
use crate::store::params;
use crate::tasks::check_note;
use crate::tree::{Key, ROOT};
use crate::view::View;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Perimeter {
    description: String,
    entries: BTreeSet<Key>,
    /// It may name one that is yet to be defined.
    flows_to: BTreeSet<String>,
}

impl Change<'_> {
    fn perimeter(&self, record: PerimeterRecord) -> Result<Perimeter> {
        let PerimeterRecord { id, description, entries, flows_to, .. } = record;
        check_note(&description).map_err(|error| error.in_field("description"))?;
        check_count(entries.len(), "entries").and(check_count(flows_to.len(), "flows_to"))?;
        flows_to.iter().try_for_each(|to| check_name(to)).map_err(|e| e.in_field("flows_to"))?;
        let others = || self.state.perimeters.iter().filter(|(other, _)| **other != id);
        if others().count() >= limits::PERIMETERS {
            return Err(Error::invalid(format!("there can be {} perimeters", limits::PERIMETERS)));
        }
        let key = |(index, entry)| {
            let key = self.existing(entry).and_then(|key| {
                match others().find(|it| it.1.entries.contains(&key)) {
                    Some((other, _)) => {
                        Err(Error::invalid(format!("`{entry}` is in `{other}` already")))
                    }
                    None => Ok(key),
                }
            });
            key.map_err(|error| error.in_field(format!("entries[{index}]")))
        };
        let entries = entries.iter().enumerate().map(key).collect::<Result<_>>()?;
        Ok(Perimeter { description, entries, flows_to: BTreeSet::from_iter(flows_to) })
    }

    pub(crate) fn apply_perimeter(&mut self, record: PerimeterRecord) -> Result<Outcome> {
        self.require_admin("define perimeters")?;
        let id = record.id.clone();
        check_name(&id).map_err(|error| error.in_field("id"))?;
        if id == OUTSIDE {
            return Err(
                Error::invalid("that is the name for what lies in no perimeter").in_field("id")
            );
        }
        let after = (!record.delete).then(|| self.perimeter(record)).transpose()?;
        let outcome = Outcome::of(self.state.perimeters.get(&id), after.as_ref());
        if outcome == Outcome::Unchanged {
            return Ok(outcome);
        }
        self.sql.execute("DELETE FROM perimeters WHERE id = ?", params![&id])?;
        let perimeters = Arc::make_mut(&mut self.state.perimeters);
        perimeters.remove(&id);
        if let Some(after) = after {
            let definition = serde_json::to_string(&after)?;
            self.sql.execute("INSERT INTO perimeters VALUES (?, ?)", params![&id, &definition])?;
            perimeters.insert(id.clone(), after);
        }
        self.judge_again(ROOT)?;
        self.audit("perimeter", outcome, None, &format!("perimeter:{id}"), "").map(|()| outcome)
    }
}

impl View<'_> {
    pub(crate) fn perimeters(&self) -> Result<Vec<PerimeterRecord>> {
        let record = |(id, perimeter): (&String, &Perimeter)| {
            Ok(PerimeterRecord {
                id: id.clone(),
                description: perimeter.description.clone(),
                entries: self.ids(&self.visible_in_order(perimeter.entries.iter().copied()))?,
                flows_to: perimeter.flows_to.iter().cloned().collect(),
                delete: false,
            })
        };
        self.state.perimeters.iter().map(record).collect()
    }

    fn perimeter_of(&self, key: Key) -> Option<(&str, &Perimeter)> {
        let all = &self.state.perimeters;
        let holding = |above| all.iter().find(|(_, perimeter)| perimeter.entries.contains(&above));
        self.state
            .tree
            .upward(key)
            .find_map(holding)
            .map(|(id, perimeter)| (id.as_str(), perimeter))
    }

    /// The perimeters of its ends, if the flow is not allowed. Anything may flow in from outside.
    pub(super) fn forbidden_flow(&self, from: Key, to: Key) -> Option<(&str, &str)> {
        let (origin, perimeter) = self.perimeter_of(from)?;
        let destination = self.perimeter_of(to).map_or(OUTSIDE, |(id, _)| id);
        (origin != destination && !perimeter.flows_to.contains(destination))
            .then_some((origin, destination))
    }
}
