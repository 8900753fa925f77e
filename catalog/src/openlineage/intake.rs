//! Taking in events.

use std::collections::{BTreeMap, BTreeSet};

use cairn_shared::id::EntryId;
use cairn_shared::lineage::{JOB, RunState};
use cairn_shared::openlineage::{
    DatasetName, EventReceipt, EventReceipts, JobColumn, JobDescription, JobFlow, JobHistory,
    JobRun,
};
use cairn_shared::{Time, limits};

use super::event::{self, Dataset, Event, EventType, InputField, Job, SqlFacet};
use super::facets::Occasion;
use super::naming::Naming;
use super::runs::{too_many_datasets, too_much_lineage};
use crate::caller::Caller;
use crate::change::{Change, check_count, check_name};
use crate::error::{Error, Result};
use crate::sources::Loose;
use crate::text::head;
use crate::tree::Key;

/// What a column edge takes when stored, beside its names.
const COLUMN_BYTES: usize = 48;

/// One event while it is taken in.
struct Intake<'a> {
    naming: &'a Naming,
    at: Time,
    /// `None` for what is left out.
    keys: BTreeMap<DatasetName, Option<Key>>,
    left_out: BTreeSet<DatasetName>,
    loose: Loose,
}

fn check_names(namespace: &str, name: &str) -> Result<()> {
    check_name(namespace).map_err(|error| error.in_field("namespace"))?;
    check_name(name).map_err(|error| error.in_field("name"))
}

fn job_id(job: &Job) -> Result<EntryId> {
    check_names(&job.namespace, &job.name)?;
    EntryId::new(JOB, vec![job.namespace.clone(), job.name.clone()]).map_err(Error::invalid)
}

/// The event as the history of a job that has had no other.
fn as_history(event: &Event, job: &Job, flow: JobFlow) -> Result<JobHistory> {
    let (id, at) = (event.run.as_ref().map(|run| run.run_id.clone()), event.event_time);
    id.as_deref().map_or(Ok(()), check_name).map_err(|error| error.in_field("run.runId"))?;
    let state = match event.event_type {
        _ if id.is_none() => RunState::Completed,
        Some(EventType::Complete) => RunState::Completed,
        Some(EventType::Fail) => RunState::Failed,
        Some(EventType::Abort) => RunState::Aborted,
        Some(EventType::Start | EventType::Running | EventType::Other) | None => RunState::Running,
    };
    let cut = |text: &Option<String>, bytes| text.as_ref().map(|it| head(it, bytes).to_owned());
    let none = SqlFacet::default();
    let SqlFacet { query, dialect } = job.facets.sql.as_ref().unwrap_or(&none);
    let sql = cut(query, limits::RUN_SQL_BYTES).into_iter().filter(|it| !it.is_empty()).collect();
    let dialect = cut(dialect, limits::NAME_BYTES);
    let text = job.facets.documentation.as_ref().map(|it| cut(&it.description, limits::NOTE_BYTES));
    Ok(JobHistory {
        description: text.map(|text| JobDescription { at, text: text.unwrap_or_default() }),
        runs: vec![JobRun { id: id.unwrap_or_default(), at, state, flow, sql, dialect }],
        ..JobHistory::default()
    })
}

