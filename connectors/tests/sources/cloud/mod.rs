//! Buckets, BigQuery and Pub/Sub. Every call goes to loopback, with dummy credentials.

mod bigquery;
mod bucket_faults;
mod buckets;
mod credentials;
mod discovery;
mod google_stand_in;
mod loopback;
mod pubsub;

use std::path::Path;
use std::process::Command;

use crate::support::python_program;

/// What one of `scripts/` prints.
fn run_script(name: &str, arguments: &[&str]) -> String {
    let script =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sources/cloud/scripts").join(name);
    let output =
        Command::new(python_program("python")).arg(script).args(arguments).output().unwrap();
    assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}
