//! What the emulators never do: redirect, refuse, slow down, or page in Cloud Storage.

use std::collections::BTreeMap;

use serde_json::json;

use super::buckets::{facts, listing, store};
use super::google_stand_in::{ALWAYS, Google};
use super::loopback::{Loopback, answer, header};
use super::run_script;
use crate::emulators::s3_environment;

pub const NO_KEYS: &str = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>";

#[test]
fn s3_is_asked_again_in_the_region_that_it_names() {
    let by_header = || answer(301, "").with_header(header("x-amz-bucket-region", "eu-north-1"));
    let by_body = || answer(400, "<Error><Region>eu-north-1</Region></Error>");
    for redirect in [by_header, by_body] {
        let s3 = Loopback::start(move |call| match &call.headers["authorization"] {
            signed if signed.contains("/eu-north-1/") => answer(200, NO_KEYS),
            _ => redirect(),
        });
        let store = store("s3://lake", &s3_environment(&s3.url));
        listing(&*store, "").unwrap();
        listing(&*store, "raw").unwrap();
        assert_eq!(s3.calls().len(), 3, "the region is remembered");
    }
}

#[test]
fn odd_keys_are_signed_as_botocore_signs_them() {
    let s3 = Loopback::start(|call| match call.headers.contains_key("range") {
        true => answer(206, "ab"),
        false => answer(200, NO_KEYS),
    });
    let store = store("s3://lake/day=1 a+b", &s3_environment(&s3.url));
    listing(&*store, "é~*&").unwrap();
    store.read("./x//é~*&%41?.csv", 0..2).unwrap();

    assert_eq!(s3.calls()[1].path, "/lake/day=1 a+b/./x//é~*&%41?.csv");
    for call in s3.calls() {
        let part = |name| call.headers["authorization"].split_once(name).unwrap().1;
        let names = part("SignedHeaders=").split(',').next().unwrap().split(';');
        let signed: BTreeMap<_, _> = names.map(|name| (name, &call.headers[name])).collect();
        let (url, signed) = (format!("{}{}", s3.url, call.target), json!(signed).to_string());
        let expected = run_script("s3_signature.py", &[&url, &signed, "us-east-1", "dummy-secret"]);
        assert_eq!(part("Signature="), expected);
    }
}

#[test]
fn an_s3_listing_is_whole_or_fails() {
    let mut answers = [
        answer(503, "<Error><Code>SlowDown</Code></Error>"),
        answer(200, NO_KEYS),
        answer(200, NO_KEYS.replace("false", "true")),
        answer(200, "<html><body>Sign in</body></html>"),
        answer(403, "<Error><Message>No.</Message><AWSAccessKeyId>dummy</AWSAccessKeyId></Error>"),
    ]
    .into_iter();
    let s3 = Loopback::start(move |_| answers.next().unwrap());
    let store = store("s3://lake", &s3_environment(&s3.url));
    assert_eq!(listing(&*store, "").unwrap(), [""; 0]);
    let error = || format!("{:#}", listing(&*store, "").unwrap_err());
    assert_eq!(error(), "the service cut the listing short");
    assert!(error().contains("does not have the form of S3's"));
    assert_eq!(error(), "the service answered 403 Forbidden: No.");
}

#[test]
fn s3_settings_that_are_forbidden_are_said_to_be_unknown() {
    let s3 = Loopback::start(|call| match call.query.contains_key("list-type") {
        true => answer(200, NO_KEYS).with_header(header("x-amz-bucket-region", "eu-north-1")),
        false => answer(403, "<Error><Code>AccessDenied</Code></Error>"),
    });
    let bucket = store("s3://lake", &s3_environment(&s3.url)).bucket().unwrap().unwrap();
    assert_eq!(bucket.location.as_deref(), Some("eu-north-1"));
    assert_eq!(bucket.facts.len(), 2);
    assert!(bucket.facts.iter().all(|fact| fact.value.starts_with("unknown")));
}

#[test]
fn cloud_storage_is_paged_and_described() {
    let google = Google::start();
    let object =
        |n| json!({"name": format!("raw/{n:04}"), "size": "7", "updated": "2027-01-01T00:00:00Z"});
    let objects: Vec<_> = (0..1_005).map(object).collect();
    let pages = objects.chunks(1_000).map(|items| json!({"items": items}));
    let pages = pages.chain([json!({"prefixes": ["raw/old/", "raw//"]})]);
    google.serve_pages("/storage/v1/b/lake/o", pages.collect());
    google.refuse("/storage/v1/b/lake/o", 429, "rateLimitExceeded", 2);
    google.serve(
        "/storage/v1/b/lake",
        json!({
            "location": "EU",
            "labels": {"team": "data"},
            "versioning": {"enabled": true},
            "lifecycle": {"rule": [
                {"action": {"type": "SetStorageClass", "storageClass": "COLDLINE"},
                 "condition": {"age": 30, "matchesPrefix": ["raw/"]}},
                {"action": {"type": "Delete"}, "condition": {"numNewerVersions": 3}},
            ]},
        }),
    );
    let store = store("gs://lake/raw", &google.config("").env);
    let items = listing(&*store, "").unwrap();
    assert_eq!((items.len(), &*items[1_004], &*items[1_005]), (1_006, "1004 7", "old/"));

    let bucket = store.bucket().unwrap().unwrap();
    assert_eq!((bucket.location.as_deref(), bucket.labels.len()), (Some("EU"), 1));
    assert_eq!(
        facts(&*store),
        [
            "Versioning: on",
            "Lifecycle: move to COLDLINE after 30 days, under raw/",
            "Lifecycle: delete if numNewerVersions is 3"
        ]
    );
    google.refuse("/storage/v1/b/lake", 403, "forbidden", ALWAYS);
    assert_eq!(facts(&*store), ["Settings: unknown: the crawler may not read them"]);
}
