//! Applying edits of single fields. Those of one entry become a person's entry record, so they meet
//! the same checks as an import does.

use std::collections::{BTreeMap, BTreeSet};

use cairn_shared::Time;
use cairn_shared::access::{Principal, Resource, Role};
use cairn_shared::edit::{Edit, Edits, Field};
use cairn_shared::limits;
use cairn_shared::record::{EntryRecord, GrantRecord};

use super::judge::{Judge, is_set};
use super::wishes::Wishes;
use crate::access::{Held, Target};
use crate::change::Change;
use crate::entries::Layer;
use crate::error::{Error, ErrorKind, Result};
use crate::tree::{Key, Tag};

/// Removes what people said of a label or an aspect, which no record can do.
fn take_back(people: &mut Layer, column: &[String], field: &Field) {
    let top = (&mut people.notes, &mut people.columns);
    let place = column.iter().try_fold(top, |(_, columns), name| {
        let column = columns.iter_mut().find(|column| column.name == *name)?;
        Some((&mut column.notes, &mut column.fields))
    });
    match (place, field) {
        (Some((notes, _)), Field::Label(key)) => drop(notes.labels.remove(key)),
        (Some((notes, _)), Field::Aspect(kind)) => drop(notes.aspects.remove(kind)),
        _ => {}
    }
}

