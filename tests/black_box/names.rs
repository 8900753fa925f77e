//! Names as people type them, and the order of hits.

use crate::harness::*;

on_both_hosts!(
    a_name_is_found_however_it_is_typed,
    names_rank_above_terms_columns_and_descriptions,
    suggestions_finish_the_last_word,
);

fn catalog(host: Host) -> Server {
    let names = [
        "customer_orders",
        "customer_orders_archive",
        "InvoiceLineItem",
        "HTTPRequestLog",
        "sales2024q1",
        "données_clientèle",
        "Straße",
        "заказы_клиентов",
        "月次売上集計",
        "category",
        "warehouses",
        "subscriptionrenewal",
    ];
    let mut records =
        names.map(|name| table(&format!("bigquery:my-shop.core.{name}"), json!({}))).to_vec();
    records.push(table("bigquery:my-shop.staging.customer_orders_tmp", json!({})));
    host.start_with(&records)
}

fn a_name_is_found_however_it_is_typed(host: Host) {
    let server = catalog(host);
    let cases: [(&str, &[&str]); 11] = [
        (
            "customer_orders",
            &[
                "customer_orders",
                "CUSTOMER_ORDERS",
                "customerOrders",
                "customer orders",
                "customer-orders",
                "customerorders",
                "  customer_orders  ",
                "core.customer_orders",
                "my-shop.core.customer_orders",
                "bigquery:my-shop.core.customer_orders",
                "`my-shop.core.customer_orders`",
                "`my-shop`.`core`.`customer_orders`",
                "\"my-shop\".\"core\".\"customer_orders\"",
                "my-shop:core.customer_orders",
                "my-shop/core/customer_orders",
                "custmer_orders",
                "customer odrers",
            ],
        ),
        (
            "InvoiceLineItem",
            &["invoice_line_item", "invoicelineitem", "line items", "invoce", "invoi"],
        ),
        ("HTTPRequestLog", &["http request", "request log", "http_request_log"]),
        ("sales2024q1", &["sales 2024", "SALES2024Q1"]),
        ("données_clientèle", &["donnees clientele", "DONNÉES", "donne\u{301}es"]),
        ("Straße", &["strasse", "STRASSE", "straße"]),
        ("заказы_клиентов", &["ЗАКАЗЫ", "клиентов"]),
        ("月次売上集計", &["月次売上集計", "売上"]),
        ("category", &["categories", "categroy", "catagory", "categoryy", "ｃａｔｅｇｏｒｙ"]),
        ("warehouses", &["warehouse", "wareho"]),
        ("subscriptionrenewal", &["renewal", "subscription", "scription"]),
    ];
    let admin = server.admin();
    let mut missed = Vec::new();
    for (name, queries) in cases {
        for query in queries {
            let first = admin.search(query)["hits"][0]["name"].clone();
            missed.extend((first != name).then(|| format!("{query} gave {first}, not {name}")));
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
    assert_eq!(admin.found("xylophone"), NOTHING);
    let corrections = &admin.search("catagory")["corrections"];
    assert_eq!(*corrections, json!([{ "typed": "catagory", "read_as": "category" }]));
}

fn names_rank_above_terms_columns_and_descriptions(host: Host) {
    let nested = json!([{ "name": "totals", "fields": [{ "name": "margin" }] }]);
    let server = host.start_with(&[
        table("pg:db.a", json!({ "description": "Margin, margin and more margin" })),
        table("pg:db.b", json!({ "columns": nested })),
        table("pg:db.c", json!({ "terms": ["glossary:g.m"] })),
        table("pg:db.weekly_margin_by_store", json!({})),
        table("pg:db.margin", json!({})),
        term("glossary:g.m", "Gross margin", &["markup"]),
    ]);
    let admin = server.admin();
    let hits = admin.search("margin type=table")["hits"].clone();
    assert_eq!(each(&hits, "name"), ["margin", "weekly_margin_by_store", "c", "b", "a"]);
    let reasons = Value::from_iter((1..5).map(|rank| hits[rank]["matched"][0].clone()));
    let expected = json!([
        { "in": "name" },
        { "in": "term", "name": "Gross margin" },
        { "in": "column", "name": "totals.margin" },
        { "in": "description" },
    ]);
    assert_eq!(reasons, expected);
    assert_eq!(admin.ranked("markup"), ["glossary:g.m", "pg:db.c"]);

    // A link holds the term, not its words.
    admin.import(&[term("glossary:g.m", "Gross margin", &["spread"])]).ok();
    assert_eq!(admin.ranked("spread"), ["glossary:g.m", "pg:db.c"]);
    assert_eq!(admin.found("markup"), NOTHING);
}

fn suggestions_finish_the_last_word(host: Host) {
    let server = catalog(host);
    let suggested = |typed: &str| {
        each(&server.admin().get(&format!("suggest?q={}", encode(typed))).ok()["hits"], "name")
    };
    let name = "customer_orders_archive";
    for length in 1..=name.len() {
        let typed: String = name.chars().take(length).collect();
        assert!(suggested(&typed).iter().any(|hit| hit == name), "{typed}");
    }
    assert_eq!(suggested("customer orders ar")[0], name);
    assert_eq!(suggested("invoiceLi")[0], "InvoiceLineItem");
    assert_eq!(suggested("staging.cu")[0], "customer_orders_tmp");
    assert_eq!(suggested("xyl"), NOTHING);
}
