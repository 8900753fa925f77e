//! The end of a crawl: working out what is gone, and whether that needs a person's word.

use std::cmp::Reverse;

use cairn_shared::crawled::Listed;
use cairn_shared::job::Ending;
use cairn_shared::source::{CrawlLine, CrawlState, Effect, TROUBLED_SOURCE};
use roaring::RoaringBitmap;

use super::crawl::{CrawlRecord, StoredCrawl};
use super::is_container;
use super::lines::Line;
use super::registry::{StoredSource, conflict};
use crate::change::{Change, Outcome};
use crate::error::{Error, Result};
use crate::host::Value;
use crate::store::params;
use crate::tasks::{Condition, Matter};
use crate::text::head;
use crate::tree::{Key, ROOT};
use crate::view::View;

const ERROR_BYTES: usize = 2_048;
const WOULD_BE_HELD: &str = "Over a third of it is gone, so a crawl would wait for confirmation";

impl Change<'_> {
    fn keys(&self, statement: &'static str, of: Value<'_>) -> Result<RoaringBitmap> {
        let mut keys = RoaringBitmap::new();
        self.sql.each(statement, &[of], |row| row.integer().map(|key| _ = keys.insert(key)))?;
        Ok(keys)
    }

    /// Plans to retire what the listing lacks. True if that is more than a third of the source.
    fn plan_retirements(
        &self,
        source: &StoredSource,
        crawl: &mut StoredCrawl,
        listed: &Listed,
    ) -> Result<bool> {
        let tree = &self.state.tree;
        let scopes = match listed {
            Listed::Everything => RoaringBitmap::from([ROOT]),
            Listed::Within(ids) => ids.iter().filter_map(|id| tree.find(id)).collect(),
        };
        let reported = "SELECT entry FROM reported WHERE source = ? AND extras IS NOT NULL";
        let reported = self.keys(reported, (&crawl.source).into())?;
        let lies_in = |key, set: &RoaringBitmap| tree.upward(key).any(|above| set.contains(above));
        // What holds something that could not be read is not gone either.
        let holders: RoaringBitmap = crawl.spared.iter().flat_map(|key| tree.upward(key)).collect();
        let missing = (&reported - &crawl.found - holders).into_iter();
        let mut gone: Vec<Key> =
            missing.filter(|&key| lies_in(key, &scopes) && !lies_in(key, &crawl.spared)).collect();
        gone.retain(|&key| tree.id(key).is_ok_and(|id| source.lets_write(crawl, &id)));
        if gone.is_empty() {
            return Ok(false);
        }
        gone.sort_by_cached_key(|&key| Reverse(tree.upward(key).count()));
        for &key in &gone {
            let subject = tree.id(key)?.to_string();
            let shown = CrawlLine { effect: Effect::Retired, subject, text: String::new() };
            crawl.add_line(self.sql, Line { shown, entry: Some(key), before: None })?;
        }
        let added = "SELECT entry FROM crawl_lines WHERE crawl = ? AND effect = 'added' AND stage";
        let earlier = reported - self.keys(added, crawl.id.into())?;
        let counts = |key: &Key| !is_container(tree.kind(*key));
        Ok(3 * gone.into_iter().filter(counts).count() > earlier.iter().filter(counts).count())
    }

    fn begin_settling(&mut self, crawl: &mut StoredCrawl, state: CrawlState) -> Result<()> {
        crawl.state = state;
        crawl.record.settled_by.clone_from(&self.actor.user);
        crawl.record.settled_through = if state == CrawlState::Undoing { u32::MAX } else { 0 };
        self.settle_some(crawl)
    }

    fn audit_crawl(&self, action: &str, crawl: &StoredCrawl) -> Result<()> {
        let counts = crawl.record.counts;
        let detail = format!(
            "crawl {} {}: {} added, {} changed, {} retired",
            crawl.id, crawl.state, counts.added, counts.changed, counts.retired
        );
        self.audit_action(action, None, &format!("source:{}", crawl.source), &detail)
    }

    pub(super) fn end_crawl(
        &mut self,
        mut source: StoredSource,
        crawl: &mut StoredCrawl,
        ending: &Ending,
    ) -> Result<()> {
        match ending {
            Ending::Failed(reason) => crawl.give_up_attempt(head(reason, ERROR_BYTES), self.now),
            Ending::Listed(listed) => {
                let wanted = std::mem::take(&mut crawl.record.wanted);
                for area in &wanted {
                    let cause = "The runner may not write here until an admin sets the source up";
                    crawl.add_line(self.sql, Line::problem(area.to_string(), cause))?;
                }
                if crawl.record.is_job {
                    source.wanted = wanted;
                    source.save(self.sql)?;
                }
                let is_too_many = self.plan_retirements(&source, crawl, listed)?;
                (crawl.record.ended, crawl.record.error) = (Some(self.now), None);
                crawl.state = CrawlState::Done;
                match (crawl.preview, is_too_many) {
                    (true, true) => {
                        crawl.add_line(self.sql, Line::problem(&source.name, WOULD_BE_HELD))?
                    }
                    (true, false) => {}
                    (false, true) => crawl.state = CrawlState::Held,
                    (false, false) => self.begin_settling(crawl, CrawlState::Retiring)?,
                }
            }
        }
        crawl.save(self.sql)?;
        if crawl.preview { Ok(()) } else { self.audit_crawl("crawl.end", crawl) }
    }

    pub(super) fn confirm(&mut self, crawl: &mut StoredCrawl) -> Result<()> {
        if crawl.state != CrawlState::Held {
            return Err(conflict(format!(
                "crawl {} is {}, and waits for no confirmation",
                crawl.id, crawl.state
            )));
        }
        self.begin_settling(crawl, CrawlState::Retiring)?;
        self.audit_crawl("crawl.confirm", crawl)
    }

    pub(super) fn undo(&mut self, id: u32) -> Result<()> {
        let shown = StoredCrawl::load(self.sql, id)?.shown(self.now);
        if shown.state.is_under_way() || shown.state == CrawlState::Undone {
            return Err(conflict(format!("crawl {id} is {}", shown.state)));
        }
        if !shown.can_be_undone() {
            return Err(Error::invalid(format!("crawl {id} changed nothing")));
        }
        let open = StoredCrawl::open(self.sql, &shown.source)?;
        if let Some(busy) = open.iter().find(|it| it.is_busy(self.now) && !it.preview) {
            let reason = format!("crawl {} of this source is {}; wait for it", busy.id, busy.state);
            return Err(conflict(reason));
        }
        self.release_held(&shown.source)?;
        let mut crawl = StoredCrawl::load(self.sql, id)?;
        self.begin_settling(&mut crawl, CrawlState::Undoing)?;
        self.audit_crawl("crawl.undo", &crawl)
    }

    /// Retires all that a source reports, and then forgets it. People's work stays.
    pub(super) fn remove_source(&mut self, name: &str) -> Result<()> {
        self.stop_crawls(name, "Its source was removed.")?;
        self.release_held(name)?;
        self.set_up(name, Default::default())?;
        let source = StoredSource { is_leaving: true, ..StoredSource::load(self.sql, name)? };
        source.save(self.sql)?;
        self.audit("source", Outcome::Deleted, None, &source.audit_target(), &source.place)?;
        let record = CrawlRecord { by: Some(self.actor.user.clone()), ..CrawlRecord::default() };
        let mut crawl = self.new_crawl(&source, false, record)?;
        self.plan_retirements(&source, &mut crawl, &Listed::Everything)?;
        self.begin_settling(&mut crawl, CrawlState::Retiring)
    }
}

