//! The catalog: what is stored, who may see it, and how it is found.
//!
//! It has no HTTP, threads, files or clock of its own; a [`host::Host`] supplies them. All that a
//! request may do goes through a [`Caller`], so no feature can forget whom it is answering.

mod access;
mod aspects;
mod caller;
mod catalog;
mod change;
mod credentials;
mod editing;
mod entries;
mod error;
mod glossary;
mod governance;
mod home;
pub mod host;
mod index;
mod lineage;
mod logs;
mod meaning;
mod oidc;
mod openlineage;
mod outbound;
mod paging;
mod policies;
mod products;
mod reviews;
mod search;
mod settings;
mod sources;
mod state;
mod store;
mod tasks;
mod text;
mod transfer;
mod tree;
mod view;
mod webhooks;

pub use self::caller::Caller;
pub use self::catalog::Catalog;
pub use self::credentials::{OpenedSession, Secret};
pub use self::error::{Error, ErrorKind, Result};
pub use self::logs::LogExport;
pub use self::oidc::Attempt;
pub use self::settings::Settings;
pub use self::sources::Crawler;
pub use self::transfer::Export;
