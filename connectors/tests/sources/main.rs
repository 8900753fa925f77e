//! Each connector against the real thing or, where none can run, a stand-in.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod addresses;
mod cloud;
mod dataform;
mod dataplex;
mod dbt;
mod emulators;
mod looker;
mod mysql;
mod postgres;
mod reading;
mod support;
