//! The bucket stores against moto and gcp-storage-emulator.

use cairn_readers::Environment;
use cairn_readers::store::{Item, Store, cloud};

use crate::emulators::Lake;

pub fn store(location: &str, env: &Environment) -> Box<dyn Store> {
    cloud::open(location, env).unwrap().unwrap().store
}

/// Folders as `name/`, files as `name bytes`.
pub fn listing(store: &dyn Store, folder: &str) -> anyhow::Result<Vec<String>> {
    let mut items = Vec::new();
    store.list(folder, &mut |item| {
        items.push(match item {
            Item::Folder { name } => format!("{name}/"),
            Item::Unreadable { name, cause } => panic!("{name}: {cause}"),
            Item::File { name, bytes, modified } => {
                assert!(modified.is_some(), "{name} has no time");
                format!("{name} {bytes}")
            }
        });
    })?;
    items.sort();
    Ok(items)
}

pub fn facts(store: &dyn Store) -> Vec<String> {
    let facts = store.bucket().unwrap().unwrap().facts;
    facts.iter().map(|fact| format!("{}: {}", fact.name, fact.value)).collect()
}

fn lists_and_reads_below_a_prefix(lake: &Lake) {
    let folder = tempfile::tempdir().unwrap();
    let (odd_folder, odd_file) = ("day=1 a+b", "é &<x>?#%41+.csv");
    std::fs::create_dir(folder.path().join(odd_folder)).unwrap();
    std::fs::write(folder.path().join(odd_folder).join(odd_file), "0123456789").unwrap();
    std::fs::write(folder.path().join("empty.csv"), "").unwrap();
    lake.put_folder("raw", folder.path());
    for key in ["raw/", "raw/marked/", "raw/old_$folder$", "raw-2/beside.csv"] {
        lake.put(key, "");
    }

    let store = store(&format!("{}/raw/", lake.location), &lake.env);
    assert_eq!(listing(&*store, "").unwrap(), ["day=1 a+b/", "empty.csv 0", "marked/"]);
    assert_eq!(listing(&*store, odd_folder).unwrap(), [format!("{odd_file} 10")]);
    assert_eq!(listing(&*store, "marked").unwrap(), [""; 0]);

    let path = format!("{odd_folder}/{odd_file}");
    assert_eq!(store.read(&path, 2..5).unwrap(), b"234");
    assert_eq!(store.read("empty.csv", 0..0).unwrap(), b"");
    assert!(store.read(&path, 5..20).unwrap_err().to_string().contains("changed"));
    assert!(store.read("absent.csv", 0..1).unwrap_err().to_string().contains("404"));

    let whole = self::store(lake.location, &lake.env);
    assert_eq!(listing(&*whole, "").unwrap(), ["raw-2/", "raw/"]);
    let absent = self::store(&format!("{}-2", lake.location), &lake.env);
    assert!(listing(&*absent, "").unwrap_err().to_string().contains("404"));
}

#[test]
fn s3_gives_files_pages_and_settings() {
    let lake = Lake::s3();
    lists_and_reads_below_a_prefix(&lake);

    (0..1_005).for_each(|n| lake.put(&format!("many/{n:04} +.csv"), "x"));
    let store = store("s3://lake", &lake.env);
    let expected: Vec<_> = (0..1_005).map(|n| format!("{n:04} +.csv 1")).collect();
    assert_eq!(listing(&*store, "many").unwrap(), expected);

    assert_eq!(facts(&*store), [""; 0]);
    let tags = "<Tagging><TagSet><Tag><Key>team</Key><Value>data</Value></Tag></TagSet></Tagging>";
    lake.server.call("PUT", "/lake?tagging", "application/xml", tags.as_bytes());
    let rules = "<LifecycleConfiguration><Rule><ID>a</ID><Filter><Prefix>raw/</Prefix></Filter>\
        <Status>Enabled</Status><Transition><Days>30</Days><StorageClass>GLACIER</StorageClass>\
        </Transition><Expiration><Days>365</Days></Expiration></Rule>\
        <Rule><ID>b</ID><Filter><Prefix></Prefix></Filter><Status>Disabled</Status>\
        <Expiration><Days>1</Days></Expiration></Rule></LifecycleConfiguration>";
    lake.server.call("PUT", "/lake?lifecycle", "application/xml", rules.as_bytes());
    let bucket = store.bucket().unwrap().unwrap();
    assert_eq!(bucket.location.as_deref(), Some("eu-west-1"));
    assert_eq!(bucket.labels, [("team".to_owned(), "data".to_owned())]);
    assert_eq!(
        facts(&*store),
        ["Lifecycle: move to GLACIER after 30 days, delete after 365 days, under raw/"]
    );
}

#[test]
fn cloud_storage_gives_files_and_settings() {
    let lake = Lake::gcs();
    lists_and_reads_below_a_prefix(&lake);
    assert_eq!(facts(&*store("gs://lake", &lake.env)), ["Storage class: STANDARD"]);
}

#[test]
fn an_address_is_split_without_a_call() {
    let env = crate::emulators::s3_environment("http://127.0.0.1:9");
    let cloud = cloud::open("s3://lake/raw/2027/", &env).unwrap().unwrap();
    assert_eq!((cloud.system, &*cloud.bucket, &*cloud.prefix), ("s3", "lake", "raw/2027"));
    assert!(cloud::open("/data/lake", &env).unwrap().is_none());
    for wrong in ["s3://", "gs:///raw", "s3://key:hunter2@lake/raw"] {
        let error = cloud::open(wrong, &env).err().unwrap().to_string();
        assert!(error.contains("BUCKET/PREFIX") && !error.contains("hunter2"), "{error}");
    }
}
