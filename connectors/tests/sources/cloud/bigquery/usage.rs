//! Usage from the history of jobs.

use cairn_shared::crawled::Usage;
use chrono::{TimeDelta, Utc};

use super::*;
use crate::cloud::google_stand_in::ALWAYS;

pub const JOBS: &str = "/bigquery/v2/projects/shop/jobs";

pub fn job(user: &str, days_ago: i64, tables: &[&str]) -> Value {
    let at = (Utc::now() - TimeDelta::days(days_ago) - TimeDelta::hours(1)).timestamp_millis();
    let query = json!({"referencedTables": Vec::from_iter(tables.iter().map(|t| reference(t)))});
    json!({"user_email": user, "statistics": {"creationTime": at.to_string(), "query": query}})
}

fn usage<'a>(crawl: &'a Crawl, table: &str) -> Option<&'a Usage> {
    crawl.get(&format!("bigquery:shop.raw.{table}")).details.figures.usage.as_ref()
}

fn users(usage: &Usage) -> Vec<(&str, u64)> {
    usage.users.iter().map(|user| (user.user.as_str(), user.queries)).collect()
}

#[test]
fn queries_are_counted_by_user_and_shards_once_a_query() {
    let google = shop_with(&["sales", "events_20240101", "events_20240102", "idle", "view"]);
    let mut failed = job("cy", 0, &["sales"]);
    failed["errorResult"] = json!({"reason": "invalidQuery"});
    let mut script = job("bo", 3, &["sales"]);
    script["jobReference"] = json!({"jobId": "nightly"});
    script["statistics"]["numChildJobs"] = json!("2");
    let mut through_view = job("ana", 4, &["events_2024*"]);
    through_view["statistics"]["query"]["referencedLogicalViews"] = json!([reference("view")]);
    let month = job("ana", 2, &["sales", "events_20240101", "events_20240102"]);
    google.serve_list(JOBS, "jobs", &[failed, month, script, through_view]);
    let statements = [job("bo", 3, &["sales"]), job("bo", 3, &["sales$20240101"])];
    google.serve(&format!("{JOBS}#nightly"), json!({"jobs": statements}));

    let crawl = crawl(&google);
    let sales = usage(&crawl, "sales").unwrap();
    assert_eq!((sales.days, sales.queries, users(sales)), (30, 3, vec![("bo", 2), ("ana", 1)]));
    assert_eq!((Utc::now() - sales.last.unwrap()).num_days(), 2);
    assert_eq!(users(usage(&crawl, "`events_*`").unwrap()), [("ana", 2)]);
    assert_eq!(usage(&crawl, "view").unwrap().queries, 1);
    assert_eq!((usage(&crawl, "idle"), &crawl.problems), (None, &vec![]));

    let asked = &google.calls_to(JOBS)[0].query;
    let since: i64 = asked["minCreationTime"].parse().unwrap();
    assert_eq!(TimeDelta::milliseconds(Utc::now().timestamp_millis() - since).num_days(), 30);
    assert_eq!(asked["allUsers"], "true");
}

#[test]
fn too_many_jobs_shorten_the_period() {
    let google = shop_with(&["sales"]);
    google.serve_list(
        JOBS,
        "jobs",
        &Vec::from_iter((0..20).map(|day| job("ana", day, &["sales"]))),
    );
    let crawl = crawl_with(&google, "usage_jobs", json!(5));
    let sales = usage(&crawl, "sales").unwrap();
    assert_eq!((sales.days, sales.queries), (5, 5));
    assert_eq!(google.calls_to(JOBS).len(), 4);
}

#[test]
fn jobs_of_other_projects_count_when_they_are_named() {
    let google = shop_with(&["sales"]);
    google.serve_list("/bigquery/v2/projects/bi/jobs", "jobs", &[job("ana", 1, &["sales"])]);
    let crawl = crawl_with(&google, "usage_projects", json!(["bi"]));
    assert_eq!(usage(&crawl, "sales").unwrap().queries, 1);
    assert_eq!(usage(&crawl_with(&google, "usage_days", json!(0)), "sales"), None);
    assert!(google.calls_to(JOBS).is_empty());
}

#[test]
fn jobs_that_are_withheld_or_forbidden_are_one_problem() {
    let google = shop_with(&["sales", "stock"]);
    let redacted = json!({"statistics": {"creationTime": "1"}});
    google.serve_list(JOBS, "jobs", &[redacted.clone(), redacted]);
    let withheld = crawl(&google);
    google.refuse(JOBS, 403, "accessDenied", ALWAYS);
    for (crawl, cause) in [(withheld, "bigquery.jobs.listAll"), (crawl(&google), "403")] {
        assert_eq!((crawl.found.len(), spared(&crawl)), (4, vec!["nothing".to_owned()]));
        assert!(crawl.problems[0].cause.contains(cause), "{:?}", crawl.problems);
    }
}
