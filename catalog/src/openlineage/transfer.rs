//! A job's runs in an export and an import.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use cairn_shared::limits;
use cairn_shared::openlineage::{JobColumn, JobHistory, JobRunsRecord};

use super::{runs, stored};
use crate::change::{Change, Outcome};
use crate::error::{Error, Result};
use crate::lineage::OPENLINEAGE;
use crate::sources::Loose;
use crate::tree::Key;
use crate::view::View;

/// Changes the number of each dataset.
fn renumber(history: &mut JobHistory, mut new: impl FnMut(u32) -> Result<u32>) -> Result<()> {
    for flow in history.runs.iter_mut().map(|run| &mut run.flow).chain([&mut history.spared]) {
        for ends in [&mut flow.inputs, &mut flow.outputs] {
            *ends = take(ends).into_iter().map(&mut new).collect::<Result<_>>()?;
        }
        let column =
            |it: JobColumn| Ok(JobColumn { input: new(it.input)?, output: new(it.output)?, ..it });
        flow.columns = take(&mut flow.columns).into_iter().map(column).collect::<Result<_>>()?;
    }
    Ok(())
}

impl View<'_> {
    /// For an admin: it holds SQL, and names entries that others may not see.
    pub(crate) fn job_runs_record(&self, job: Key) -> Result<Option<JobRunsRecord>> {
        let Some(mut history) = stored::load(self.sql, job)? else { return Ok(None) };
        let (tree, mut keys) = (&self.state.tree, BTreeSet::new());
        renumber(&mut history, |key| {
            keys.insert(key);
            Ok(key)
        })?;
        let by_id = keys.into_iter().map(|key| Ok((tree.id(key)?, key)));
        let by_id = by_id.collect::<Result<BTreeMap<_, _>>>()?;
        let positions: BTreeMap<Key, u32> = by_id.values().copied().zip(0..).collect();
        renumber(&mut history, |key| Ok(positions.get(&key).copied().unwrap_or_default()))?;
        Ok(Some(JobRunsRecord {
            id: tree.id(job)?,
            datasets: by_id.into_keys().collect(),
            history,
        }))
    }
}

impl Change<'_> {
    /// It makes no entry: old runs name datasets that are gone.
    pub(crate) fn apply_job_runs(&mut self, record: JobRunsRecord) -> Result<Outcome> {
        self.require_admin("import a job's runs")?;
        let JobRunsRecord { id, datasets, mut history } = record;
        let job = self.existing(&id).map_err(|error| error.in_field("id"))?;
        let key_of = |position: u32| {
            let id = datasets.get(position as usize).filter(|&dataset| *dataset != id);
            let id = id.ok_or_else(|| Error::invalid(format!("there is no dataset {position}")))?;
            Self::check_system(id).and_then(|()| self.node_for(id))
        };
        renumber(&mut history, key_of).map_err(|error| error.in_field("datasets"))?;
        // Keys can be longer here than where it was exported.
        runs::trim(&mut history, limits::JOB_BYTES * 2)?;
        let before = stored::load(self.sql, job)?;
        let outcome = Outcome::of(before.as_ref(), Some(&history));
        if outcome != Outcome::Unchanged {
            let mut loose = Loose::new();
            self.put_history(job, (&before.unwrap_or_default(), &history), &mut loose)?;
            self.tidy_datasets(loose)?;
        }
        self.audit("lineage", outcome, Some(job), &id.to_string(), OPENLINEAGE).map(|()| outcome)
    }
}
