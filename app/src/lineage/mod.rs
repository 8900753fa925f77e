//! An entry's Lineage tab: the graph, the same as a list, and the impact of a change.

mod by_hand;
mod canvas;
mod edge_panel;
mod graph;
mod impact;
mod layout;
mod list;
mod load;
mod node_panel;
mod notes;
mod scope;
mod toolbar;
mod trace;

use std::sync::Arc;

use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::lineage::Direction;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use self::load::Loader;
use self::scope::{Scope, Selection};
use crate::address::{self, Address};
use crate::ui::parts::{all, block, heading, icon_button, keyed, live, maybe, nothing, text_link};
use crate::ui::{EmptyState, Failure, Glyph, Skeleton};
use crate::{keyboard, links};

const ID: &str = "lineage";
const PHONE: &str = "(width <= 760px)";

#[derive(Clone, Copy)]
struct State {
    entry: StoredValue<Arc<Entry>>,
    address: Memo<Address>,
    selection: Memo<Option<Selection>>,
    loader: Loader,
}

impl State {
    fn here(self) -> Address {
        self.address.get_untracked()
    }

    fn is_full(self) -> bool {
        !self.address.read().param("full").is_empty()
    }

    fn select(self, selection: &Selection) {
        address::go(&selection.address(&self.here()).href());
    }

    fn close_panel(self) {
        address::go(&scope::unselected(&self.here()).href());
        let _ = keyboard::focus(".lineage-lists .row-link");
        canvas::focus();
    }
}

fn side_name(side: Direction) -> &'static str {
    if side == Direction::Up { "upstream" } else { "downstream" }
}

fn tab_of(id: &EntryId) -> Address {
    Address::new(links::entry(id)).and("tab", "lineage")
}

/// The two questions about a column, as links.
pub fn column_questions(id: &EntryId, column: &str) -> AnyView {
    let tab = tab_of(id).and("column", column);
    let origin = tab.clone().and("direction", Direction::Up).href();
    block(
        "ways",
        vec![
            text_link("link", origin, "Where does it come from?"),
            text_link("link", tab.and("view", "impact").href(), "What breaks if I drop it?"),
        ],
    )
}

fn view_of(here: &Address) -> &'static str {
    let is_phone = || window().match_media(PHONE).ok().flatten().is_some_and(|it| it.matches());
    let asked = ["graph", "list", "impact"].into_iter().find(|view| *view == here.param("view"));
    asked.unwrap_or_else(|| if is_phone() { "list" } else { "graph" })
}

pub fn tab(entry: Arc<Entry>, address: Memo<Address>) -> AnyView {
    let view = Memo::new(move |_| view_of(&address.read()));
    let bar = toolbar::toolbar(&entry, address, view);
    let body = keyed(
        move || (view.get() == "impact").to_string(),
        move || match view.get() {
            "impact" => impact::impact(&entry, address),
            _ => explorer(entry.clone(), address, view),
        },
    );
    let is_full = move || view.get() == "graph" && !address.read().param("full").is_empty();
    keyboard::reveal(ID.to_owned());
    view! { <div id=ID class="lineage" class:full=is_full>{vec![bar, body]}</div> }.into_any()
}

fn explorer(entry: Arc<Entry>, address: Memo<Address>, view: Memo<&'static str>) -> AnyView {
    let root = entry.id.clone();
    let loader = Loader::follow(Memo::new(move |_| Scope::read(&root, &address.read())));
    let selection = Memo::new(move |_| Selection::read(&address.read()));
    let state = State { entry: StoredValue::new(entry), address, selection, loader };
    let shown = Memo::new(move |_| match &*loader.loaded.read() {
        None if loader.problem.read().is_some() => "failure",
        None => "skeleton",
        Some(loaded) if loaded.graph.edges().next().is_none() => "empty",
        Some(_) => view.get(),
    });
    let main = keyed(
        move || shown.get().to_owned(),
        move || match shown.get() {
            "failure" => failure(state),
            "skeleton" => Skeleton().into_any(),
            "empty" => empty(state),
            "list" => list::lists(state),
            _ => canvas::canvas(state),
        },
    );
    let panel = live(move || {
        let selection = selection.get();
        live(move || match &selection {
            Some(Selection::Node(id)) => untrack(|| node_panel::panel(state, id)),
            Some(Selection::Edge(from, to)) => untrack(|| edge_panel::panel(state, from, to)),
            None => nothing(),
        })
    });
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Escape" if selection.get().is_some() => state.close_panel(),
        "Escape" if state.is_full() => address::go(&state.here().set("full", "").href()),
        "Escape" => address::go(&scope::unlit(&state.here()).href()),
        _ => {}
    };
    let body = view! {
        <div
            class="lineage-body"
            data-view=shown
            aria-busy=move || loader.is_busy.get().to_string()
            on:keydown=on_key
        >
            {vec![block("lineage-main", vec![main]), panel]}
        </div>
    };
    all(vec![notes::notes(state), body.into_any()])
}

fn failure(state: State) -> AnyView {
    let retry = Callback::new(move |()| state.loader.retry.notify());
    let problem = move || state.loader.problem.get();
    live(move || maybe(problem().map(|problem| view! { <Failure problem retry /> }.into_any())))
}

fn empty(state: State) -> AnyView {
    live(move || {
        let title = match state.address.read().param("direction").parse() {
            Ok(Direction::Up) => "Nothing that you can see feeds it",
            Ok(Direction::Down) => "Nothing that you can see is built from it",
            _ => "No lineage that you can see",
        };
        let text = "Lineage comes from crawled views and dbt projects, from jobs that send OpenLineage events, and from stewards who draw it.";
        view! { <EmptyState glyph=Glyph::TREE title text /> }.into_any()
    })
}

/// The frame of what is shown about a node or an edge. It takes the focus.
fn panel(state: State, label: &'static str, title: &str, content: AnyView) -> AnyView {
    let close = icon_button(Glyph::CLOSE, "Close details", move || state.close_panel());
    let head = block("title-row", vec![heading("grow", title), close]);
    request_animation_frame(|| _ = keyboard::focus(".lineage-panel"));
    view! { <section class="lineage-panel" aria-label=label tabindex="0">{vec![head, content]}</section> }
        .into_any()
}
