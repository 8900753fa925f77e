//! Questions and proposals: how a viewer reaches a steward. An accepted proposal is the steward's
//! own edit, so it can do nothing that they could not.

use cairn_shared::edit::{Edit, Edits, Field};
use cairn_shared::glossary::{TERM, is_vocabulary, segment_for};
use cairn_shared::id::EntryId;
use cairn_shared::task::{NewTask, Proposal};
use serde_json::json;

use super::store::{check_note, require_note};
use super::{Matter, Opening};
use crate::change::{Change, check_name};
use crate::error::{Error, Result};
use crate::tree::Key;
use crate::view::View;

fn term_id(parent: &EntryId, name: &str) -> Result<EntryId> {
    let segments = [parent.segments(), &[segment_for(name)]].concat();
    EntryId::new(parent.system(), segments).map_err(|error| Error::invalid(error).in_field("name"))
}

impl View<'_> {
    pub(super) fn sees_all_of(&self, proposal: &Proposal) -> bool {
        let Proposal::Edits(edits) = proposal else { return true };
        edits.iter().all(|edit| match &edit.field {
            Field::Term(term) => self.find_or_follow(term).is_ok(),
            _ => true,
        })
    }

    /// A proposal with the ids that its entry and terms have now.
    pub(super) fn as_of_now(&self, key: Key, mut proposal: Proposal) -> Result<Proposal> {
        let tree = &self.state.tree;
        if let Proposal::Edits(edits) = &mut proposal {
            for edit in edits {
                edit.id = tree.id(key)?;
                if let Field::Term(term) = &mut edit.field {
                    *term = tree.id(self.find_or_follow(term)?)?;
                }
            }
        }
        Ok(proposal)
    }

    fn check_proposed_edit(&self, on: &EntryId, edit: &Edit) -> Result<()> {
        use Field::{Abbreviations, Classification, Description, Label, Name, Synonyms, Term};
        match &edit.field {
            _ if edit.id != *on => {
                Err(Error::invalid("this is not the task's entry").in_field("id"))
            }
            Term(term) => self.find(term).map(drop).map_err(|error| error.in_field("field")),
            Name | Description | Classification | Synonyms | Abbreviations | Label(_) => Ok(()),
            other => Err(Error::invalid(format!("`{other}` cannot be proposed")).in_field("field")),
        }
    }

    fn check_proposal(&self, key: Key, on: &EntryId, proposal: &Proposal) -> Result<()> {
        match proposal {
            Proposal::Edits(edits) if edits.is_empty() => Err(Error::invalid("propose an edit")),
            Proposal::Edits(edits) => (1..).zip(edits).try_for_each(|(line, edit)| {
                self.check_proposed_edit(on, edit).map_err(|error| error.on_line(line))
            }),
            Proposal::Term { .. } if !is_vocabulary(self.state.tree.kind(key)) => {
                Err(Error::invalid("a term belongs in a glossary, a category or another term"))
            }
            Proposal::Term { name, definition } => {
                check_name(name).map_err(|error| error.in_field("name"))?;
                require_note(definition, "what it means").map_err(|e| e.in_field("definition"))?;
                let taken = self.find(&term_id(on, name)?).ok();
                let refusal =
                    |_| Err(Error::invalid("there is such a term already").in_field("name"));
                taken.map_or(Ok(()), refusal)
            }
        }
    }
}

impl Change<'_> {
    /// Says the task's id.
    pub(crate) fn ask_stewards(&mut self, view: &View<'_>, task: &NewTask) -> Result<String> {
        let NewTask { on, text, proposal } = task;
        let entry = view.find(on).map_err(|error| error.in_field("on"))?;
        let matter = match proposal {
            None => require_note(text, "what you want to know").map(|()| Matter::Question),
            Some(proposal) => {
                view.check_proposal(entry, on, proposal).map_err(|e| e.in_field("proposal"))?;
                let mut proposal = proposal.clone();
                if let Proposal::Edits(edits) = &mut proposal {
                    self.note_replaced(entry, edits).map_err(|e| e.in_field("proposal"))?;
                }
                check_note(text).map(|()| Matter::Proposal(proposal))
            }
        };
        let matter = matter.map_err(|error| error.in_field("text"))?;
        Ok(self.open_task(Opening { entry, matter, text, standing: None })?.id)
    }

    pub(super) fn accept(&mut self, view: &View<'_>, key: Key, proposal: Proposal) -> Result<()> {
        let accepted = match view.as_of_now(key, proposal)? {
            Proposal::Edits(edits) => self.edit(&Edits { edits, ..Edits::default() }).map(drop),
            Proposal::Term { name, definition } => {
                let id = term_id(&view.state.tree.id(key)?, &name)?;
                self.create(serde_json::from_value(json!({
                    "id": id, "type": TERM, "name": name, "description": definition, "status": "approved",
                }))?)
            }
        };
        // The line of an error counts tasks, not a task's edits.
        accepted.map_err(|error| Error { line: None, ..error })
    }
}
