//! A table's row access policies, and whom each lets through.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use cairn_readers::google::Client;
use cairn_shared::access::{EVERYONE, Principal};
use cairn_shared::crawled::{Crawled, CrawledPolicy};
use cairn_shared::id::url_encode;
use serde_json::{Value, json};

use crate::google::Resource;

const GRANTEE_ROLE: &str = "roles/bigquery.filteredDataViewer";

/// Views have none, nor have external tables unless they are BigLake's.
pub fn are_possible(table: &Value) -> bool {
    match table.text("/type") {
        Some("VIEW" | "MATERIALIZED_VIEW") => false,
        Some("EXTERNAL") => table.text("/externalDataConfiguration/connectionId").is_some(),
        _ => true,
    }
}

/// So that nobody takes the table for one without any.
pub fn mark_unread(found: &mut Crawled, table: &Value) {
    found.details.fact("Row policies", are_possible(table).then(|| "not read".to_owned()));
}

pub fn read(client: &Client, table_path: &str) -> Result<Vec<CrawledPolicy>> {
    let path = format!("{table_path}/rowAccessPolicies");
    let mut policies = Vec::new();
    for page in client.pages::<Value>(&path, &[]) {
        for policy in page?.items("/rowAccessPolicies") {
            let id = policy.string("/rowAccessPolicyReference/policyId");
            let (id, filter) = id.zip(policy.string("/filterPredicate")).context("one is blank")?;
            // The listing never gives the grantees.
            let rights = format!("{path}/{}:getIamPolicy", url_encode(&id));
            let principals = grantees(&client.post(&rights, &json!({}))?);
            policies.push(CrawledPolicy { id, principals, filter });
        }
    }
    policies.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(policies)
}

fn grantees(rights: &Value) -> Vec<Principal> {
    let always_grants = |binding: &&Value| {
        binding.text("/role") == Some(GRANTEE_ROLE) && binding.get("condition").is_none()
    };
    let members = rights.items("/bindings").filter(always_grants).flat_map(|b| b.texts("/members"));
    members.filter_map(principal).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Domains and the like have no counterpart. Leaving them out shows fewer rows, never more.
fn principal(member: &str) -> Option<Principal> {
    match member.split_once(':').unwrap_or((member, "")) {
        ("allAuthenticatedUsers" | "allUsers", "") => Some(Principal::Group(EVERYONE.to_owned())),
        ("user" | "serviceAccount", email) => Some(Principal::User(email.to_lowercase())),
        ("group", email) => Some(Principal::Group(email.to_lowercase())),
        _ => None,
    }
}
