//! Keeping a page current while it is open and in sight.

use std::cell::Cell;
use std::time::Duration;

use leptos::prelude::*;

const TICK: Duration = Duration::from_secs(2);
/// A schedule can start a crawl at any time, so a page at rest still looks now and then.
const TICKS_AT_REST: u32 = 15;

pub fn keep_current(is_under_way: impl Fn() -> bool + 'static, reload: impl Fn() + 'static) {
    let (waited, was_under_way) = (Cell::new(0), Cell::new(false));
    let tick = move || {
        waited.set(waited.get() + 1);
        if document().hidden() {
            return;
        }
        let is_under_way = untrack(&is_under_way);
        // Once more after the end: one answer may be from just before it, and another from after.
        if was_under_way.replace(is_under_way) || is_under_way || waited.get() >= TICKS_AT_REST {
            waited.set(0);
            reload();
        }
    };
    let timer = set_interval_with_handle(tick, TICK).ok();
    on_cleanup(move || _ = timer.inspect(|timer| timer.clear()));
}
