//! The search as the address holds it, and the ways to change it.

use cairn_shared::search::{Filter, SearchRequest, Sort};
use leptos::prelude::*;

use crate::address::{self, Address, use_address};
use crate::ui::first_page;

const PAGE_SIZE: usize = 25;

#[derive(Clone, Copy)]
pub struct Query {
    pub address: Memo<Address>,
    pub request: Memo<SearchRequest>,
}

impl Query {
    pub fn from_address() -> Self {
        let address = use_address();
        Self { address, request: Memo::new(move |_| request(&address.read())) }
    }

    /// Any change to the search starts again at its first page.
    pub fn restarted(self) -> Address {
        first_page(self.address.get_untracked())
    }

    pub fn sort_by(self, sort: Sort) {
        let sort = if sort == Sort::default() { "" } else { sort.as_str() };
        address::go(&self.restarted().set("sort", sort).href());
    }

    pub fn filter_by(self, filters: Vec<Filter>) {
        let unfiltered = self.restarted().set("filter", "");
        let filtered =
            filters.iter().fold(unfiltered, |address, filter| address.and("filter", filter));
        address::go(&filtered.href());
    }

    pub fn toggle(self, filter: &Filter) {
        let mut filters = self.request.get_untracked().filter;
        match filters.iter().position(|ticked| ticked == filter) {
            Some(position) => _ = filters.remove(position),
            None => filters.push(filter.clone()),
        }
        self.filter_by(filters);
    }
}

fn request(address: &Address) -> SearchRequest {
    SearchRequest {
        q: address.param("q").to_owned(),
        filter: address.all("filter").filter_map(|filter| filter.parse().ok()).collect(),
        sort: address.param("sort").parse().unwrap_or_default(),
        limit: Some(PAGE_SIZE),
        cursor: address.all("cursor").next().map(str::to_owned),
        ..SearchRequest::default()
    }
}
