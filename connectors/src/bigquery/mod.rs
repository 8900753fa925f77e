//! BigQuery, through its REST API. It runs no query, so a crawl costs nothing.

mod columns;
mod contents;
mod dataset;
mod names;
mod policy_tags;
mod pool;
mod routine;
mod row_policies;
pub mod saved;
mod table;
mod usage;
mod writes;

use anyhow::{Context, Result, anyhow, ensure};
use cairn_readers::google::{self, Api, Client};
use cairn_shared::crawled::{Crawled, Listed};
use cairn_shared::id::{EntryId, url_encode};
use serde::Deserialize;
use serde_json::Value;

use self::contents::Contents;
pub use self::names::table_id;
use self::policy_tags::PolicyTags;
use self::pool::Pool;
use self::usage::History;
use crate::google::{Resource, address};
use crate::{About, Config, Connector, Root, Sink};

const EMULATOR: &str = "BIGQUERY_EMULATOR_HOST";
const API: Api = Api { host: "bigquery.googleapis.com", root: "/bigquery/v2", emulator: EMULATOR };
const CATALOG_API: Api =
    Api { host: "datacatalog.googleapis.com", root: "/v1", emulator: EMULATOR };
const LARGE_PAGES: google::Query = &[("maxResults", "1000")];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    row_policies: bool,
    usage_days: u16,
    usage_jobs: usize,
    /// The projects in which the queries run, if not the crawled one.
    usage_projects: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { row_policies: true, usage_days: 30, usage_jobs: 50_000, usage_projects: Vec::new() }
    }
}

struct BigQuery {
    place: String,
    name: String,
    project: EntryId,
    only: Vec<String>,
    options: Options,
    client: Client,
    catalog: Client,
}

pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let Some((project, dataset)) = address("bigquery", &config.location)? else { return Ok(None) };
    ensure!(
        dataset.is_none() || config.only.is_empty(),
        "name datasets either in the address or with `only`, not in both"
    );
    let mut only: Vec<_> = config.only.iter().cloned().chain(dataset.map(str::to_owned)).collect();
    only.sort();
    only.dedup();
    let is_name = |name: &String| name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    ensure!(only.iter().all(is_name), "a dataset's name has only letters, digits and `_`");
    let path: Vec<_> = [project].into_iter().chain(dataset).collect();
    Ok(Some(Box::new(BigQuery {
        place: format!("bigquery://{}", path.join("/")),
        name: path.join("-"),
        project: names::id(&[project])?,
        only,
        options: config.options()?,
        client: Client::new(&API, &config.env)?,
        catalog: Client::new(&CATALOG_API, &config.env)?,
    })))
}

impl Connector for BigQuery {
    fn about(&self) -> About {
        let (place, name) = (self.place.clone(), self.name.clone());
        About { kind: "BigQuery", place, name, root: Root::None }
    }

    fn crawl(&self, _root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let (datasets, listed) = match self.only.is_empty() {
            true => self.list_datasets(sink)?,
            false => self.named_datasets()?,
        };
        let contents = Contents {
            client: &self.client,
            reads_row_policies: self.options.row_policies,
            tags: PolicyTags::new(&self.catalog),
            history: History::read(&self.client, &self.project, &self.options, sink)?,
            pool: Pool::new(),
        };
        for id in datasets {
            match self.client.get::<Value>(&names::dataset_path(&id), &[]) {
                Ok(resource) => {
                    sink.found(dataset::describe(id.clone(), &resource))?;
                    contents.crawl(&id, sink)?;
                }
                // Deleted since the listing. One that was asked for by name may be mistyped.
                Err(error) if google::is_missing(&error) && self.only.is_empty() => {}
                Err(error) => sink.missed(names::place(&id), Some(id), &error)?,
            }
        }
        Ok(listed)
    }
}

impl BigQuery {
    fn list_datasets(&self, sink: &mut dyn Sink) -> Result<(Vec<EntryId>, Listed)> {
        let project = self.project.last_segment();
        let (mut datasets, mut unreachable) = (Vec::new(), Vec::new());
        let path = format!("projects/{}/datasets", url_encode(project));
        for page in self.client.pages::<Value>(&path, LARGE_PAGES) {
            let page =
                page.with_context(|| format!("the datasets of {project} cannot be listed"))?;
            for name in names::listed(&page, "/datasets", "/datasetReference/datasetId")? {
                datasets.push(self.project.child(&name)?);
            }
            unreachable.extend(page.texts("/unreachable").into_iter().map(str::to_owned));
        }
        datasets.sort();
        datasets.dedup();
        sink.found(Crawled::new(self.project.clone(), "project"))?;
        if unreachable.is_empty() {
            return Ok((datasets, Listed::Everything));
        }
        let cause = anyhow!("BigQuery could not list the datasets in {}", unreachable.join(", "));
        sink.missed(project, Some(self.project.clone()), &cause)?;
        Ok((datasets.clone(), Listed::Within(datasets)))
    }

    /// Fails if none can be read, as when there are no credentials.
    fn named_datasets(&self) -> Result<(Vec<EntryId>, Listed)> {
        let datasets = self.only.iter().map(|name| self.project.child(name));
        let datasets = datasets.collect::<Result<Vec<_>, _>>()?;
        let mut outcome = Ok(());
        for id in &datasets {
            let answer = self.client.get::<Value>(&names::dataset_path(id), &[]);
            outcome =
                answer.map(drop).with_context(|| format!("{} cannot be read", names::place(id)));
            if outcome.is_ok() {
                break;
            }
        }
        outcome.map(|()| (datasets.clone(), Listed::Within(datasets)))
    }
}
