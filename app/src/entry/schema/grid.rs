//! The schema's rows. They have one height, and only those near the window are in the document.

use cairn_shared::classification::Classification;
use cairn_shared::entry::Column;
use leptos::attr::custom::custom_attribute;
use leptos::prelude::*;
use leptos::{ev, html};
use web_sys::{KeyboardEvent, MouseEvent};

use super::State;
use super::marks::{Mark, marks};
use crate::keyboard;
use crate::ui::markdown::plain;
use crate::ui::parts::live;
use crate::ui::{ClassificationBadge, Glyph, Icon, highlighted};

const ROW_PIXELS: usize = 36;
/// Rows drawn beyond each edge of the window, so that quick scrolling meets no gap.
const SPARE_ROWS: usize = 20;
/// Up to here every row is drawn, which lets the browser find and print them.
const ALWAYS_DRAWN: usize = 100;
/// More than a line can show; the inspector has the rest.
const LINE_CHARS: usize = 240;

fn element_id(at: usize) -> String {
    format!("column-{at}")
}

fn pixels(rows: usize) -> String {
    format!("{}px", rows * ROW_PIXELS)
}

fn notable_mode(column: &Column) -> Option<String> {
    column.mode.as_deref().map(str::to_lowercase).filter(|mode| mode != "nullable")
}

/// The line of the cursor, or of the nearest row if its own is not shown.
fn cursor_line(state: State) -> usize {
    let (shown, cursor) = (state.shown.read(), state.cursor.get());
    shown.rows.partition_point(|at| *at <= cursor).saturating_sub(1)
}

fn press(state: State, key: &str) -> Option<()> {
    let rows = state.shown.read().rows.clone();
    let line = cursor_line(state);
    let at = *rows.get(line)?;
    let (parent, is_record) =
        state.fields.read_value().get(at).map(|field| (field.parent, field.descendants > 0))?;
    let is_open = is_record.then(|| !state.folded.read().contains(&at));
    let mut to = at;
    match (key, is_open) {
        ("Enter" | " ", _) => state.inspect(at),
        ("Escape", _) => state.inspected.edit(String::new()),
        ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) => state.toggle(at),
        ("ArrowRight", Some(true)) => to = *rows.get(line + 1)?,
        ("ArrowLeft", _) => to = parent?,
        _ => to = *rows.get(keyboard::moved(key, line, rows.len())?)?,
    }
    let is_inspecting = !state.inspected.text.read_untracked().is_empty();
    if is_inspecting {
        state.inspect(to)
    } else {
        state.cursor.set(to)
    }
    keyboard::reveal(element_id(to));
    Some(())
}

#[component]
pub fn Grid(state: State, inspected: Memo<Option<usize>>) -> impl IntoView {
    let body = NodeRef::<html::Div>::new();
    let in_window = RwSignal::new(0..0);
    let measure = move || {
        let Some(body) = body.get_untracked() else { return };
        let above = -body.get_bounding_client_rect().top();
        let height = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0);
        let line = |offset: f64| offset.max(0.0) as usize / ROW_PIXELS;
        let lines = line(above).saturating_sub(SPARE_ROWS)..line(above + height) + SPARE_ROWS;
        if in_window.get_untracked() != lines {
            in_window.set(lines);
        }
    };
    body.on_load(move |_| measure());
    let listeners = [
        window_event_listener(ev::scroll, move |_| measure()),
        window_event_listener(ev::resize, move |_| measure()),
    ];
    on_cleanup(move || listeners.into_iter().for_each(WindowListenerHandle::remove));
    if let Some(at) = inspected.get_untracked() {
        state.cursor.set(at);
        keyboard::reveal(element_id(at));
    }

    let line = Memo::new(move |_| cursor_line(state));
    let current = Memo::new(move |_| state.shown.read().rows.get(line.get()).copied());
    // The cursor's row is always drawn: assistive technology points at it, and keys scroll to it.
    let drawn = move || {
        let (shown, window, cursor) = (state.shown.read(), in_window.get(), line.get());
        let is_drawn = |line: &usize| {
            shown.rows.len() <= ALWAYS_DRAWN || window.contains(line) || *line == cursor
        };
        shown
            .rows
            .iter()
            .copied()
            .enumerate()
            .filter(|(line, _)| is_drawn(line))
            .collect::<Vec<_>>()
    };
    let on_key = move |event: KeyboardEvent| {
        if keyboard::plain_key(&event).and_then(|key| press(state, &key)).is_some() {
            event.prevent_default();
        }
    };
    let fields = state.fields.read_value();
    let name_chars = fields.longest(|field| field.column.name.chars().count() + 2 * field.depth);
    let type_chars = fields.longest(|field| {
        field.column.kind.chars().count()
            + notable_mode(&field.column).map_or(0, |mode| mode.len() + 1)
    });
    let lines = move || state.shown.read().rows.len();
    view! {
        <div
            class="schema"
            role="treegrid"
            aria-label="Columns"
            tabindex="0"
            style=("--row", pixels(1))
            style=("--name-chars", name_chars.to_string())
            style=("--type-chars", type_chars.to_string())
            aria-rowcount=move || lines() + 1
            aria-activedescendant=move || current.get().map(element_id)
            on:keydown=on_key
        >
            <div class="schema-row schema-head" role="row" aria-rowindex="1">
                <span role="columnheader">"Name"</span>
                <span role="columnheader">"Type"</span>
                <span role="columnheader">"Description"</span>
            </div>
            <div
                node_ref=body
                class="schema-body"
                role="rowgroup"
                style:height=move || pixels(lines())
            >
                <For
                    each=drawn
                    key=|place| *place
                    children=move |(line, at)| row(state, line, at, current, inspected)
                />
            </div>
        </div>
    }
}

