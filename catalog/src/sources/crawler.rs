//! Whoever does crawls: a runner, whose token opens nothing else, or an admin.

use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::job::{Batch, Begin, Declaration, Declared, End, Job, Lease, LeaseRequest};
use cairn_shared::limits;
use cairn_shared::source::{BUILT_IN_RUNNER, Crawl, NewRunner, RUNNER_PREFIX, Runner};
use chrono::TimeDelta;

use super::jobs::has_work;
use super::registry::{StoredSource, check_short_name};
use crate::caller::Caller;
use crate::catalog::Catalog;
use crate::change::{Change, Outcome, check_count};
use crate::credentials::{Secret, random_text};
use crate::error::{Error, ErrorKind, Result};
use crate::host::Sql;
use crate::state::Snapshot;
use crate::store::{Row, params};

const BETWEEN_SIGHTINGS: TimeDelta = TimeDelta::minutes(1);

/// Its secret is checked again on each call.
pub struct Crawler {
    pub(super) catalog: Arc<Catalog>,
    secret: Secret,
    /// `None` for a runner.
    admin: Option<Caller>,
}

fn read_runner(row: &mut Row<'_>) -> Result<Runner> {
    let (name, mail) = (row.string()?, row.integer::<u8>()? != 0);
    Ok(Runner { name, mail, seen: row.optional(|row| row.time())?, token: None })
}

pub(super) fn runners(sql: &dyn Sql) -> Result<Vec<Runner>> {
    sql.all("SELECT name, mail, seen FROM runners ORDER BY name", &[], read_runner)
}

fn runner_with(sql: &dyn Sql, secret: &Secret) -> Result<Option<Runner>> {
    let statement = "SELECT name, mail, seen FROM runners WHERE hash = ?";
    sql.one(statement, params![secret.hash()], read_runner)
}

impl Change<'_> {
    fn put_runner(&self, name: &str, mail: bool) -> Result<Runner> {
        let token = format!("cairn_runner_{}", random_text::<24>()?);
        self.sql.execute(
            "INSERT OR REPLACE INTO runners VALUES (?, ?, ?, NULL)",
            params![name, Secret::token(&token).hash(), u32::from(mail)],
        )?;
        Ok(Runner { name: name.to_owned(), mail, seen: None, token: Some(token) })
    }

    pub(super) fn add_runner(&self, NewRunner { name, mail }: &NewRunner) -> Result<Runner> {
        check_short_name(name).map_err(|error| error.in_field("name"))?;
        if name == BUILT_IN_RUNNER {
            return Err(Error::invalid(format!("`{name}` is reserved")).in_field("name"));
        }
        let detail = if *mail { "may send email" } else { "" };
        self.audit("runner", Outcome::Created, None, &format!("{RUNNER_PREFIX}{name}"), detail)?;
        self.put_runner(name, *mail)
    }

    /// Its sources stay, for another runner to take over once an admin approves that.
    pub(super) fn remove_runner(&self, name: &str) -> Result<()> {
        let statement = "DELETE FROM runners WHERE name = ? RETURNING 1";
        self.sql.one(statement, params![name], |_| Ok(()))?.ok_or(Error::not_found("runner"))?;
        for source in StoredSource::all(self.sql)? {
            if source.runner.as_deref() == Some(name) {
                self.stop_crawls(&source.name, "Its runner was removed.")?;
                let (runner, schedule, next, areas, wanted) = Default::default();
                StoredSource { runner, schedule, next, areas, wanted, ..source }.save(self.sql)?;
            }
        }
        self.audit("runner", Outcome::Deleted, None, &format!("{RUNNER_PREFIX}{name}"), "")
    }
}

impl Catalog {
    pub fn crawler(self: &Arc<Self>, secret: Secret) -> Result<Crawler> {
        let admin = match runner_with(&*self.host, &secret)? {
            Some(_) => None,
            None => Some(self.caller(secret.clone())?),
        };
        admin.iter().try_for_each(|it| it.read(|view| view.require_admin("crawl sources")))?;
        Ok(Crawler { catalog: self.clone(), secret, admin })
    }

    /// A fresh token for the runner in the host's own process, which needs no admin's approval.
    pub fn built_in_runner(&self) -> Result<String> {
        let identify = |_: &Snapshot, _| Ok((format!("{RUNNER_PREFIX}{BUILT_IN_RUNNER}"), None));
        let runner = self.change(identify, |change| change.put_runner(BUILT_IN_RUNNER, true))?;
        Ok(runner.token.unwrap_or_default())
    }
}

