//! Turning the changed cells of a row into edits, or into conflicts.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cairn_shared::access::Principal;
use cairn_shared::edit::{Edit, Field};
use cairn_shared::entry::{Aspect, DOMAIN_LABEL, LAYER_LABEL};
use cairn_shared::id::EntryId;
use cairn_shared::record::Patch;
use cairn_shared::sheets::{Conflict, OnConflict};
use serde_json::{Value, json};

use super::baseline::Baseline;
use super::cells::{Heading, Subject, shown};
use super::import::Changed;
use crate::fault::{Fault, MOST_LISTED, Notes, Place, excerpt};
use crate::people::People;
use crate::table::Column;
use crate::{Lookup, list};

pub(super) struct Merger<'a, L> {
    lookup: &'a L,
    on_conflict: OnConflict,
    people: People,
    terms: HashMap<String, Vec<EntryId>>,
    pub edits: Vec<(Edit, Place)>,
    pub notes: Notes,
    pub conflicts: Vec<Conflict>,
    pub total_conflicts: usize,
}

/// A cell that differs from the export.
struct Cell<'a> {
    line: usize,
    column: &'a Column<Heading>,
    text: &'a str,
    subject: &'a Subject<'a>,
    baseline: &'a Baseline,
}

impl Cell<'_> {
    fn blame(&self, fault: Fault) -> Fault {
        fault.on_line(self.line).in_column(&self.column.title)
    }

    fn held(&self, item: &str, text: &str) -> bool {
        self.baseline.held(&self.column.meaning, item, text)
    }

    fn items(&self) -> Result<Vec<String>, Fault> {
        list::split(self.text).map_err(|fault| self.blame(fault))
    }
}

impl<'a, L: Lookup> Merger<'a, L> {
    pub fn new(lookup: &'a L, on_conflict: OnConflict, notes: Notes) -> Self {
        let (people, terms, edits, conflicts) = Default::default();
        Self { lookup, on_conflict, people, terms, edits, notes, conflicts, total_conflicts: 0 }
    }

