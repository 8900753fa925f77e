//! OpenLineage events. A job is an entry, and its edges follow from the runs that are kept of it,
//! so that the order in which events arrive does not matter.

mod datasets;
mod event;
mod facets;
mod intake;
mod jobs;
mod naming;
mod runs;
mod stored;
mod transfer;

use crate::error::{Error, ErrorKind};

fn too_large(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::TooLarge, reason)
}
