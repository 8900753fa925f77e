//! A source's crawls, newest first. The page of them is `before` in the address.

use cairn_shared::source::{Crawl, Crawls, Source};
use leptos::prelude::*;

use super::api_path;
use super::words::{crawl_name, outcome, state_badge};
use crate::address::Address;
use crate::keyboard;
use crate::remote::Remote;
use crate::ui::parts::{all, block, heading, maybe, paragraph, section, span, text_link, when};
use crate::ui::{first_page, time_ago};

const PAGE: usize = 10;

pub fn request(source: &Source, here: &Address) -> String {
    let request = Address::new(api_path(&source.name, "/crawls")).and("limit", PAGE);
    request.and("cursor", here.param("before")).href()
}

fn row(crawl: &Crawl, is_chosen: bool, here: &Address) -> AnyView {
    let href = first_page(here.clone()).set("effect", "").set("crawl", crawl.id).href();
    let head =
        vec![span("strong", &crawl_name(crawl)), state_badge(crawl), time_ago(crawl.started)];
    let parts = vec![block("cell", head), paragraph("muted truncate", &outcome(crawl))];
    view! { <li><a href=href aria-current=is_chosen.then_some("true") data-stop>{parts}</a></li> }
        .into_any()
}

pub fn view(crawls: Remote<Crawls>, chosen: Memo<Option<u32>>, address: Memo<Address>) -> AnyView {
    let listing = crawls.view(move |page| {
        let (here, chosen) = (address.get(), chosen.get());
        let rows = page.crawls.iter().map(|crawl| row(crawl, chosen == Some(crawl.id), &here));
        let rows = Vec::from_iter(rows);
        let turn = |cursor: &str, text| {
            text_link("button", here.clone().set("before", cursor).href(), text)
        };
        let newest = when(!here.param("before").is_empty(), || turn("", "Newest"));
        let older = maybe(page.next.as_ref().map(|cursor| turn(cursor, "Older")));
        let rows = view! { <ol on:keydown=keyboard::step_focus>{rows}</ol> }.into_any();
        all(vec![rows, block("pager", vec![newest, older])])
    });
    section("crawl-history", "Crawl history", vec![heading("caption", "History"), listing])
}
