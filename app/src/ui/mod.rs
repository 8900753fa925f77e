//! The parts that pages are built from.

mod badges;
mod breadcrumb;
mod copy;
mod dialog;
mod highlight;
mod icon;
pub mod markdown;
pub mod modal;
mod pager;
pub mod parts;
mod rows;
mod states;

pub use badges::{Avatar, ClassificationBadge, KindIcon, Person, When};
pub use breadcrumb::{Breadcrumb, Crumb};
pub use copy::{CopyButton, snippet};
pub use dialog::{Dialog, DialogHeader};
pub use highlight::highlighted;
pub use icon::{Glyph, Icon, Logo};
pub use pager::{Pager, first_page};
pub use rows::{entry_row, level_badge, owner_of, person, row_link, row_with, stepping, time_ago};
pub use states::{
    EmptyState, Failure, NotFound, Notice, Skeleton, Splash, problem_notice, with_code,
};

/// Names the browser's tab and history entry.
pub fn set_title(page: &str) {
    leptos::prelude::document().set_title(&format!("{page} · Cairn"));
}
