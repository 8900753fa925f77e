//! The company's data products, each made by its owner.

use anyhow::{Context, Result};
use cairn_shared::id::EntryId;
use cairn_shared::product::{ContractReport, Listing};
use serde::Deserialize;
use serde_json::{Value, json};

use super::cast::Cast;

const PRODUCTS: &str = include_str!("company/products.jsonl");
const CONTRACT: &str = include_str!("company/campaign_results.odcs.yaml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Product {
    owner: String,
    name: String,
    domain: String,
    description: String,
    terms_of_use: String,
    freshness_hours: Option<u32>,
    published: bool,
    /// What the owners of others' tables are told.
    reason: String,
    groups: Vec<Group>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    name: String,
    description: String,
    tables: Vec<EntryId>,
}

/// Makes those that are published, or the drafts. The consents that they ask for stay open.
pub fn make(cast: &mut Cast, published: bool) -> Result<()> {
    for line in PRODUCTS.lines() {
        let product: Product = serde_json::from_str(line).context(line)?;
        if product.published == published {
            make_one(cast, &product)?;
        }
    }
    Ok(())
}

fn make_one(cast: &mut Cast, product: &Product) -> Result<()> {
    let Product { owner, name, domain, description, groups, .. } = product;
    let start = json!({ "name": name, "domain": domain, "description": description });
    let Listing { id, .. } = cast.post(owner, "products", &start)?;
    let group =
        |g: &Group| json!({ "name": g.name, "description": g.description, "role": "reader" });
    let record = json!({
        "kind": "product",
        "id": id,
        "terms_of_use": product.terms_of_use,
        "freshness_hours": product.freshness_hours,
        "published": product.published,
        "access_groups": Vec::from_iter(groups.iter().map(group)),
    });
    let findable = product.published.then(|| findable(&id));
    cast.import(owner, &Vec::from_iter([record].into_iter().chain(findable)))?;
    for Group { name, tables, .. } in groups {
        let bundle = json!({ "group": name, "add": tables, "reason": product.reason });
        cast.post::<Listing>(owner, &format!("products/{}/bundle", id.url_segment()), &bundle)?;
    }
    Ok(())
}

fn findable(id: &EntryId) -> Value {
    json!({ "kind": "grant", "principal": "group:everyone", "role": "viewer", "on": id })
}

pub fn publish_contract(cast: &mut Cast, owner: &str) -> Result<()> {
    let file = ("application/octet-stream", CONTRACT.as_bytes());
    let report: ContractReport = cast.send(owner, "POST", "contracts", file)?;
    let record = json!({
        "kind": "product",
        "id": report.product,
        "terms_of_use": report.terms_of_use,
        "freshness_hours": report.freshness_hours,
        "published": true,
        "access_groups": report.access_groups,
    });
    cast.import(owner, &[record, findable(&report.product)])
}
