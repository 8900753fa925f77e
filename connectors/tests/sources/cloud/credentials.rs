//! Where credentials come from, and that no error shows them.

use std::fs;

use cairn_readers::store::cloud;
use serde_json::json;

use super::bucket_faults::NO_KEYS;
use super::buckets::{listing, store};
use super::loopback::{Loopback, answer};
use super::run_script;
use crate::emulators::environment;

fn authorization(server: &Loopback) -> Option<String> {
    server.calls().last().unwrap().headers.get("authorization").cloned()
}

#[test]
fn a_service_account_s_key_is_exchanged_once_for_a_token() {
    let google = Loopback::start(|call| match call.path.as_str() {
        "/token" => answer(200, json!({"access_token": "granted", "expires_in": 3600})),
        "/revoked" => answer(400, json!({"error": "invalid_grant"})),
        _ => answer(200, "{}"),
    });
    let (folder, key) = (tempfile::tempdir().unwrap(), run_script("rsa_key.py", &[]));
    let file = folder.path().join("key.json");
    let env = environment(&[
        ("STORAGE_EMULATOR_HOST", &google.url),
        ("GOOGLE_APPLICATION_CREDENTIALS", file.to_str().unwrap()),
    ]);
    let save = |token_path: &str| {
        let account = json!({
            "type": "service_account",
            "client_email": "crawler@shop.example",
            "private_key": key,
            "token_uri": format!("{}{token_path}", google.url),
        });
        fs::write(&file, account.to_string()).unwrap();
    };

    save("/token");
    let lake = store("gs://lake", &env);
    listing(&*lake, "").unwrap();
    listing(&*lake, "raw").unwrap();
    let calls = google.calls();
    assert_eq!(calls.len(), 3);
    assert!(calls[0].body.contains("jwt-bearer&assertion=ey"), "{}", calls[0].body);
    assert_eq!(authorization(&google).as_deref(), Some("Bearer granted"));

    save("/revoked");
    let error = format!("{:#}", listing(&*store("gs://lake", &env), "").unwrap_err());
    assert!(error.contains("GOOGLE_APPLICATION_CREDENTIALS do not work"), "{error}");
    assert!(error.contains("rejected"), "{error}");
}

#[test]
fn a_broken_key_file_is_reported_without_its_content() {
    let google = Loopback::start(|_| answer(200, "{}"));
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, r#"{"type": "hunter2"}"#).unwrap();
    for setting in [file.path().to_str().unwrap(), r#"{"private_key": "hunter2"}"#] {
        let env = environment(&[
            ("STORAGE_EMULATOR_HOST", &google.url),
            ("GOOGLE_APPLICATION_CREDENTIALS", setting),
        ]);
        let error = format!("{:?}", listing(&*store("gs://lake", &env), "").unwrap_err());
        assert!(error.contains("do not work") && !error.contains("hunter2"), "{error}");
    }
    assert!(google.calls().is_empty());
}

#[test]
fn an_aws_profile_gives_its_key_and_region() {
    let s3 = Loopback::start(|_| answer(200, NO_KEYS));
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".aws");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("config"), "[profile crawl]\nregion = eu-north-1\n").unwrap();
    let keys = "[crawl]\naws_access_key_id = from-profile\naws_secret_access_key = dummy\n";
    fs::write(folder.join("credentials"), keys).unwrap();
    let mut env = environment(&[
        ("AWS_ENDPOINT_URL", &s3.url),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("HOME", home.path().to_str().unwrap()),
        ("AWS_PROFILE", "crawl"),
    ]);
    listing(&*store("s3://lake", &env), "").unwrap();
    let signed = authorization(&s3).unwrap();
    assert!(signed.contains("=from-profile/") && signed.contains("/eu-north-1/"), "{signed}");

    env.insert("AWS_PROFILE".into(), "other".into());
    let error = listing(&*store("s3://lake", &env), "").unwrap_err().to_string();
    assert!(error.contains("found no AWS credentials"), "{error}");
}

#[test]
fn a_web_identity_is_exchanged_for_a_key() {
    const GRANT: &str = "<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult>\
        <Credentials><AccessKeyId>ASIAFROMTHEROLE00000</AccessKeyId>\
        <SecretAccessKey>dummy</SecretAccessKey><SessionToken>session</SessionToken>\
        <Expiration>2099-01-01T00:00:00Z</Expiration></Credentials>\
        </AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>";
    let aws = Loopback::start(|call| answer(200, if call.path == "/" { GRANT } else { NO_KEYS }));
    let token = tempfile::NamedTempFile::new().unwrap();
    fs::write(&token, "dummy-identity").unwrap();
    let env = environment(&[
        ("AWS_ENDPOINT_URL", &aws.url),
        ("AWS_ENDPOINT_URL_STS", &aws.url),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("AWS_REGION", "eu-north-1"),
        ("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/crawler"),
        ("AWS_WEB_IDENTITY_TOKEN_FILE", token.path().to_str().unwrap()),
    ]);
    listing(&*store("s3://lake", &env), "").unwrap();
    assert!(authorization(&aws).unwrap().contains("=ASIAFROMTHEROLE00000/"));
    assert_eq!(aws.calls()[1].headers["x-amz-security-token"], "session");
}

#[test]
fn a_public_bucket_is_called_without_credentials() {
    let server =
        Loopback::start(|call| answer(200, if call.path == "/lake/" { NO_KEYS } else { "{}" }));
    let mut env = crate::emulators::s3_environment(&server.url);
    env.extend(environment(&[
        ("STORAGE_EMULATOR_HOST", &server.url),
        ("GOOGLE_OAUTH_ACCESS_TOKEN", "dummy-token"),
        ("CAIRN_ANONYMOUS", "true"),
    ]));
    for location in ["s3://lake", "gs://lake"] {
        listing(&*store(location, &env), "").unwrap();
        assert_eq!(authorization(&server), None);
    }
}

#[test]
fn an_endpoint_with_a_password_is_refused_unquoted() {
    let env = crate::emulators::s3_environment("http://me:hunter2@127.0.0.1:9");
    let error = format!("{:#}", cloud::open("s3://lake", &env).err().unwrap());
    assert!(error.contains("AWS_ENDPOINT_URL") && !error.contains("hunter2"), "{error}");
}
