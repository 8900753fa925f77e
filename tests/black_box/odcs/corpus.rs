//! The standard's own examples, where the public corpus stands beside the repository.

use std::fs;

use super::*;

on_both_hosts!(every_example_of_the_standard_is_imported);

/// Tests run in their package's folder.
const CORPUS: &str = "../../shared/corpus/odcs";

/// Schema objects, top-level properties and quality rules, as the corpus counts them.
const EXAMPLES: [(&str, &str, usize, u64, usize); 18] = [
    ("full-example", "v3.1.0", 2, 7, 2),
    ("postgresql-adventureworks-contract", "v3.0.0", 68, 456, 0),
    ("all-data-types", "v3.0.2", 1, 10, 0),
    ("table-column-description", "v3.0.2", 1, 1, 0),
    ("column-accuracy", "v3.1.0", 1, 1, 1),
    ("column-completeness", "v3.0.2", 1, 1, 1),
    ("column-custom", "v3.1.0", 1, 1, 2),
    ("column-validity", "v3.1.0", 1, 1, 1),
    ("service-and-operational-roles", "v3.0.2", 0, 0, 0),
    ("all-schema-types", "v3.0.2", 3, 5, 0),
    ("kafka-schema", "v3.0.2", 1, 3, 0),
    ("kafka-schemaregistry", "v3.0.2", 1, 0, 0),
    ("table-column", "v3.0.2", 1, 1, 0),
    ("table-columns-with-partition", "v3.0.2", 1, 4, 0),
    ("azure-server", "v3.0.2", 0, 0, 0),
    ("kafka-server", "v3.0.2", 1, 0, 0),
    ("database-table-sla", "v3.1.0", 0, 0, 0),
    ("basic-four-dpo", "v3.0.2", 0, 0, 0),
];

fn every_example_of_the_standard_is_imported(host: Host) {
    let Ok(files) = fs::read_dir(CORPUS) else { return println!("skipped: no {CORPUS}") };
    let is_contract = |file: &fs::DirEntry| file.path().extension().is_some_and(|e| e == "yaml");
    assert_eq!(files.flatten().filter(is_contract).count(), EXAMPLES.len());
    let server = host.start_with(&shop());
    let olga = server.user("olga");
    for (name, version, objects, properties, rules) in EXAMPLES {
        let file = fs::read(format!("{CORPUS}/{name}.odcs.yaml")).unwrap();
        let report = import(&olga, file).ok();
        assert_eq!(report["format"], format!("ODCS {version}"), "{name}");
        let product = report["product"].as_str().unwrap();
        assert_eq!(olga.entry(product)["children"], objects, "{name}");
        let entries: Vec<Value> =
            each(&report["objects"], "id").iter().map(|id| olga.entry(id)).collect();
        let columns = entries.iter().map(|entry| entry["columns"].as_array().unwrap().len() as u64);
        assert_eq!((entries.len(), columns.sum()), (objects, properties), "{name}");
        let first = report["left_out"][0].as_str().unwrap_or_default();
        let counted = first.split_once(" quality rule").map_or(0, |(n, _)| n.parse().unwrap());
        assert_eq!(counted, rules, "{name}");
        match name {
            "full-example" => {
                assert_eq!([&report["name"], &report["domain"]], ["my quantum", "seller"]);
                assert_eq!(report["freshness_hours"], 96);
                let roles = each(&report["access_groups"], "role");
                assert_eq!(roles, ["reader", "reader", "reader", "writer"]);
                assert_eq!(entries[0]["classification"], "Restricted");
                assert_eq!(entries[0]["columns"][0]["name"], "txn_ref_dt");
            }
            "kafka-server" => assert_eq!(entries[0]["type"], "topic"),
            "all-schema-types" => {
                assert_eq!(each(&entries[2]["columns"][0]["fields"], "name"), ["id", "zip"]);
            }
            _ => {}
        }
    }
}
