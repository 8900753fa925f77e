//! One module for each kind of source. `docs/connectors.md` shows how to add one.

mod bigquery;
mod connector;
mod database;
mod dataform;
mod dataplex;
mod dbt;
mod files;
mod google;
mod iceberg_rest;
mod json_file;
mod looker;
mod notes;
mod pubsub;
mod relations;

use anyhow::{Result, bail};

pub use self::connector::{About, Config, Connector, Root, Sink};

/// Gives a connector if the location is of its kind. It calls no service.
type Recognise = fn(&Config) -> Result<Option<Box<dyn Connector>>>;

/// The first that recognises a location gets it, so the folder of any files comes last.
const CONNECTORS: &[Recognise] = &[
    database::postgres::recognise,
    database::mysql::recognise,
    bigquery::recognise,
    pubsub::recognise,
    iceberg_rest::recognise,
    looker::recognise,
    dbt::recognise,
    dataplex::recognise,
    dataform::recognise,
    bigquery::saved::recognise,
    files::recognise,
];

pub fn open(config: &Config) -> Result<Box<dyn Connector>> {
    for recognise in CONNECTORS {
        if let Some(connector) = recognise(config)? {
            return Ok(connector);
        }
    }
    // Anything but a plain path may hold a password.
    match config.location.split_once("://") {
        Some((scheme, _)) => bail!("Cairn cannot crawl `{scheme}://`; see `cairn ingest --help`"),
        None if config.location.contains(['=', '@']) => bail!("this is no path, and no URL"),
        None => bail!("there is no folder, or file of a known format, at `{}`", config.location),
    }
}
