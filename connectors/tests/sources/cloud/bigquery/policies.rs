//! Policy tags and row policies. A table is never reported as freer than it is.

use super::*;
use crate::cloud::google_stand_in::ALWAYS;

const TAXONOMY: &str = "projects/shop/locations/eu/taxonomies/10";

fn shop_with_tags() -> Google {
    let google = shop(&["raw"]);
    let name = |number| format!("{TAXONOMY}/policyTags/{number}");
    let column =
        |tag| json!({"name": "email", "type": "STRING", "policyTags": {"names": [name(tag)]}});
    let buyer = json!({"name": "buyer", "type": "RECORD", "fields": [column(3)]});
    let tables = [
        ("customers", json!({"schema": {"fields": [column(1), buyer]}})),
        ("leads", json!({"schema": {"fields": [column(99)]}})),
        ("stock", json!({})),
    ];
    fill(&google, "raw", "table", &tables);
    google.serve(&format!("/v1/{TAXONOMY}"), json!({"displayName": "PII"}));
    let tags = [
        json!({"name": name(3), "displayName": "Email", "parentPolicyTag": name(2)}),
        json!({"name": name(1), "displayName": "High"}),
        json!({"name": name(2), "displayName": "Contact v1.2", "parentPolicyTag": name(1)}),
    ];
    google.serve_list(&format!("/v1/{TAXONOMY}/policyTags"), "policyTags", &tags);
    google
}

fn tags(crawl: &Crawl) -> [&str; 3] {
    let columns = |table| &crawl.get(&format!("bigquery:shop.raw.{table}")).entry.columns;
    [&columns("customers")[0], &columns("customers")[1].fields[0], &columns("leads")[0]]
        .map(|column| column.policy_tag.value().unwrap().as_str())
}

#[test]
fn tags_get_their_dotted_display_names() {
    let google = shop_with_tags();
    assert_eq!(
        tags(&crawl(&google)),
        ["PII.High", "PII.High.Contact v1·2.Email", "taxonomy-10.99"]
    );
    assert_eq!(google.calls_to(&format!("/v1/{TAXONOMY}")).len(), 1);
}

#[test]
fn tags_whose_names_are_forbidden_are_named_by_their_ids() {
    let google = shop_with_tags();
    google.refuse(&format!("/v1/{TAXONOMY}"), 403, "forbidden", ALWAYS);
    assert_eq!(tags(&crawl(&google)), ["taxonomy-10.1", "taxonomy-10.3", "taxonomy-10.99"]);
}

#[test]
fn a_passing_failure_renames_no_tag() {
    for (status, reason) in [(503, "backendError"), (403, "rateLimitExceeded")] {
        let google = shop_with_tags();
        google.refuse(&format!("/v1/{TAXONOMY}/policyTags"), status, reason, ALWAYS);
        let crawl = crawl(&google);
        assert_eq!(crawl.ids()[2..], ["bigquery:shop.raw.stock"]);
        assert_eq!(spared(&crawl), ["bigquery:shop.raw.customers", "bigquery:shop.raw.leads"]);
        assert!(crawl.problems[0].cause.starts_with("the policy tag of the column email"));
    }
}

fn shop_with_policies() -> (Google, String) {
    let (google, list) = (shop_with(&["sales"]), path("raw/tables/sales/rowAccessPolicies"));
    let members = [
        "user:Ana@example.com",
        "group:finance@example.com",
        "serviceAccount:bot@shop.example",
        "domain:example.com",
        "deleted:user:gone@example.com?uid=1",
    ];
    let policies = [("west", &members[..]), ("open", &["allAuthenticatedUsers"]), ("shut", &[])];
    let policies = policies.map(|(id, members)| {
        let bindings = json!([
            {"role": "roles/bigquery.filteredDataViewer", "members": members},
            {"role": "roles/viewer", "members": ["user:other@example.com"]},
        ]);
        google.serve(&format!("{list}/{id}:getIamPolicy"), json!({"bindings": bindings}));
        json!({"rowAccessPolicyReference": {"policyId": id}, "filterPredicate": format!("r = '{id}'")})
    });
    google.serve_list(&list, "rowAccessPolicies", &policies);
    (google, list)
}

#[test]
fn row_policies_come_with_their_grantees() {
    let (google, _) = shop_with_policies();
    let west = ["user:ana@example.com", "user:bot@shop.example", "group:finance@example.com"];
    assert_eq!(
        json!(crawl(&google).get("bigquery:shop.raw.sales").row_policies),
        json!([
            {"id": "open", "principals": ["group:everyone"], "filter": "r = 'open'"},
            {"id": "shut", "principals": [], "filter": "r = 'shut'"},
            {"id": "west", "principals": west, "filter": "r = 'west'"},
        ])
    );
}

#[test]
fn a_table_whose_row_policies_are_unreadable_is_spared() {
    for (suffix, status) in [("", 403), ("", 404), ("/west:getIamPolicy", 403)] {
        let (google, list) = shop_with_policies();
        google.refuse(&format!("{list}{suffix}"), status, "refused", ALWAYS);
        let crawl = crawl(&google);
        assert_eq!(crawl.ids(), ["bigquery:shop", "bigquery:shop.raw"]);
        assert_eq!(spared(&crawl), ["bigquery:shop.raw.sales"]);
    }
}

#[test]
fn a_table_says_so_when_row_policies_are_turned_off() {
    let (google, list) = shop_with_policies();
    let crawl = crawl_with(&google, "row_policies", json!(false));
    assert_eq!(facts(&crawl, "bigquery:shop.raw.sales"), ["Row policies: not read"]);
    assert!(google.calls_to(&list).is_empty());
}
