//! What the company's people have done so far. Each account has something of theirs in it.

use anyhow::Result;
use cairn_shared::classification::Classification;
use cairn_shared::id::url_encode;
use cairn_shared::review::Review;
use cairn_shared::task::Action::{Approve, Ask, Comment, Deny, Resolve};
use cairn_shared::task::{Task, TaskKind};
use serde_json::json;

use super::cast::{ADMIN, Cast, Chapter};
use super::{company, pipelines, products};

/// How many days ago each chapter plays. A review is due after 30.
pub const PAST: [(u32, Chapter); 2] = [(40, founding), (2, this_week)];

/// Those who own sensitive data that has readers, and so have reviews.
const REVIEWERS: [&str; 4] = ["priya", "wei", "ines", "amara"];

fn founding(cast: &mut Cast) -> Result<()> {
    cast.import(ADMIN, &company::records()?)?;
    products::make(cast, true)?;
    products::publish_contract(cast, "ines")?;
    for consent in cast.inbox("sofia", TaskKind::Consent)? {
        cast.act("sofia", Approve, &consent, "")?;
    }
    for (who, on, days, reason, owner) in [
        ("maya", "product:daily_trading", 45, "I report on Garden every Monday.", "sofia"),
        ("maya", "product:range_performance", 365, "For the Garden range reviews.", "sofia"),
        ("callum", "product:daily_trading", 365, "To plan staff hours by store.", "sofia"),
        ("ines", "product:daily_trading", 180, "To set campaigns against sales.", "sofia"),
        ("tomas", "product:campaign_results", 180, "I am building the attribution model.", "ines"),
        ("noor", "product:customer_insight", 180, "To check the churn model by cohort.", "ines"),
        ("sofia", "product:month_end_actuals", 180, "To plan next year against budget.", "priya"),
        (
            "callum",
            "product:month_end_actuals",
            90,
            "Landed costs for the freight tender.",
            "priya",
        ),
    ] {
        let request = cast.request(who, on, days, reason)?;
        cast.act(owner, Approve, &request, "")?;
    }
    sign_reviews(cast)
}

/// All but Priya's review of her Restricted tables, which is overdue by today.
fn sign_reviews(cast: &mut Cast) -> Result<()> {
    for owner in REVIEWERS {
        for task in cast.await_tasks(owner, TaskKind::Review, 1)? {
            let review: Review = cast.get(owner, &format!("reviews/{}", url_encode(&task.id)))?;
            let has_callum = review.readers.iter().any(|r| r.way.party.name.starts_with("Callum"));
            match (owner, review.classification) {
                ("priya", Classification::Restricted) => {}
                ("priya", _) if has_callum => {
                    cast.sign(owner, &review, &["callum"], "The freight tender is over.")?;
                }
                _ => cast.sign(owner, &review, &[], "Checked against the team lists.")?,
            }
        }
    }
    Ok(())
}

fn this_week(cast: &mut Cast) -> Result<()> {
    let reason = "I would like to email the people who bought the recalled parasol.";
    let refused = cast.request("maya", "bigquery:alder.gold.customer_360", 30, reason)?;
    let answer = "Recalls go through customer care, who have the list. I have told them about it.";
    cast.act("ines", Deny, &refused, answer)?;

    let unclear = cast.request("maya", "product:month_end_actuals", 180, "For planning.")?;
    let question = "Is it the Garden budget that you need? I can send you that without the rest.";
    cast.act("priya", Ask, &unclear, question)?;

    let reason = "Trading and Finance differ by 0.4% on last month's net sales. I need the \
                  reconciliation to find out why.";
    cast.request("tomas", "product:month_end_actuals", 30, reason)?;
    cast.request("maya", "product:stock_and_suppliers", 90, "To see which gaps cost Garden most.")?;

    let text = "Does an order that is collected in a store count for the store or for the web?";
    let asked = json!({ "on": "bigquery:alder.gold.store_performance", "text": text });
    let asked: Task = cast.post("maya", "tasks", &asked)?;
    cast.act("jonas", Comment, &asked, "For the web. A store counts only what its tills take.")?;
    cast.act("jonas", Resolve, &asked, "")?;

    // A slip, for the catalog to find.
    let on = "bigquery:alder.gold.product_margin";
    let slip =
        json!({ "kind": "grant", "principal": "group:everyone", "role": "reader", "on": on });
    cast.import("sofia", &[slip])
}

pub fn today(cast: &mut Cast) -> Result<()> {
    products::make(cast, false)?;
    pipelines::report(cast)?;
    let reason = "To find out which tickets hold card numbers, before we set the retention.";
    cast.request("jonas", "bigquery:alder.bronze.raw_support_tickets", 14, reason)?;
    cast.request("noor", "product:month_end_actuals", 90, "Landed costs for the markdown model.")?;

    let sales = "bigquery:alder.gold.daily_sales";
    let text = "Is a return counted on the day of the sale, or on the day that it comes back?";
    cast.post::<Task>("maya", "tasks", &json!({ "on": sales, "text": text }))?;
    let value = "Orders and receipts with a line in the category. Do not add it up across \
                 categories: an order counts in each.";
    let edit =
        json!({ "id": sales, "column": ["order_count"], "field": "description", "value": value });
    let text = "Two reports this month have summed it.";
    let proposal = json!({ "on": sales, "text": text, "proposal": { "edits": [edit] } });
    cast.post::<Task>("tomas", "tasks", &proposal)?;
    let definition =
        "The share of orders for a main product that also hold one of its accessories.";
    let term = json!({ "term": { "name": "Attachment rate", "definition": definition } });
    let text = "We use it in every range review.";
    let proposal = json!({ "on": "glossary:retail.sales", "text": text, "proposal": term });
    cast.post::<Task>("maya", "tasks", &proposal)?;
    cast.await_tasks("priya", TaskKind::Finding, 1).map(drop)
}
