//! A topic as an entry.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail};
use cairn_readers::avro;
use cairn_readers::google::Client;
use cairn_shared::crawled::Crawled;
use cairn_shared::id::{EntryId, url_encode};
use cairn_shared::record::ColumnRecord;
use serde_json::Value;

use super::{protobuf, retention};
use crate::google::Resource;

const DELETED_SCHEMA: &str = "_deleted-schema_";

pub fn describe(id: EntryId, topic: &Value, schemas: &mut Schemas) -> Result<Crawled> {
    let mut found = topic.entry(id, "topic");
    let details = &mut found.details;
    match topic.text("/schemaSettings/schema") {
        Some(DELETED_SCHEMA) => details.fact("Schema", "deleted".to_owned()),
        Some(name) => {
            let schema = schemas.get(name, topic.text("/schemaSettings/lastRevisionId"));
            let schema = schema.with_context(|| format!("its schema {name} cannot be read"))?;
            details.fact("Schema", format!("{name} ({})", schema.language));
            details.fact("Encoding", topic.string("/schemaSettings/encoding"));
            found.entry.columns = schema.columns.clone();
        }
        None => {}
    }
    let regions = topic.texts("/messageStoragePolicy/allowedPersistenceRegions");
    if let [region] = regions.as_slice() {
        found.entry.location = Some((*region).to_owned()).into();
    }
    details.fact("Stored in", regions.join(", "));
    details.fact("Keeps messages for", retention(topic));
    details.fact("Encryption key", topic.string("/kmsKeyName"));
    Ok(found)
}

struct Schema {
    language: &'static str,
    columns: Vec<ColumnRecord>,
}

/// Topics often share a schema, so each is fetched once.
pub struct Schemas<'a> {
    client: &'a Client,
    by_path: HashMap<String, Result<Schema>>,
}

impl<'a> Schemas<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self { client, by_path: HashMap::new() }
    }

    /// The newest revision, unless the topic stops at one.
    fn get(&mut self, name: &str, revision: Option<&str>) -> Result<&Schema> {
        let mut path = name.split('/').map(url_encode).collect::<Vec<_>>().join("/");
        path.extend(revision.map(|revision| format!("@{}", url_encode(revision))));
        let schema = self.by_path.entry(path).or_insert_with_key(|path| fetch(self.client, path));
        schema.as_ref().map_err(|error| anyhow!("{error:#}"))
    }
}

fn fetch(client: &Client, path: &str) -> Result<Schema> {
    let schema: Value = client.get(path, &[("view", "FULL")])?;
    let definition = schema.text("/definition").context("it has no definition")?;
    let (language, columns) = match schema.text("/type") {
        Some("AVRO") => ("Avro", avro::columns(definition)?),
        Some("PROTOCOL_BUFFER") => ("Protocol Buffers", protobuf::columns(definition)?),
        _ => bail!("it is neither Avro nor Protocol Buffers"),
    };
    Ok(Schema { language, columns })
}
