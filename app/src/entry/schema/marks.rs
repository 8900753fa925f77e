//! A column's part in its table's keys and partitioning, which crawls give as labels.

use cairn_shared::entry::Column;
use leptos::prelude::*;

use crate::ui::Glyph;
use crate::ui::parts::{icon, span};

pub struct Mark {
    glyph: Glyph,
    /// What a row has room for.
    short: String,
    pub in_full: String,
}

pub fn marks(column: &Column) -> impl Iterator<Item = Mark> {
    column.labels.iter().filter_map(|(label, value)| {
        let (glyph, short, in_full) = match (label.as_str(), value.as_str()) {
            ("key", "primary") => (Glyph::KEY, "Primary key", "Primary key".to_owned()),
            ("key", "unique") => (Glyph::KEY, "Unique", "Unique key".to_owned()),
            ("partition", how) => (Glyph::LAYERS, "Partition", format!("Partition key ({how})")),
            ("references", target) => {
                let before_table = target.rmatch_indices('.').nth(1);
                let tail = before_table.and_then(|(at, _)| target.get(at + 1..));
                (Glyph::ARROW_RIGHT, tail.unwrap_or(target), format!("References {target}"))
            }
            _ => return None,
        };
        Some(Mark { glyph, short: short.to_owned(), in_full })
    })
}

impl Mark {
    pub fn view(self) -> AnyView {
        let Self { glyph, short, in_full } = self;
        let parts = vec![icon(glyph), span("truncate", &short)];
        view! { <span class="badge column-mark" role="img" aria-label=in_full.clone() title=in_full>{parts}</span> }
            .into_any()
    }
}
