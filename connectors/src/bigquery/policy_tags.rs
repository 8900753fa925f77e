//! Policy tags' names, which only the Data Catalog API knows.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, bail};
use cairn_readers::google::{self, Client};
use cairn_shared::id::url_encode;
use serde_json::Value;

use crate::google::Resource;

/// Google allows five levels.
const MOST_LEVELS: usize = 16;

/// Dotted names by the tags' numbers, as resource names may spell the project in two ways.
type Taxonomy = HashMap<String, String>;

pub struct PolicyTags<'a> {
    client: &'a Client,
    /// A failure is kept too, or each column would wait for it anew.
    taxonomies: Mutex<HashMap<String, Result<Taxonomy, String>>>,
}

impl<'a> PolicyTags<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self { client, taxonomies: Mutex::default() }
    }

    /// `Taxonomy.Parent.Child`, or [`name_by_ids`] where the names are withheld.
    pub fn name(&self, tag: &str) -> Result<String> {
        let fallback = name_by_ids(tag)?;
        let path = tag.split('/').take(6).map(url_encode).collect::<Vec<_>>().join("/");
        let mut taxonomies = self.taxonomies.lock().unwrap_or_else(PoisonError::into_inner);
        let taxonomy = taxonomies.entry(path).or_insert_with_key(|path| match self.read(path) {
            Err(e) if google::is_forbidden(&e) || google::is_missing(&e) => Ok(Taxonomy::new()),
            other => other.map_err(|error| format!("{error:#}")),
        });
        let taxonomy = taxonomy.as_ref().map_err(|cause| anyhow!("{cause}"))?;
        Ok(taxonomy.get(number(tag)).cloned().unwrap_or(fallback))
    }

    fn read(&self, path: &str) -> Result<Taxonomy> {
        let taxonomy: Value = self.client.get(path, &[])?;
        let mut tags = HashMap::new();
        let list = format!("{path}/policyTags");
        for page in self.client.pages::<Value>(&list, &[("pageSize", "1000")]) {
            for tag in page?.items("/policyTags") {
                tags.extend(tag.text("/name").map(|name| (number(name).to_owned(), tag.clone())));
            }
        }
        let dotted = |tag| {
            let parent = |tag: &&Value| tags.get(number(tag.text("/parentPolicyTag")?));
            let line = std::iter::successors(Some(tag), parent).take(MOST_LEVELS);
            let mut parts: Vec<_> = line.chain([&taxonomy]).map(part).collect::<Option<_>>()?;
            parts.reverse();
            Some(parts.join("."))
        };
        Ok(tags.iter().filter_map(|(number, tag)| Some((number.clone(), dotted(tag)?))).collect())
    }
}

fn number(resource: &str) -> &str {
    resource.rsplit('/').next().unwrap_or(resource)
}

/// A dot would nest. Google allows no `·`, so two names cannot become one.
fn part(named: &Value) -> Option<String> {
    Some(named.text("/displayName")?.replace('.', "·"))
}

/// Such as `taxonomy-1000.2001`.
pub fn name_by_ids(tag: &str) -> Result<String> {
    match tag.split('/').collect::<Vec<_>>().as_slice() {
        ["projects", _, "locations", _, "taxonomies", taxonomy, "policyTags", tag] => {
            Ok(format!("taxonomy-{taxonomy}.{tag}"))
        }
        _ => bail!("`{tag}` is not the name of a policy tag"),
    }
}
