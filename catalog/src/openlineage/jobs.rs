//! Who may speak for a job, and its entry and edges.

use std::collections::BTreeSet;

use cairn_shared::access::Role;
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::JOB;
use cairn_shared::openlineage::{JobFlow, JobHistory};

use super::{runs, stored};
use crate::access::Target;
use crate::change::{Change, Outcome};
use crate::entries::Layer;
use crate::error::{Error, Result};
use crate::lineage::OPENLINEAGE;
use crate::sources::Loose;
use crate::tree::Key;

fn edges(job: Key, flow: &JobFlow) -> BTreeSet<(Key, Key)> {
    let inputs = flow.inputs.iter().map(|&input| (input, job));
    inputs.chain(flow.outputs.iter().map(|&output| (job, output))).collect()
}

fn ends(flow: &JobFlow) -> impl Iterator<Item = Key> {
    flow.inputs.union(&flow.outputs).copied()
}

fn taken() -> Error {
    let reason = "this name belongs to a job whose lineage you may not write; use another";
    Error::forbidden(reason).in_field("job.name")
}

impl Change<'_> {
    fn may_write_outputs(&self, flow: &JobFlow) -> bool {
        flow.outputs.iter().all(|&output| self.may_write(output))
    }

    /// A job belongs to those who may write its outputs. `has_outputs` is about the event, and the
    /// sender's right to those has been checked.
    fn may_speak_for(&self, id: &EntryId, history: Option<&JobHistory>, has_outputs: bool) -> bool {
        let (tree, flow) = (&self.state.tree, history.map(runs::flow).unwrap_or_default());
        if !flow.outputs.is_empty() {
            return self.may_write_outputs(&flow);
        }
        let is_other_entry = |key| tree.node(key).is_entry() && tree.kind(key) != JOB;
        let is_free = !flow.names_datasets() && !tree.find(id).is_some_and(is_other_entry);
        has_outputs && is_free
            || history.is_some_and(|history| history.sender == self.actor.user)
            || self.may_at(Role::Steward, id)
    }

    /// The catalog makes it, so that a sender needs no grant on jobs.
    fn put_job_entry(&mut self, id: &EntryId, history: &JobHistory) -> Result<Key> {
        let description = history.description.as_ref().map(|it| it.text.clone());
        let description = description.filter(|text| !text.is_empty());
        let layer = Layer { kind: Some(JOB.to_owned()), description, ..Layer::default() };
        self.as_admin(|change| {
            let mut made = Vec::new();
            let key = change.reserve(id, &mut made)?;
            let mut draft = change.draft(key)?;
            draft.speak(OPENLINEAGE, Some(layer));
            change.save(draft)?;
            change.save_implied(&made).map(|()| key)
        })
    }

    /// Stores a job's runs and edges. True if the edges changed.
    pub(super) fn put_history(
        &self,
        job: Key,
        (before, after): (&JobHistory, &JobHistory),
        loose: &mut Loose,
    ) -> Result<bool> {
        stored::save(self.sql, job, after)?;
        let [was, is] = [before, after].map(runs::flow);
        let sql = |history: &JobHistory| {
            BTreeSet::from_iter(history.runs.iter().flat_map(|run| run.sql.clone()))
        };
        if was.columns != is.columns || sql(before) != sql(after) {
            self.judge_again(job)?;
        }
        let [old, new] = [&was, &is].map(|flow| edges(job, flow));
        self.replace_edges((OPENLINEAGE, job), [&old, &new], loose).map(|()| old != new)
    }

    /// Adds what an event says to its job. False if it has to wait for the job's outputs.
    pub(super) fn add_to_job(
        &mut self,
        id: &EntryId,
        news: JobHistory,
        loose: &mut Loose,
    ) -> Result<bool> {
        let named = BTreeSet::from_iter(news.runs.iter().flat_map(|run| ends(&run.flow)));
        let has_outputs = news.runs.iter().any(|run| !run.flow.outputs.is_empty());
        let key = self.state.tree.find(id);
        let known = key.map(|key| stored::load(self.sql, key)).transpose()?.flatten();
        if !self.may_speak_for(id, known.as_ref(), has_outputs) {
            (!has_outputs).ok_or_else(taken)?;
            return self.keep_waiting(id, news).map(|()| false);
        }
        let before = known.unwrap_or_default();
        let mut after = before.clone();
        for news in self.take_waiting(id)?.into_iter().chain([news]) {
            runs::add(&mut after, news);
        }
        runs::trim(&mut after, limits::JOB_BYTES)?;
        if after == before {
            return Ok(true);
        }
        runs::spare(&before, &mut after, |input| !self.may(Role::Viewer, &Target::Entry(input)));
        let [was, flow] = [&before, &after].map(runs::flow);
        // An event can bring back an old run, with outputs that it does not name itself.
        self.may_write_outputs(&flow).ok_or_else(taken)?;
        if has_outputs || flow.inputs != was.inputs {
            after.sender.clone_from(&self.actor.user);
        }
        let job = self.put_job_entry(id, &after)?;
        // An entry that its owner has deleted comes back only when a run names it again.
        let old = BTreeSet::from_iter(ends(&was));
        for end in ends(&flow).filter(|end| named.contains(end) || !old.contains(end)) {
            self.make_dataset(end)?;
        }
        if self.put_history(job, (&before, &after), loose)? {
            self.audit("lineage", Outcome::Updated, Some(job), &id.to_string(), OPENLINEAGE)?;
        }
        Ok(true)
    }
}
