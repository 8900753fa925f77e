//! Reads tables side by side, and hands them to the sink in order, each after its folders.

use std::collections::BTreeMap;

use anyhow::Result;
use cairn_shared::crawled::{CrawlProblem, Crawled};
use cairn_shared::id::EntryId;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::describe::Job;
use super::listing::Files;
use crate::Sink;

/// More than there are cores, since a bucket's files are mostly waited for.
const THREADS: usize = 8;
/// How many tables are in memory at once.
const BATCH: usize = 128;

pub(super) enum Outcome {
    Found(Box<Crawled>),
    Problem(CrawlProblem),
    /// A table that could not be read. It must not be reported as a folder instead.
    Unknown(EntryId),
}

impl Outcome {
    pub(super) fn problem(place: &str, spares: Option<EntryId>, error: &anyhow::Error) -> Self {
        Self::Problem(CrawlProblem { place: place.to_owned(), cause: format!("{error:#}"), spares })
    }
}

enum Pending {
    Unread(Box<Job>),
    Known(Outcome),
}

pub(super) struct Report<'a> {
    pub pool: ThreadPool,
    files: &'a Files,
    sink: &'a mut dyn Sink,
    pending: Vec<Pending>,
    /// How many segments the source's top has.
    top_depth: usize,
    /// The entries on the way to the latest one that need no report as folders.
    settled: Vec<EntryId>,
    /// The ids that a file shares with a folder that is no table, and whether each is reported.
    shared: BTreeMap<EntryId, bool>,
    /// Whether any table was met, readable or not.
    pub has_tables: bool,
}

impl<'a> Report<'a> {
    pub(super) fn new(
        files: &'a Files,
        sink: &'a mut dyn Sink,
        top: &EntryId,
        top_is_reported: bool,
    ) -> Result<Self> {
        Ok(Self {
            pool: ThreadPoolBuilder::new().num_threads(THREADS).build()?,
            files,
            sink,
            pending: Vec::new(),
            top_depth: top.segments().len(),
            settled: top_is_reported.then(|| top.clone()).into_iter().collect(),
            shared: BTreeMap::new(),
            has_tables: false,
        })
    }

    /// Keeps a file's table from being reported again, as the folder of the same name.
    pub(super) fn share(&mut self, id: EntryId) {
        self.shared.insert(id, false);
    }

    pub(super) fn read(&mut self, job: Job) -> Result<()> {
        self.queue(Pending::Unread(Box::new(job)))
    }

    pub(super) fn push(&mut self, outcome: Outcome) -> Result<()> {
        self.queue(Pending::Known(outcome))
    }

    fn queue(&mut self, pending: Pending) -> Result<()> {
        self.pending.push(pending);
        if self.pending.len() < BATCH { Ok(()) } else { self.flush() }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        let (pending, files) = (std::mem::take(&mut self.pending), self.files);
        let settle = |pending| match pending {
            Pending::Unread(job) => job.run(files),
            Pending::Known(outcome) => vec![outcome],
        };
        let all: Vec<_> = self.pool.install(|| pending.into_par_iter().map(settle).collect());
        all.into_iter().flatten().try_for_each(|outcome| match outcome {
            Outcome::Found(found) => self.found(*found),
            Outcome::Problem(problem) => {
                self.has_tables |= problem.spares.is_some();
                self.sink.problem(problem)
            }
            Outcome::Unknown(id) => {
                self.settle(id);
                Ok(())
            }
        })
    }

    fn settle(&mut self, id: EntryId) {
        self.has_tables = true;
        if let Some(is_reported) = self.shared.get_mut(&id) {
            *is_reported = true;
        }
        self.settled.retain(|settled| id.is_within(settled) && id != *settled);
        self.settled.push(id);
    }

    /// A folder is reported once it is known to hold a table.
    fn found(&mut self, found: Crawled) -> Result<()> {
        let ancestors = std::iter::successors(found.entry.id.parent(), EntryId::parent);
        let within = ancestors.take_while(|id| id.segments().len() >= self.top_depth);
        let unreported: Vec<_> = within.filter(|id| !self.settled.contains(id)).collect();
        for id in unreported.into_iter().rev() {
            if self.shared.get(&id) != Some(&true) {
                self.sink.found(Crawled::new(id.clone(), "folder"))?;
            }
            self.settle(id);
        }
        self.settle(found.entry.id.clone());
        self.sink.found(found)
    }
}
