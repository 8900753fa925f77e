//! What `dataform compile --json` prints, merged onto BigQuery's own entries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use cairn_shared::crawled::{Crawled, Listed, SourceTest, TestOutcome};
use cairn_shared::id::{EntryId, IdError};
use serde::Deserialize;

use crate::{About, Config, Connector, Root, Sink, json_file, notes};

const KIND: &str = "Dataform";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Graph {
    tables: Vec<Action>,
    declarations: Vec<Action>,
    operations: Vec<Action>,
    assertions: Vec<Action>,
    project_config: Option<Project>,
    graph_errors: Errors,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    default_database: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Errors {
    compilation_errors: Vec<CompilationError>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompilationError {
    file_name: Option<String>,
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Action {
    target: Target,
    #[serde(rename = "type")]
    kind: Option<String>,
    materialized: bool,
    disabled: bool,
    has_output: bool,
    query: Option<String>,
    queries: Vec<String>,
    file_name: Option<String>,
    tags: Vec<String>,
    action_descriptor: Docs,
    dependency_targets: Vec<Target>,
    parent_action: Option<Target>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    database: Option<String>,
    schema: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Docs {
    description: Option<String>,
    columns: Vec<ColumnDocs>,
    bigquery_labels: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ColumnDocs {
    path: Vec<String>,
    description: Option<String>,
    tags: Vec<String>,
}

struct Dataform(PathBuf);

pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let path = Path::new(&config.location);
    if !json_file::is_named(path, &["json"]) {
        return Ok(None);
    }
    let head = json_file::head(path);
    let has = |key: &str| head.contains(&format!("\"{key}\""));
    if !(has("dataformCoreVersion") || has("canonicalTarget") && has("fileName")) {
        return Ok(None);
    }
    config.refuse_only(KIND)?;
    config.refuse_options(KIND)?;
    Ok(Some(Box::new(Dataform(path.canonicalize()?))))
}

impl Graph {
    fn id(&self, target: &Target) -> Result<EntryId, IdError> {
        let usual = self.project_config.as_ref().and_then(|it| it.default_database.as_ref());
        let project = target.database.as_ref().or(usual).cloned().unwrap_or_default();
        EntryId::new("bigquery", vec![project, target.schema.clone(), target.name.clone()])
    }

    /// The actions that stand for a table or view, each with Dataform's word for it.
    fn relations(&self) -> impl Iterator<Item = (&Action, &str)> {
        let tables = self.tables.iter().map(|it| (it, it.kind.as_deref().unwrap_or("table")));
        let outputs = self.operations.iter().filter(|operation| operation.has_output);
        let declared = self.declarations.iter().map(|declaration| (declaration, "declaration"));
        tables.chain(outputs.map(|operation| (operation, "operation"))).chain(declared)
    }

    fn ids<'a>(&self, targets: impl IntoIterator<Item = &'a Target>) -> BTreeSet<EntryId> {
        targets.into_iter().filter_map(|target| self.id(target).ok()).collect()
    }
}

fn entry(id: EntryId, action: &Action, kind: &str) -> Crawled {
    let entry_type = match kind {
        "view" if action.materialized => "materialized_view",
        "view" => "view",
        _ => "table",
    };
    let mut found = Crawled::new(id, entry_type);
    let (entry, docs) = (&mut found.entry, &action.action_descriptor);
    entry.secondary = true;
    entry.description = notes::text(docs.description.as_deref());
    docs.bigquery_labels
        .iter()
        .for_each(|(key, value)| notes::label(&mut entry.labels, key, value));
    notes::tag(&mut entry.labels, &action.tags);
    for docs in &docs.columns {
        let path: Vec<&str> = docs.path.iter().map(String::as_str).collect();
        if let Some(column) = notes::column_at(&mut entry.columns, &path, str::eq) {
            column.description = notes::text(docs.description.as_deref());
            notes::tag(&mut column.labels, &docs.tags);
        }
    }
    let statements: Vec<_> = action.query.iter().chain(&action.queries).map(|q| q.trim()).collect();
    found.details.sql = notes::text(Some(statements.join(";\n"))).into_value();
    found.details.fact("Dataform action", kind.to_owned());
    found.details.fact("Defined in", action.file_name.clone());
    found
}

impl Connector for Dataform {
    fn about(&self) -> About {
        let name = format!("dataform-{}", json_file::stem(&self.0));
        About { kind: KIND, place: self.0.display().to_string(), name, root: Root::None }
    }

    fn crawl(&self, _root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let graph: Graph = json_file::read(&self.0)?;
        let place = self.0.display().to_string();
        ensure!(graph.project_config.is_some(), "{place} is not what `dataform compile` prints");
        // Depending on an assertion, or on an operation without output, only orders the run.
        let relations = graph.ids(graph.relations().map(|(action, _)| &action.target));
        let mut entries = BTreeMap::new();
        for (action, kind) in graph.relations().filter(|(action, _)| !action.disabled) {
            match graph.id(&action.target) {
                Ok(id) => {
                    let mut found = entry(id.clone(), action, kind);
                    let read = graph.ids(&action.dependency_targets);
                    found.upstream = read.intersection(&relations).cloned().collect();
                    entries.entry(id).or_insert(found);
                }
                Err(error) => {
                    sink.missed(action.target.name.escape_debug(), None, &error.into())?
                }
            }
        }
        for assertion in graph.assertions.iter().filter(|assertion| !assertion.disabled) {
            let checked = match &assertion.parent_action {
                Some(parent) => graph.ids([parent]),
                None => graph.ids(&assertion.dependency_targets),
            };
            for id in checked {
                let Some(found) = entries.get_mut(&id) else { continue };
                found.details.figures.tests.push(SourceTest {
                    name: assertion.target.name.clone(),
                    column: None,
                    outcome: TestOutcome::NotRun,
                    failures: None,
                    at: None,
                });
            }
        }
        entries.into_values().try_for_each(|found| sink.found(found))?;
        let errors = &graph.graph_errors.compilation_errors;
        for error in errors {
            let cause = anyhow!("it did not compile: {}", error.message);
            sink.missed(error.file_name.as_ref().unwrap_or(&place), None, &cause)?;
        }
        Ok(if errors.is_empty() { Listed::Everything } else { Listed::Within(Vec::new()) })
    }
}
