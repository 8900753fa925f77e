//! The records that bring a glossary in line with a file. They hold only what differs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cairn_shared::access::{Principal, Role};
use cairn_shared::classification::Classification;
use cairn_shared::edit::{Happening, Report};
use cairn_shared::entry::Entry;
use cairn_shared::glossary::{CATEGORY, GLOSSARY, SYSTEM, is_vocabulary};
use cairn_shared::id::EntryId;
use cairn_shared::sheets::{FileReport, GlossaryImportRequest};
use serde_json::{Map, Value, json};

use super::Concept;
use super::arrange::Outline;
use super::links::Links;
use super::matching::Matching;
use super::tree::Tree;
use crate::fault::{Fault, Notes, Place};
use crate::people::People;
use crate::table::tidy;
use crate::{Lookup, list};

/// What importing a file takes. All of it is to be applied at once.
#[derive(Default)]
pub struct Plan {
    /// Lines of an import. Those of a part may refer to each other, and to earlier parts.
    pub parts: [Vec<String>; 3],
    /// From which id to which, after the records and in this order.
    pub moves: Vec<(EntryId, EntryId)>,
    /// The file's line for each record of each part, and then for each move.
    lines: [Vec<Option<usize>>; 4],
    pub(super) answer: FileReport,
}

/// A position in [`Plan::parts`].
#[derive(Clone, Copy)]
enum Part {
    Holders,
    Concepts,
    Grants,
}

impl Plan {
    fn push(&mut self, part: Part, line: Option<usize>, record: &Value) {
        let part = part as usize;
        if let Some((records, lines)) = self.parts.get_mut(part).zip(self.lines.get_mut(part)) {
            records.push(record.to_string());
            lines.push(line);
        }
    }

    /// Where a step comes from. Records and then moves are counted from 1.
    pub fn place(&self, step: usize) -> Place {
        let line = step.checked_sub(1).and_then(|index| self.lines.iter().flatten().nth(index));
        Place { line: line.copied().flatten(), column: None }
    }

    pub fn answer(self, mut report: Report) -> FileReport {
        for entry in report.entries.iter_mut().filter(|entry| entry.changes.is_empty()) {
            if self.moves.iter().any(|(_, to)| *to == entry.id) {
                entry.what = Happening::Moved;
            }
        }
        FileReport { report, ..self.answer }
    }

    /// Makes what is missing of the place to import into. Returns the nearest entry that exists.
    fn make_holders<L: Lookup>(
        &mut self,
        lookup: &L,
        request: &GlossaryImportRequest,
    ) -> Result<Option<Entry>, L::Error> {
        let refuse = |reason: String| Err(Fault::new(reason).in_column("into").into());
        for id in std::iter::successors(Some(request.into.clone()), EntryId::parent) {
            match lookup.entry(&id)? {
                Some(entry) if entry.id != id => {
                    return refuse(format!("`{id}` is now `{}`", entry.id));
                }
                Some(entry) if is_vocabulary(&entry.kind) || id.system() == SYSTEM => {
                    return Ok(Some(entry));
                }
                None if id.system() == SYSTEM => {
                    let kind = if id.parent().is_some() { CATEGORY } else { GLOSSARY };
                    let name = request.name.as_ref().filter(|_| id == request.into);
                    let record = json!({ "kind": "entry", "id": id, "type": kind, "name": name });
                    self.push(Part::Holders, None, &record);
                }
                _ => {
                    return refuse(format!(
                        "`{id}` is no glossary; a new one's id is like `{SYSTEM}:finance`"
                    ));
                }
            }
        }
        Ok(None)
    }
}

