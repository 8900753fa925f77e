//! An S3 bucket's region, tags and lifecycle rules. Each takes a right of its own.

use anyhow::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::s3_client::{Client, FIRST_REGION, region_header, success, xml};
use super::{NOT_ALLOWED, days, fact};
use crate::store::Bucket;

pub fn read(client: &Client) -> Result<Bucket> {
    let mut bucket = Bucket { location: region(client)?, ..Bucket::default() };
    match setting::<Tagging>(client, "tagging")? {
        Some(tagging) => {
            bucket.labels = tagging.tag_set.tag.into_iter().map(|t| (t.key, t.value)).collect();
        }
        None => bucket.facts.push(fact("Tags", NOT_ALLOWED)),
    }
    match setting::<Lifecycle>(client, "lifecycle")? {
        Some(lifecycle) => {
            let rules = lifecycle.rule.iter().filter_map(Rule::in_words);
            bucket.facts.extend(rules.map(|rule| fact("Lifecycle", rule)));
        }
        None => bucket.facts.push(fact("Lifecycle rules", NOT_ALLOWED)),
    }
    Ok(bucket)
}

/// `None` if it is forbidden. One that is not set, or that the server lacks, is empty.
fn setting<T: DeserializeOwned + Default>(client: &Client, name: &str) -> Result<Option<T>> {
    let reply = client.get("", &[(name, "")], None)?;
    match reply.status().as_u16() {
        403 => Ok(None),
        404 | 405 | 501 => Ok(Some(T::default())),
        _ => xml(&success(reply)?).map(Some),
    }
}

fn region(client: &Client) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Constraint {
        #[serde(rename = "$text", default)]
        region: String,
    }
    let reply = client.get("", &[("location", "")], None)?;
    if matches!(reply.status().as_u16(), 403 | 405 | 501) {
        let listing = client.get("", &[("list-type", "2"), ("max-keys", "1")], None)?;
        return Ok(region_header(&listing));
    }
    let Constraint { region } = xml(&success(reply)?)?;
    Ok(Some(match region.as_str() {
        "" => FIRST_REGION.to_owned(),
        "EU" => "eu-west-1".to_owned(),
        _ => region,
    }))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Tagging {
    tag_set: Filter,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Tag {
    key: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Lifecycle {
    rule: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Rule {
    status: String,
    /// The older way to write a filter.
    prefix: String,
    filter: Filter,
    transition: Vec<Step>,
    expiration: Option<Step>,
    noncurrent_version_transition: Vec<Step>,
    noncurrent_version_expiration: Option<Step>,
    abort_incomplete_multipart_upload: Option<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Filter {
    prefix: String,
    tag: Vec<Tag>,
    object_size_greater_than: Option<u64>,
    object_size_less_than: Option<u64>,
    and: Option<Box<Filter>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Step {
    #[serde(alias = "NoncurrentDays", alias = "DaysAfterInitiation")]
    days: Option<u64>,
    date: Option<String>,
    storage_class: Option<String>,
}

impl Step {
    fn in_words(&self, action: &str) -> Option<String> {
        let date = || Some(format!("on {}", self.date.as_ref()?.get(..10)?));
        let when = self.days.map(|count| format!("after {}", days(count))).or_else(date)?;
        let class = self.storage_class.as_ref().map(|class| format!(" to {class}"));
        Some(format!("{action}{} {when}", class.unwrap_or_default()))
    }
}

impl Rule {
    fn in_words(&self) -> Option<String> {
        let steps = [
            ("move", self.transition.as_slice()),
            ("delete", self.expiration.as_slice()),
            ("move old versions", self.noncurrent_version_transition.as_slice()),
            ("delete old versions", self.noncurrent_version_expiration.as_slice()),
            ("drop unfinished uploads", self.abort_incomplete_multipart_upload.as_slice()),
        ];
        let steps = steps.iter().flat_map(|(verb, all)| all.iter().map(|step| step.in_words(verb)));
        let mut words: Vec<_> = steps.flatten().collect();
        if words.is_empty() || self.status != "Enabled" {
            return None;
        }
        let filter = self.filter.and.as_deref().unwrap_or(&self.filter);
        let prefix = [&filter.prefix, &self.prefix].into_iter().find(|prefix| !prefix.is_empty());
        words.extend(prefix.map(|prefix| format!("under {prefix}")));
        words.extend(filter.tag.iter().map(|tag| format!("tagged {}={}", tag.key, tag.value)));
        words.extend(filter.object_size_greater_than.map(|size| format!("above {size} bytes")));
        words.extend(filter.object_size_less_than.map(|size| format!("below {size} bytes")));
        Some(words.join(", "))
    }
}
