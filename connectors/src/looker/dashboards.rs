//! Dashboards, each fed by the explores that its tiles query.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use cairn_shared::Time;
use cairn_shared::crawled::Crawled;
use cairn_shared::id::{EntryId, IdError};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use url::Url;

use super::api::{self, Api};
use super::{Looker, explores, instance_id};
use crate::{Sink, notes};

const LISTED_FIELDS: &str = "id,folder(name,is_personal,is_personal_descendant)";
const FIELDS: &str = "title,description,user_name,updated_at,dashboard_elements(query(model,view),\
                      look(query(model,view)),result_maker(query(model,view),filterables(model,view)))";

#[derive(Deserialize)]
struct Listed {
    id: String,
    folder: Option<Folder>,
}

#[derive(Default, Deserialize)]
struct Folder {
    name: Option<String>,
    is_personal: Option<bool>,
    is_personal_descendant: Option<bool>,
}

#[derive(Deserialize)]
struct Dashboard {
    title: Option<String>,
    description: Option<String>,
    user_name: Option<String>,
    updated_at: Option<Time>,
    dashboard_elements: Option<Vec<Tile>>,
}

/// A tile, its Look or its result maker: each can hold the query.
#[derive(Deserialize)]
struct Tile {
    query: Option<Query>,
    look: Option<Box<Tile>>,
    result_maker: Option<Box<Tile>>,
    /// One for each query of a merged result.
    filterables: Option<Vec<Query>>,
}

#[derive(Deserialize)]
struct Query {
    model: Option<String>,
    /// The explore.
    view: Option<String>,
}

impl Tile {
    fn queries(&self) -> Vec<&Query> {
        let inner = self.look.iter().chain(&self.result_maker).flat_map(|inner| inner.queries());
        self.query.iter().chain(self.filterables.iter().flatten()).chain(inner).collect()
    }
}

fn id(instance: &EntryId, dashboard: &str) -> Result<EntryId, IdError> {
    instance.child("dashboards")?.child(dashboard)
}

/// The id of the Looker dashboard at a URL. Other tools have `/dashboards/12` too, so the host
/// must have "looker" in its name, or be among `hosts`.
pub fn dashboard_at(url: &str, hosts: &[String]) -> Option<EntryId> {
    let url = Url::parse(url).ok()?;
    let is_looker = |host: &&str| {
        host.contains("looker") || hosts.iter().any(|known| known.eq_ignore_ascii_case(host))
    };
    let instance = instance_id(url.host_str().filter(is_looker)?)?;
    let is_marker = |segment: &str| ["dashboards", "dashboards-next"].contains(&segment);
    let dashboard = url.path_segments()?.skip_while(|segment| !is_marker(segment)).nth(1)?;
    let dashboard = percent_decode_str(dashboard).decode_utf8().ok()?;
    // Anything else is a slug, which only Looker can turn into an id.
    let is_id = dashboard.bytes().all(|byte| byte.is_ascii_digit()) || dashboard.contains("::");
    id(&instance, &dashboard).ok().filter(|_| is_id)
}

fn entry(looker: &Looker, id: EntryId, dashboard: Dashboard, folder: Folder) -> Crawled {
    let queries = dashboard.dashboard_elements.iter().flatten().flat_map(Tile::queries);
    let explores = queries.filter_map(|query| {
        explores::id(&looker.instance, query.model.as_ref()?, query.view.as_ref()?).ok()
    });
    let mut found = Crawled::new(id, "dashboard");
    found.upstream = explores.collect::<BTreeSet<_>>().into_iter().collect();
    found.entry.name = notes::text(dashboard.title);
    found.entry.description = notes::text(dashboard.description);
    found.details.url = Some(looker.page(&["dashboards", found.entry.id.last_segment()]));
    found.details.suggested_owners.extend(notes::text(dashboard.user_name).into_value());
    found.details.figures.modified = dashboard.updated_at;
    found.details.fact("Folder", folder.name);
    found
}

pub fn crawl(looker: &Looker, api: &mut Api, sink: &mut dyn Sink) -> Result<()> {
    // This list has no pages, and unlike the search it has the LookML dashboards too.
    let listed: Vec<Listed> = api
        .get(&["dashboards"], &[("fields", LISTED_FIELDS)])
        .context("cannot list Looker's dashboards")?;
    for Listed { id: key, folder } in listed {
        let folder = folder.unwrap_or_default();
        let is_personal = [folder.is_personal, folder.is_personal_descendant].contains(&Some(true));
        if is_personal && !looker.options.personal_folders {
            continue;
        }
        let (id, place) = (id(&looker.instance, &key)?, format!("dashboard {key}"));
        match api.get(&["dashboards", &key], &[("fields", FIELDS)]) {
            Ok(dashboard) => sink.found(entry(looker, id, dashboard, folder))?,
            Err(error) if api::is_refusal(&error) => sink.missed(place, Some(id), &error)?,
            Err(error) => return Err(error.context(place)),
        }
    }
    Ok(())
}
