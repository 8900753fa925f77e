//! What dbt leaves in its `target` folder, merged onto the warehouse's own entries.

mod artifacts;
mod columns;
mod compiled;
mod exposures;
mod nodes;
mod outcomes;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cairn_shared::crawled::{Crawled, Listed};
use cairn_shared::id::EntryId;
use serde::Deserialize;

use self::artifacts::{Catalog, Manifest, RunResults};
use crate::relations::Roots;
use crate::{About, Config, Connector, Root, Sink, json_file};

const KIND: &str = "dbt";
const PROJECT_FILE: &str = "dbt_project.yml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    databases: Roots,
    /// Looker hosts that do not have "looker" in their name.
    looker_hosts: Vec<String>,
}

struct Dbt {
    manifest: PathBuf,
    project: String,
    options: Options,
}

/// The entries so far, and which of them each of dbt's nodes became.
#[derive(Default)]
struct Graph<'a> {
    entries: BTreeMap<EntryId, Crawled>,
    ids: HashMap<&'a str, EntryId>,
}

fn artifact(folder: &Path, name: &str) -> Option<PathBuf> {
    let spellings = [format!("{name}.json"), format!("{name}.json.gz")];
    spellings.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

fn is_manifest(path: &Path) -> bool {
    let is_in_project = path.ancestors().nth(2).is_some_and(|up| up.join(PROJECT_FILE).exists());
    let head = json_file::head(path);
    let version = json_file::first_text(&head, "dbt_schema_version");
    // With its keys sorted, a manifest starts with `child_map` and names its version much later.
    version.is_some_and(|version| version.contains("/manifest/"))
        || json_file::stem(path) == "manifest" && (is_in_project || head.contains("\"child_map\""))
}

pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let Ok(path) = Path::new(&config.location).canonicalize() else { return Ok(None) };
    let candidates = [
        json_file::is_named(&path, &["json"]).then(|| path.clone()),
        artifact(&path, "manifest"),
        path.join("target").canonicalize().ok().and_then(|target| artifact(&target, "manifest")),
    ];
    let Some(manifest) = candidates.into_iter().flatten().find(|path| is_manifest(path)) else {
        if path.join(PROJECT_FILE).exists() {
            bail!("{} has no target/manifest.json: run `dbt docs generate` there", path.display());
        }
        return Ok(None);
    };
    config.refuse_only(KIND)?;
    // Manifests name their project since v10. Before, its own nodes come first.
    let head = json_file::head(&manifest);
    let keys = ["project_name", "package_name"];
    let project = keys.into_iter().find_map(|key| json_file::first_text(&head, key));
    let project = project.unwrap_or_else(|| "project".to_owned());
    Ok(Some(Box::new(Dbt { manifest, project, options: config.options()? })))
}

impl Dbt {
    fn folder(&self) -> &Path {
        self.manifest.parent().unwrap_or(&self.manifest)
    }

    fn results(&self, sink: &mut dyn Sink) -> Result<Option<RunResults>> {
        let Some(path) = artifact(self.folder(), "run_results") else { return Ok(None) };
        match json_file::read(&path) {
            Ok(results) => Ok(Some(results)),
            Err(error) => sink.missed(path.display(), None, &error).map(|()| None),
        }
    }
}

impl Connector for Dbt {
    fn about(&self) -> About {
        // Renamed manifests of several projects can share a folder.
        let is_renamed = json_file::stem(&self.manifest) != "manifest";
        let place = if is_renamed { &self.manifest } else { self.folder() };
        let name = format!("dbt-{}", self.project);
        About { kind: KIND, place: place.display().to_string(), name, root: Root::None }
    }

    fn crawl(&self, _root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let mut manifest: Manifest = json_file::read(&self.manifest)?;
        compiled::fill(&mut manifest, self.folder(), sink)?;
        // Going on without a broken one could change how ids are spelled.
        let catalog = artifact(self.folder(), "catalog").map(|path| json_file::read(&path));
        let catalog: Catalog = catalog.transpose()?.unwrap_or_default();
        let project = manifest.metadata.project_name.as_deref().unwrap_or(&self.project);

        let mut graph = Graph::default();
        nodes::add(&mut graph, &manifest, &catalog, project, &self.options.databases, sink)?;
        exposures::add(&mut graph, &manifest, project, &self.options.looker_hosts, sink)?;
        nodes::link(&mut graph, &manifest);
        outcomes::add(&mut graph, &manifest, self.results(sink)?);
        graph.entries.into_values().try_for_each(|found| sink.found(found))?;
        Ok(Listed::Everything)
    }
}
