//! Explores, with their fields as columns, each fed by the tables of its views.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result};
use cairn_shared::crawled::Crawled;
use cairn_shared::id::{EntryId, IdError};
use cairn_shared::record::ColumnRecord;
use serde::Deserialize;

use super::Looker;
use super::api::{self, Api};
use super::tables::{self, Connection};
use crate::{Sink, notes};

const FIELDS: &str = "label,description,tags,project_name,connection_name,view_name,sql_table_name,\
                      joins(name,from,sql_table_name),\
                      fields(dimensions(name,type,description,hidden,primary_key,tags),\
                      measures(name,type,description,hidden,tags))";

#[derive(Deserialize, PartialEq)]
struct Model {
    name: String,
    explores: Option<Vec<Named>>,
}

#[derive(Deserialize, PartialEq)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct Explore {
    label: Option<String>,
    description: Option<String>,
    tags: Option<Vec<String>>,
    project_name: Option<String>,
    connection_name: Option<String>,
    view_name: Option<String>,
    sql_table_name: Option<String>,
    joins: Option<Vec<Join>>,
    fields: Option<Fields>,
}

#[derive(Deserialize)]
struct Join {
    name: Option<String>,
    from: Option<String>,
    sql_table_name: Option<String>,
}

#[derive(Deserialize)]
struct Fields {
    dimensions: Option<Vec<Field>>,
    measures: Option<Vec<Field>>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    #[serde(rename = "type")]
    kind: Option<String>,
    description: Option<String>,
    hidden: Option<bool>,
    primary_key: Option<bool>,
    tags: Option<Vec<String>>,
}

pub fn id(instance: &EntryId, model: &str, explore: &str) -> Result<EntryId, IdError> {
    instance.child("explores")?.child(model)?.child(explore)
}

fn columns(fields: Fields) -> Vec<ColumnRecord> {
    let roles = [("dimension", fields.dimensions), ("measure", fields.measures)];
    let (mut columns, mut names) = (Vec::new(), HashSet::new());
    for (role, fields) in roles {
        let shown = fields.into_iter().flatten().filter(|field| field.hidden != Some(true));
        for field in shown.filter(|field| names.insert(field.name.clone())) {
            let mut column = ColumnRecord { name: field.name, ..ColumnRecord::default() };
            column.kind = notes::text(field.kind);
            column.description = notes::text(field.description);
            notes::label(&mut column.labels, "field", role);
            if field.primary_key == Some(true) {
                notes::label(&mut column.labels, "key", "primary");
            }
            notes::tag(&mut column.labels, field.tags.iter().flatten());
            columns.push(column);
        }
    }
    columns
}

fn upstream(looker: &Looker, explore: &Explore, connection: &Connection) -> Vec<EntryId> {
    let joins = explore.joins.iter().flatten();
    let joined =
        joins.map(|join| (join.from.as_ref().or(join.name.as_ref()), &join.sql_table_name));
    let views = joined.chain([(explore.view_name.as_ref(), &explore.sql_table_name)]);
    let ids = views.filter_map(|(view, table)| {
        connection.table(
            table.as_ref()?,
            view.map_or("", String::as_str),
            &looker.options.databases,
        )
    });
    ids.collect::<BTreeSet<_>>().into_iter().collect()
}

fn entry(
    looker: &Looker,
    id: EntryId,
    explore: Explore,
    connection: Option<&Connection>,
) -> Crawled {
    let mut found = Crawled::new(id, "explore");
    found.upstream = connection.map(|it| upstream(looker, &explore, it)).unwrap_or_default();
    found.entry.name = notes::text(explore.label);
    found.entry.description = notes::text(explore.description);
    notes::tag(&mut found.entry.labels, explore.tags.iter().flatten());
    found.entry.columns = explore.fields.map(columns).unwrap_or_default();
    found.details.fact("LookML project", explore.project_name);
    found.details.fact("Connection", explore.connection_name);
    found
}

/// `None`, and a problem, if Looker refuses to show it.
fn connection(api: &mut Api, name: &str, sink: &mut dyn Sink) -> Result<Option<Connection>> {
    match api.get(&["connections", name], &[("fields", tables::CONNECTION_FIELDS)]) {
        Err(error) if api::is_refusal(&error) => {
            let error = error.context("its explores are listed without their tables");
            sink.missed(format!("connection {name}"), None, &error).map(|()| None)
        }
        connection => connection.map(Some),
    }
}

pub fn crawl(looker: &Looker, api: &mut Api, sink: &mut dyn Sink) -> Result<()> {
    let models: Vec<Model> =
        api.list("lookml_models", "name,explores(name)").context("cannot list Looker's models")?;
    let mut listed = BTreeMap::new();
    for model in &models {
        for Named { name } in model.explores.iter().flatten() {
            listed.insert(id(&looker.instance, &model.name, name)?, (&model.name, name));
        }
    }
    let mut connections = HashMap::new();
    for (id, (model, name)) in listed {
        let place = format!("explore {model}::{name}");
        let path = ["lookml_models", model, "explores", name];
        let explore: Explore = match api.get(&path, &[("fields", FIELDS)]) {
            Err(error) if api::is_refusal(&error) => {
                sink.missed(place, Some(id), &error)?;
                continue;
            }
            explore => explore.context(place)?,
        };
        if let Some(name) = &explore.connection_name
            && !connections.contains_key(name)
        {
            connections.insert(name.clone(), connection(api, name, sink)?);
        }
        let known = explore.connection_name.as_ref().and_then(|it| connections.get(it)?.as_ref());
        let mut found = entry(looker, id, explore, known);
        found.details.url = Some(looker.page(&["explore", model, name]));
        sink.found(found)?;
    }
    Ok(())
}
