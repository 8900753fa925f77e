//! A subscription as an entry, between its topic and the table that it fills.

use std::collections::BTreeSet;

use anyhow::Result;
use cairn_shared::crawled::Crawled;
use cairn_shared::id::EntryId;
use serde_json::Value;
use url::Url;

use super::{retention, short_name};
use crate::bigquery;
use crate::google::Resource;

/// It stands below its topic, if that is among `topics`, and else in the project.
pub fn describe(
    project: &EntryId,
    topics: &BTreeSet<EntryId>,
    subscription: &Value,
) -> Result<Crawled> {
    let name = short_name(subscription)?;
    let topic = subscription.text("/topic").and_then(topic_id);
    let id = match topic.as_ref().filter(|topic| topics.contains(topic)) {
        Some(topic) => topic.child(name)?,
        // No topic can have a colon in its name.
        None => project.child(&format!("subscription:{name}"))?,
    };
    let mut found = subscription.entry(id, "subscription");
    found.entry.name = Some(name.to_owned()).into();
    let is_detached = topic.is_none() || subscription.is_set("/detached");
    found.upstream.extend(topic.filter(|_| !is_detached));
    found.downstream.extend(subscription.text("/bigqueryConfig/table").and_then(table_id));

    let details = &mut found.details;
    let when = |at, words: &str| subscription.is_set(at).then(|| words.to_owned());
    details.fact("Delivery", delivery(subscription));
    details.fact("Topic", is_detached.then(|| "deleted or detached".to_owned()));
    details.fact("Filter", subscription.string("/filter"));
    details.fact("Keeps messages for", retention(subscription));
    details.fact("Order", when("/enableMessageOrdering", "by ordering key"));
    details.fact("Guarantee", when("/enableExactlyOnceDelivery", "exactly once"));
    details.fact("Dead letters go to", subscription.string("/deadLetterPolicy/deadLetterTopic"));
    Ok(found)
}

fn topic_id(name: &str) -> Option<EntryId> {
    let (project, topic) = name.strip_prefix("projects/")?.split_once("/topics/")?;
    EntryId::new("pubsub", vec![project.to_owned(), topic.to_owned()]).ok()
}

/// From `project.dataset.table` or `project:dataset.table`.
fn table_id(name: &str) -> Option<EntryId> {
    let (rest, table) = name.rsplit_once('.')?;
    let (project, dataset) = rest.rsplit_once(['.', ':'])?;
    bigquery::table_id(project, dataset, table)
}

fn delivery(subscription: &Value) -> String {
    let text = |at| subscription.text(at);
    if let Some(table) = text("/bigqueryConfig/table") {
        format!("to the BigQuery table {table}")
    } else if let Some(table) = text("/bigtableConfig/table") {
        format!("to the Bigtable table {table}")
    } else if let Some(bucket) = text("/cloudStorageConfig/bucket") {
        format!("to gs://{bucket}/{}", text("/cloudStorageConfig/filenamePrefix").unwrap_or(""))
    } else if let Some(endpoint) = text("/pushConfig/pushEndpoint") {
        scheme_and_host(endpoint).map_or_else(|| "push".to_owned(), |at| format!("push to {at}"))
    } else {
        "pull".to_owned()
    }
}

/// The rest of an endpoint often holds a token.
fn scheme_and_host(endpoint: &str) -> Option<String> {
    let url = Url::parse(endpoint).ok()?;
    Some(format!("{}://{}", url.scheme(), url.host_str()?))
}
