//! Changing entries: one at a time, many at once, or from a file.

mod aspect;
pub mod bulk;
pub mod changes;
pub mod create;
mod editor;
mod part;
pub mod placement;
mod propose;
mod subject;
pub mod upload;

use cairn_shared::edit::{Edit, Edits, Report};
use cairn_shared::problem::Problem;

pub use self::aspect::{aspect_name, field_name, show_aspect};
pub use self::editor::{Editor, add_aspect, edit_button};
pub use self::part::Part;
pub use self::propose::propose_button;
pub use self::subject::Subject;
use crate::api;

pub async fn apply(edits: Vec<Edit>) -> Result<Report, Problem> {
    api::post("/edits", &Edits { edits, ..Edits::default() }).await
}
