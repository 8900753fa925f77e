//! A download goes to a temporary place first, so that a broken one is never taken for a whole
//! one, and never replaces one.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::NamedTempFile;

use crate::client::Client;
use crate::terminal::{harmless, note};

/// Where a CSV file goes.
#[derive(clap::Args)]
pub struct Output {
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Output {
    pub fn is_given(&self) -> bool {
        self.output.is_some()
    }

    pub fn download(&self, client: &Client, route: &str) -> Result<()> {
        let is_workbook =
            |path: &PathBuf| path.extension().is_some_and(|e| e.eq_ignore_ascii_case("xlsx"));
        ensure!(
            !self.output.as_ref().is_some_and(is_workbook),
            "the export is CSV; give a name that ends in .csv"
        );
        let mut csv = String::new();
        let read = client.download(route)?.read_to_string(&mut csv);
        read.map_err(|error| anyhow!("the export broke off: {error}"))?;
        let mut out = io::stdout().lock();
        match &self.output {
            Some(path) => {
                replace(path, |file| Ok(file.write_all(csv.as_bytes())?))?;
                note(format!("Wrote {}.", path.display()));
            }
            None if out.is_terminal() => {
                csv.lines().try_for_each(|line| writeln!(out, "{}", harmless(line)))?
            }
            None => out.write_all(csv.as_bytes())?,
        }
        Ok(())
    }
}

/// Makes or replaces a file, but only once `write` has succeeded.
pub fn replace<T>(path: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    let attempt = || {
        let target =
            if path.exists() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        ensure!(target.is_file() || !target.exists(), "it is not a regular file");
        let mut draft =
            NamedTempFile::with_prefix_in(".partial-", target.parent().unwrap_or(&target))?;
        let written = write(draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(written)
    };
    attempt().with_context(|| format!("{} was not written", path.display()))
}
