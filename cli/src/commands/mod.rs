//! The commands that call a server, one module each.

pub mod export;
pub mod get;
pub mod import;
pub mod search;
pub mod sign_in_link;
pub mod token;
