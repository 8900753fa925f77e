//! Discovery on moto and gcp-storage-emulator, and on a bucket that refuses some calls.

use cairn_connectors::Config;
use cairn_shared::crawled::Listed;
use tiny_http::{Response, Server};

use crate::emulators::{Lake, s3_environment};
use crate::support::{Crawl, at, corpus};
use crate::table_formats::iceberg_metadata;

fn discovers(lake: &Lake, system: &str) {
    lake.put("top.csv", "id;price\n1;2,5\n");
    lake.put("raw/events/day=2024-05-01/part-0.jsonl", "{\"id\":1}\n");
    lake.put("raw/events/day=2024-05-02/part-0.jsonl", "{\"id\":2}\n");
    lake.put("raw/ice/metadata/v1.metadata.json", iceberg_metadata("id").to_string());
    let crawl = |prefix: &str| {
        let config = Config { env: lake.env.clone(), ..at(format!("{}/{prefix}", lake.location)) };
        Crawl::of(&config).unwrap()
    };
    let id = |path: &str| format!("{system}:lake{path}");

    let whole = crawl("");
    assert_eq!(whole.ids(), ["", ".top", ".raw", ".raw.events", ".raw.ice"].map(id));
    assert_eq!((&whole.problems, &whole.listed), (&vec![], &Some(Listed::Everything)));
    assert_eq!(whole.ids_of_type("bucket"), [id("")]);
    assert!(whole.get(&id("")).entry.location.value().is_some());
    assert_eq!(whole.outline(&id(".top")), "id INT64, price FLOAT64");
    assert_eq!(whole.outline(&id(".raw.events")), "id INT64, day DATE");

    let raw = crawl("raw/");
    assert_eq!(raw.ids(), [".raw", ".raw.events", ".raw.ice"].map(id));
    assert_eq!(raw.listed, Some(Listed::Within(vec![id(".raw").parse().unwrap()])));
    assert_eq!(crawl("raw/events").ids_of_type("table"), [id(".raw.events")]);
    assert!(crawl("mistyped").problems[0].cause.contains("no data files"));

    if let Some(table) = corpus("delta/simple_table_with_checkpoint") {
        lake.put_folder("delta", &table);
        assert_eq!(crawl("delta").row_count(&id(".delta")), Some(11));
    }
}

#[test]
fn in_s3() {
    discovers(&Lake::s3(), "s3");
}

#[test]
fn in_cloud_storage() {
    discovers(&Lake::gcs(), "gcs");
}

#[test]
fn refused_folders_and_settings_are_problems() {
    let server = Server::http("127.0.0.1:0").unwrap();
    let env = s3_environment(&format!("http://{}", server.server_addr()));
    let listing = |prefixes: &[&str]| {
        let one = |prefix| format!("<CommonPrefixes><Prefix>{prefix}</Prefix></CommonPrefixes>");
        let folders: String = prefixes.iter().map(one).collect();
        (
            200,
            format!(
                "<ListBucketResult><IsTruncated>false</IsTruncated>{folders}</ListBucketResult>"
            ),
        )
    };
    let crawl = std::thread::scope(|scope| {
        scope.spawn(|| {
            for request in server.incoming_requests() {
                let (status, body) = match request.url() {
                    url if !url.contains("list-type") => (400, String::new()),
                    url if url.contains("shut") || url.contains("day") => (403, String::new()),
                    url if url.contains("sales") => listing(&["sales/day=1/"]),
                    _ => listing(&["sales/", "shut/"]),
                };
                request.respond(Response::from_string(body).with_status_code(status)).unwrap();
            }
        });
        let crawl = Crawl::of(&Config { env, ..at("s3://lake") });
        server.unblock();
        crawl.unwrap()
    });
    assert_eq!(crawl.ids(), ["s3:lake"]);
    assert_eq!(crawl.problem_at("shut").1, "s3:lake.shut");
    assert_eq!(crawl.problem_at("sales/day=1").1, "s3:lake.sales");
    assert!(crawl.problem_at("s3://lake").0.starts_with("its settings cannot be read"));
}
