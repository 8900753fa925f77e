//! Dragging, pinching and the wheel.

use web_sys::{MouseEvent, PointerEvent, WheelEvent};

use super::camera::Point;
use super::stage::Stage;

/// A press that moves less than this many pixels is a click.
const SLACK: f64 = 4.0;
/// For this many milliseconds after the page has scrolled, the wheel still belongs to the page.
const SCROLL_REST: f64 = 250.0;

#[derive(Default)]
pub struct Gestures {
    pointers: Vec<(i32, Point)>,
    pub has_dragged: bool,
    pub page_scrolled_at: f64,
}

fn place(event: &MouseEvent) -> Point {
    (f64::from(event.client_x()), f64::from(event.client_y()))
}

fn distance(a: Point, b: Point) -> f64 {
    ((a.0 - b.0).powi(2) + (a.1 - b.1).powi(2)).sqrt()
}

impl Gestures {
    pub fn press(&mut self, event: &PointerEvent) {
        if event.is_primary() {
            self.pointers.clear();
            self.has_dragged = false;
        }
        if event.button() == 0 {
            self.pointers.push((event.pointer_id(), place(event)));
        }
    }

    pub fn release(&mut self, event: &PointerEvent) {
        self.pointers.retain(|(id, _)| *id != event.pointer_id());
    }

    /// Says whether the event is part of a drag.
    pub fn drag(&mut self, event: &PointerEvent, stage: &mut Stage) -> bool {
        if event.buttons() == 0 {
            self.release(event);
        }
        let (moving, now) = (event.pointer_id(), place(event));
        let other = self.pointers.iter().find(|(id, _)| *id != moving).map(|(_, point)| *point);
        let Some((_, last)) = self.pointers.iter_mut().find(|(id, _)| *id == moving) else {
            return false;
        };
        if !self.has_dragged && distance(*last, now) < SLACK {
            return false;
        }
        let before = std::mem::replace(last, now);
        let (x, y) = (now.0 - before.0, now.1 - before.1);
        self.has_dragged = true;
        match other {
            None => stage.aim(|camera| camera.moved((x, y))),
            Some(other) => {
                let factor = distance(now, other) / distance(before, other).max(1.0);
                let middle = stage.within(((now.0 + other.0) / 2.0, (now.1 + other.1) / 2.0));
                stage.aim(|camera| camera.moved((x / 2.0, y / 2.0)).zoomed(factor, middle));
            }
        }
        true
    }

    pub fn wheel(&self, event: &WheelEvent, stage: &mut Stage) {
        if !event.ctrl_key() && event.time_stamp() - self.page_scrolled_at < SCROLL_REST {
            return;
        }
        event.prevent_default();
        let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        let (x, y) = (event.delta_x() * unit, event.delta_y() * unit);
        if x.abs() > y.abs() {
            return stage.aim(|camera| camera.moved((-x, 0.0)));
        }
        // A pinch on a touchpad arrives as small turns of the wheel with Ctrl held.
        let turn = (y * if event.ctrl_key() { 0.01 } else { 0.002 }).clamp(-0.25, 0.25);
        let point = stage.within(place(event));
        stage.aim(|camera| camera.zoomed((-turn).exp(), point));
    }
}
