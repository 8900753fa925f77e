//! The catalog: what is stored, who may see it, and how it is found.
//!
//! It has no HTTP, threads, files or clock of its own; a [`host::Host`] supplies them. All that a
//! request may do goes through a [`Caller`], so no feature can forget whom it is answering.

mod access;
mod aspects;
mod audit;
mod caller;
mod catalog;
mod change;
mod credentials;
mod editing;
mod entries;
mod error;
mod glossary;
mod home;
pub mod host;
mod index;
mod lineage;
mod meaning;
mod paging;
mod policies;
mod search;
mod settings;
mod state;
mod store;
mod text;
mod transfer;
mod tree;
mod view;

pub use self::caller::Caller;
pub use self::catalog::Catalog;
pub use self::credentials::{OpenedSession, Secret};
pub use self::error::{Error, ErrorKind, Result};
pub use self::settings::Settings;
pub use self::transfer::Export;
