//! Each connector against the real thing or, where none can run, a stand-in.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod addresses;
mod clashes;
mod cloud;
mod dataform;
mod dataplex;
mod dbt;
mod delimited;
mod discovery;
mod discovery_in_buckets;
mod emulators;
mod file_corpus;
mod file_formats;
mod folder;
mod iceberg_rest;
mod impostors;
mod looker;
mod mysql;
mod postgres;
mod reading;
mod support;
mod table_formats;
