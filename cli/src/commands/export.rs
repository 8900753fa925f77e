use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::output;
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
    let records = save(&client, path)?;
    note(format!("Wrote {} to {}.", counted(records, "record"), path.display()));
    Ok(())
}

fn save(client: &Client, path: &Path) -> Result<usize> {
    output::replace(path, |file| {
        if path.extension().is_none_or(|extension| extension != "gz") {
            return download(client, file);
        }
        let mut compressed = GzEncoder::new(file, Compression::default());
        let records = download(client, &mut compressed)?;
        compressed.finish()?;
        Ok(records)
    })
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