pub(super) fn plan<L: Lookup>(
    lookup: &L,
    request: &GlossaryImportRequest,
    outline: &Outline,
    notes: &mut Notes,
) -> Result<Plan, L::Error> {
    let mut plan = Plan::default();
    let holder = plan.make_holders(lookup, request)?;
    let mut tree = match &holder {
        Some(holder) if holder.id == request.into => Tree::load(lookup, &holder.id)?,
        _ => Tree::empty(request.into.clone()),
    };
    let owns_holder =
        holder.map_or_else(|| lookup.owns_catalog(), |e| Ok(e.roles.contains(&Role::Owner)))?;
    let matching = Matching::new(outline, &mut tree, notes)?;
    let links = Links::new(lookup, outline, &tree, &matching.nodes, notes)?;
    let mut people = People::default();
    for (index, item) in outline.in_order() {
        let (concept, spot) = (&item.concept, matching.nodes.get(&index).copied());
        let Some(node) = spot.and_then(|node| tree.node(node)) else { continue };
        let id = tree.id(spot)?;
        let entry = if node.is_new { None } else { lookup.entry(&id)? };
        let mut record = Record { concept, entry: entry.as_ref(), fields: Map::new() };
        let kind =
            concept.kind.or(node.kind).filter(|_| node.is_new || concept.exported_as.is_some());
        record.set("type", kind.map(|kind| kind.as_str()), |entry| json!(entry.kind));
        record.set_own_fields();
        record.set_links(&id, &links, notes);
        record.fields.extend([("kind".to_owned(), json!("entry")), ("id".to_owned(), json!(id))]);
        plan.push(Part::Concepts, Some(concept.line), &Value::Object(record.fields));

        let may_grant =
            owns_holder || entry.as_ref().is_some_and(|e| e.roles.contains(&Role::Owner));
        for (role, principal, delete) in
            grants(lookup, &mut people, concept, entry.as_ref(), notes)?
        {
            if may_grant {
                let grant = json!({ "kind": "grant", "principal": principal, "role": role, "on": id, "delete": delete });
                plan.push(Part::Grants, Some(concept.line), &grant);
            } else {
                let verb = if delete { "remove" } else { "add" };
                notes.add(
                    concept.line,
                    format!(
                        "Only an owner can {verb} the {role} `{principal}`, so that was left out."
                    ),
                );
            }
        }
    }
    for (node, parent, line) in matching.moves {
        let (from, to) = tree.relocate(node, parent).map_err(|fault| fault.on_line(line))?;
        notes.add(line, format!("`{from}` moves to `{to}`, and keeps its links."));
        plan.moves.push((from, to));
        let [.., move_lines] = &mut plan.lines;
        move_lines.push(Some(line));
    }
    Ok(plan)
}

/// Each grant to make or, with `true`, to revoke.
fn grants<L: Lookup>(
    lookup: &L,
    people: &mut People,
    concept: &Concept,
    entry: Option<&Entry>,
    notes: &mut Notes,
) -> Result<Vec<(Role, Principal, bool)>, L::Error> {
    let mut grants = Vec::new();
    for (role, named, held) in [
        (Role::Steward, &concept.stewards, entry.map(|entry| &entry.own_stewards)),
        (Role::Owner, &concept.owners, entry.map(|entry| &entry.own_owners)),
    ] {
        let Some(named) = named else { continue };
        let held: BTreeSet<Principal> = held.into_iter().flatten().cloned().collect();
        let (mut wanted, mut is_whole) = (BTreeSet::new(), concept.exported_as.is_some());
        for text in named {
            let holder = text.parse().ok().filter(|principal| held.contains(principal));
            match holder.map_or_else(|| people.find(lookup, text), |holder| Ok(Ok(holder)))? {
                Ok(principal) => drop(wanted.insert(principal)),
                Err(reason) => {
                    // A misspelt name must not cost its bearer the role.
                    is_whole = false;
                    notes.add(
                        concept.line,
                        format!("{reason}, and was left out as {role} of `{}`.", concept.name),
                    );
                }
            }
        }
        grants.extend(wanted.difference(&held).map(|new| (role, new.clone(), false)));
        grants.extend(
            held.difference(&wanted).filter(|_| is_whole).map(|old| (role, old.clone(), true)),
        );
    }
    Ok(grants)
}