impl Change<'_> {
    /// Says how many entries it skipped.
    pub(crate) fn edit(&mut self, Edits { edits, skip_forbidden, .. }: &Edits) -> Result<usize> {
        if edits.len() > limits::IMPORT_RECORDS {
            return Err(Error::new(
                ErrorKind::TooLarge,
                format!("a request has at most {} edits", limits::IMPORT_RECORDS),
            ));
        }
        let mut by_entry: BTreeMap<(usize, Key), Vec<(usize, Edit)>> = BTreeMap::new();
        let mut skipped = BTreeSet::new();
        for (number, edit) in (1..).zip(edits) {
            if *skip_forbidden
                && let Ok(key) = self.existing(&edit.id)
                && !self.may(Role::Steward, &Target::Entry(key))
            {
                skipped.insert(key);
                continue;
            }
            for (key, edit) in self.route(edit).map_err(|error| error.on_line(number))? {
                by_entry.entry((edit.id.segments().len(), key)).or_default().push((number, edit));
            }
        }
        by_entry.into_iter().try_for_each(|((_, key), edits)| self.edit_entry(key, &edits))?;
        Ok(skipped.len())
    }

    /// Applies an edit of a grant at once, and says which entries any other edit is for.
    fn route(&mut self, edit: &Edit) -> Result<Vec<(Key, Edit)>> {
        let key = self.existing(&edit.id).map_err(|_| Error::not_found("entry").in_field("id"))?;
        self.require(Role::Steward, &Target::Entry(key), format_args!("edit `{}`", edit.id))?;
        let is_for_columns = matches!(
            edit.field,
            Field::Type
                | Field::Description
                | Field::Classification
                | Field::Label(_)
                | Field::Aspect(_)
                | Field::Term(_)
        );
        if !edit.column.is_empty() && !is_for_columns {
            return Err(
                Error::invalid(format!("a column has no `{}`", edit.field)).in_field("field")
            );
        }
        match &edit.field {
            Field::Owner(principal) | Field::Steward(principal) => {
                let role =
                    if matches!(edit.field, Field::Owner(_)) { Role::Owner } else { Role::Steward };
                self.edit_role(key, edit, principal.clone(), role)?;
                Ok(Vec::new())
            }
            Field::Related(other) if *other == edit.id && is_set(&edit.value)? => {
                Err(Error::invalid("a term cannot be related to itself").in_field("field"))
            }
            Field::ReplacedBy if edit.value == edit.id.to_string() => {
                Err(Error::invalid("a term cannot replace itself").in_field("value"))
            }
            // Two terms are related whichever names the other, so both must stop.
            Field::Related(other) if !is_set(&edit.value)? => {
                let (tree, other_key) = (&self.state.tree, self.existing(other)?);
                let link = tree.tags.find(&Tag::Related(key));
                let mut routed = vec![(key, edit.clone())];
                if link.is_some_and(|link| tree.node(other_key).tags().contains(&link)) {
                    self.require(
                        Role::Steward,
                        &Target::Entry(other_key),
                        format_args!("edit `{other}`"),
                    )?;
                    routed.push((
                        other_key,
                        Edit {
                            id: other.clone(),
                            field: Field::Related(edit.id.clone()),
                            ..edit.clone()
                        },
                    ));
                }
                Ok(routed)
            }
            _ => Ok(vec![(key, edit.clone())]),
        }
    }

    /// The value is `true`, null, or the time at which the role ends.
    fn edit_role(&mut self, key: Key, edit: &Edit, principal: Principal, role: Role) -> Result<()> {
        let on = Resource::Entry(edit.id.clone());
        let lasting = Held { target: Target::Entry(key), principal, role, expires: None };
        let (expires, delete) = match edit.value.as_str().map(str::parse::<Time>) {
            Some(Ok(end)) if end > self.now => (Some(end), false),
            Some(_) => {
                let reason = "give true, null, or a time to come at which the role ends";
                return Err(Error::invalid(reason).in_field("value"));
            }
            // Naming someone who has the role already leaves its end as it is.
            None if is_set(&edit.value)? => {
                let end = self.state.grants.find(&lasting).and_then(|held| held.expires);
                (end.filter(|&end| end > self.now), false)
            }
            None => (None, true),
        };
        let principal = lasting.principal;
        self.apply_grant(GrantRecord { principal, role, on, expires, delete }).map(drop)
    }

    fn edit_entry(&mut self, key: Key, edits: &[(usize, Edit)]) -> Result<()> {
        let Some((last, Edit { id, .. })) = edits.last() else { return Ok(()) };
        let mut draft = self.draft(key)?;
        let mut layers = std::mem::take(&mut draft.layers);
        let (merged, reported) = (layers.merged(), layers.reported());
        let (mut judge, mut wishes) =
            (Judge::new(self, key, &merged, &reported)?, Wishes::default());
        for (number, edit) in edits {
            let outcome = judge.wish(edit).and_then(|wish| {
                let Some(wish) = wish else { return Ok(()) };
                // Trying it alone on a blank entry finds its faults, at no cost for a large entry.
                let mut alone = Wishes::default();
                alone.add(&edit.column, &edit.field, wish.clone());
                let record = alone.into_record(id, Vec::new());
                draft.layers.people = Layer::default();
                self.apply_entry(&mut draft, record.map_err(|e| e.in_field(&edit.field))?)?;
                wishes.add(&edit.column, &edit.field, wish);
                draft.linked.drain(..).try_for_each(|term| self.require_term(term))
            });
            outcome.map_err(|error| error.on_line(*number))?;
        }
        let echoes: Vec<_> = edits.iter().filter(|(_, edit)| judge.is_echo(edit)).collect();
        drop(judge);
        drop((merged, reported));
        for (_, Edit { column, field, .. }) in echoes {
            wishes.retract(column, field);
            take_back(&mut layers.people, column, field);
        }
        let related = layers.people.related.iter().flatten().filter(|&&term| self.sees(term));
        let related = related.map(|&term| self.state.tree.id(term)).collect::<Result<_>>()?;
        draft.layers = layers;
        let applied = self.apply_entry(&mut draft, wishes.into_record(id, related)?);
        applied.and_then(|()| self.save(draft).map(drop)).map_err(|error| {
            let is_widening = |edit: &Edit| {
                error.kind == ErrorKind::Forbidden && edit.field == Field::Classification
            };
            let blamed = edits.iter().rfind(|(_, edit)| is_widening(edit));
            error.on_line(*blamed.map_or(last, |(number, _)| number))
        })
    }

    /// Makes an entry, which must not exist yet.
    pub(crate) fn create(&mut self, record: EntryRecord) -> Result<()> {
        if record.delete {
            return Err(Error::invalid("a new entry cannot be a deletion").in_field("delete"));
        }
        let mut made = Vec::new();
        let key = self.reserve(&record.id, &mut made).map_err(|error| error.in_field("id"))?;
        if !made.contains(&key) {
            return Err(Error::new(ErrorKind::Conflict, format!("`{}` exists already", record.id))
                .in_field("id"));
        }
        let mut draft = self.draft(key)?;
        self.apply_entry(&mut draft, record)?;
        for (kind, aspect) in draft.layers.people.all_notes().flat_map(|notes| notes.aspects()) {
            self.check_edited_aspect(kind, None, aspect)?;
        }
        let linked = std::mem::take(&mut draft.linked);
        self.save(draft)?;
        self.save_implied(&made)?;
        linked.into_iter().try_for_each(|term| self.require_term(term))
    }
}
