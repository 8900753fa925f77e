//! The two logs, with their filters, export and retention.

use cairn_shared::log::{AccessOutcome, LogPage, LogRecord, Retention};
use leptos::prelude::*;
use serde_json::json;

use super::listing::{filter, pills, request, row, rows, toolbar};
use crate::address::Address;
use crate::form::{self, Form};
use crate::remote::Remote;
use crate::ui::parts::{all, block, button, download, live, maybe, span, text_link, when};
use crate::ui::{Glyph, first_page, modal};
use crate::{api, format};

const OUTCOMES: [(&str, &str); 2] = [("allowed", "Allowed"), ("refused", "Refused")];

pub fn activity(address: Memo<Address>) -> AnyView {
    page(address, "/audit", all(Vec::new()), "Every change to the catalog is recorded here.")
}

pub fn data_access(address: Memo<Address>) -> AnyView {
    let outcomes = pills(address, "outcome", "Outcomes", &OUTCOMES);
    page(
        address,
        "/data-access",
        outcomes,
        "Every view of restricted values is recorded here, and every refusal.",
    )
}

/// The address holds days, which start and end in the user's own time zone.
fn filtered(here: &Address, path: &str) -> Address {
    let instant = |key, time| {
        let date = js_sys::Date::new(&format!("{}T{time}", here.param(key)).into());
        let is_given = !here.param(key).is_empty() && date.get_time().is_finite();
        if is_given { String::from(date.to_iso_string()) } else { String::new() }
    };
    let request = request(here, path, &["who", "action", "target", "outcome"]);
    request.and("since", instant("from", "00:00")).and("until", instant("to", "23:59:59.999"))
}

fn page(address: Memo<Address>, path: &'static str, more: AnyView, about: &'static str) -> AnyView {
    let found = Remote::<LogPage>::new(move || Some(filtered(&address.read(), path).href()));
    let filters = vec![
        filter(address, "who", "User's id", "search"),
        filter(address, "action", "Action", "search"),
        filter(address, "target", "Target", "search"),
        filter(address, "from", "From", "date"),
        filter(address, "to", "To", "date"),
        more,
    ];
    let export = move || {
        let request = filtered(&first_page(address.get()), &format!("/api/v1{path}/export"));
        download(request.href(), "Export CSV")
    };
    let listing = found.view(move |page| {
        let here = address.get_untracked();
        let newest = when(!here.param("cursor").is_empty(), || {
            text_link("button", first_page(here.clone()).href(), "Newest")
        });
        let older = page
            .next
            .as_ref()
            .map(|cursor| text_link("button", here.set("cursor", cursor).href(), "Older"));
        let records = rows(
            page.records.iter().map(record_row).collect(),
            Glyph::CLIPBOARD,
            ("No such record", about),
        );
        all(vec![records, block("pager", vec![span("", ""), newest, maybe(older)])])
    });
    all(vec![
        toolbar(filters, vec![button("button", "Retention", retention), live(export)]),
        listing,
    ])
}

fn record_row(
    LogRecord { at, actor, issued_by, action, target, detail, outcome, .. }: &LogRecord,
) -> AnyView {
    let refused =
        when(*outcome == Some(AccessOutcome::Refused), || span("badge warning", "Refused"));
    let issuer = issued_by.as_ref().map(|issuer| format!(" (credential from {issuer})"));
    let detail = if detail.is_empty() { String::new() } else { format!(" · {detail}") };
    let about = format!("{actor}{}{detail}", issuer.unwrap_or_default());
    row(
        vec![span("badge", action), span("strong", target), refused],
        &about,
        vec![span("muted", &format::date(*at))],
    )
}

fn retention() {
    modal::open("How long the logs are kept", || {
        Remote::<Retention>::new(|| Some("/retention".to_owned()))
            .view(|kept| untrack(|| retention_form(*kept)))
    });
}

fn retention_form(kept: Retention) -> AnyView {
    let form = Form::new(json!(kept));
    let activity = form.slot("admin_activity_days", "Activity log, in days");
    let access = form.slot("data_access_days", "Data access log, in days");
    let rows = vec![
        activity.row(
            "At least 30; empty keeps every record. Entries' histories end with it.",
            form::input(activity, "number"),
        ),
        access.row("At least 30; empty keeps every record.", form::input(access, "number")),
    ];
    form.dialog(rows, "Save", move || {
        let wanted = form.value.get_untracked();
        form.run(async move {
            api::post::<()>("/retention", &wanted).await.map(|()| form::finish("Saved"))
        });
    })
}
