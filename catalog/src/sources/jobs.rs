//! Queueing crawls, and leasing each to one runner at a time.

use cairn_shared::Time;
use cairn_shared::job::{Begin, Job, Offer};
use cairn_shared::limits;
use cairn_shared::source::{CrawlState, Effect};
use chrono::TimeDelta;

use super::crawl::{CrawlRecord, StoredCrawl};
use super::lines::forget_crawls;
use super::registry::{StoredSource, conflict};
use crate::change::Change;
use crate::error::{Error, Result};
use crate::host::Sql;

const ATTEMPTS: u32 = 3;
/// For a crawl that an admin does on their own machine.
const LEASE_SECONDS: u32 = 60;

impl StoredCrawl {
    pub fn why_abandoned(&self) -> &'static str {
        match self.record.is_job {
            true => "The runner stopped answering in the middle of this crawl.",
            false => "The command that was doing this crawl stopped before its end.",
        }
    }

    /// A job is tried again, each time after a longer pause.
    pub fn give_up_attempt(&mut self, reason: &str, now: Time) {
        self.fail(reason, now);
        let CrawlRecord { is_job, attempt, lease_seconds, .. } = self.record;
        if is_job && attempt < ATTEMPTS && !self.preview {
            let pause = TimeDelta::seconds((lease_seconds * attempt * attempt / 2).into());
            (self.state, self.record.until, self.record.ended) =
                (CrawlState::Queued, now + pause, None);
        }
    }

    pub fn renew(&mut self, now: Time) {
        self.record.until = now + TimeDelta::seconds(self.record.lease_seconds.into());
    }
}

/// The source, if it is this runner's.
fn offered(sql: &dyn Sql, runner: &str, offer: &Offer) -> Result<Option<StoredSource>> {
    Ok(StoredSource::find(sql, &offer.source)?.filter(|it| it.runner.as_deref() == Some(runner)))
}

/// Whether a schedule has come round. A runner whose clock is behind names the same time again.
fn is_due(source: &StoredSource, offer: &Offer, now: Time) -> bool {
    source.next.is_some_and(|next| next <= now && offer.next.is_none_or(|after| after > next))
}

/// Whether asking for a lease would change anything, so that an idle runner costs no write.
pub(super) fn has_work(sql: &dyn Sql, runner: &str, offer: &Offer, now: Time) -> Result<bool> {
    let Some(source) = offered(sql, runner, offer)? else { return Ok(false) };
    let is_ready = |crawl: &StoredCrawl| {
        crawl.is_abandoned(now) || (crawl.state == CrawlState::Queued && crawl.record.until <= now)
    };
    Ok(is_due(&source, offer, now)
        || (source.next.is_none() && offer.next.is_some())
        || StoredCrawl::open(sql, &source.name)?.iter().any(is_ready))
}

