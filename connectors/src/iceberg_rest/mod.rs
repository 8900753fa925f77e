//! The namespaces, tables and views of another Iceberg REST catalog.

mod client;
mod credentials;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow, ensure};
use cairn_readers::iceberg::Metadata;
use cairn_shared::crawled::{Crawled, Listed};
use cairn_shared::id::EntryId;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Deserialize;
use url::Url;

use self::client::{Client, Member};
use self::credentials::Credentials;
use crate::{About, Config, Connector, Root, Sink};

const SYSTEM: &str = "iceberg";
const THREADS: usize = 8;
const BATCH: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    warehouse: Option<String>,
}

struct RestCatalog {
    /// Without a slash at its end.
    base: String,
    about: About,
    warehouse: Option<String>,
    credentials: Credentials,
    only: BTreeSet<String>,
}

pub(crate) fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let Some(address) = config.location.strip_prefix("iceberg+") else { return Ok(None) };
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.context("write an Iceberg catalog as iceberg+https://HOST/PATH")?;
    ensure!(
        url.username().is_empty() && url.password().is_none() && url.query().is_none(),
        "give credentials as ICEBERG_TOKEN or ICEBERG_CLIENT_ID and ICEBERG_CLIENT_SECRET, and \
         the warehouse as the option `warehouse`"
    );
    let Options { warehouse } = config.options()?;
    let path = url.path().trim_end_matches('/');
    let base = url.origin().ascii_serialization() + path.strip_suffix("/v1").unwrap_or(path);
    let place = match &warehouse {
        Some(warehouse) => format!("iceberg+{base}#{warehouse}"),
        None => format!("iceberg+{base}"),
    };
    // A warehouse may be a name, a path or a URL.
    let named = warehouse.as_ref().and_then(|w| w.rsplit(['/', ':']).find(|part| !part.is_empty()));
    let name = named.or(url.domain().and_then(|host| host.split('.').next())).unwrap_or(SYSTEM);
    Ok(Some(Box::new(RestCatalog {
        about: About { kind: "Iceberg", place, name: name.to_owned(), root: Root::Name(SYSTEM) },
        credentials: Credentials::of(&config.env, &base)?,
        only: config.only.iter().cloned().collect(),
        base,
        warehouse,
    })))
}

impl Connector for RestCatalog {
    fn about(&self) -> About {
        self.about.clone()
    }

    fn crawl(&self, root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let client = Client::connect(&self.base, self.warehouse.as_deref(), &self.credentials)?;
        let names = client.namespaces(&[]).context("the namespaces cannot be listed")?;
        let top = EntryId::new(SYSTEM, vec![root.to_owned()])?;
        sink.found(Crawled::new(top.clone(), "database"))?;
        for name in self.only.difference(&names) {
            let cause = anyhow!("`only` names it, but the catalog shows no such namespace");
            sink.missed(name, top.child(name).ok(), &cause)?;
        }
        let pool = ThreadPoolBuilder::new().num_threads(THREADS).build()?;
        let mut walk = Walk { client, pool, sink };
        for name in names.iter().filter(|name| self.only.is_empty() || self.only.contains(*name)) {
            walk.namespace(&top, name)?;
        }
        if self.only.is_empty() {
            return Ok(Listed::Everything);
        }
        Ok(Listed::Within(self.only.iter().filter_map(|name| top.child(name).ok()).collect()))
    }
}

struct Walk<'a> {
    client: Client<'a>,
    pool: ThreadPool,
    sink: &'a mut dyn Sink,
}

/// The levels of a namespace are the segments after the catalog's.
fn levels(id: &EntryId) -> &[String] {
    id.segments().get(1..).unwrap_or_default()
}

fn place(namespace: &EntryId, name: &str) -> String {
    levels(namespace).iter().map(|level| format!("{level}.")).chain([name.to_owned()]).collect()
}

impl Walk<'_> {
    fn namespace(&mut self, parent: &EntryId, name: &str) -> Result<()> {
        let id = match parent.child(name) {
            Ok(id) => id,
            Err(error) => return self.sink.missed(place(parent, name), None, &error.into()),
        };
        let (client, levels) = (&self.client, levels(&id));
        let mut fault = None;
        let mut note = |error| {
            fault.get_or_insert(error);
        };
        if let Ok(mut properties) = client.properties(levels).map_err(&mut note) {
            let mut found = Crawled::new(id.clone(), "schema");
            let description = properties.remove("comment").or(properties.remove("description"));
            found.entry.description = description.into();
            found.details.suggested_owners.extend(properties.remove("owner"));
            self.sink.found(found)?;
        }
        let inner = client.namespaces(levels).map_err(&mut note).unwrap_or_default();
        let mut members = BTreeMap::new();
        for member in [Member::View, Member::Table] {
            let names = client.members(levels, member).map_err(&mut note).unwrap_or_default();
            members.extend(names.into_iter().map(|name| (name, member)));
        }
        if let Some(error) = fault {
            self.sink.missed(place(parent, name), Some(id.clone()), &error)?;
        }
        // A table and a namespace may share a name. The namespace keeps it.
        for name in &inner {
            if let Some(member) = members.remove(name) {
                let mut own = format!("{name} (table)");
                while inner.contains(&own) || members.contains_key(&own) {
                    own.push('_');
                }
                self.members(&id, &[(name, &own, member)])?;
            }
        }
        let members: Vec<_> = members.iter().map(|(name, member)| (name, name, *member)).collect();
        members.chunks(BATCH).try_for_each(|batch| self.members(&id, batch))?;
        inner.iter().try_for_each(|name| self.namespace(&id, name))
    }

    /// Each is a name in the catalog, the last segment of its id, and its kind.
    fn members(&mut self, namespace: &EntryId, batch: &[(&String, &String, Member)]) -> Result<()> {
        let client = &self.client;
        let load = |&(name, segment, member): &(&String, &String, Member)| {
            let id = namespace.child(segment)?;
            crawled(client.load(levels(namespace), member, name)?, id)
        };
        let loaded: Vec<_> = self.pool.install(|| batch.par_iter().map(load).collect());
        for ((name, segment, _), found) in batch.iter().zip(loaded) {
            match found {
                Ok(found) => self.sink.found(found)?,
                Err(error) => {
                    self.sink.missed(
                        place(namespace, name),
                        namespace.child(segment).ok(),
                        &error,
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn crawled(metadata: Metadata, id: EntryId) -> Result<Crawled> {
    let stored = Url::parse(&metadata.location).ok();
    let stored = stored.filter(|url| url.scheme() != "file" && url.password().is_none());
    let mut table = metadata.into_table()?;
    table.details.fact("Stored at", stored.map(String::from));
    Ok(table.into_crawled(id))
}
