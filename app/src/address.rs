//! The address bar, which holds the state of every view.

use std::cell::OnceCell;
use std::time::Duration;

use cairn_shared::id::url_encode;
use leptos::ev;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate};
use wasm_bindgen::JsValue;
use web_sys::{Element, MouseEvent, UrlSearchParams};

type Navigate = Box<dyn Fn(&str, NavigateOptions)>;

thread_local! {
    static NAVIGATE: OnceCell<Navigate> = const { OnceCell::new() };
}

/// Longer than a held key's repeat: browsers refuse very frequent history changes.
const SETTLE: Duration = Duration::from_millis(60);

/// Makes [`go`] and [`replace`] work. Called once, inside the router.
pub fn install() {
    NAVIGATE.with(|navigate| {
        navigate.get_or_init(|| Box::new(use_navigate()));
    });
}

/// Follows a click on one of the app's links. The router's own handler decodes the path once
/// too often, which breaks ids that hold `%` or `\`.
pub fn follow_link(event: MouseEvent) {
    let modified = event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
    if modified || event.default_prevented() {
        return;
    }
    let link = event_target::<Element>(&event).closest("a[href^='/']:not([rel=external])");
    let Ok(Some(link)) = link else { return };
    let Some(href) = link.get_attribute("href") else { return };
    event.prevent_default();
    go(&href);
    if link.has_attribute("data-to-top") {
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }
}

/// Opens `href` as a new step in the history.
pub fn go(href: &str) {
    let location = window().location();
    let path = location.pathname().unwrap_or_default();
    if href == format!("{path}{}", location.search().unwrap_or_default()) {
        return;
    }
    // The router skips a push that equals its own record of the last one, which Back leaves stale.
    if let Ok(history) = window().history() {
        let _ = history.push_state_with_url(&JsValue::NULL, "", Some(href));
    }
    replace(href);
    if href.split('?').next() != Some(&path) {
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }
}

/// Changes the address without adding a step to the history.
pub fn replace(href: &str) {
    let options = NavigateOptions { replace: true, scroll: false, ..Default::default() };
    NAVIGATE.with(|navigate| navigate.get().map(|navigate| navigate(href, options)));
}

/// An address taken apart. Empty parameters are left out when it is written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Address {
    path: String,
    params: Vec<(String, String)>,
}

impl Address {
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into(), params: Vec::new() }
    }

    /// The router's own parameter map decodes twice, so a search for `%41` would become `A`.
    fn parse(path: String, query: &str) -> Self {
        let pairs = UrlSearchParams::new_with_str(query).into_iter().flat_map(|all| all.entries());
        let params = pairs.flatten().filter_map(|pair| {
            let pair = js_sys::Array::from(&pair);
            Some((pair.get(0).as_string()?, pair.get(1).as_string()?))
        });
        Self { path, params: params.collect() }
    }

    /// The first value of a parameter, or the empty string.
    pub fn param(&self, key: &str) -> &str {
        self.params.iter().find(|(name, _)| name == key).map_or("", |(_, value)| value)
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.params.iter().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn set(mut self, key: &str, value: impl ToString) -> Self {
        self.params.retain(|(name, _)| name != key);
        self.and(key, value)
    }

    /// Adds a value beside those that the parameter has.
    pub fn and(mut self, key: &str, value: impl ToString) -> Self {
        self.params.push((key.to_owned(), value.to_string()));
        self
    }

    pub fn href(&self) -> String {
        let mut href = self.path.clone();
        let given = self.params.iter().filter(|(_, value)| !value.is_empty());
        for (position, (key, value)) in given.enumerate() {
            let separator = if position == 0 { '?' } else { '&' };
            href += &format!("{separator}{}={}", url_encode(key), url_encode(value));
        }
        href
    }
}

/// The address of the calling page. It holds still once another page is on its way, so that a
/// page never reacts to its successor's parameters.
pub fn use_address() -> Memo<Address> {
    let location = use_location();
    let home = location.pathname.get_untracked();
    Memo::new(move |last: Option<&Address>| match last {
        Some(last) if location.pathname.get() != home => last.clone(),
        _ => {
            location.pathname.track();
            Address::parse(home.clone(), &location.search.get())
        }
    })
}

/// Text that changes at once, and reaches the address when the keys rest.
#[derive(Clone, Copy)]
pub struct Draft {
    pub text: RwSignal<String>,
    timer: StoredValue<Option<TimeoutHandle>>,
    commit: Callback<String>,
}

impl Draft {
    /// Follows the parameter `key`; `commit` writes the text to the address.
    pub fn new(
        address: Memo<Address>,
        key: &'static str,
        commit: impl Fn(String) + Send + Sync + 'static,
    ) -> Self {
        let stored = Memo::new(move |_| address.read().param(key).to_owned());
        let draft = Self {
            text: RwSignal::new(stored.get_untracked()),
            timer: StoredValue::new(None),
            commit: Callback::new(commit),
        };
        Effect::new(move || {
            let stored = stored.get();
            if draft.timer.get_value().is_none() && draft.text.get_untracked() != stored {
                draft.text.set(stored);
            }
        });
        let back = window_event_listener(ev::popstate, move |_| draft.cancel());
        on_cleanup(move || {
            back.remove();
            draft.cancel();
        });
        draft
    }

    pub fn edit(self, text: String) {
        self.text.set(text);
        self.cancel();
        let path = window().location().pathname();
        let settle = move || {
            if window().location().pathname() == path {
                self.flush();
            }
        };
        self.timer.set_value(set_timeout_with_handle(settle, SETTLE).ok());
    }

    pub fn flush(self) {
        self.cancel();
        self.commit.run(self.text.get_untracked());
    }

    fn cancel(self) {
        if let Some(timer) = self.timer.try_update_value(Option::take).flatten() {
            timer.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_encoded_and_empty_ones_left_out() {
        let address = Address::new("/search").and("sort", "").and("q", "a&b=100%").and("f", 1);
        assert_eq!(address.href(), "/search?q=a%26b%3D100%25&f=1");
        assert_eq!(address.set("q", "").href(), "/search?f=1");
    }
}
