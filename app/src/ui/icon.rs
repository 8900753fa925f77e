//! Cairn's icons: one stroked path each, on a grid of 16.

use leptos::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Glyph(&'static str);

impl Glyph {
    pub const ALERT: Self = Self("M8 2.2 14.3 13.3H1.7ZM8 6.6v3M8 11.4v.1");
    pub const ARROW_LEFT: Self = Self("M13 8H3m4-4L3 8l4 4");
    pub const ARROW_RIGHT: Self = Self("M3 8h10M9 4l4 4-4 4");
    pub const BELL: Self =
        Self("M4 6.5a4 4 0 0 1 8 0c0 3 .6 4 1.3 5H2.7c.7-1 1.3-2 1.3-5M6.6 13.5c.7.8 2.1.8 2.8 0");
    pub const BOOK: Self =
        Self("M3 12.5v-9A1.5 1.5 0 0 1 4.5 2H13v9H4.5a1.5 1.5 0 0 0 0 3H13M6 5h4");
    pub const BOX: Self = Self("M8 1.8 13.6 4.8v6.4L8 14.2 2.4 11.2V4.8ZM2.6 5 8 8l5.4-3M8 8v6");
    pub const BUCKET: Self =
        Self("M2.5 4c0-2.4 11-2.4 11 0s-11 2.4-11 0l1.5 8.5c.3 1.9 7.7 1.9 8 0L13.5 4");
    pub const CHART: Self = Self("M2.5 2.5v11h11M5.8 10.5V8M9 10.5v-6M12.2 10.5v-4");
    pub const CHAT: Self = Self("M2.5 3h11v8H7.5l-3 2.6V11h-2Z");
    pub const CHECK: Self = Self("m3 8.5 3.2 3.2L13 4.5");
    pub const CHEVRON: Self = Self("m6 4 4 4-4 4");
    pub const CLIPBOARD: Self =
        Self("M5.8 3H3.3v11h9.4V3h-2.5M5.8 2h4.4v2.2H5.8ZM5.8 9.2l1.6 1.6 2.9-3.2");
    pub const CLOCK: Self = Self("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 4.8V8l2.2 1.4");
    pub const CLOSE: Self = Self("m4 4 8 8m0-8-8 8");
    pub const CODE: Self = Self("M5 4.8 1.8 8 5 11.2M11 4.8 14.2 8 11 11.2M9 3 7 13");
    pub const COLUMN: Self = Self("M2.5 3h11v10h-11ZM6.2 3v10M9.8 3v10");
    pub const COMPASS: Self =
        Self("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M10.4 5.6 9.1 9.1l-3.5 1.3 1.3-3.5Z");
    pub const COPY: Self = Self("M6 6h7.5v7.5H6ZM3.5 10h-1V2.5H10v1");
    pub const DATABASE: Self =
        Self("M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0");
    pub const DOWNLOAD: Self = Self("M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M2.8 13.5h10.4");
    pub const EYE: Self =
        Self("M1.5 8c3-6 10-6 13 0-3 6-10 6-13 0ZM8 6.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6");
    pub const FILE: Self = Self("M3.5 2H9l3.5 3.5V14h-9ZM9 2v3.5h3.5");
    pub const FILTER: Self = Self("M2.5 4h11M4.5 8h7M6.5 12h3");
    pub const FIT: Self = Self("M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10");
    pub const FLAG: Self = Self("M3.5 14V2.5h9l-2 3.2 2 3.3h-9");
    pub const FOLDER: Self = Self("M2 3.5h4.2l1.5 1.8H14v7.5H2Z");
    pub const GAUGE: Self = Self("M3.4 12.5a6 6 0 1 1 9.2 0M8 9l2.5-3");
    pub const GROUP: Self = Self(
        "M6 3a2.2 2.2 0 1 0 0 4.4A2.2 2.2 0 0 0 6 3M1.8 13c.4-4 8-4 8.4 0M10.5 3.2a2.2 2.2 0 0 1 0 4M12.2 10.2c1.2.5 1.9 1.5 2 2.8",
    );
    pub const GROW: Self = Self("M9.5 2.5h4v4m0-4L9.3 6.7M6.5 13.5h-4v-4m0 4 4.2-4.2");
    pub const HELP: Self = Self(
        "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M6.3 6.5c.2-2 3.4-1.9 3.4 0C9.7 7.7 8 7.7 8 9M8 11.2v.1",
    );
    pub const HOME: Self = Self("M2.5 7 8 2.3 13.5 7v6.5H10v-4H6v4H2.5Z");
    pub const INBOX: Self = Self("M2 9l1.8-6h8.4L14 9v4H2ZM2 9h3.5l.8 1.6h3.4l.8-1.6H14");
    pub const JOB: Self = Self("M9 1.8 3.5 9H8l-1 5.2L12.5 7H8Z");
    pub const KEY: Self = Self(
        "M5.2 8a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6M7.2 8.8 13.3 2.7M11.5 4.5l2 2M9.6 6.4 11 7.8",
    );
    pub const LAYERS: Self =
        Self("M8 2.2 14 5.5 8 8.8 2 5.5ZM2 8.2l6 3.3 6-3.3M2 10.8l6 3.3 6-3.3");
    pub const LOCK: Self = Self("M3.5 7.2h9v6.3h-9ZM5.3 7.2V5a2.7 2.7 0 0 1 5.4 0v2.2");
    pub const MENU: Self = Self("M2.5 4h11M2.5 8h11M2.5 12h11");
    pub const MINUS: Self = Self("M3 8h10");
    pub const MODEL: Self =
        Self("M8 2c.6 3.6 2.4 5.4 6 6-3.6.6-5.4 2.4-6 6-.6-3.6-2.4-5.4-6-6 3.6-.6 5.4-2.4 6-6Z");
    pub const MONITOR: Self = Self("M2 3h12v8H2ZM5.5 13.5h5M8 11v2.5");
    pub const MOON: Self = Self("M13.5 9.7A5.8 5.8 0 1 1 6.3 2.5a5.6 5.6 0 0 0 7.2 7.2Z");
    pub const OUTWARD: Self = Self("M6.5 3.5h-4v10h10v-4M9.5 2.5h4v4M13.5 2.5 7.5 8.5");
    pub const PAUSE: Self = Self("M5.5 3.5v9M10.5 3.5v9");
    pub const PENCIL: Self = Self("m2.8 13.2.6-3L11 2.6l2.4 2.4-7.6 7.6ZM9.4 4.2l2.4 2.4");
    pub const PLAY: Self = Self("M4.5 3v10l8-5Z");
    pub const PLUG: Self = Self("M6 2v3M10 2v3M3.8 5h8.4v2.3a4.2 4.2 0 0 1-8.4 0ZM8 11.5V14");
    pub const PLUS: Self = Self("M8 3v10M3 8h10");
    pub const SEARCH: Self = Self("M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.3 3.3");
    pub const SEND: Self = Self("M13.8 2.2 2 6.8l4.8 2.4L9.2 14ZM6.8 9.2l7-7");
    pub const SERVER: Self = Self("M2.5 2.8h11v4.2h-11ZM2.5 9h11v4.2h-11ZM5 4.9h.1M5 11.1h.1");
    pub const SHIELD: Self = Self("M8 1.8 13 3.6v4c0 3.2-2 5.4-5 6.6-3-1.2-5-3.4-5-6.6v-4Z");
    pub const SHRINK: Self = Self("M13.3 6.7h-4v-4m0 4 4.2-4.2M2.7 9.3h4v4m0-4-4.2 4.2");
    pub const SIGN_OUT: Self = Self("M6.5 2.5H3v11h3.5M6.5 8h7m-3-3 3 3-3 3");
    pub const SLIDERS: Self = Self(
        "M2.5 5H8m3.5 0h2M2.5 11h2M8 11h5.5M9.7 3.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4M6.3 9.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4",
    );
    pub const STAR: Self =
        Self("m8 2 1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5Z");
    pub const STORE: Self = Self(
        "M3 7.7v5.8h10V7.7M3.2 2.5h9.6L14 6c0 2.4-4 2.4-4 0 0 2.4-4 2.4-4 0 0 2.4-4 2.4-4 0ZM6.5 13.5v-3h3v3",
    );
    pub const STREAM: Self = Self("M2 5.3c4-4 8 4 12 0M2 10.7c4-4 8 4 12 0");
    pub const SUN: Self = Self(
        "M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4M8 1.5v1.2M8 13.3v1.2M1.5 8h1.2M13.3 8h1.2M3.4 3.4l.8.8M11.8 11.8l.8.8M3.4 12.6l.8-.8M11.8 4.2l.8-.8",
    );
    pub const TABLE: Self = Self("M2 3h12v10H2ZM2 6.5h12M6.2 6.5V13");
    pub const TAG: Self = Self("M2.3 2.3h5.4l6 6-5.4 5.4-6-6ZM5.3 5.3h.1");
    pub const TERM: Self = Self("M4 2h8v12l-4-3-4 3Z");
    pub const TRASH: Self = Self("M2.8 4.3h10.4M6 4.3V2.5h4v1.8M4.2 4.3l.6 9.2h6.4l.6-9.2");
    pub const TREE: Self = Self("M2.5 2.5h5v3h-5ZM4.5 5.5v6.8H9M4.5 8.5H9M11.5 8.5h2M11.5 12.3h2");
    pub const UNDO: Self = Self("M5.5 3 2.5 6l3 3M2.5 6h7.3a3.5 3.5 0 0 1 0 7H7");
    pub const UPLOAD: Self = Self("M8 10.7v-8M4.8 5.7 8 2.5l3.2 3.2M2.8 13.5h10.4");
    pub const USER: Self =
        Self("M8 2.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2M3 13.5c.5-4.7 9.5-4.7 10 0");

    pub fn outline(self) -> &'static str {
        self.0
    }

    /// The icon of an entry type. Custom types share one.
    pub fn of_kind(kind: &str) -> Self {
        match kind {
            "table" | "external_table" => Self::TABLE,
            "view" | "materialized_view" => Self::EYE,
            "project" | "folder" | "container" => Self::FOLDER,
            "dataset" | "database" | "schema" | "namespace" => Self::DATABASE,
            "bucket" => Self::BUCKET,
            "fileset" | "file" => Self::FILE,
            "topic" => Self::STREAM,
            "subscription" => Self::INBOX,
            "routine" => Self::CODE,
            "explore" => Self::COMPASS,
            "job" => Self::JOB,
            "dashboard" => Self::CHART,
            "model" | "feature" => Self::MODEL,
            "glossary" | "category" => Self::BOOK,
            "term" => Self::TERM,
            "data_product" => Self::STORE,
            _ => Self::BOX,
        }
    }
}

/// Decoration: the words beside an icon carry its meaning.
#[component]
pub fn Icon(glyph: Glyph) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <path d=glyph.0 />
        </svg>
    }
}

#[component]
pub fn Logo() -> impl IntoView {
    view! {
        <span class="logo">
            <img src="/favicon.svg" alt="" />
            <span>"Cairn"</span>
        </span>
    }
}
