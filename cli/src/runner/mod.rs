//! The runner: it sits beside the data, holds the credentials, and does the catalog's jobs.

mod config;
mod crawl;
mod mail;
mod secrets;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cairn_shared::job::{Declaration, Declared, Job, Lease, LeaseRequest, Offer};
use cairn_shared::problem::Problem;
use indicatif::ProgressBar;

pub use self::config::{Plan, Scheduled, source_config};
pub use self::crawl::{crawl, declaration, open};
use crate::client::Client;
use crate::commands::source::summary;
use crate::terminal::note;

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
const BETWEEN_DECLARATIONS: Duration = Duration::from_secs(60);

/// Says a thing once, however often it happens in a row.
#[derive(Default)]
struct Complaint(String);

impl Complaint {
    fn about<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let text = outcome.as_ref().err().map(|error| format!("{error:#}")).unwrap_or_default();
        if text != self.0 && !text.is_empty() {
            note(format!("runner: {text}"));
        }
        self.0 = text;
        outcome.ok()
    }
}

fn is_refused(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Problem>().is_some_and(|problem| matches!(problem.status, 401 | 403))
}

struct Runner<'a> {
    client: &'a Client,
    plan: &'a Plan,
    /// The sources that the catalog has not been told of yet.
    undeclared: BTreeMap<&'a str, Complaint>,
}

impl Runner<'_> {
    fn declare_sources(&mut self) {
        self.undeclared.retain(|&name, complaint| {
            let Some(Scheduled { config, schedule }) = self.plan.sources.get(name) else {
                return false;
            };
            let schedule = schedule.as_ref().map(|(text, _)| text.clone());
            let declared = open(config).and_then(|connector| {
                self.client.post(
                    "jobs/declare",
                    &Declaration { schedule, ..declaration(&*connector, Some(name)) },
                )
            });
            let declared =
                complaint.about(declared.with_context(|| format!("the source `{name}`")));
            if let Some(Declared { is_set_up: false, .. }) = declared {
                note(format!(
                    "runner: only admins can find the entries of `{name}` until one sets it up, at \
                     {}/sources",
                    self.client.address()
                ));
            }
            declared.is_none()
        });
    }

    fn lease(&self) -> Result<Option<Job>> {
        let offer = |(name, source): (&String, &Scheduled)| Offer {
            source: name.clone(),
            next: source.next(),
        };
        let sources = self.plan.sources.iter().map(offer).collect();
        let request = LeaseRequest { sources, seconds: self.plan.lease_seconds };
        Ok(self.client.post::<Lease>("jobs/lease", &request)?.job)
    }
}

fn work(client: &Client, plan: &Plan, job: &Job) -> Result<()> {
    let source = plan.sources.get(&job.source).context("the catalog named another source")?;
    let ended = crawl(client, job, &source.config, &ProgressBar::hidden())?;
    note(format!("runner: crawl {} of {}: {}", ended.id, ended.source, summary(&ended)));
    Ok(())
}

/// Works until the catalog refuses its token. While the catalog is out of reach, it waits.
pub fn run(client: &Client, plan: &Plan) -> Result<()> {
    let undeclared =
        plan.sources.keys().map(|name| (name.as_str(), Complaint::default())).collect();
    let mut runner = Runner { client, plan, undeclared };
    let (mut declared_at, mut complaint) = (None::<Instant>, Complaint::default());
    let busy = &AtomicUsize::new(0);
    thread::scope(|scope| {
        if let Some(mail) = &plan.mail {
            scope.spawn(|| {
                Complaint::default().about(mail.deliver(client).context("no email is sent"))
            });
        }
        loop {
            if busy.load(Ordering::Relaxed) >= plan.workers.get() {
                sleep(BETWEEN_LOOKS / 10);
                continue;
            }
            let leased = match runner.lease() {
                Err(error) if is_refused(&error) => return Err(error),
                leased => complaint.about(leased),
            };
            match leased {
                Some(Some(job)) => {
                    busy.fetch_add(1, Ordering::Relaxed);
                    scope.spawn(move || {
                        let done = work(client, plan, &job);
                        Complaint::default().about(done.context(format!("crawl {}", job.crawl)));
                        busy.fetch_sub(1, Ordering::Relaxed);
                    });
                }
                Some(None) if declared_at.is_none_or(|at| at.elapsed() > BETWEEN_DECLARATIONS) => {
                    runner.declare_sources();
                    declared_at = Some(Instant::now());
                }
                _ => sleep(BETWEEN_LOOKS),
            }
        }
    })
}
