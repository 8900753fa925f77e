//! What an admin asks about sources, and does with them.

use cairn_shared::access::Principal;
use cairn_shared::edit::PageRequest;
use cairn_shared::source::{
    Crawl, CrawlLines, CrawlLinesRequest, Crawls, NewCrawl, NewRunner, Runner, Setup, Source,
    Sources,
};

use super::crawl::{StoredCrawl, crawls_where};
use super::crawler::runners;
use super::registry::StoredSource;
use crate::caller::Caller;
use crate::change::Change;
use crate::error::{Error, Result};
use crate::paging;
use crate::store::params;
use crate::view::View;

const MANAGE: &str = "manage sources";

impl View<'_> {
    fn source(&self, source: StoredSource) -> Result<Source> {
        let StoredSource { name, kind, place, runner, schedule, next, paused, .. } = source;
        let count = "SELECT count(*) FROM reported WHERE source = ? AND extras IS NOT NULL";
        let tops =
            "SELECT entry FROM reported WHERE source = ? AND top AND +extras IS NOT NULL LIMIT 20";
        let tops = self.visible_in_order(self.sql.all(tops, params![&name], |row| row.integer())?);
        let people = &self.state.people;
        let parties = |all: &[Principal]| {
            all.iter().filter(|it| people.knows(it)).map(|it| people.party(it)).collect()
        };
        Ok(Source {
            entries: self.sql.one(count, params![&name], |row| row.integer())?.unwrap_or_default(),
            tops: self.ids(&tops)?,
            last: StoredCrawl::last(self.sql, &name)?.map(|crawl| crawl.shown(self.now)),
            viewers: parties(&source.viewers),
            owners: parties(&source.owners),
            is_set_up: source.is_set_up,
            wanted: source.wanted,
            next: next.filter(|_| !paused),
            name,
            kind,
            place,
            runner,
            schedule,
            paused,
        })
    }
}

impl Caller {
    fn read_sources<T>(&self, read: impl FnOnce(&View<'_>) -> Result<T>) -> Result<T> {
        self.read(|view| view.require_admin(MANAGE).and_then(|()| read(view)))
    }

    fn manage<T>(&self, work: impl FnOnce(&mut Change<'_>) -> Result<T>) -> Result<T> {
        let done =
            self.change(|change| change.require_admin(MANAGE).and_then(|()| work(change)))?;
        self.catalog.follow_up_crawl();
        Ok(done)
    }

    pub fn sources(&self) -> Result<Sources> {
        self.read_sources(|view| {
            let sources = StoredSource::all(view.sql)?.into_iter().map(|it| view.source(it));
            Ok(Sources { sources: sources.collect::<Result<_>>()?, runners: runners(view.sql)? })
        })
    }

    pub fn source(&self, name: &str) -> Result<Source> {
        self.read_sources(|view| view.source(StoredSource::load(view.sql, name)?))
    }

    pub fn set_up_source(&self, name: &str, setup: Setup) -> Result<Source> {
        self.manage(|change| change.set_up(name, setup)).and_then(|()| self.source(name))
    }

    pub fn pause_source(&self, name: &str, paused: bool) -> Result<Source> {
        self.manage(|change| change.pause(name, paused)).and_then(|()| self.source(name))
    }

    pub fn remove_source(&self, name: &str) -> Result<()> {
        self.manage(|change| change.remove_source(name))
    }

    pub fn crawls(&self, name: &str, request: &PageRequest) -> Result<Crawls> {
        self.read_sources(|view| {
            StoredSource::load(view.sql, name)?;
            let limit = paging::limit(request.limit, 50)?;
            let before = paging::read_cursor(request.cursor.as_deref())?.unwrap_or(u32::MAX);
            let page = crawls_where!("source = ? AND id < ? ORDER BY id DESC LIMIT ?");
            let mut page =
                StoredCrawl::all(view.sql, page, params![name, before, limit as u32 + 1])?;
            let next = paging::end_page(&mut page, limit, |last| Ok(last.id))?;
            Ok(Crawls { crawls: page.into_iter().map(|it| it.shown(view.now)).collect(), next })
        })
    }

    pub fn ask_for_crawl(&self, name: &str, NewCrawl { preview }: NewCrawl) -> Result<Crawl> {
        self.manage(|change| {
            let source = StoredSource::load(change.sql, name)?;
            if source.runner.is_none() || source.is_leaving {
                return Err(Error::invalid(format!(
                    "no runner has `{name}`; run `cairn ingest` again, or list it in a runner's file"
                )));
            }
            let by = Some(change.actor.user.clone());
            Ok(change.queue_crawl(&source, preview, by)?.shown(change.now))
        })
    }

    pub fn crawl(&self, id: u32) -> Result<Crawl> {
        self.read_sources(|view| Ok(StoredCrawl::load(view.sql, id)?.shown(view.now)))
    }

    pub fn crawl_lines(&self, id: u32, request: &CrawlLinesRequest) -> Result<CrawlLines> {
        self.read_sources(|view| StoredCrawl::load(view.sql, id)?.lines(view.sql, request))
    }

    pub fn confirm_crawl(&self, id: u32) -> Result<Crawl> {
        self.manage(|change| change.confirm(&mut StoredCrawl::load(change.sql, id)?))?;
        self.crawl(id)
    }

    pub fn undo_crawl(&self, id: u32) -> Result<Crawl> {
        self.manage(|change| change.undo(id)).and_then(|()| self.crawl(id))
    }

    pub fn add_runner(&self, request: &NewRunner) -> Result<Runner> {
        self.manage(|change| change.add_runner(request))
    }

    pub fn remove_runner(&self, name: &str) -> Result<()> {
        self.manage(|change| change.remove_runner(name))
    }
}
