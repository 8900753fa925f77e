//! Runs the catalog's background work.

use std::sync::Arc;
use std::time::Duration;

use cairn_catalog::Catalog;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use crate::terminal::note;

const RETRY_AFTER: Duration = Duration::from_secs(10);

/// Starts with a slice of work, in case the last run stopped in the middle of some.
pub async fn run(catalog: Arc<Catalog>, work_wanted: Arc<Notify>) {
    loop {
        let catalog = catalog.clone();
        let slice = spawn_blocking(move || {
            Handle::current().block_on(catalog.work()).map_err(|error| error.to_string())
        });
        match slice.await.unwrap_or_else(|error| Err(error.to_string())) {
            Ok(Duration::ZERO) => {}
            Ok(pause) => drop(timeout(pause, work_wanted.notified()).await),
            Err(error) => {
                note(format!("background work failed, and will be tried again: {error}"));
                sleep(RETRY_AFTER).await;
            }
        }
    }
}
