//! Keyboard movement, shared by every list.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent, ScrollIntoViewOptions, ScrollLogicalPosition};

const PAGE: usize = 15;

/// Where a key moves the cursor in a list of `len` rows, if it is a key that moves it.
pub fn moved(key: &str, at: usize, len: usize) -> Option<usize> {
    let last = len.checked_sub(1)?;
    let to = match key {
        "ArrowDown" => at + 1,
        "ArrowUp" => at.saturating_sub(1),
        "PageDown" => at + PAGE,
        "PageUp" => at.saturating_sub(PAGE),
        "Home" => 0,
        "End" => last,
        _ => return None,
    };
    Some(to.min(last))
}

/// The key that was pressed, unless it is part of a browser shortcut or of composing a character.
pub fn plain_key(event: &KeyboardEvent) -> Option<String> {
    let taken = event.ctrl_key() || event.meta_key() || event.alt_key() || event.is_composing();
    (!taken).then(|| event.key())
}

/// Moves the focus with the up and down arrows, between the elements marked `data-stop` inside
/// the element that handles the event.
pub fn step_focus(event: KeyboardEvent) {
    let Some(key) = plain_key(&event).filter(|key| key == "ArrowDown" || key == "ArrowUp") else {
        return;
    };
    let list = event.current_target().and_then(|list| list.dyn_into::<Element>().ok());
    let Some(Ok(stops)) = list.map(|list| list.query_selector_all("[data-stop]")) else { return };
    let stops: Vec<HtmlElement> =
        (0..stops.length()).filter_map(|index| stops.get(index)?.dyn_into().ok()).collect();
    let focused = event_target::<HtmlElement>(&event);
    let at = stops.iter().position(|stop| *stop == focused);
    if let Some(next) = at.and_then(|at| stops.get(moved(&key, at, stops.len())?)) {
        event.prevent_default();
        let _ = next.focus();
    }
}

/// Focuses the first element that matches, and says whether there was one.
pub fn focus(selector: &str) -> bool {
    let element = document().query_selector(selector).ok().flatten();
    element.and_then(|element| element.dyn_into::<HtmlElement>().ok()?.focus().ok()).is_some()
}

/// Scrolls an element just into view, once it has been drawn.
pub fn reveal(id: String) {
    request_animation_frame(move || {
        if let Some(element) = document().get_element_by_id(&id) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            element.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::moved;

    #[test]
    fn the_cursor_stops_at_both_ends() {
        assert_eq!(moved("ArrowUp", 0, 3), Some(0));
        assert_eq!(moved("PageDown", 1, 3), Some(2));
        assert_eq!(moved("End", 0, 0), None);
        assert_eq!(moved("a", 0, 3), None);
    }
}
