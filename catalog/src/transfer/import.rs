//! Applying the records of one request, in an order that makes their own order not matter.

use std::cmp::Reverse;

use cairn_shared::glossary;
use cairn_shared::id::EntryId;
use cairn_shared::record::{EntryRecord, ImportSummary};

use super::lines::{self, Kind, Line};
use crate::change::Change;
use crate::error::{Error, Result};
use crate::tree::Key;

impl Line<'_> {
    fn blame(&self) -> impl Fn(Error) -> Error {
        |error| error.on_line(self.number)
    }
}

type Deletions<'a> = Vec<(&'a Line<'a>, &'a EntryId)>;

impl Change<'_> {
    pub(crate) fn import(&mut self, body: &[&[u8]]) -> Result<ImportSummary> {
        self.apply_lines(body).map_err(|error| lines::first_fault(body, error))
    }

    fn apply_lines(&mut self, body: &[&[u8]]) -> Result<ImportSummary> {
        let mut lines = lines::read(body)?;
        lines.sort_by_key(|line| line.kind);
        let mut summary = ImportSummary::default();
        let mut deletions = Deletions::new();
        for of_a_kind in lines.chunk_by(|a, b| a.kind == b.kind) {
            for line in of_a_kind {
                let outcome = match line.kind {
                    Kind::User => line.parse().and_then(|record| self.apply_user(record)),
                    Kind::Group => line.parse().and_then(|record| self.apply_group(record)),
                    Kind::AspectType => {
                        line.parse().and_then(|record| self.apply_aspect_type(record))
                    }
                    Kind::PolicyTag => {
                        line.parse().and_then(|record| self.apply_policy_tag(record))
                    }
                    Kind::Lineage => line.parse().and_then(|record| self.apply_lineage(&record)),
                    Kind::JobRuns => line.parse().and_then(|record| self.apply_job_runs(record)),
                    Kind::Grant => line.parse().and_then(|record| self.apply_grant(record)),
                    Kind::RowPolicy => {
                        line.parse().and_then(|record| self.apply_row_policy(&record))
                    }
                    Kind::Delegation => {
                        line.parse().and_then(|record| self.apply_delegation(&record))
                    }
                    Kind::Product => line.parse().and_then(|record| self.apply_product(record)),
                    Kind::Perimeter => line.parse().and_then(|record| self.apply_perimeter(record)),
                    Kind::EntryType => {
                        line.parse().and_then(|record| self.apply_entry_type(record))
                    }
                    Kind::Entry => {
                        self.apply_entries(of_a_kind, &mut summary, &mut deletions)?;
                        break;
                    }
                };
                outcome.map_err(line.blame())?.count(&mut summary);
            }
        }
        deletions.sort_by_key(|(_, id)| Reverse(id.segments().len()));
        for (line, id) in deletions {
            self.retire(id).map_err(line.blame())?.count(&mut summary);
        }
        Ok(summary)
    }

    /// A source does not know that its term has moved, and must not make it a second time.
    fn followed(&self, line: &Line<'_>, id: &EntryId) -> Result<Option<Key>> {
        if id.system() != glossary::SYSTEM || self.existing(id).is_ok() {
            return Ok(None);
        }
        let source = line.parse::<EntryRecord>()?.source;
        source.map_or(Ok(None), |source| self.moved_from_source(id, &source))
    }

    /// Each entry is loaded, checked and stored once, however many records speak of it.
    fn apply_entries<'a>(
        &mut self,
        lines: &'a [Line<'a>],
        summary: &mut ImportSummary,
        deletions: &mut Deletions<'a>,
    ) -> Result<()> {
        let mut made = Vec::new();
        let mut edits: Vec<(usize, Key, &Line<'_>)> = Vec::with_capacity(lines.len());
        for (line, id) in lines.iter().filter_map(|line| Some((line, line.entry.as_ref()?))) {
            if line.may_delete() && line.parse::<EntryRecord>().map_err(line.blame())?.delete {
                deletions.push((line, id));
            } else {
                let key = match self.followed(line, id).map_err(line.blame())? {
                    Some(key) => key,
                    None => self
                        .reserve(id, &mut made)
                        .map_err(|e| e.in_field("id").on_line(line.number))?,
                };
                edits.push((id.segments().len(), key, line));
            }
        }
        // Outermost first, so that an edit is judged against what its entry will inherit.
        edits.sort_by_key(|&(depth, key, _)| (depth, key));
        let mut links = Vec::new();
        for of_an_entry in edits.chunk_by(|a, b| a.1 == b.1) {
            let Some(&(_, key, last)) = of_an_entry.last() else { continue };
            let mut draft = self.draft(key)?;
            for (_, _, line) in of_an_entry {
                let applied = line.parse().and_then(|record| self.apply_entry(&mut draft, record));
                applied.map_err(line.blame())?;
                links.extend(draft.linked.drain(..).map(|term| (line.number, term)));
            }
            let outcome = self.save(draft).map_err(last.blame())?;
            of_an_entry.iter().for_each(|_| outcome.count(summary));
        }
        self.save_implied(&made)?;
        links
            .into_iter()
            .try_for_each(|(line, term)| self.require_term(term).map_err(|e| e.on_line(line)))
    }
}
