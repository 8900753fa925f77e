//! A dataset as an entry.

use std::collections::BTreeSet;

use cairn_shared::crawled::Crawled;
use cairn_shared::id::EntryId;
use serde_json::Value;

use super::names;
use crate::google::{Resource, duration};

pub fn describe(id: EntryId, dataset: &Value) -> Crawled {
    let mut found = dataset.entry(id, "dataset");
    let details = &mut found.details;
    let lasts = |at| dataset.number(at).map(|millis| duration(millis / 1_000));
    details.fact("New tables expire after", lasts("/defaultTableExpirationMs"));
    details.fact("New partitions expire after", lasts("/defaultPartitionExpirationMs"));
    details.fact("Encryption key", dataset.string("/defaultEncryptionConfiguration/kmsKeyName"));
    details.fact(
        "Time travel",
        dataset.number("/maxTimeTravelHours").map(|h| duration(h.saturating_mul(3_600))),
    );
    details.fact("Collation", dataset.string("/defaultCollation"));
    details.fact("Linked to", linked_dataset(dataset));
    details.fact("External source", dataset.string("/externalDatasetReference/externalSource"));
    details.suggested_owners = owners(dataset);
    details.url = names::console_url(&found.entry.id);
    found
}

fn linked_dataset(dataset: &Value) -> Option<String> {
    let source = dataset.pointer("/linkedDatasetSource/sourceDataset")?;
    Some(format!("{}.{}", source.text("/projectId")?, source.text("/datasetId")?))
}

/// People and groups. `projectOwners` and whole domains name nobody to ask.
fn owners(dataset: &Value) -> Vec<String> {
    let owns = |access: &&Value| {
        matches!(access.text("/role"), Some("OWNER" | "roles/bigquery.dataOwner"))
    };
    let email = |access: &Value| access.string("/userByEmail").or(access.string("/groupByEmail"));
    let owners: BTreeSet<_> = dataset.items("/access").filter(owns).filter_map(email).collect();
    owners.into_iter().collect()
}
