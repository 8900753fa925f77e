//! Telling what a crawl did.

use std::io::{self, Write};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, bail};
use cairn_shared::source::{Counts, Crawl, CrawlLine, CrawlLines, CrawlState, Effect};
use serde::Serialize;

use crate::client::Client;
use crate::terminal::{Format, Table, counted, harmless, note};

/// Of each effect, after a crawl. `cairn source changes` lists them all.
const LINES_SHOWN: usize = 10;
const PROBLEMS_SHOWN: usize = 100;

pub fn summary(crawl: &Crawl) -> String {
    let Counts { added, changed, unchanged, retired, problems, kept } = crawl.counts;
    let error = crawl.error.as_deref().unwrap_or_default();
    let rest = match problems {
        0 => format!("{unchanged} unchanged"),
        _ => format!("{unchanged} unchanged, {}", counted(problems as usize, "problem")),
    };
    match crawl.state {
        CrawlState::Failed => format!("failed: {error}"),
        CrawlState::Queued if crawl.attempt > 0 => format!("will be tried again: {error}"),
        CrawlState::Queued | CrawlState::Running | CrawlState::Undoing => crawl.state.to_string(),
        CrawlState::Undone if kept == 0 => "undone".to_owned(),
        CrawlState::Undone => format!("undone, but for {kept} that later crawls changed again"),
        CrawlState::Held => format!(
            "{added} added, {changed} changed, {rest}; {retired} gone, over a third of the source."
        ),
        _ if crawl.preview => {
            format!("would add {added}, change {changed} and retire {retired}; {rest}")
        }
        _ => format!("{added} added, {changed} changed, {retired} retired, {rest}"),
    }
}

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    crawl: Crawl,
    lines: Vec<CrawlLine>,
}

fn lines(client: &Client, crawl: u32, filter: &str, most: usize) -> Result<Vec<CrawlLine>> {
    let open = |page: CrawlLines| (page.lines, page.next);
    Ok(client.gather(&format!("crawls/{crawl}/lines?{filter}"), most, open)?.0)
}

impl Outcome {
    pub fn whole(client: &Client, crawl: Crawl) -> Result<Self> {
        Ok(Self { lines: lines(client, crawl.id, "", usize::MAX)?, crawl })
    }

    pub fn wait_for(client: &Client, mut crawl: Crawl, format: &Format) -> Result<Self> {
        if crawl.state == CrawlState::Queued {
            note(format!("Crawl {} waits for its runner. It goes on if you leave.", crawl.id));
        }
        while crawl.state.is_under_way() && crawl.error.is_none() || crawl.state.is_settling() {
            sleep(Duration::from_millis(100));
            crawl = client.get(&format!("crawls/{}", crawl.id))?;
        }
        if crawl.preview || format.is_json() {
            return Self::whole(client, crawl);
        }
        let mut some = Vec::new();
        for &effect in Effect::ALL.iter().filter(|_| crawl.state != CrawlState::Undone) {
            let most = if effect == Effect::Problem { PROBLEMS_SHOWN } else { LINES_SHOWN };
            some.extend(lines(client, crawl.id, &format!("effect={effect}&"), most)?);
        }
        Ok(Self { crawl, lines: some })
    }

    pub fn has_left_a_mark(&self) -> bool {
        !self.crawl.preview
            && (self.crawl.state != CrawlState::Failed || self.crawl.can_be_undone())
    }

    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { crawl, lines } = self;
        let is_planned = crawl.preview || crawl.state == CrawlState::Held;
        let (mut table, mut problems) = (Table::without_header(), Vec::new());
        for CrawlLine { effect, subject, text } in lines {
            let word = match effect {
                Effect::Problem => {
                    problems.push(format!("problem: {subject}: {text}"));
                    continue;
                }
                Effect::Added if crawl.preview => "add",
                Effect::Changed if crawl.preview => "change",
                Effect::Retired if is_planned => "retire",
                done => done.as_str(),
            };
            table.row([word, subject, text]);
        }
        table.write(out)?;
        let Counts { added, changed, retired, problems: missed, .. } = crawl.counts;
        let more = ((added + changed + retired + missed) as usize).saturating_sub(lines.len());
        if more > 0 && crawl.state != CrawlState::Undone && !crawl.preview {
            writeln!(out, "… and {more} more: cairn source changes {}", crawl.id)?;
        }
        out.flush()?;
        problems.iter().for_each(|problem| note(harmless(problem)));
        Ok(())
    }

    fn headline(&self) -> String {
        let Crawl { id, source, preview, .. } = &self.crawl;
        let what = if *preview { "Dry run".to_owned() } else { format!("Crawl {id}") };
        format!("{what} of {source}: {}", summary(&self.crawl))
    }

    pub fn show(&self, format: &Format) -> Result<()> {
        format.print(self, |out| {
            self.describe(out).and_then(|()| writeln!(out, "{}", harmless(&self.headline())))
        })
    }

    /// Fails if the crawl did, or if it waits for confirmation.
    pub fn print(&self, format: &Format) -> Result<()> {
        let Crawl { id, source, state, error, .. } = &self.crawl;
        if *state != CrawlState::Held && (error.is_none() || *state == CrawlState::Undone) {
            return self.show(format);
        }
        format.print(self, |out| self.describe(out))?;
        match error {
            Some(error) => bail!("{source} could not be crawled, and nothing was retired: {error}"),
            None => bail!(
                "{}\nNothing was retired. If they are really gone: cairn source confirm {id}",
                self.headline()
            ),
        }
    }
}
