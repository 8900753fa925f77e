//! A file or folder of what `bq show --format=json` printed, for a catalog that cannot reach BigQuery.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cairn_shared::crawled::{Crawled, Listed};
use cairn_shared::limits;
use serde_json::{Value, json};

use super::{dataset, names, policy_tags, row_policies, table};
use crate::google::Resource;
use crate::{About, Config, Connector, Root, Sink};

/// The project of schemas that do not say where they belong. Real ids have six letters or more.
const NO_PROJECT: &str = "saved";

struct Saved {
    path: PathBuf,
    /// By the file's name.
    resources: Vec<(String, Value)>,
}

/// Every file must be a resource or a bare schema, and one a resource: a bare schema could be data.
pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let Ok(path) = fs::canonicalize(&config.location) else { return Ok(None) };
    let resources: Option<Vec<_>> = match fs::read_dir(&path) {
        Ok(files) => files
            .map(|file| file.ok().map(|file| file.path()))
            .filter(|file| file.as_deref().is_none_or(|file| !stem(file).is_empty()))
            .map(|file| read(&file?))
            .collect(),
        Err(_) => read(&path).map(|resource| vec![resource]),
    };
    let mut resources = resources.unwrap_or_default();
    if !resources.iter().any(|(_, resource)| resource.get("kind").is_some()) {
        return Ok(None);
    }
    anyhow::ensure!(config.only.is_empty(), "saved BigQuery resources do not take `only`");
    resources.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Some(Box::new(Saved { path, resources })))
}

/// Empty for a hidden file.
fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".json").unwrap_or(&name);
    if name.starts_with('.') { "" } else { name.strip_suffix(".schema").unwrap_or(name) }.to_owned()
}

fn read(file: &Path) -> Option<(String, Value)> {
    if file.extension()? != "json" || file.metadata().ok()?.len() > limits::ENTRY_BYTES as u64 {
        return None;
    }
    let content: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    let is_field = |field: &Value| field.text("/name").and(field.text("/type")).is_some();
    let resource = match content.as_array() {
        Some(fields) if fields.iter().all(is_field) => json!({"schema": {"fields": fields}}),
        _ if matches!(content.text("/kind")?, "bigquery#table" | "bigquery#dataset") => content,
        _ => return None,
    };
    Some((stem(file), resource))
}

impl Saved {
    fn describe(&self, folder: &str, file: &str, resource: &Value) -> Result<Crawled> {
        if let Some(reference) = resource.get("datasetReference") {
            let parts = reference.text("/projectId").zip(reference.text("/datasetId"));
            let (project, name) = parts.context("it does not name its dataset")?;
            return Ok(dataset::describe(names::id(&[project, name])?, resource));
        }
        let reference = resource.get("tableReference");
        let part = |at| reference.and_then(|reference| reference.text(at));
        let alike = self.resources.iter().filter(|(_, r)| r.get("tableReference") == reference);
        let name = part("/tableId").filter(|_| alike.count() == 1).unwrap_or(file);
        let project = part("/projectId").unwrap_or(NO_PROJECT);
        let id = names::id(&[project, part("/datasetId").unwrap_or(folder), name])?;
        let mut found = table::describe(id, resource, &policy_tags::name_by_ids)?;
        row_policies::mark_unread(&mut found, resource);
        if reference.is_none() {
            found.details.url = None;
        }
        Ok(found)
    }
}

impl Connector for Saved {
    fn about(&self) -> About {
        let place = self.path.to_string_lossy().into_owned();
        let name = Some(stem(&self.path)).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| NO_PROJECT.to_owned());
        About { kind: "Saved BigQuery resources", place, name, root: Root::None }
    }

    fn crawl(&self, _root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let folder = self.about().name;
        let describe = |(file, resource): &(String, Value)| {
            self.describe(&folder, file, resource).with_context(|| format!("{file} cannot be read"))
        };
        let mut all = self.resources.iter().map(describe).collect::<Result<Vec<_>>>()?;
        all.sort_by(|a, b| a.entry.id.cmp(&b.entry.id));
        all.dedup_by(|a, b| a.entry.id == b.entry.id);
        all.into_iter().try_for_each(|found| sink.found(found))?;
        Ok(Listed::Everything)
    }
}