impl Change<'_> {
    fn dataset_key(
        &mut self,
        intake: &mut Intake<'_>,
        dataset: &Dataset,
        is_output: bool,
    ) -> Result<Option<Key>> {
        check_names(&dataset.namespace, &dataset.name)?;
        let name = dataset.full_name();
        let links = dataset.facet(|it| &it.symlinks).map_or(&[][..], |it| &it.identifiers);
        let id = intake.naming.settle(self, &name, links).map_err(|e| e.in_field("name"))?;
        let key = if is_output { Some(self.output_key(&id)?) } else { self.input_key(&id)? };
        if key.map_or(Ok(true), |key| self.is_withdrawn(key))? {
            intake.left_out.insert(name.clone());
        }
        intake.keys.insert(name, key);
        Ok(key)
    }

    /// Another event of the run may be the one that lists it as an input.
    fn column_input(&mut self, intake: &mut Intake<'_>, field: &InputField) -> Result<Option<Key>> {
        let name = DatasetName { namespace: field.namespace.clone(), name: field.name.clone() };
        if let Some(&key) = intake.keys.get(&name) {
            return Ok(key);
        }
        (intake.keys.len() < limits::RUN_DATASETS).ok_or_else(too_many_datasets)?;
        let id = intake.naming.id(self, &name)?;
        let key = id.map_or(Ok(None), |id| self.input_key(&id))?;
        intake.keys.insert(name, key);
        Ok(key)
    }

    fn stated_columns(
        &mut self,
        intake: &mut Intake<'_>,
        outputs: &[(Key, &Dataset)],
    ) -> Result<BTreeSet<JobColumn>> {
        let (mut columns, mut bytes) = (BTreeSet::new(), 0);
        for &(output, dataset) in outputs {
            let Some(facet) = dataset.facet(|it| &it.column_lineage) else { continue };
            let of_fields = (facet.fields.iter())
                .flat_map(|(to, it)| it.input_fields.iter().map(move |field| (Some(to), field)));
            for (to, field) in of_fields.chain(facet.dataset.iter().map(|field| (None, field))) {
                let Some(input) = self.column_input(intake, field)? else { continue };
                let ways =
                    field.transformations.iter().map(|it| to.filter(|_| !it.only_picks_rows()));
                let ways = ways.chain(field.transformations.is_empty().then_some(to));
                for to in BTreeSet::from_iter(ways) {
                    let size = COLUMN_BYTES + field.field.len() + to.map_or(0, String::len);
                    let (from, to) = (field.field.clone(), to.cloned());
                    if columns.insert(JobColumn { input, from, output, to }) {
                        bytes += size;
                    }
                    (bytes <= limits::JOB_BYTES)
                        .ok_or_else(|| too_much_lineage(limits::JOB_BYTES))?;
                }
            }
        }
        Ok(columns)
    }

    /// False if it has to wait for the job's outputs.
    fn take_job_event(
        &mut self,
        intake: &mut Intake<'_>,
        event: &Event,
        job: &Job,
    ) -> Result<bool> {
        let id = job_id(job).map_err(|error| error.in_field("job"))?;
        (event.inputs.len() + event.outputs.len() <= limits::RUN_DATASETS)
            .ok_or_else(too_many_datasets)?;
        let mut find = |datasets, list: &str| -> Result<Vec<(Key, &Dataset)>> {
            let mut found = Vec::new();
            for (index, dataset) in <[Dataset]>::iter(datasets).enumerate() {
                let key = self.dataset_key(intake, dataset, list == "outputs");
                let key = key.map_err(|error| error.in_field(format!("{list}[{index}]")))?;
                found.extend(key.map(|key| (key, dataset)));
            }
            Ok(found)
        };
        let outputs = find(event.outputs.as_slice(), "outputs")?;
        let inputs = find(event.inputs.as_slice(), "inputs")?;
        let flow = JobFlow {
            inputs: inputs.iter().map(|it| it.0).collect(),
            outputs: outputs.iter().map(|it| it.0).collect(),
            columns: self.stated_columns(intake, &outputs)?,
        };
        let is_added = self.add_to_job(&id, as_history(event, job, flow)?, &mut intake.loose)?;
        for (datasets, list) in [(outputs, "outputs"), (inputs, "inputs")] {
            let occasion = Occasion { at: intake.at, is_output: list == "outputs" };
            for (key, dataset) in datasets {
                self.take_facets(key, dataset, occasion).map_err(|error| error.in_field(list))?;
            }
        }
        Ok(is_added)
    }

    /// A dropped dataset goes only if nothing but dataset events spoke for it.
    fn take_dataset_event(&mut self, intake: &mut Intake<'_>, dataset: &Dataset) -> Result<()> {
        let Some(key) = self.dataset_key(intake, dataset, true)? else { return Ok(()) };
        let change = dataset.facet(|it| &it.lifecycle_state_change);
        let exists = change.and_then(|it| it.lifecycle_state_change.as_deref()) != Some("DROP");
        if self.declare_dataset(key, intake.at, exists)? {
            self.make_dataset(key)?;
        } else {
            intake.loose.insert(key);
        }
        self.take_facets(key, dataset, Occasion { at: intake.at, is_output: true })
    }

    fn take_event(&mut self, naming: &Naming, event: &Event) -> Result<EventReceipt> {
        let (keys, left_out, loose) = Default::default();
        let mut intake = Intake { naming, at: event.event_time, keys, left_out, loose };
        let mut waiting = false;
        match (&event.job, &event.dataset) {
            (Some(job), _) => waiting = !self.take_job_event(&mut intake, event, job)?,
            (None, Some(dataset)) if event.run.is_none() => self
                .take_dataset_event(&mut intake, dataset)
                .map_err(|error| error.in_field("dataset"))?,
            (None, _) => return Err(Error::invalid("this field is missing").in_field("job")),
        }
        self.tidy_datasets(intake.loose)?;
        Ok(EventReceipt { waiting, left_out: intake.left_out.into_iter().collect() })
    }
}

impl Caller {
    /// Takes one OpenLineage event, as JSON.
    pub fn take_event(&self, json: &[u8]) -> Result<EventReceipt> {
        let event: Event = event::parse(json)?;
        self.change(|change| change.take_event(&Naming::load(change.sql)?, &event))
    }

    /// Takes an array of events, all of them or none.
    pub fn take_events(&self, json: &[u8]) -> Result<EventReceipts> {
        let events: Vec<Event> = event::parse(json)?;
        check_count(events.len(), "events")?;
        self.change(|change| {
            let naming = Naming::load(change.sql)?;
            let take = |(index, event)| {
                change.take_event(&naming, event).map_err(|e| e.in_field(format!("[{index}]")))
            };
            Ok(EventReceipts {
                events: events.iter().enumerate().map(take).collect::<Result<_>>()?,
            })
        })
    }
}
