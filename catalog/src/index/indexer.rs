//! Turns the entries of one change into runs. Where there is a second core, a large change does
//! that there, while it goes on to check and store its next entries.

use std::mem;
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use super::builder::{RunBuilder, Written};
use crate::entries::Layers;
use crate::error::{Error, Result};
use crate::tree::Key;

/// Jobs change threads this many at a time, since waking a thread costs about as much as a job.
const BATCH: usize = 32;
const BATCHES_AHEAD: usize = 4;

static HAS_SECOND_CORE: LazyLock<bool> =
    LazyLock::new(|| thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

pub(crate) enum Job {
    /// `path` is the system and each segment.
    Add {
        key: Key,
        path: Vec<String>,
        kind: String,
        layers: Box<Layers>,
    },
    Remove(Key),
}

impl RunBuilder {
    /// Returns the runs that the jobs complete.
    fn work(&mut self, jobs: Vec<Job>) -> Result<Vec<Written>> {
        let mut runs = Vec::new();
        for job in jobs {
            match job {
                Job::Remove(key) => self.remove_entry(key),
                Job::Add { key, path, kind, layers } => {
                    // A run holds an entry once, and one change can both edit and move it.
                    if self.holds(key) {
                        runs.push(mem::take(self).write()?);
                    }
                    let path: Vec<&str> = path.iter().map(String::as_str).collect();
                    self.add_entry(key, &path, &kind, &layers.merged());
                }
            }
            if self.is_full() {
                runs.push(mem::take(self).write()?);
            }
        }
        Ok(runs)
    }
}

struct Helper {
    jobs: SyncSender<Vec<Job>>,
    runs: Receiver<Written>,
    /// Gives the last run.
    thread: JoinHandle<Result<Written>>,
}

impl Helper {
    fn start() -> Result<Self> {
        let (jobs, to_do) = mpsc::sync_channel(BATCHES_AHEAD);
        let (done, runs) = mpsc::channel();
        let thread = thread::Builder::new().name("indexer".to_owned()).spawn(move || {
            let mut builder = RunBuilder::default();
            for batch in to_do {
                // Nobody listens once the change has failed.
                builder.work(batch)?.into_iter().for_each(|run| _ = done.send(run));
            }
            builder.write()
        })?;
        Ok(Self { jobs, runs, thread })
    }

    /// If the thread has failed, [`Self::finish`] says why.
    fn send(&self, jobs: Vec<Job>) {
        _ = self.jobs.send(jobs);
    }

    fn finish(self) -> Result<Vec<Written>> {
        let Self { jobs, runs, thread } = self;
        drop(jobs);
        let last = thread.join().map_err(|_| Error::storage("indexing stopped"))??;
        Ok(runs.into_iter().chain([last]).collect())
    }
}

/// Its runs must be stored in the order in which it gives them.
#[derive(Default)]
pub(crate) struct Indexer {
    waiting: Vec<Job>,
    /// Unused once there is a helper.
    builder: RunBuilder,
    helper: Option<Helper>,
}

impl Indexer {
    /// Returns the runs that are complete by now.
    pub fn take(&mut self, job: Job) -> Result<Vec<Written>> {
        if !*HAS_SECOND_CORE {
            return self.builder.work(vec![job]);
        }
        self.waiting.push(job);
        if self.waiting.len() < BATCH {
            return Ok(Vec::new());
        }
        let helper = self.helper.take().map_or_else(Helper::start, Ok)?;
        helper.send(mem::take(&mut self.waiting));
        Ok(self.helper.insert(helper).runs.try_iter().collect())
    }

    pub fn finish(mut self) -> Result<Vec<Written>> {
        if let Some(helper) = self.helper {
            helper.send(self.waiting);
            return helper.finish();
        }
        let mut runs = self.builder.work(self.waiting)?;
        runs.push(self.builder.write()?);
        Ok(runs)
    }
}