impl View<'_> {
    /// Nobody watches a runner's crawls, so one that needs a person goes to the admins' inbox.
    pub(crate) fn troubled_sources(&self) -> Result<Vec<Condition>> {
        let names = "SELECT name, json_array_length(record, '$.wanted') FROM sources \
                     WHERE record ->> '$.runner' IS NOT NULL";
        let mut conditions = Vec::new();
        for (name, wanted) in
            self.sql.all(names, params![], |r| Ok((r.string()?, r.integer::<u32>()?)))?
        {
            let ended = "SELECT state FROM crawls WHERE source = ? AND NOT preview \
                         AND state NOT IN ('queued', 'running') ORDER BY id DESC LIMIT 1";
            let trouble = match self.sql.one(ended, params![&name], |row| row.parsed())? {
                Some(CrawlState::Failed) => "has failed to update its entries",
                Some(CrawlState::Held) => "would retire over a third of its entries",
                _ if wanted > 0 => "waits to be set up",
                _ => continue,
            };
            let title = format!("{TROUBLED_SOURCE}{name} {trouble}");
            conditions.push(Condition {
                entry: ROOT,
                standing: title.clone(),
                matter: Matter::Finding { title, upstream: None },
                text: "The Sources page says more. This closes by itself once that is settled.",
                again_after: None,
            });
        }
        Ok(conditions)
    }
}
