//! Database URLs. Nothing here connects.

use cairn_connectors::{Root, open};
use serde_json::json;

use crate::reading::{with_env, with_option};
use crate::support::at;

#[test]
fn a_database_has_one_place_however_it_is_spelled() {
    for (url, place) in [
        ("postgres://localhost/erp", "postgres://localhost:5432/erp"),
        ("postgresql://a:p@ss@127.0.0.1:5432/erp?sslmode=disable", "postgres://localhost:5432/erp"),
        ("POSTGRES://[::1]/%65rp/", "postgres://localhost:5432/erp"),
        ("postgres://DB.example:6/erp?user=a@b.example", "postgres://db.example:6/erp"),
        ("postgres://ana@/erp?host=/run/pg/", "postgres://%2Frun%2Fpg:5432/erp"),
        ("postgres://%2Frun%2Fpg/erp", "postgres://%2Frun%2Fpg:5432/erp"),
        ("mariadb://ana:secret@127.0.0.1/erp", "mysql://localhost:3306/erp"),
    ] {
        let about = open(&at(url)).unwrap().about();
        assert_eq!((about.place.as_str(), about.name.as_str()), (place, "erp"), "{url}");
    }
    let env = [("PGHOST", "db.example"), ("PGPORT", "6"), ("PGDATABASE", "erp")];
    let about = open(&with_env(at("postgres://"), &env)).unwrap().about();
    assert_eq!(about.place, "postgres://db.example:6/erp");
}

#[test]
fn the_root_is_the_databases_name_unless_another_is_wished() {
    let root = |config| open(&config).unwrap().about().root;
    assert_eq!(root(at("mysql://localhost/erp")), Root::Wish("mysql:erp".parse().unwrap()));
    let renamed = with_option(at("postgres://localhost/erp"), "root", json!("erp-eu"));
    assert_eq!(root(renamed), Root::Wish("postgres:erp-eu".parse().unwrap()));
}

#[test]
fn a_url_that_does_not_parse_keeps_its_password_to_itself() {
    for rest in [
        "ana:hunter2@localhost:port/erp",
        "ana:hunter2@localhost",
        "ana:12/hunter2@localhost/erp",
        "ana:12?hunter2@localhost/erp",
        "ana:a@b/hunter2@localhost/erp",
        "ana:hunter2%FF@localhost/erp",
        "ana:hunter2/erp",
        "localhost/erp?pasword=hunter2",
    ] {
        for scheme in ["postgres", "mysql"] {
            let error = format!("{:?}", open(&at(format!("{scheme}://{rest}"))).err().expect(rest));
            assert!(error.contains("URL") && !error.contains("hunter2"), "{error}");
        }
    }
}
