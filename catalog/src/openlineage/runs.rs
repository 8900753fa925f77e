//! How the runs of a job add up.

use cairn_shared::Time;
use cairn_shared::limits;
use cairn_shared::lineage::RunState;
use cairn_shared::openlineage::{JobFlow, JobHistory, JobRun};

use super::too_large;
use crate::error::Result;
use crate::tree::Key;

/// The statements that are kept of one run.
const RUN_STATEMENTS: usize = 4;

pub(super) fn is_job_event(run: &JobRun) -> bool {
    run.id.is_empty()
}

fn says_what_flows(run: &JobRun) -> bool {
    is_job_event(run) || run.flow.names_datasets()
}

/// Whether it takes the place of all older runs.
fn is_whole(run: &JobRun) -> bool {
    run.state == RunState::Completed && says_what_flows(run)
}

fn latest_whole(history: &JobHistory) -> Option<(Time, &str)> {
    history.runs.iter().find(|run| is_whole(run)).map(|run| (run.at, run.id.as_str()))
}

/// The runs that the job's lineage is made of, newest first.
pub(super) fn current(history: &JobHistory) -> impl Iterator<Item = &JobRun> {
    let count = history.runs.iter().position(is_whole).map_or(usize::MAX, |at| at + 1);
    history.runs.iter().take(count).filter(|run| says_what_flows(run))
}

/// The job's lineage. Columns count only between its inputs and outputs, because producers also
/// name the aliases inside a query there.
pub(super) fn flow(history: &JobHistory) -> JobFlow {
    let mut flow = history.spared.clone();
    current(history).for_each(|run| flow.add(run.flow.clone()));
    let JobFlow { inputs, outputs, columns } = &mut flow;
    columns.retain(|it| inputs.contains(&it.input) && outputs.contains(&it.output));
    flow
}

fn add_run(runs: &mut Vec<JobRun>, new: JobRun) {
    let is_same = |run: &&mut JobRun| run.id == new.id && (!is_job_event(run) || run.at == new.at);
    let Some(run) = runs.iter_mut().find(is_same) else { return runs.push(new) };
    let progress = |run: &JobRun| (run.state != RunState::Running, run.at, run.state);
    (_, run.at, run.state) = progress(run).max(progress(&new));
    run.flow.add(new.flow);
    run.sql = run.sql.union(&new.sql).take(RUN_STATEMENTS).cloned().collect();
    run.dialect = run.dialect.take().max(new.dialect);
}

/// Drops the oldest runs until the rest are few enough and fit `bytes`. Those that name no datasets
/// are counted apart, so that they push out no lineage.
pub(super) fn trim(history: &mut JobHistory, bytes: usize) -> Result<()> {
    history.runs.sort_by(|a, b| (b.at, &b.id).cmp(&(a.at, &a.id)));
    let (mut named, mut bare, mut has_whole) = (0, 0, false);
    history.runs.retain(|run| {
        let count = if says_what_flows(run) { &mut named } else { &mut bare };
        *count += 1;
        let is_latest_whole = is_whole(run) && !std::mem::replace(&mut has_whole, true);
        is_latest_whole || *count <= limits::JOB_RUNS
    });
    let is_too_wide =
        |run: &JobRun| run.flow.inputs.len() + run.flow.outputs.len() > limits::RUN_DATASETS;
    if history.runs.iter().any(is_too_wide) {
        return Err(too_many_datasets());
    }
    while serde_json::to_vec(history)?.len() > bytes {
        let whole = history.runs.iter().position(is_whole);
        let oldest = (1..history.runs.len()).rev().find(|&at| Some(at) != whole);
        history.runs.remove(oldest.ok_or_else(|| too_much_lineage(bytes))?);
    }
    Ok(())
}

pub(super) fn too_many_datasets() -> crate::Error {
    too_large(format_args!("a run names at most {} datasets", limits::RUN_DATASETS))
}

pub(super) fn too_much_lineage(bytes: usize) -> crate::Error {
    too_large(format_args!("this job's SQL and column lineage are over {} KiB", bytes >> 10))
}

pub(super) fn add(history: &mut JobHistory, news: JobHistory) {
    history.description = history.description.take().max(news.description);
    news.runs.into_iter().for_each(|run| add_run(&mut history.runs, run));
}

/// Keeps the inputs that the sender cannot see. They go with the next whole run of one who can.
pub(super) fn spare(before: &JobHistory, after: &mut JobHistory, is_hidden: impl Fn(Key) -> bool) {
    if latest_whole(before) != latest_whole(after) {
        after.spared = JobFlow::default();
    }
    let (JobFlow { mut inputs, mut columns, .. }, left) = (flow(before), flow(after).inputs);
    inputs.retain(|input| !left.contains(input) && is_hidden(*input));
    columns.retain(|column| inputs.contains(&column.input));
    after.spared.add(JobFlow { inputs, columns, ..JobFlow::default() });
}
