//! Models, seeds, snapshots and sources as entries.

use anyhow::{Context, Result};
use cairn_shared::crawled::Crawled;
use cairn_shared::id::EntryId;

use super::artifacts::{Catalog, Manifest, Node, Relation, scalars};
use super::{Graph, columns};
use crate::relations::{self, Roots};
use crate::{Sink, notes};

/// Projects put quotes inside a name that is a reserved word.
pub fn unquoted(name: &str) -> String {
    let inside = relations::quoted(name).filter(|(_, rest)| rest.is_empty());
    inside.map_or_else(|| name.to_owned(), |(name, _)| name)
}

/// Some adapters have no database.
fn path(database: &Option<String>, schema: &Option<String>, name: &str) -> Vec<String> {
    let parents = [database, schema].into_iter().flatten().filter(|name| !name.is_empty());
    parents.map(String::as_str).chain([name]).map(unquoted).collect()
}

/// A node's names, spelled as the warehouse does if the catalog has it, and the catalog's record.
fn locate<'a>(node: &Node, listed: Option<&'a Relation>) -> (Vec<String>, Option<&'a Relation>) {
    let name = node.identifier.as_ref().or(node.alias.as_ref()).unwrap_or(&node.name);
    let declared = path(&node.database, &node.schema, name);
    let actual = listed.map(|relation| &relation.metadata);
    let actual = actual.map(|actual| path(&actual.database, &actual.schema, &actual.name));
    let folded = |path: &[String]| path.join("\0").to_lowercase();
    // A catalog from another target, or from before a rename, describes another relation.
    match actual.filter(|actual| folded(actual) == folded(&declared)) {
        Some(actual) => (actual, listed),
        None => (declared, None),
    }
}

fn entry_type(node: &Node, relation: Option<&Relation>) -> &'static str {
    let actual = relation.and_then(|relation| relation.metadata.kind.as_ref());
    let kind = actual.or(node.config.materialized.as_ref()).map(|kind| kind.to_lowercase());
    match kind.unwrap_or_default().replace('_', " ").as_str() {
        "ephemeral" => "model",
        "view" => "view",
        "materialized view" => "materialized_view",
        "external" | "external table" | "foreign" => "external_table",
        _ => "table",
    }
}

/// What any node or exposure says. Of two on one entry, the first wins.
pub fn describe(found: &mut Crawled, node: &Node) {
    notes::fill(&mut found.entry.description, node.description.as_deref().map(str::trim));
    node.add_labels(&mut found.entry.labels);
    if found.details.suggested_owners.is_empty() {
        found.details.suggested_owners = node.owners();
    }
    found.details.fact(&format!("dbt {}", node.resource_type), node.name.clone());
}

fn ephemeral_name(node: &Node) -> String {
    match node.version.iter().flat_map(scalars).next() {
        Some(version) => format!("{}_v{version}", node.name),
        None => node.name.clone(),
    }
}

pub fn add<'a>(
    graph: &mut Graph<'a>,
    manifest: &'a Manifest,
    catalog: &Catalog,
    project: &str,
    roots: &Roots,
    sink: &mut dyn Sink,
) -> Result<()> {
    let adapter = &manifest.metadata.adapter_type;
    EntryId::new(adapter, vec![project.to_owned()]).with_context(|| {
        format!("the adapter {adapter:?} or the project's name cannot be in an id")
    })?;
    let is_relation = |node: &Node| {
        ["model", "seed", "snapshot", "source"].contains(&node.resource_type.as_str())
    };
    let nodes = manifest.nodes.iter().chain(&manifest.sources);
    let mut listed = Vec::new();
    for (key, node) in nodes.filter(|(_, node)| node.is_enabled() && is_relation(node)) {
        let is_ephemeral = node.config.materialized.as_deref() == Some("ephemeral");
        let relation = catalog.nodes.get(key).or(catalog.sources.get(key));
        let (path, relation) = locate(node, relation.filter(|_| !is_ephemeral));
        let id = match is_ephemeral {
            true => EntryId::new("dbt", vec![project.to_owned(), ephemeral_name(node)]),
            false => roots.id(adapter, path),
        };
        let id = match id {
            Ok(id) => id,
            Err(error) => {
                sink.missed(key, None, &error.into())?;
                continue;
            }
        };
        graph.ids.insert(key, id.clone());
        listed.extend(relation.map(|relation| (id.clone(), relation)));
        let new = || Crawled::new(id.clone(), entry_type(node, relation));
        let found = graph.entries.entry(id.clone()).or_insert_with(new);
        let is_first = found.details.facts.is_empty();
        found.entry.secondary = !is_ephemeral;
        describe(found, node);
        columns::add(&mut found.entry.columns, node, relation, adapter);
        if is_first {
            let details = &mut found.details;
            details.fact("Materialized as", node.config.materialized.clone());
            details.fact("Defined in", node.original_file_path.clone());
            details.fact("Loaded by", node.loader.clone());
            let code = node.compiled_code.as_ref().or(node.compiled_sql.as_ref());
            let sql = code.filter(|_| node.language.as_deref().is_none_or(|name| name == "sql"));
            details.sql = notes::text(sql.map(|sql| sql.trim())).into_value();
        }
    }
    // The warehouse's comments come last, so that they hide no node's docs.
    for (id, relation) in listed {
        if let Some(found) = graph.entries.get_mut(&id) {
            notes::fill(&mut found.entry.description, relation.metadata.comment.as_deref());
            columns::add_comments(&mut found.entry.columns, relation, adapter);
        }
    }
    Ok(())
}

pub fn link(graph: &mut Graph, manifest: &Manifest) {
    for (key, node) in manifest.nodes.iter().chain(&manifest.exposures) {
        let Some(id) = graph.ids.get(key.as_str()) else { continue };
        let Some(found) = graph.entries.get_mut(id) else { continue };
        let parents = node.depends_on.nodes.iter().filter_map(|key| graph.ids.get(key.as_str()));
        found.upstream.extend(parents.filter(|&parent| parent != id).cloned());
        found.upstream.sort_unstable();
        found.upstream.dedup();
    }
}
