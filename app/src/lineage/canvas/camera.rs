//! Which part of the diagram the window shows.

use crate::lineage::layout::Frame;

const SMALLEST: f64 = 0.03;
const LARGEST: f64 = 2.0;
/// Names are read easily at the first of these, and can just be read at the second.
const COMFORTABLE: f64 = 0.85;
const LEGIBLE: f64 = 0.62;
const CLEARANCE: f64 = 32.0;

pub type Point = (f64, f64);

#[derive(Clone, Copy)]
pub struct Camera {
    /// Where the diagram's corner is in the window.
    pub x: f64,
    pub y: f64,
    pub zoom: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { x: 0.0, y: 0.0, zoom: 1.0 }
    }
}

/// The least move that brings a stretch inside the window; its start, if it is too long.
fn shift_into(start: f64, length: f64, window: f64) -> f64 {
    (window - CLEARANCE - start - length).min(0.0).max(CLEARANCE - start)
}

impl Camera {
    fn centred(frame: Frame, zoom: f64, (width, height): Point) -> Self {
        let x = width / 2.0 - f64::from(frame.x + frame.width / 2) * zoom;
        Self { x, y: height / 2.0 - f64::from(frame.y + frame.height / 2) * zoom, zoom }
    }

    pub fn fitting(frame: Frame, window: Point) -> Self {
        let zoom = (window.0 / f64::from(frame.width)).min(window.1 / f64::from(frame.height));
        Self::centred(frame, zoom.clamp(SMALLEST, 1.0), window)
    }

    /// All of `extent` if it can then be read, and otherwise as much as fits around `subject`.
    pub fn opening(extent: Frame, subject: Frame, window: Point) -> Self {
        let fitted = Self::fitting(extent, window).zoom;
        let zoom = if fitted >= LEGIBLE { fitted } else { COMFORTABLE };
        let (whole, near) =
            (Self::centred(extent, zoom, window), Self::centred(subject, zoom, window));
        let toward = |whole: f64, near: f64, length: i32, room: f64| {
            let slack = ((f64::from(length) * zoom - room) / 2.0).max(0.0);
            near.max(whole - slack).min(whole + slack)
        };
        let x = toward(whole.x, near.x, extent.width, window.0);
        Self { x, y: toward(whole.y, near.y, extent.height, window.1), zoom }
    }

    pub fn moved(self, (x, y): Point) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    /// What is under `point` stays there.
    pub fn zoomed(self, factor: f64, (x, y): Point) -> Self {
        let zoom = (self.zoom * factor).clamp(SMALLEST, LARGEST);
        let ratio = zoom / self.zoom;
        Self { x: x - (x - self.x) * ratio, y: y - (y - self.y) * ratio, zoom }
    }

    pub fn showing(self, frame: Frame, (width, height): Point) -> Self {
        let scaled = |length: i32| f64::from(length) * self.zoom;
        self.moved((
            shift_into(self.x + scaled(frame.x), scaled(frame.width), width),
            shift_into(self.y + scaled(frame.y), scaled(frame.height), height),
        ))
    }

    /// Keeps a node still while a new layout moves it.
    pub fn following(self, was: Frame, is: Frame) -> Self {
        self.moved((f64::from(was.x - is.x) * self.zoom, f64::from(was.y - is.y) * self.zoom))
    }
}
