//! An entry's history: its audit records, each with the fields that it changed.

use cairn_shared::Time;
use cairn_shared::access::Principal;
use cairn_shared::edit::{Event, Happening, History, PageRequest};
use cairn_shared::id::EntryId;

use super::fields::{Audience, Difference};
use crate::change::{Change, Outcome};
use crate::entries::PERSON;
use crate::error::Result;
use crate::host::Sql;
use crate::paging;
use crate::store::{Shelf, params, shelf};
use crate::tree::Key;
use crate::view::View;

/// By the sequence number of the audit record.
const DIFFERENCES: Shelf = shelf!("differences");

const BATCH: u32 = 200;

impl Change<'_> {
    /// Attaches differences to the audit record just written, and adds them to the report.
    pub(crate) fn remember(
        &mut self,
        key: Key,
        outcome: Outcome,
        differences: &[Difference],
    ) -> Result<()> {
        if let Some(reporter) = &mut self.reporter {
            reporter.note(key, outcome, differences);
        }
        if outcome != Outcome::Updated || differences.is_empty() {
            return Ok(());
        }
        let sequence = self.sql.one("SELECT max(sequence) FROM audit", &[], |row| row.integer())?;
        DIFFERENCES.add(self.sql, sequence.unwrap_or_default(), &serde_json::to_vec(differences)?)
    }
}

/// Removes the differences of the audit records up to this one.
pub(crate) fn forget_history_through(sql: &dyn Sql, sequence: u32) -> Result<()> {
    DIFFERENCES.remove_through(sql, sequence)
}

struct Record {
    sequence: u32,
    at: Time,
    actor: String,
    action: String,
    detail: String,
}

impl View<'_> {
    /// `None` if the record changed nothing that the caller may see.
    fn event(&self, record: Record) -> Result<Option<Event>> {
        let what = match record.action.as_str() {
            "entry.create" => Happening::Created,
            "entry.delete" => Happening::Deleted,
            "place.update" => Happening::Moved,
            _ => Happening::Updated,
        };
        let stored = DIFFERENCES.get(self.sql, record.sequence)?;
        let differences: Vec<Difference> =
            if stored.is_empty() { Vec::new() } else { serde_json::from_slice(&stored)? };
        let audience = Audience {
            state: self.state,
            sees: &|key| self.sight.sees(key),
            sees_aspect_type: &|kind| self.sight.aspect_types.contains(kind),
        };
        let is_cut = differences.iter().any(Difference::marks_a_cut);
        let changes = audience.changes(differences)?;
        let speakers = record.detail.split(", ").filter(|_| record.action.starts_with("entry."));
        let sources =
            speakers.filter(|name| ![PERSON, ""].contains(name)).map(str::to_owned).collect();
        let by = self.state.people.party(&Principal::User(record.actor));
        Ok((what != Happening::Updated || is_cut || !changes.is_empty()).then_some(Event {
            at: record.at,
            by,
            what,
            sources,
            changes,
        }))
    }

    /// A cursor counts the events already shown: sequence numbers would count hidden ones too.
    pub(crate) fn history(&self, id: &EntryId, request: &PageRequest) -> Result<History> {
        let (key, limit) = (self.find(id)?, paging::limit(request.limit, 50)?);
        let shown: u32 = paging::read_cursor(request.cursor.as_deref())?.unwrap_or(0);
        let (mut events, mut before, mut to_skip) = (Vec::new(), u32::MAX, shown);
        let mut page = paging::Room::new(limit);
        'reading: loop {
            let records = self.sql.all(
                "SELECT sequence, at, actor, action, detail FROM audit \
                 WHERE entry = ? AND sequence < ? ORDER BY sequence DESC LIMIT ?",
                params![key, before, BATCH],
                |row| {
                    let (sequence, at, actor) = (row.integer()?, row.time()?, row.string()?);
                    Ok(Record { sequence, at, actor, action: row.string()?, detail: row.string()? })
                },
            )?;
            let Some(last) = records.last() else { break };
            before = last.sequence;
            for record in records {
                let Some(event) = self.event(record)? else { continue };
                if let Some(left) = to_skip.checked_sub(1) {
                    to_skip = left;
                    continue;
                }
                let fits = page.admits(&event)?;
                events.push(event);
                if !fits {
                    break 'reading;
                }
            }
        }
        let after = shown.saturating_add(page.used() as u32);
        let next = paging::end_page(&mut events, page.used(), |_| Ok(after))?;
        Ok(History { events, next })
    }
}
