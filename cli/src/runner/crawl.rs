//! One crawl: a connector reads on one thread, while another sends what it has found.

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use cairn_connectors::{About, Config, Connector, Root, Sink};
use cairn_shared::crawled::{CrawlProblem, Crawled};
use cairn_shared::job::{Declaration, End, Ending, Job, RootWish};
use cairn_shared::limits::CRAWL_BATCH_BYTES;
use cairn_shared::source::Crawl;
use indicatif::ProgressBar;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::secrets::Secrets;
use crate::client::Client;

const BATCH_ITEMS: usize = 1_000;
/// A batch is sent once it is this large, so its last entry may have the rest of the limit.
const BATCH_BYTES: usize = 1024 * 1024;
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub fn open(config: &Config) -> Result<Box<dyn Connector>> {
    cairn_connectors::open(config).map_err(|e| anyhow!(Secrets::of(config).hide(&format!("{e:#}"))))
}

/// Without a name, the source is the one at the same place, or a new one.
pub fn declaration(connector: &dyn Connector, name: Option<&str>) -> Declaration {
    let About { kind, place, name: suggested, root } = connector.about();
    let root = match root {
        Root::None => None,
        Root::Name(system) => Some(RootWish::Name(system.to_owned())),
        Root::Wish(id) => Some(RootWish::Id(id)),
    };
    let (by_place, name) = (name.is_none(), name.map_or(suggested, str::to_owned));
    let kind = kind.to_owned();
    Declaration { name, by_place, preview: false, kind, place, root, schedule: None }
}

enum Item {
    Found(Box<RawValue>),
    Problem(Box<RawValue>),
}

struct Outlet<'a> {
    items: SyncSender<Item>,
    secrets: &'a Secrets,
}

impl Outlet<'_> {
    fn send(&self, item: Item) -> Result<()> {
        self.items.send(item).map_err(|_| anyhow!("the catalog takes no more"))
    }
}

impl Sink for Outlet<'_> {
    fn found(&mut self, found: Crawled) -> Result<()> {
        let json = to_raw_value(&found)?;
        if json.get().len() < CRAWL_BATCH_BYTES - BATCH_BYTES - 2 * BATCH_ITEMS {
            return self.send(Item::Found(json));
        }
        let (id, cause) = (found.entry.id, "It is too large for the catalog".to_owned());
        self.problem(CrawlProblem { place: id.to_string(), cause, spares: Some(id) })
    }

    fn problem(&mut self, CrawlProblem { place, cause, spares }: CrawlProblem) -> Result<()> {
        let [place, cause] =
            [place, cause].map(|it| self.secrets.hide(&it).chars().take(2_000).collect());
        self.send(Item::Problem(to_raw_value(&CrawlProblem { place, cause, spares })?))
    }
}

/// A [`cairn_shared::job::Batch`] whose parts are written already, so that its size is known.
#[derive(Default, Serialize)]
struct WrittenBatch {
    attempt: u32,
    found: Vec<Box<RawValue>>,
    problems: Vec<Box<RawValue>>,
}

/// A batch goes out at least three times in each lease, even if it is empty.
fn send_all(client: &Client, job: &Job, items: Receiver<Item>, bar: &ProgressBar) -> Result<()> {
    let mut is_last = false;
    while !is_last {
        let deadline =
            Instant::now() + LONGEST_WAIT.min(Duration::from_secs(job.seconds.into()) / 3);
        let (mut batch, mut bytes) =
            (WrittenBatch { attempt: job.attempt, ..Default::default() }, 0);
        while bytes < BATCH_BYTES && batch.found.len() + batch.problems.len() < BATCH_ITEMS {
            let (list, json) =
                match items.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                    Ok(Item::Found(json)) => (&mut batch.found, json),
                    Ok(Item::Problem(json)) => (&mut batch.problems, json),
                    Err(error) => {
                        is_last = error == RecvTimeoutError::Disconnected;
                        break;
                    }
                };
            bytes += json.get().len();
            list.push(json);
        }
        client.submit(&format!("jobs/{}/report", job.crawl), &batch)?;
        bar.inc(batch.found.len() as u64);
    }
    Ok(())
}

/// A source that cannot be read gives a failed crawl. An error is the catalog's.
pub fn crawl(client: &Client, job: &Job, config: &Config, bar: &ProgressBar) -> Result<Crawl> {
    let secrets = &Secrets::of(config);
    let (items, received) = sync_channel(BATCH_ITEMS);
    let (sent, listed) = thread::scope(|scope| {
        let reader = scope.spawn(move || {
            let root = job.root.as_deref().unwrap_or_default();
            open(config)?.crawl(root, &mut Outlet { items, secrets })
        });
        (send_all(client, job, received, bar), reader.join())
    });
    let listed = listed.unwrap_or_else(|_| Err(anyhow!("the connector broke down")));
    let ending = match sent.context("the catalog refused what was found").and(listed) {
        Ok(listed) => Ending::Listed(listed),
        Err(error) => Ending::Failed(secrets.hide(&format!("{error:#}"))),
    };
    client.post(&format!("jobs/{}/end", job.crawl), &End { attempt: job.attempt, ending })
}
