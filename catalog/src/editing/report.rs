//! Telling a caller what their request changed, or would change.

use std::collections::BTreeSet;

use cairn_shared::edit::{EntryChange, Happening, Report};
use hashbrown::HashMap;

use super::fields::{Audience, Difference};
use crate::change::{Change, Outcome};
use crate::error::Result;
use crate::tree::Key;

const MOST_ENTRIES: usize = 1_000;

#[derive(Default)]
pub(crate) struct Reporter {
    entries: Vec<(Key, Outcome, Vec<Difference>)>,
    positions: HashMap<Key, usize>,
    /// The positions of the entries that the report will list.
    listed: BTreeSet<usize>,
}

impl Reporter {
    pub fn wants_details(&self) -> bool {
        self.listed.len() < MOST_ENTRIES
    }

    pub fn note(&mut self, key: Key, outcome: Outcome, differences: &[Difference]) {
        let position = *self.positions.entry(key).or_insert_with(|| {
            self.entries.push((key, Outcome::Unchanged, Vec::new()));
            self.entries.len() - 1
        });
        if outcome != Outcome::Unchanged && self.wants_details() {
            self.listed.insert(position);
        }
        if let Some((_, overall, all)) = self.entries.get_mut(position) {
            if self.listed.contains(&position) {
                all.extend_from_slice(differences);
            }
            if matches!(overall, Outcome::Unchanged) || outcome == Outcome::Deleted {
                *overall = outcome;
            }
        }
    }
}

impl Change<'_> {
    pub(super) fn with_audience<T>(&self, work: impl FnOnce(&Audience<'_>) -> T) -> T {
        work(&Audience {
            state: &self.state,
            sees: &|key| self.sees(key),
            sees_aspect_type: &|kind| self.sees_aspect_type(kind),
        })
    }

    /// Does some work, and reports on the entries that it touched.
    pub(crate) fn reporting(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Report> {
        self.reporter = Some(Reporter::default());
        work(self)?;
        let Reporter { entries, listed, .. } = self.reporter.take().unwrap_or_default();
        let mut report = Report::default();
        for (position, (key, outcome, differences)) in entries.into_iter().enumerate() {
            outcome.count(&mut report.summary);
            let what = match outcome {
                Outcome::Created => Happening::Created,
                Outcome::Updated => Happening::Updated,
                Outcome::Deleted => Happening::Deleted,
                Outcome::Unchanged => continue,
            };
            if listed.contains(&position) {
                let changes = self.with_audience(|audience| audience.changes(differences))?;
                report.entries.push(EntryChange { id: self.state.tree.id(key)?, what, changes });
            }
        }
        Ok(report)
    }
}
