//! Pub/Sub's topics, with their schemas as columns, and their subscriptions.

mod protobuf;
mod subscription;
mod topic;

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, ensure};
use cairn_readers::google::{Api, Client};
use cairn_shared::crawled::{Crawled, Listed};
use cairn_shared::id::{EntryId, url_encode};
use serde::Deserialize;
use serde_json::Value;

use self::topic::Schemas;
use crate::google::{Resource, address, duration};
use crate::{About, Config, Connector, Root, Sink};

const API: Api =
    Api { host: "pubsub.googleapis.com", root: "/v1", emulator: "PUBSUB_EMULATOR_HOST" };

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoOptions {}

struct PubSub {
    project: EntryId,
    /// The topics to crawl; all of them if empty.
    only: BTreeSet<EntryId>,
    client: Client,
}

pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let Some((project, rest)) = address("pubsub", &config.location)? else { return Ok(None) };
    ensure!(rest.is_none(), "write the address as pubsub://PROJECT, and pick topics with `only`");
    config.options::<NoOptions>()?;
    let project = EntryId::new("pubsub", vec![project.to_owned()])?;
    let only = config.only.iter().map(|topic| project.child(topic)).collect::<Result<_, _>>()?;
    Ok(Some(Box::new(PubSub { project, only, client: Client::new(&API, &config.env)? })))
}

impl Connector for PubSub {
    fn about(&self) -> About {
        let project = self.project.last_segment();
        let (place, name) = (format!("pubsub://{project}"), format!("{project}-pubsub"));
        About { kind: "Pub/Sub", place, name, root: Root::None }
    }

    fn crawl(&self, _root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let topics = self.list("topics")?;
        if self.only.is_empty() {
            sink.found(Crawled::new(self.project.clone(), "project"))?;
        }
        let (mut schemas, mut listed) = (Schemas::new(&self.client), BTreeSet::new());
        for resource in &topics {
            let id = self.project.child(short_name(resource)?)?;
            if !self.is_wanted(&id) || !listed.insert(id.clone()) {
                continue;
            }
            match topic::describe(id.clone(), resource, &mut schemas) {
                Ok(found) => sink.found(found)?,
                Err(error) => sink.missed(short_name(resource)?, Some(id), &error)?,
            }
        }
        for absent in self.only.difference(&listed) {
            let cause = anyhow!("the project has no such topic");
            sink.missed(absent.last_segment(), Some(absent.clone()), &cause)?;
        }
        match self.list("subscriptions") {
            Ok(subscriptions) => {
                for resource in &subscriptions {
                    let found = subscription::describe(&self.project, &listed, resource)?;
                    if self.is_wanted(&found.entry.id) {
                        sink.found(found)?;
                    }
                }
            }
            Err(error) => {
                sink.missed(self.project.last_segment(), Some(self.project.clone()), &error)?;
            }
        }
        Ok(match self.only.is_empty() {
            true => Listed::Everything,
            false => Listed::Within(self.only.iter().cloned().collect()),
        })
    }
}

impl PubSub {
    fn is_wanted(&self, id: &EntryId) -> bool {
        self.only.is_empty() || self.only.iter().any(|topic| id.is_within(topic))
    }

    /// A project has at most 10,000 of each kind.
    fn list(&self, kind: &str) -> Result<Vec<Value>> {
        let project = self.project.last_segment();
        let path = format!("projects/{}/{kind}", url_encode(project));
        let mut all = Vec::new();
        for page in self.client.pages::<Value>(&path, &[("pageSize", "1000")]) {
            let page = page.with_context(|| format!("the {kind} of {project} cannot be listed"))?;
            all.extend(page.items(&format!("/{kind}")).cloned());
        }
        Ok(all)
    }
}

fn short_name(resource: &Value) -> Result<&str> {
    let name = resource.text("/name").and_then(|name| name.rsplit('/').next());
    name.context("the service listed something without a name")
}

/// Google writes a duration as seconds, such as `604800s`.
fn retention(resource: &Value) -> Option<String> {
    let seconds = resource.text("/messageRetentionDuration")?.split(['.', 's']).next()?;
    seconds.parse().ok().map(duration)
}
