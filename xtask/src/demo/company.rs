//! Alder & Finch, an invented retailer of things for the home and garden.

mod outline;

use std::time::SystemTime;

use anyhow::{Context, Result};
use cairn_shared::Time;
use cairn_shared::record::Record;
use cairn_shared::session::DemoAccount;

const DEFINITIONS: &str = include_str!("company/definitions.jsonl");
const GLOSSARY: &str = include_str!("company/glossary.txt");
/// Those that are too rich for an outline.
const ASPECTS: &str = include_str!("company/aspects.jsonl");
const GRANTS: &str = include_str!("company/grants.jsonl");

/// In this order, because an outline may reuse the columns of an earlier one.
const OUTLINES: [(&str, &str); 5] = [
    ("glossary", GLOSSARY),
    ("sources", include_str!("company/sources.txt")),
    ("warehouse", include_str!("company/warehouse.txt")),
    ("back_office", include_str!("company/back_office.txt")),
    ("reporting", include_str!("company/reporting.txt")),
];

/// The whole company, with its times counted back from now.
pub fn records() -> Result<Vec<Record>> {
    let seconds = SystemTime::UNIX_EPOCH.elapsed()?.as_secs().try_into()?;
    let now = Time::from_timestamp(seconds, 0).context("the clock is out of range")?;
    let mut reader = outline::Reader::new(now);
    for (name, text) in OUTLINES {
        reader.read(text).with_context(|| format!("in the demo's {name}.txt"))?;
    }
    Ok([json_lines(DEFINITIONS)?, reader.into_records(), json_lines(ASPECTS)?, json_lines(GRANTS)?]
        .concat())
}

fn json_lines(text: &str) -> Result<Vec<Record>> {
    text.lines().map(|line| serde_json::from_str(line).context(line.to_owned())).collect()
}

pub fn user(login: &str) -> String {
    format!("{login}@alderfinch.example")
}

pub fn accounts() -> Vec<DemoAccount> {
    let account = |login: &str, name: &str, title: &str, about: &str| DemoAccount {
        user: user(login),
        name: name.to_owned(),
        title: title.to_owned(),
        about: about.to_owned(),
    };
    vec![
        account(
            "maya",
            "Maya Lindqvist",
            "Business user",
            "Runs a product category. Sees the glossary, gold tables and dashboards, and has a subscription to renew.",
        ),
        account(
            "tomas",
            "Tomás Herrera",
            "Analyst",
            "Also sees the silver tables, the models and the pipelines, and has asked for finance data.",
        ),
        account(
            "priya",
            "Priya Raman",
            "Owner",
            "Owns the finance data. Requests, a finding and an overdue review wait for her.",
        ),
        account(
            "jonas",
            "Jonas Okafor",
            "Steward",
            "Looks after the glossary and the customer data, with a question and proposals to answer.",
        ),
        account(
            "elin",
            "Elin Marsh",
            "Admin",
            "Runs the catalog. Sees all metadata, the logs and every task.",
        ),
    ]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use cairn_shared::access::Resource;

    use super::*;

    #[test]
    fn takings_is_only_a_synonym() {
        let text = serde_json::to_string(&records().unwrap()).unwrap().to_lowercase();
        assert_eq!(text.matches("takings").count(), 1);
        assert!(text.contains(r#""synonyms":["takings""#));
    }

    #[test]
    fn the_company_names_only_what_it_defines() {
        let (mut entries, mut named, mut users) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for record in records().unwrap() {
            match record {
                Record::Entry(entry) if entry.kind.is_absent() => named.extend([entry.id]),
                Record::Entry(entry) => {
                    named.extend(entry.id.parent());
                    assert!(entries.insert(entry.id.clone()), "{} stands twice", entry.id);
                }
                Record::Lineage(edge) => named.extend([edge.from, edge.to]),
                Record::Grant(grant) => {
                    if let Resource::Entry(id) = grant.on {
                        named.insert(id);
                    }
                }
                Record::User(user) => users.push((user.id, user.name)),
                _ => {}
            }
        }
        assert_eq!(named.difference(&entries).next(), None);
        assert!((150..=200).contains(&entries.len()), "{} entries", entries.len());
        for account in accounts() {
            assert!(users.contains(&(account.user, Some(account.name))));
        }
    }
}
