//! The tree of entries. It loads a level when that is opened, a page at a time.

use cairn_shared::id::{EntryId, url_encode};
use leptos::attr::custom::custom_attribute;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{KeyboardEvent, MouseEvent};

use super::contents::{browse_request, node_glyph};
use super::outline::{Item, Outline, Parent, Progress, Row};
use super::way_to;
use crate::ui::{Glyph, Icon};
use crate::{address, api, format, keyboard, links};

const PAGE_SIZE: usize = 200;
/// How far into one level the tree reads to find the node that the address names.
const PAGES_SEARCHED: usize = 10;

#[derive(Clone, Copy)]
struct State {
    outline: RwSignal<Outline>,
    rows: Memo<Vec<Row>>,
    /// The key of the row that the keyboard is on.
    cursor: RwSignal<String>,
}

impl State {
    /// Reads the next page of a level, and says whether it did.
    async fn load(self, parent: Parent) -> bool {
        let Some(cursor) =
            self.outline.try_update(|outline| outline.start_loading(&parent)).flatten()
        else {
            return false;
        };
        let page = api::get(&browse_request(parent.as_ref(), &cursor, PAGE_SIZE)).await.ok();
        let loaded = page.is_some();
        self.outline.try_update(|outline| outline.finish_loading(parent, page)).is_some() && loaded
    }

    /// Opens the way to a node, and the node.
    async fn reveal(self, id: EntryId) -> Option<()> {
        for step in way_to(&id) {
            let find = || {
                self.outline.try_with_untracked(|outline| outline.node(&step).cloned()).flatten()
            };
            for _ in 0..PAGES_SEARCHED {
                if find().is_some() || !self.load(step.parent()).await {
                    break;
                }
            }
            let item = Item::Node(find()?);
            self.outline.update(|outline| outline.set_open(&item, true));
        }
        self.move_to(id.to_string());
        self.load_first_page(Some(id));
        Some(())
    }

    fn load_first_page(self, parent: Parent) {
        if self.outline.read_untracked().is_unread(&parent) {
            spawn_local(async move { _ = self.load(parent).await });
        }
    }

    fn set_open(self, item: &Item, open: bool) {
        self.outline.update(|outline| outline.set_open(item, open));
        if let (Item::Node(node), true) = (item, open) {
            self.load_first_page(Some(node.id.clone()));
        }
    }

    fn move_to(self, key: String) {
        keyboard::reveal(element_id(&key));
        self.cursor.set(key);
    }

    fn activate(self, row: &Row) {
        match &row.item {
            Item::System(_) => self.set_open(&row.item, row.open == Some(false)),
            Item::Node(node) if node.children == 0 => address::go(&links::entry(&node.id)),
            Item::Node(node) => {
                self.set_open(&row.item, true);
                address::go(&links::browse(&node.id));
                window().scroll_to_with_x_and_y(0.0, 0.0);
            }
            Item::Rest { parent, .. } => {
                // The cursor steps back, so that it stands right above the rows that arrive.
                let rows = self.rows.get_untracked();
                if let Some(above) = rows.iter().take_while(|other| *other != row).last() {
                    self.cursor.set(above.item.key());
                }
                let parent = parent.clone();
                spawn_local(async move { _ = self.load(parent).await });
            }
        }
    }

    fn press(self, key: &str) -> Option<()> {
        let rows = self.rows.get_untracked();
        let cursor = self.cursor.get_untracked();
        let at = rows.iter().position(|row| row.item.key() == cursor).unwrap_or(0);
        let row = rows.get(at)?;
        let mut to = at;
        match (key, row.open) {
            ("Enter" | " ", _) => {
                self.activate(row);
                return Some(());
            }
            ("ArrowRight", Some(false)) => self.set_open(&row.item, true),
            ("ArrowRight", Some(true)) => to += 1,
            ("ArrowLeft", Some(true)) => self.set_open(&row.item, false),
            ("ArrowLeft", _) => {
                to = rows.iter().take(at).rposition(|above| above.depth < row.depth)?
            }
            _ => to = keyboard::moved(key, at, rows.len())?,
        }
        self.move_to(rows.get(to)?.item.key());
        Some(())
    }
}