fn row(
    state: State,
    line: usize,
    at: usize,
    current: Memo<Option<usize>>,
    inspected: Memo<Option<usize>>,
) -> Option<AnyView> {
    let fields = state.fields.read_value();
    let field = fields.get(at)?;
    let (column, is_record) = (&field.column, field.descendants > 0);
    let text = move |text: &str| {
        let text: String = text.chars().take(LINE_CHARS).collect();
        live(move || highlighted(&text, &state.words.read()))
    };
    let on_twist = move |event: MouseEvent| {
        if is_record {
            event.stop_propagation();
            state.toggle(at);
        }
    };
    let mode = notable_mode(column);
    let level = column.classification.filter(|level| *level != Classification::Unclassified);
    let entry = state.entry.read_value();
    let term = entry.linked_terms.iter().find(|term| column.terms.contains(&term.id));
    let term = term.map(|term| (term.id.to_string(), term.name.clone()));
    let (name, kind, description) =
        (text(&column.name), text(&column.kind), text(&plain(&column.description)));
    let view = view! {
        <div
            id=element_id(at)
            class="schema-row"
            class:cursor=move || current.get() == Some(at)
            style:top=pixels(line)
            style=("--depth", field.depth.to_string())
            role="row"
            aria-rowindex=line + 2
            {..custom_attribute("aria-level", field.depth + 1)}
            aria-expanded=move || {
                is_record.then(|| (!state.folded.read().contains(&at)).to_string())
            }
            aria-selected=move || (inspected.get() == Some(at)).to_string()
            on:click=move |_| {
                state.inspect(at);
                keyboard::reveal(element_id(at));
            }
        >
            <span role="gridcell" class="cell column-name">
                <span class="twist" on:click=on_twist>
                    {is_record.then(|| view! { <Icon glyph=Glyph::CHEVRON /> })}
                </span>
                <code class="truncate">{name}</code>
            </span>
            <span role="gridcell" class="cell column-type">
                <code class="truncate">{kind}</code>
                {mode.map(|mode| view! { <span class="mode">{mode}</span> })}
            </span>
            <span role="gridcell" class="cell column-about">
                <span class="truncate grow">{description}</span>
                {Vec::from_iter(marks(column).map(Mark::view))}
                {term
                    .map(|(id, name)| {
                        view! {
                            <span class="chip" data-term=id>
                                <Icon glyph=Glyph::TERM />
                                <span class="truncate">{name}</span>
                            </span>
                        }
                    })}
                {column
                    .policy_tag
                    .clone()
                    .map(|tag| {
                        view! {
                            <span class="policy" role="img" aria-label="Has a policy tag" title=tag>
                                <Icon glyph=Glyph::LOCK />
                            </span>
                        }
                    })}
                {level.map(|level| view! { <ClassificationBadge level /> })}
            </span>
        </div>
    };
    Some(view.into_any())
}
