//! The compiled models of dbt projects, with the schemas of what they read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use fs_err as fs;
use serde::{Deserialize, Serialize};

use crate::bench::search::corpus::read_gzipped;

#[derive(Serialize)]
pub struct Model {
    pub id: String,
    pub dialect: String,
    pub sql: String,
    pub target: Relation,
    pub inputs: Vec<Relation>,
}

#[derive(Serialize)]
pub struct Relation {
    pub name: Vec<String>,
    /// Empty if catalog.json lacks it.
    pub columns: Vec<String>,
}

#[derive(Deserialize)]
struct Artifact<T> {
    metadata: Metadata,
    nodes: BTreeMap<String, T>,
    sources: BTreeMap<String, T>,
}

impl<T> Artifact<T> {
    fn get(&self, id: &str) -> Option<&T> {
        self.nodes.get(id).or_else(|| self.sources.get(id))
    }
}

#[derive(Deserialize)]
struct Metadata {
    adapter_type: Option<String>,
}

#[derive(Deserialize)]
struct Node {
    resource_type: String,
    relation_name: Option<String>,
    #[serde(alias = "compiled_sql")]
    compiled_code: Option<String>,
    #[serde(default)]
    depends_on: Parents,
}

#[derive(Default, Deserialize)]
struct Parents {
    #[serde(default)]
    nodes: Vec<String>,
}

#[derive(Deserialize)]
struct Described {
    columns: BTreeMap<String, Position>,
}

#[derive(Deserialize)]
struct Position {
    index: usize,
}

struct Project {
    manifest: Artifact<Node>,
    catalog: Option<Artifact<Described>>,
}

/// `folder` has a folder of artifacts for each project.
pub fn read(folder: &Path) -> Result<Vec<Model>> {
    let mut models = Vec::new();
    for entry in fs::read_dir(folder)? {
        models.extend(Project::read(&entry?.path())?.models());
    }
    models.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(models)
}

impl Project {
    fn read(folder: &Path) -> Result<Self> {
        let manifest = match fs::read(folder.join("manifest.json")) {
            Ok(plain) => serde_json::from_slice(&plain)?,
            Err(_) => {
                read_gzipped(&folder.join("manifest.json.gz"))?.pop().context("it is empty")?
            }
        };
        let catalog = fs::read(folder.join("catalog.json")).ok();
        let catalog = catalog.map(|bytes| serde_json::from_slice(&bytes)).transpose()?;
        Ok(Self { manifest, catalog })
    }

    fn models(&self) -> Vec<Model> {
        let models = self.manifest.nodes.iter().filter(|(_, node)| node.resource_type == "model");
        let model = |(id, node): (&String, &Node)| {
            Some(Model {
                id: id.clone(),
                dialect: self.manifest.metadata.adapter_type.clone()?,
                sql: node.compiled_code.clone()?,
                target: self.relation(id),
                inputs: self.stored_parents(node).into_iter().map(|id| self.relation(id)).collect(),
            })
        };
        models.filter_map(model).collect()
    }

    /// An ephemeral model is inlined, so its own parents are read in its place.
    fn stored_parents<'a>(&'a self, node: &'a Node) -> BTreeSet<&'a str> {
        let stored = |id: &'a String| match self.manifest.get(id) {
            Some(parent) if parent.relation_name.is_none() => self.stored_parents(parent),
            _ => BTreeSet::from([id.as_str()]),
        };
        node.depends_on.nodes.iter().flat_map(stored).collect()
    }

    fn relation(&self, id: &str) -> Relation {
        let quoted = self.manifest.get(id).and_then(|node| node.relation_name.as_deref());
        let name = quoted.unwrap_or_default().split('.').map(|part| part.trim_matches(['`', '"']));
        let described = self.catalog.as_ref().and_then(|catalog| catalog.get(id));
        let mut columns: Vec<_> = described.iter().flat_map(|table| &table.columns).collect();
        columns.sort_by_key(|(_, position)| position.index);
        Relation {
            name: name.map(str::to_owned).collect(),
            columns: columns.into_iter().map(|(name, _)| name.clone()).collect(),
        }
    }
}
