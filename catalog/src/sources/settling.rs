//! Retiring and undoing, a slice at a time, so that neither holds up the worker.

use cairn_shared::source::CrawlState;

use super::crawl::{StoredCrawl, crawls_where};
use super::lines::{Line, forget_crawls, put_in_force, put_out_of_force};
use super::registry::StoredSource;
use super::statement::{Before, Loose};
use crate::catalog::Catalog;
use crate::change::Change;
use crate::error::{ErrorKind, Result};
use crate::store::params;
use crate::tree::Key;

const SLICE: u32 = 250;
const STAYS: &str = "from this source; the entry stays for others, or for what it holds";

impl Change<'_> {
    /// An entry that refuses, such as a term that people have put others under, is left as it is.
    fn unless_refused<T>(
        &self,
        crawl: &mut StoredCrawl,
        key: Key,
        outcome: Result<T>,
    ) -> Result<Option<T>> {
        match outcome {
            Err(error) if error.kind != ErrorKind::Storage => {
                let line = Line::problem(
                    self.state.tree.id(key)?.to_string(),
                    format!("It stays: {error}"),
                );
                crawl.add_line(self.sql, line).map(|()| None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Says whether it came to the end.
    fn retire_some(
        &mut self,
        source: &StoredSource,
        crawl: &mut StoredCrawl,
        loose: &mut Loose,
    ) -> Result<bool> {
        let planned = crawl.planned(self.sql, SLICE)?;
        for &(sequence, key) in &planned {
            let withdrawn = self.withdraw_entry(source, key, loose);
            if let Some(before) = self.unless_refused(crawl, key, withdrawn)? {
                let stays = self.state.tree.node(key).is_entry();
                put_in_force(self.sql, sequence, &before, if stays { STAYS } else { "" })?;
            }
            crawl.record.settled_through = sequence;
        }
        Ok(planned.len() < SLICE as usize)
    }

    fn undo_some(
        &mut self,
        source: &StoredSource,
        crawl: &mut StoredCrawl,
        loose: &mut Loose,
    ) -> Result<bool> {
        let lines = crawl.to_undo(self.sql, SLICE)?;
        for &(sequence, key, is_overtaken) in &lines {
            crawl.record.settled_through = sequence;
            if is_overtaken {
                crawl.record.counts.kept += 1;
                continue;
            }
            let restored = self.restore(source, key, Before::load(self.sql, sequence)?, loose);
            if self.unless_refused(crawl, key, restored)?.is_some() {
                put_out_of_force(self.sql, sequence)?;
            }
        }
        Ok(lines.len() < SLICE as usize)
    }

    pub(super) fn settle_some(&mut self, crawl: &mut StoredCrawl) -> Result<()> {
        let (source, mut loose) = (StoredSource::load(self.sql, &crawl.source)?, Loose::new());
        if crawl.state == CrawlState::Undoing && self.undo_some(&source, crawl, &mut loose)? {
            crawl.state = CrawlState::Undone;
        } else if crawl.state == CrawlState::Retiring
            && self.retire_some(&source, crawl, &mut loose)?
        {
            crawl.state = CrawlState::Done;
        }
        self.tidy(loose)?;
        crawl.save(self.sql)?;
        if !crawl.state.is_settling() && source.is_leaving {
            forget_crawls(self.sql, &crawl.source, 0)?;
            self.sql.execute("DELETE FROM reported WHERE source = ?", params![&crawl.source])?;
            self.sql.execute("DELETE FROM sources WHERE name = ?", params![&crawl.source])?;
        }
        Ok(())
    }
}

impl Catalog {
    /// Does one slice, if any is left to do, and says whether it did.
    pub(crate) fn settle_crawls(&self) -> Result<bool> {
        let settling = crawls_where!("state IN ('retiring', 'undoing') LIMIT 1");
        let Some(crawl) = StoredCrawl::all(&*self.host, settling, &[])?.pop() else {
            return Ok(false);
        };
        let work = |change: &mut Change<'_>| {
            let mut crawl = StoredCrawl::load(change.sql, crawl.id)?;
            change.as_admin(|change| change.settle_some(&mut crawl))
        };
        self.change(|_, _| Ok((crawl.record.settled_by.clone(), None)), work).map(|()| true)
    }

    /// After a crawl has ended, been confirmed or been undone.
    pub(super) fn follow_up_crawl(&self) {
        self.rounds.hasten(self.now());
        self.host.wake();
    }
}
