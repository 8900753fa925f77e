//! The export goes to a temporary file first, so that a broken download is never taken for a
//! whole one, and never replaces one.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use crate::client::{Client, Server};
use crate::terminal::{counted, note};

#[derive(clap::Args)]
pub struct Args {
    /// Write to this file, not to standard output; a name that ends in .gz is compressed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: &Args) -> Result<()> {
    let client = args.server.client()?;
    let Some(path) = &args.output else {
        let mut whole = tempfile::tempfile().context("cannot make a temporary file")?;
        download(&client, &mut whole)?;
        whole.rewind()?;
        io::copy(&mut whole, &mut io::stdout().lock())?;
        return Ok(());
    };
    let records =
        save(&client, path).with_context(|| format!("{} was not written", path.display()))?;
    note(format!("Wrote {} to {}.", counted(records, "record"), path.display()));
    Ok(())
}

fn save(client: &Client, path: &Path) -> Result<usize> {
    let target = if path.exists() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    ensure!(target.is_file() || !target.exists(), "it is not a regular file");
    let mut draft = NamedTempFile::with_prefix_in(".partial-", target.parent().unwrap_or(&target))?;
    let records = if path.extension().is_some_and(|extension| extension == "gz") {
        let mut compressed = GzEncoder::new(&mut draft, Compression::default());
        let records = download(client, &mut compressed)?;
        compressed.finish()?;
        records
    } else {
        download(client, &mut draft)?
    };
    File::sync_all(draft.as_file())?;
    draft.persist(&target)?;
    Ok(records)
}

/// Returns the number of records.
fn download(client: &Client, out: impl Write) -> Result<usize> {
    let mut lines = BufReader::new(client.download("export")?);
    let mut out = BufWriter::new(out);
    let mut line = Vec::new();
    let mut records = 0;
    let broke_off = |error| anyhow!("the export broke off: {error}");
    while lines.read_until(b'\n', &mut line).map_err(broke_off)? > 0 {
        ensure!(line.ends_with(b"\n"), "the export broke off in the middle of a record");
        out.write_all(&line)?;
        line.clear();
        records += 1;
    }
    out.flush()?;
    Ok(records)
}
