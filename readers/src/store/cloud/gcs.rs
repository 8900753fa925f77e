//! Cloud Storage, through its JSON API.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use cairn_shared::Time;
use cairn_shared::id::url_encode;
use serde::Deserialize;
use serde_json::Value;
use ureq::http::{Request, StatusCode, header};

use super::{NOT_ALLOWED, Top, days, fact, file_item, folder_item, read_range};
use crate::Environment;
use crate::google::{self, Api, Client};
use crate::http::Refusal;
use crate::store::{Bucket, Item, Store};

const API: Api =
    Api { host: "storage.googleapis.com", root: "/storage/v1", emulator: "STORAGE_EMULATOR_HOST" };

pub struct Gcs {
    client: Client,
    bucket_path: String,
    top: Top,
}

impl Gcs {
    pub fn new(bucket: &str, top: Top, env: &Environment) -> Result<Self> {
        Ok(Self { client: Client::new(&API, env)?, bucket_path: format!("b/{bucket}"), top })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Objects {
    prefixes: Vec<String>,
    items: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    name: String,
    #[serde(default, deserialize_with = "google::number")]
    size: Option<u64>,
    updated: Option<Time>,
}

impl Store for Gcs {
    fn list(&self, folder: &str, each: &mut dyn FnMut(Item)) -> Result<()> {
        let prefix = self.top.folder_prefix(folder);
        let query = [
            ("prefix", prefix.as_str()),
            ("delimiter", "/"),
            ("fields", "nextPageToken,prefixes,items(name,size,updated)"),
        ];
        for page in self.client.pages(&format!("{}/o", self.bucket_path), &query) {
            let Objects { prefixes, items } = page?;
            prefixes.iter().filter_map(|key| folder_item(&prefix, key)).for_each(&mut *each);
            let file = |o: &Object| file_item(&prefix, &o.name, o.size.unwrap_or(0), o.updated);
            items.iter().filter_map(file).for_each(&mut *each);
        }
        Ok(())
    }

    fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>> {
        let object = format!("{}/o/{}", self.bucket_path, url_encode(&self.top.key(path)));
        let url = self.client.url(&object, &[("alt", "media")]);
        read_range(range, |range| {
            // Otherwise an object that is stored compressed comes unpacked and whole.
            let stored_bytes = || Request::get(&url).header(header::ACCEPT_ENCODING, "gzip");
            let reply = self.client.send(|| stored_bytes().header(header::RANGE, range), b"")?;
            Ok((reply.status(), google::success(reply)?))
        })
    }

    fn bucket(&self) -> Result<Option<Bucket>> {
        // An anonymous caller is refused with 401.
        let is_refused = |error: &anyhow::Error| {
            let status = error.downcast_ref::<Refusal>().map(|refusal| refusal.status);
            matches!(status, Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN))
        };
        Ok(Some(match self.client.get(&self.bucket_path, &[]) {
            Ok(settings) => describe(&settings),
            Err(error) if is_refused(&error) => {
                Bucket { facts: vec![fact("Settings", NOT_ALLOWED)], ..Bucket::default() }
            }
            Err(error) => return Err(error),
        }))
    }
}

fn describe(settings: &Value) -> Bucket {
    let text = |pointer| settings.pointer(pointer).and_then(Value::as_str);
    let labels = settings.get("labels").and_then(|l| BTreeMap::deserialize(l).ok());
    let is_versioned = settings.pointer("/versioning/enabled") == Some(&Value::Bool(true));
    let retention = text("/retentionPolicy/retentionPeriod").and_then(|s| s.parse::<u64>().ok());
    let rules = settings.pointer("/lifecycle/rule").and_then(Value::as_array);

    let mut facts = Vec::new();
    facts.extend(text("/storageClass").map(|class| fact("Storage class", class)));
    facts.extend(text("/encryption/defaultKmsKeyName").map(|key| fact("Encryption key", key)));
    facts.extend(is_versioned.then(|| fact("Versioning", "on")));
    facts.extend(retention.map(|seconds| fact("Retention", days(seconds.div_ceil(86_400)))));
    facts.extend(rules.into_iter().flatten().map(|rule| fact("Lifecycle", rule_in_words(rule))));
    Bucket {
        location: text("/location").map(str::to_owned),
        labels: labels.into_iter().flatten().collect(),
        facts,
    }
}

fn rule_in_words(rule: &Value) -> String {
    let text = |pointer| rule.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let action = match text("/action/type") {
        "Delete" => "delete".to_owned(),
        "SetStorageClass" => format!("move to {}", text("/action/storageClass")),
        "AbortIncompleteMultipartUpload" => "drop unfinished uploads".to_owned(),
        other => other.to_owned(),
    };
    let conditions = rule.get("condition").and_then(Value::as_object).into_iter().flatten();
    let conditions = conditions.map(|(name, value)| {
        let shown = match value {
            Value::String(text) => text.clone(),
            Value::Array(all) => {
                all.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" or ")
            }
            other => other.to_string(),
        };
        match (name.as_str(), value.as_u64()) {
            ("age", Some(age)) => format!("after {}", days(age)),
            ("matchesPrefix", _) => format!("under {shown}"),
            ("matchesSuffix", _) => format!("ending in {shown}"),
            _ => format!("if {name} is {shown}"),
        }
    });
    let mut conditions: Vec<_> = conditions.collect();
    conditions.sort();
    format!("{action} {}", conditions.join(", "))
}