impl Crawler {
    pub(super) fn runner(&self) -> Result<Runner> {
        if self.admin.is_some() {
            return Err(Error::forbidden(
                "jobs are for a runner's own token; `cairn runner add NAME` makes one",
            ));
        }
        let revoked = || Error::new(ErrorKind::Unauthenticated, "this runner has been removed");
        runner_with(&*self.catalog.host, &self.secret)?.ok_or_else(revoked)
    }

    /// The work gets the runner's name, and an admin's rights: it must check what it writes.
    pub(super) fn attempt<T>(
        &self,
        dry_run: bool,
        work: impl FnOnce(&mut Change<'_>, Option<&str>) -> Result<T>,
    ) -> Result<T> {
        if let Some(admin) = &self.admin {
            return admin.attempt(dry_run, |change| {
                change.require_admin("crawl sources").and_then(|()| work(change, None))
            });
        }
        let identify =
            |_: &Snapshot, _: Time| Ok((format!("{RUNNER_PREFIX}{}", self.runner()?.name), None));
        let work = |change: &mut Change<'_>| {
            let actor = change.actor.user.clone();
            change.as_admin(|change| work(change, actor.strip_prefix(RUNNER_PREFIX).or(Some(""))))
        };
        match dry_run {
            true => self.catalog.rehearse(identify, work),
            false => self.catalog.change(identify, work),
        }
    }

    pub fn declare(&self, declaration: Declaration) -> Result<Declared> {
        self.attempt(false, |change, runner| change.declare(runner, declaration))
    }

    pub fn begin(&self, request: &Begin) -> Result<Job> {
        self.attempt(false, |change, runner| match runner {
            Some(_) => Err(Error::forbidden("a runner leases its crawls")),
            None => change.begin(request),
        })
    }

    pub fn lease(&self, LeaseRequest { sources, seconds }: &LeaseRequest) -> Result<Lease> {
        check_count(sources.len(), "sources")?;
        let (Runner { name, seen, .. }, now) = (self.runner()?, self.catalog.now());
        if seen.is_none_or(|seen| now - seen >= BETWEEN_SIGHTINGS) {
            let statement = "UPDATE runners SET seen = ? WHERE name = ?";
            self.attempt(false, |change, _| change.sql.execute(statement, params![now, &name]))?;
        }
        for offer in sources {
            if has_work(&*self.catalog.host, &name, offer, now)? {
                let job = self.attempt(false, |change, _| change.lease(&name, offer, *seconds))?;
                if job.is_some() {
                    return Ok(Lease { job });
                }
            }
        }
        Ok(Lease { job: None })
    }

    pub fn report(&self, id: u32, Batch { attempt, found, problems }: Batch) -> Result<()> {
        if found.len().max(problems.len()) > limits::IMPORT_RECORDS {
            let reason = format!("a batch has at most {} entries", limits::IMPORT_RECORDS);
            return Err(Error::new(ErrorKind::TooLarge, reason));
        }
        let is_preview = "SELECT 1 FROM crawls WHERE id = ? AND preview";
        let is_preview = <dyn Sql>::one(&*self.catalog.host, is_preview, params![id], |_| Ok(()))?;
        let taken = self.attempt(is_preview.is_some(), |change, runner| {
            let (source, crawl) = change.leased(runner, id, attempt)?;
            let taken = change.take_in((&source, &crawl), (found, problems))?;
            match crawl.preview {
                true => Ok(Some(taken)),
                false => change.record(crawl, taken).map(|()| None),
            }
        })?;
        // A preview is the real thing, rolled back. Only its lines are kept.
        let Some(taken) = taken else { return Ok(()) };
        self.attempt(false, |change, runner| {
            change.record(change.leased(runner, id, attempt)?.1, taken)
        })
    }

    pub fn end(&self, id: u32, End { attempt, ending }: &End) -> Result<Crawl> {
        let crawl = self.attempt(false, |change, runner| {
            let (source, mut crawl) = change.leased(runner, id, *attempt)?;
            change.end_crawl(source, &mut crawl, ending)?;
            Ok(crawl.shown(change.now))
        })?;
        self.catalog.follow_up_crawl();
        Ok(crawl)
    }
}