fn element_id(key: &str) -> String {
    format!("node-{}", url_encode(key))
}

#[component]
pub fn Tree(outline: RwSignal<Outline>, selected: Memo<Option<EntryId>>) -> impl IntoView {
    let rows = Memo::new(move |_| outline.read().rows());
    let state = State { outline, rows, cursor: RwSignal::new(String::new()) };
    Effect::new(move || match selected.get() {
        Some(id) => spawn_local(async move { _ = state.reveal(id).await }),
        None => state.load_first_page(None),
    });
    let current = Memo::new(move |_| {
        let (rows, cursor) = (rows.read(), state.cursor.get());
        let row = rows.iter().find(|row| row.item.key() == cursor).or(rows.first());
        row.map(|row| row.item.key())
    });
    let on_key = move |event: KeyboardEvent| {
        if keyboard::plain_key(&event).and_then(|key| state.press(&key)).is_some() {
            event.prevent_default();
        }
    };
    let identity = |row: &Row| {
        let rest = if let Item::Rest { left, progress, .. } = row.item {
            Some((left, progress))
        } else {
            None
        };
        (row.item.key(), row.open, rest)
    };
    view! {
        <div
            class="tree"
            role="tree"
            aria-label="Catalog"
            tabindex="0"
            hidden=move || rows.read().is_empty()
            aria-activedescendant=move || current.get().map(|key| element_id(&key))
            on:keydown=on_key
        >
            <For
                each=move || rows.get()
                key=identity
                children=move |row| tree_row(row, state, current, selected)
            />
        </div>
    }
}

fn tree_row(
    row: Row,
    state: State,
    current: Memo<Option<String>>,
    selected: Memo<Option<EntryId>>,
) -> AnyView {
    let (style, glyph, label) = match &row.item {
        Item::System(system) => ("system", Some(Glyph::SERVER), format::system(system)),
        Item::Node(node) => (
            if node.details.is_some() { "entry" } else { "bare" },
            Some(node_glyph(node)),
            node.name.clone(),
        ),
        Item::Rest { progress: Progress::Loading, .. } => ("loading", None, "Loading…".to_owned()),
        Item::Rest { progress: Progress::Failed, .. } => {
            ("rest", Some(Glyph::ALERT), "Not loaded. Try again".to_owned())
        }
        Item::Rest { left, .. } => {
            ("rest", None, format!("Show more ({} left)", format::number(*left)))
        }
    };
    let node = if let Item::Node(node) = &row.item { Some(node) } else { None };
    let id = node.map(|node| node.id.clone());
    let children = node.map(|node| node.children).filter(|children| *children > 0);
    let title = if style == "bare" { format!("{label} (name only)") } else { label.clone() };
    let (key, depth, open) = (row.item.key(), row.depth, row.open);
    let row = StoredValue::new(row);
    let on_click = move |_| {
        let row = row.get_value();
        state.cursor.set(row.item.key());
        state.activate(&row);
    };
    let on_twist = move |event: MouseEvent| {
        if let Some(open) = open {
            event.stop_propagation();
            state.set_open(&row.get_value().item, !open);
        }
    };
    let element = element_id(&key);
    view! {
        <div
            id=element
            class="tree-row"
            class:cursor=move || current.read().as_ref() == Some(&key)
            data-style=style
            style=("--depth", depth.to_string())
            role="treeitem"
            {..custom_attribute("aria-level", depth + 1)}
            title=title
            aria-expanded=open.map(|open| open.to_string())
            aria-selected=move || (id.is_some() && *selected.read() == id).to_string()
            on:click=on_click
        >
            <span class="twist" on:click=on_twist>
                {open.map(|_| view! { <Icon glyph=Glyph::CHEVRON /> })}
            </span>
            {glyph.map(|glyph| view! { <Icon glyph /> })}
            <span class="truncate grow">{label}</span>
            " "
            {(style == "bare")
                .then(|| view! { <span class="visually-hidden">"(name only) "</span> })}
            <span class="count">{children.map(format::number)}</span>
        </div>
    }
    .into_any()
}