    pub fn merge(&mut self, changed: &Changed<'_>, subject: &Subject<'_>) -> Result<(), L::Error> {
        // An aspect is edited whole, however many of its cells changed.
        let mut aspects: BTreeMap<&String, (Aspect, Cell<'_>)> = BTreeMap::new();
        for &(column, text) in &changed.cells {
            let (line, baseline) = (changed.row.number, &changed.baseline);
            let (cell, heading) = (Cell { line, column, text, subject, baseline }, &column.meaning);
            if heading.is_read_only() || (heading.is_for_entries() && subject.column.is_some()) {
                if text != shown(&subject.value(heading)) {
                    let title = &column.title;
                    self.notes.add(
                        line,
                        format!("`{title}` cannot be set in this row, so `{text}` was left out."),
                    );
                }
                continue;
            }
            let field = match heading {
                Heading::Name => Field::Name,
                Heading::Description => Field::Description,
                Heading::Classification => Field::Classification,
                Heading::Domain => Field::Label(DOMAIN_LABEL.to_owned()),
                Heading::Layer => Field::Label(LAYER_LABEL.to_owned()),
                Heading::Aspect { kind, .. } => Field::Aspect(kind.clone()),
                _ => {
                    self.merge_list(&cell)?;
                    continue;
                }
            };
            let (value, current) =
                (heading.parse(text).map_err(|f| cell.blame(f))?, subject.value(heading));
            if !self.wins(&cell, &field, "", &shown(&value), &shown(&current)) {
                continue;
            }
            if let Heading::Aspect { kind, field, .. } = heading {
                let stored = || subject.aspects().get(kind).cloned().unwrap_or_default();
                let (aspect, _) = aspects.entry(kind).or_insert_with(|| (stored(), cell));
                aspect.insert(field.clone(), value);
            } else {
                self.edit(&cell, field, value, Patch::Value(current));
            }
        }
        for (kind, (mut aspect, cell)) in aspects {
            aspect.retain(|_, value| !value.is_null());
            let (value, was) =
                (Some(aspect).filter(|a| !a.is_empty()), subject.aspects().get(kind));
            self.edit(&cell, Field::Aspect(kind.clone()), json!(value), Patch::Value(json!(was)));
        }
        Ok(())
    }

    /// Whether the sheet's text is to replace the catalog's.
    fn wins(
        &mut self,
        cell: &Cell<'_>,
        field: &Field,
        item: &str,
        yours: &str,
        theirs: &str,
    ) -> bool {
        if yours == theirs || cell.held(item, yours) {
            return false;
        }
        if cell.held(item, theirs) {
            return true;
        }
        self.total_conflicts += 1;
        if self.conflicts.len() < MOST_LISTED {
            let in_context = |text: &str| match &cell.column.meaning {
                Heading::Aspect { field, .. } => excerpt(&format!("{field}={text}")),
                _ => excerpt(text),
            };
            self.conflicts.push(Conflict {
                line: cell.line,
                id: cell.subject.entry.id.clone(),
                column: cell.subject.path.clone(),
                field: field.clone(),
                yours: in_context(yours),
                theirs: in_context(theirs),
            });
        }
        self.on_conflict == OnConflict::Overwrite
    }

    /// `was` catches a change between this reading of the entry and the edit.
    fn edit(&mut self, cell: &Cell<'_>, field: Field, value: Value, was: Patch<Value>) {
        let (id, column) = (cell.subject.entry.id.clone(), cell.subject.path.clone());
        let place = Place { line: Some(cell.line), column: Some(cell.column.title.clone()) };
        self.edits.push((Edit { id, column, field, value, was }, place));
    }

    /// Lists merge item by item, so two people can each add to one.
    fn merge_list(&mut self, cell: &Cell<'_>) -> Result<(), L::Error> {
        let entry = cell.subject.entry;
        match cell.column.meaning {
            Heading::Terms => self.merge_terms(cell),
            Heading::Owners => self.merge_people(cell, &entry.own_owners, Field::Owner),
            Heading::Stewards => self.merge_people(cell, &entry.own_stewards, Field::Steward),
            _ => Ok(self.merge_labels(cell)?),
        }
    }

    fn merge_labels(&mut self, cell: &Cell<'_>) -> Result<(), Fault> {
        let wanted: BTreeMap<_, _> = cell.items()?.iter().map(|item| list::label(item)).collect();
        let current = cell.subject.labels();
        for key in wanted.keys().chain(current.keys()).collect::<BTreeSet<_>>() {
            let (value, stored) = (wanted.get(key), cell.subject.all_labels().get(key));
            let [yours, theirs] = [value, stored].map(|value| {
                value.map(|v| format!("{key}={}", shown(&json!(v)))).unwrap_or_default()
            });
            let field = Field::Label(key.clone());
            if self.wins(cell, &field, key, &yours, &theirs) {
                self.edit(cell, field, json!(value), Patch::Value(json!(stored)));
            }
        }
        Ok(())
    }

    fn merge_people(
        &mut self,
        cell: &Cell<'_>,
        current: &[Principal],
        field: fn(Principal) -> Field,
    ) -> Result<(), L::Error> {
        let was_there = |text: &str| cell.held(text, text);
        let mut wanted = BTreeSet::new();
        for item in cell.items()? {
            wanted.insert(match item.parse() {
                Ok(principal) if was_there(&item) => principal,
                _ => self
                    .people
                    .find(self.lookup, &item)?
                    .map_err(|why| cell.blame(Fault::new(why)))?,
            });
        }
        for added in wanted.iter().filter(|p| !current.contains(p) && !was_there(&p.to_string())) {
            self.edit(cell, field(added.clone()), json!(true), Patch::Absent);
        }
        for removed in current.iter().filter(|p| !wanted.contains(p) && was_there(&p.to_string())) {
            self.edit(cell, field(removed.clone()), Value::Null, Patch::Absent);
        }
        Ok(())
    }

    /// The terms that an id, a former id or a name may mean.
    fn terms_called(&mut self, text: &str) -> Result<Vec<EntryId>, L::Error> {
        if let Some(known) = self.terms.get(text) {
            return Ok(known.clone());
        }
        let by_id = text.parse().ok().map(|id| self.lookup.entry(&id)).transpose()?.flatten();
        let found =
            by_id.map_or_else(|| self.lookup.terms_named(text), |term| Ok(vec![term.id]))?;
        self.terms.insert(text.to_owned(), found.clone());
        Ok(found)
    }

    fn merge_terms(&mut self, cell: &Cell<'_>) -> Result<(), L::Error> {
        let (mut before, mut wanted) = (BTreeSet::new(), BTreeSet::new());
        for term in cell.baseline.terms.lines() {
            before.extend(self.terms_called(term)?);
        }
        for item in cell.items()? {
            let reason = match self.terms_called(&item)?.as_slice() {
                [only] => {
                    wanted.insert(only.clone());
                    continue;
                }
                [] if cell.baseline.terms.lines().any(|term| term == item) => continue,
                [] => format!("no term has the name or id `{item}`"),
                [one, other, ..] => format!("`{item}` could be `{one}` or `{other}`; give the id"),
            };
            return Err(cell.blame(Fault::new(reason)).into());
        }
        for term in wanted.symmetric_difference(&before) {
            let is_wanted = wanted.contains(term);
            if is_wanted != cell.subject.terms().contains(term) {
                self.edit(
                    cell,
                    Field::Term(term.clone()),
                    json!(is_wanted.then_some(true)),
                    Patch::Absent,
                );
            }
        }
        Ok(())
    }
}
