//! The public files, with counts that were made without Cairn.

use crate::folder::Folder;
use crate::support::{Crawl, at, corpus};

fn crawl(folder: &str) -> Option<Crawl> {
    let crawl = Crawl::of(&at(corpus(folder)?)).unwrap();
    assert_eq!(crawl.problems, []);
    Some(crawl)
}

/// Each is a table's name, its columns, its rows, and some of its outline.
fn assert_tables(crawl: &Crawl, root: &str, expected: &[(&str, usize, u64, &str)]) {
    assert_eq!(crawl.ids_of_type("table").len(), expected.len());
    for (name, columns, rows, part) in expected {
        let id = format!("files:{root}.{name}");
        assert_eq!(
            (crawl.columns(&id).len(), crawl.row_count(&id)),
            (*columns, Some(*rows)),
            "{id}"
        );
        assert!(crawl.outline(&id).contains(part), "{id}: {}", crawl.outline(&id));
    }
}

#[test]
fn files_that_people_published() {
    let Some(crawl) = crawl("files") else { return };
    let expected = [
        ("va-education-fy10", 9, 53, "Program INT64, TOTAL INT64"),
        ("kansas-surplus", 14, 1575, "total_cost FLOAT64, ship_date DATETIME"),
        ("census-field-meanings", 6, 21, "field_num INT64"),
        // A later page of the next table, so its first record is data.
        ("italy-food-aid", 10, 96, "column_6 INT64, column_7 FLOAT64, column_8 FLOAT64"),
        ("italy-food-aid-semicolon", 10, 88, "POP INT64, Quota a) FLOAT64, Quota b) FLOAT64"),
        ("berlin-first-name-counts", 3, 3302, "vorname STRING, anzahl INT64"),
        ("partisan-lean", 2, 435, "district STRING, 2020 STRING"),
        ("avengers", 21, 173, "Name/Alias STRING, Appearances INT64, Current? STRING"),
        ("nfl-fandom-trends", 9, 207, "CFB INT64, Trump 2016 Vote% FLOAT64"),
        ("masculinity-survey", 12, 230, "Adult Men INT64, 18 - 34 INT64"),
        (
            "rostock-roadworks",
            18,
            173,
            "strasse_schluessel STRING, sparte STRING, von STRING, nach STRING, baubeginn TIMESTAMP",
        ),
        ("nebraska-surplus", 14, 1036, "ship_date DATE,"),
        ("off-year-turnout.Virginia", 33, 134, "2023 votes INT64"),
        ("off-year-turnout.Kentucky", 27, 120, "2023 votes INT64"),
        ("off-year-turnout.Ohio", 26, 88, "2023 votes INT64"),
        ("off-year-turnout.Pennsylvania", 34, 67, "2023 votes INT64"),
        ("off-year-turnout.`New Jersey`", 33, 21, "2023 votes INT64"),
        ("off-year-turnout.Sources", 2, 18, "STRING"),
    ];
    assert_tables(&crawl, "files", &expected);
}

#[test]
fn parquet_test_files() {
    let Some(crawl) = crawl("parquet") else { return };
    let expected = [
        ("alltypes_plain", 11, 8, "string_col BYTES, timestamp_col TIMESTAMP"),
        ("`alltypes_plain.snappy`", 11, 2, "id INT64, bool_col BOOL"),
        ("int96_from_spark", 1, 6, "a TIMESTAMP"),
        ("`nested_lists.snappy`", 2, 3, "a RECORD[](element RECORD[](element STRING[]))"),
        ("`nested_maps.snappy`", 3, 6, "a RECORD[](key STRING!, value RECORD[](key INT64!,"),
        ("`nullable.impala`", 6, 7, "nested_struct RECORD(A INT64, b INT64[], C RECORD("),
        ("int32_decimal", 1, 24, "value NUMERIC(4,2)"),
        ("fixed_length_decimal", 1, 24, "value NUMERIC(25,2)"),
        ("byte_array_decimal", 1, 24, "value NUMERIC(4,2)"),
        ("`datapage_v2.snappy`", 5, 5, "e INT64[]"),
        ("list_columns", 2, 3, "int64_list INT64[], utf8_list STRING[]"),
        ("lz4_raw_compressed", 3, 4, "v11 FLOAT64"),
    ];
    assert_tables(&crawl, "parquet", &expected);
}

