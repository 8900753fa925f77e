//! Who queried what, from the history of jobs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, ensure};
use cairn_readers::google::Client;
use cairn_shared::Time;
use cairn_shared::crawled::{Usage, UserUsage};
use cairn_shared::id::{EntryId, url_encode};
use chrono::{TimeDelta, Utc};
use serde_json::Value;

use super::writes::Writes;
use super::{Options, names};
use crate::Sink;
use crate::google::Resource;

const FIELDS: &str = "nextPageToken,unreachable,jobs(jobReference/jobId,user_email,\
    principal_subject,errorResult/reason,configuration/query(query,destinationTable),\
    statistics(creationTime,numChildJobs,query(statementType,ddlTargetTable,referencedTables,\
    referencedLogicalViews,referencedRoutines)))";
/// A script's statements take a call of their own, which counts as this many jobs.
const JOBS_A_SCRIPT: usize = 50;
const SHOWN_USERS: usize = 20;

pub struct History {
    project: EntryId,
    /// Fewer than asked for, if the jobs were too many.
    days: u32,
    reads: HashMap<EntryId, BTreeMap<String, UserUsage>>,
    pub writes: Writes,
}

impl History {
    pub fn read(
        client: &Client,
        project: &EntryId,
        options: &Options,
        sink: &mut dyn Sink,
    ) -> Result<Self> {
        let days = options.usage_days.into();
        let writes = Writes::new(project);
        let mut history = Self { project: project.clone(), days, reads: HashMap::new(), writes };
        if days == 0 {
            return Ok(history);
        }
        let mut projects: BTreeSet<_> = options.usage_projects.iter().map(String::as_str).collect();
        if projects.is_empty() {
            projects.insert(project.last_segment());
        }
        for project in projects {
            if let Err(error) = history.add_project(client, project, options) {
                let error = error.context("usage and lineage are missing or incomplete");
                sink.missed(format_args!("the jobs of {project}"), None, &error)?;
            }
        }
        Ok(history)
    }

    /// `None` for what no job read: it may still be read from other projects.
    pub fn usage(&self, id: &EntryId) -> Option<Usage> {
        let mut users: Vec<_> = self.reads.get(id)?.values().cloned().collect();
        let queries = users.iter().map(|user| user.queries).sum();
        let last = users.iter().map(|user| user.last).max();
        users.sort_by_key(|user| Reverse(user.queries));
        users.truncate(SHOWN_USERS);
        Some(Usage { days: self.days, queries, last, users })
    }

    fn add_project(&mut self, client: &Client, project: &str, options: &Options) -> Result<()> {
        let now = Utc::now();
        let since = now - TimeDelta::days(options.usage_days.into());
        let since = since.timestamp_millis().max(0).to_string();
        let path = format!("projects/{}/jobs", url_encode(project));
        let query = [
            ("allUsers", "true"),
            ("stateFilter", "done"),
            ("minCreationTime", since.as_str()),
            ("maxResults", "1000"),
            // Only this one names the user.
            ("projection", "full"),
            ("fields", FIELDS),
        ];
        let (mut spent, mut withheld, mut unreachable) = (0, 0_usize, BTreeSet::new());
        'pages: for page in client.pages::<Value>(&path, &query) {
            let page = page?;
            unreachable.extend(page.texts("/unreachable").into_iter().map(str::to_owned));
            for job in page.items("/jobs") {
                if spent >= options.usage_jobs {
                    // The newest come first, so this is how far back the count reaches.
                    let reach = now - job.time("/statistics/creationTime").unwrap_or(now);
                    self.days = self.days.min(u32::try_from(reach.num_days()).unwrap_or(0).max(1));
                    break 'pages;
                }
                spent += 1;
                if user(job).is_none() {
                    withheld += 1;
                } else if let Some(script) = script_id(job) {
                    spent += JOBS_A_SCRIPT;
                    let query = [query.as_slice(), &[("parentJobId", script)]].concat();
                    let statements: Value = client.get(&path, &query)?;
                    for statement in statements.items("/jobs") {
                        spent += 1;
                        self.add_job(statement);
                    }
                    self.writes.add(job, statements.items("/jobs"));
                } else {
                    self.add_job(job);
                    self.writes.add(job, [job]);
                }
            }
        }
        ensure!(withheld == 0, "without bigquery.jobs.listAll, {withheld} of them are withheld");
        let unreachable = Vec::from_iter(unreachable).join(", ");
        ensure!(unreachable.is_empty(), "BigQuery could not list those in {unreachable}");
        Ok(())
    }

    fn add_job(&mut self, job: &Value) {
        let (Some(user), Some(at)) = (user(job), job.time("/statistics/creationTime")) else {
            return;
        };
        if job.get("errorResult").is_none() {
            entries_read(job).into_iter().for_each(|id| self.count(id, user, at));
        }
    }

    fn count(&mut self, id: EntryId, user: &str, at: Time) {
        if id.is_within(&self.project) {
            let tally = self.reads.entry(id).or_default().entry(user.to_owned());
            let tally = tally.or_insert(UserUsage { user: user.to_owned(), queries: 0, last: at });
            tally.queries += 1;
            tally.last = tally.last.max(at);
        }
    }
}

fn user(job: &Value) -> Option<&str> {
    job.text("/user_email").or(job.text("/principal_subject"))
}

fn script_id(job: &Value) -> Option<&str> {
    job.number("/statistics/numChildJobs").filter(|count| *count > 0)?;
    job.text("/jobReference/jobId")
}

fn entries_read(job: &Value) -> BTreeSet<EntryId> {
    let routines = job.items("/statistics/query/referencedRoutines").filter_map(|routine| {
        let part = |at| routine.text(at);
        names::id(&[part("/projectId")?, part("/datasetId")?, part("/routineId")?]).ok()
    });
    names::referenced_by(job).into_iter().chain(routines).collect()
}