impl Change<'_> {
    pub(super) fn new_crawl(
        &self,
        source: &StoredSource,
        preview: bool,
        record: CrawlRecord,
    ) -> Result<StoredCrawl> {
        forget_crawls(self.sql, &source.name, limits::CRAWLS_KEPT - 1)?;
        let record = CrawlRecord { started: self.now, until: self.now, ..record };
        StoredCrawl::make(self.sql, &source.name, preview, record)
    }

    /// One that waits already will do, and waits no longer if a person asks.
    pub(super) fn queue_crawl(
        &self,
        source: &StoredSource,
        preview: bool,
        by: Option<String>,
    ) -> Result<StoredCrawl> {
        let is_waiting = |it: &StoredCrawl| it.state == CrawlState::Queued && it.preview == preview;
        match StoredCrawl::open(self.sql, &source.name)?.into_iter().find(is_waiting) {
            Some(mut crawl) => {
                crawl.record.until = self.now;
                crawl.save(self.sql).map(|()| crawl)
            }
            None => {
                let record = CrawlRecord { by, is_job: true, ..CrawlRecord::default() };
                self.new_crawl(source, preview, record)
            }
        }
    }

    /// A held crawl's list of what is gone is out of date once anything else changes the source.
    pub(super) fn release_held(&self, source: &str) -> Result<()> {
        for mut held in StoredCrawl::open(self.sql, source)? {
            if held.state == CrawlState::Held {
                held.drop_lines(self.sql, Effect::Retired)?;
                held.state = CrawlState::Done;
                held.save(self.sql)?;
            }
        }
        Ok(())
    }

    fn start(&self, source: &StoredSource, mut crawl: StoredCrawl, seconds: u32) -> Result<Job> {
        if source.is_leaving {
            return Err(conflict(format!("`{}` is being removed", source.name)));
        }
        if !crawl.preview {
            self.release_held(&source.name)?;
        }
        // What an earlier attempt wrote stays, and this one finds it unchanged.
        crawl.drop_lines(self.sql, Effect::Problem)?;
        (crawl.state, crawl.found, crawl.spared) =
            (CrawlState::Running, Default::default(), Default::default());
        let record = &mut crawl.record;
        (record.started, record.lease_seconds, record.counts.unchanged) = (self.now, seconds, 0);
        record.attempt += 1;
        record.wanted.clear();
        crawl.renew(self.now);
        crawl.save(self.sql)?;
        Ok(Job {
            crawl: crawl.id,
            attempt: crawl.record.attempt,
            source: crawl.source,
            root: source.root.as_ref().map(|root| root.last_segment().to_owned()),
            seconds,
        })
    }

    /// Ends the crawls of a source that are running or queued.
    pub(super) fn stop_crawls(&self, source: &str, reason: &str) -> Result<()> {
        for mut crawl in StoredCrawl::open(self.sql, source)? {
            if crawl.state.is_settling() {
                return Err(conflict(format!(
                    "crawl {} of `{source}` is still {}; try again in a moment",
                    crawl.id, crawl.state
                )));
            }
            if crawl.state.is_under_way() {
                crawl.fail(reason, self.now);
                crawl.save(self.sql)?;
            }
        }
        Ok(())
    }

    pub(super) fn begin(&self, Begin { source, preview }: &Begin) -> Result<Job> {
        let source = StoredSource::load(self.sql, source)?;
        if !preview {
            self.stop_crawls(&source.name, "A newer crawl took its place.")?;
        }
        let record = CrawlRecord { by: Some(self.actor.user.clone()), ..CrawlRecord::default() };
        self.start(&source, self.new_crawl(&source, *preview, record)?, LEASE_SECONDS)
    }

    pub(super) fn lease(&self, runner: &str, offer: &Offer, seconds: u32) -> Result<Option<Job>> {
        if !(1..=3_600).contains(&seconds) {
            return Err(Error::invalid("a lease lasts 1 to 3,600 seconds").in_field("seconds"));
        }
        let Some(mut source) = offered(self.sql, runner, offer)? else { return Ok(None) };
        for mut crawl in StoredCrawl::open(self.sql, &source.name)? {
            if crawl.is_abandoned(self.now) {
                crawl.give_up_attempt(crawl.why_abandoned(), crawl.record.until);
                crawl.save(self.sql)?;
            }
        }
        let is_due = is_due(&source, offer, self.now);
        if is_due || source.next.is_none() {
            source.next = offer.next;
            source.save(self.sql)?;
        }
        if is_due && !source.paused && !source.is_leaving {
            self.queue_crawl(&source, false, None)?;
        }
        let open = StoredCrawl::open(self.sql, &source.name)?;
        if open.iter().any(|crawl| crawl.is_busy(self.now)) {
            return Ok(None);
        }
        let is_ready =
            |it: &StoredCrawl| it.state == CrawlState::Queued && it.record.until <= self.now;
        open.into_iter().find(is_ready).map(|crawl| self.start(&source, crawl, seconds)).transpose()
    }

    /// The crawl, if this very attempt at it is the caller's and still running.
    pub(super) fn leased(
        &self,
        runner: Option<&str>,
        id: u32,
        attempt: u32,
    ) -> Result<(StoredSource, StoredCrawl)> {
        let crawl = StoredCrawl::load(self.sql, id)?;
        let source = StoredSource::load(self.sql, &crawl.source)?;
        if runner != source.runner.as_deref().filter(|_| crawl.record.is_job) {
            return Err(Error::not_found("crawl"));
        }
        if crawl.state != CrawlState::Running || crawl.record.attempt != attempt {
            return Err(conflict("this crawl has ended, or another attempt has taken it over"));
        }
        Ok((source, crawl))
    }
}