#[test]
fn delta_test_tables() {
    let Some(crawl) = crawl("delta") else { return };
    let expected = [
        ("simple_table_with_checkpoint", 1, 11, "version integer"),
        ("`delta-0.8.0-partitioned`", 4, 7, "value string, year string"),
        ("`delta-1.2.1-only-struct-stats`", 15, 12, "array<map<string, string>>), new_column"),
        ("table_with_column_mapping", 2, 5, "Company Very Short string, Super Name string"),
        ("checkpoints_vacuumed", 4, 12, "ts timestamp, date string"),
    ];
    assert_tables(&crawl, "delta", &expected);
    let states = [
        ("10", 11, None),
        ("0", 6, Some("year, month, day")),
        ("12", 12, None),
        ("0", 2, Some("Company Very Short")),
        ("12", 12, Some("date")),
    ];
    for ((name, ..), (version, files, keys)) in expected.into_iter().zip(states) {
        let id = format!("files:delta.{name}");
        let figures = &crawl.get(&id).details.figures;
        assert_eq!((&*figures.snapshots[0].id, figures.files), (version, Some(files)), "{id}");
        assert_eq!(crawl.fact(&id, "Partitioned by"), keys);
    }
}

/// A crawl of the metadata files in a folder, each as the table of its name.
fn iceberg_tables(kind: &str) -> Option<Crawl> {
    let folder = Folder::new();
    for file in corpus("iceberg")?.join(kind).read_dir().unwrap().map(|file| file.unwrap().path()) {
        let name = file.file_stem().unwrap().to_string_lossy();
        folder.put(&format!("{name}/metadata/v1.metadata.json"), std::fs::read(&file).unwrap());
    }
    Some(folder.crawl())
}

#[test]
fn valid_iceberg_metadata() {
    let Some(in_tables) = iceberg_tables("valid") else { return };
    let loose = crawl("iceberg/valid").unwrap();
    let expected = [
        ("TableMetadataPartitionStatisticsFiles", "2", 1, Some("3055729675574597004")),
        ("TableMetadataStatisticsFiles", "2", 1, Some("3055729675574597004")),
        ("TableMetadataV1Valid", "1", 3, None),
        ("TableMetadataV2Valid", "2", 3, Some("3055729675574597004")),
        ("TableMetadataV2ValidMinimal", "2", 3, None),
        ("TableMetadataV3ValidMinimal", "3", 3, None),
        ("ValidViewMetadata", "1", 3, None),
        ("ViewMetadataMultipleSQLsForDialect", "1", 3, None),
        ("example_table_metadata_v2_partition_evolution", "2", 8, Some("3059729675574597004")),
    ];
    for (crawl, root) in [(&in_tables, "lake"), (&loose, "valid")] {
        assert_eq!(crawl.found.len(), 1 + expected.len());
        for (name, version, columns, snapshot) in expected {
            let id = format!("files:{root}.{name}");
            let details = &crawl.get(&id).details;
            assert_eq!(crawl.fact(&id, "Format version"), Some(version));
            assert_eq!(crawl.columns(&id).len(), columns);
            assert_eq!(details.figures.snapshots.first().map(|one| &*one.id), snapshot);
            assert_eq!(details.sql.is_some(), name.contains("View"));
        }
    }
    let id = "files:lake.TableMetadataV2Valid";
    assert_eq!(in_tables.get(id).details.figures.snapshots.len(), 2);
    assert_eq!(in_tables.fact(id, "Sorted by"), Some("y, bucket[4] of z descending"));
    assert_eq!(in_tables.ids_of_type("view").len(), 2);
}

#[test]
fn invalid_iceberg_metadata_is_told_with_its_cause() {
    let Some(crawl) = iceberg_tables("invalid") else { return };
    assert_eq!(crawl.ids(), ["files:lake"]);
    for (name, words) in [
        ("TableMetadataUnsupportedVersion", "version 42"),
        ("TableMetadataV1MissingSchemaType", "not of type `struct`"),
        ("TableMetadataV2CurrentSchemaNotFound", "current schema, 2,"),
        ("TableMetadataV2MissingLastPartitionId", "`last-partition-id`"),
        ("TableMetadataV2MissingPartitionSpecs", "`partition-specs`"),
        ("TableMetadataV2MissingSchemas", "`schemas`"),
        ("TableMetadataV2MissingSortOrder", "`sort-orders`"),
        ("ViewMetadataInvalidCurrentSchema", "current schema, 1234,"),
        ("ViewMetadataInvalidCurrentVersion", "current version, 1234,"),
        ("ViewMetadataMissingCurrentVersion", "`current-version-id`"),
        ("ViewMetadataMissingLocation", "`location`"),
    ] {
        let (cause, spares) = crawl.problem_at(name);
        assert!(cause.contains(words), "{name}: {cause}");
        assert_eq!(spares, format!("files:lake.{name}"));
    }
}