/// The fields of one entry record.
struct Record<'a> {
    concept: &'a Concept,
    entry: Option<&'a Entry>,
    fields: Map<String, Value>,
}

impl Record<'_> {
    fn set(
        &mut self,
        field: &str,
        wanted: Option<impl serde::Serialize>,
        current: impl Fn(&Entry) -> Value,
    ) {
        let Some(wanted) = wanted.map(|wanted| json!(wanted)) else { return };
        let is_nothing = [json!(null), json!(""), json!([]), json!(Classification::Unclassified)]
            .contains(&wanted);
        if self.entry.map_or(!is_nothing || field == "name", |entry| current(entry) != wanted) {
            self.fields.insert(field.to_owned(), wanted);
        }
    }

    /// The entry as far as the file's lists add to it. Those of an exported row replace it.
    fn base(&self) -> Option<&Entry> {
        self.entry.filter(|_| self.concept.exported_as.is_none())
    }

    fn set_list(
        &mut self,
        field: &str,
        given: Option<&Vec<String>>,
        current: fn(&Entry) -> &Vec<String>,
    ) {
        let distinct = |items: Vec<&String>| {
            let mut seen = BTreeSet::new();
            json!(
                items
                    .into_iter()
                    .map(|item| tidy(item))
                    .filter(|item| seen.insert(item.clone()))
                    .collect::<Vec<_>>()
            )
        };
        let kept = self.base().into_iter().flat_map(current);
        let wanted = given.map(|given| distinct(kept.chain(given).collect()));
        self.set(field, wanted, |entry| distinct(current(entry).iter().collect()));
    }

    fn set_own_fields(&mut self) {
        let concept = self.concept;
        let name = (!concept.is_implied || self.entry.is_none()).then_some(&concept.name);
        self.set("name", name, |entry| json!(tidy(&entry.name)));
        self.set("description", concept.definition.as_deref().map(tidy), |entry| {
            json!(tidy(&entry.description))
        });
        self.set_list("synonyms", concept.synonyms.as_ref(), |entry| &entry.synonyms);
        self.set_list("abbreviations", concept.abbreviations.as_ref(), |entry| {
            &entry.abbreviations
        });
        self.set("status", concept.status, |entry| json!(entry.status));
        self.set("classification", concept.classification, |entry| {
            json!(entry.own_classification.unwrap_or(Classification::Unclassified))
        });
        let Some(given) = &concept.labels else { return };
        let current: HashMap<_, _> =
            self.entry.into_iter().flat_map(|entry| &entry.labels).collect();
        let is_gone = |key: &&&String| {
            self.base().is_none() && list::is_plain_key(key) && !given.contains_key(**key)
        };
        let removed = current.keys().filter(is_gone).map(|key| (*key, None));
        let changed = given
            .iter()
            .filter(|(key, value)| current.get(key).is_none_or(|now| tidy(now) != **value));
        let labels: BTreeMap<_, _> =
            removed.chain(changed.map(|(key, value)| (key, Some(value)))).collect();
        self.fields.insert("labels".to_owned(), json!(labels));
    }

    fn set_links(&mut self, id: &EntryId, links: &Links, notes: &mut Notes) {
        self.set("replaced_by", links.replacements.get(id), |entry| json!(entry.replaced_by));
        let current: BTreeSet<&EntryId> = self.entry.into_iter().flat_map(|e| &e.related).collect();
        let named: BTreeSet<&EntryId> = links.related.get(id).into_iter().flatten().collect();
        let is_whole = self.base().is_none() && links.whole.contains(id);
        let mut wanted = named.clone();
        for &other in current.difference(&named) {
            let is_named_back = links.related.get(other).is_some_and(|theirs| theirs.contains(id));
            if is_whole && is_named_back {
                notes.add(
                    self.concept.line,
                    format!("`{other}` stays related, because its own row says so."),
                );
            }
            if !is_whole || is_named_back {
                wanted.insert(other);
            }
        }
        self.set("related", Some(wanted), |_| json!(current));
    }
}
