//! Reads all input before sending any, so that a file cut short or not JSON changes nothing.

mod input;
mod spool;
mod stage;

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use cairn_shared::problem::Problem;
use cairn_shared::record::ImportSummary;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use self::spool::{Batch, Spool};
use self::stage::{Stage, Stager};
use super::glossary::for_each_term;
use crate::client::{Client, Server};
use crate::terminal::{Format, counted, note};

const NOTHING_APPLIED: &str = "Nothing was applied.";

#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines files, plain or gzipped, loaded as one; - is standard input
    #[arg(default_value = "-")]
    files: Vec<PathBuf>,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: &Args) -> Result<()> {
    let client = args.server.client()?;
    ensure!(
        !(args.files.iter().any(|path| input::is_stdin(path)) && io::stdin().is_terminal()),
        "name a file to import, or pipe records in"
    );
    let spool = read(args).map_err(|error| anyhow!("{error:#}\n{NOTHING_APPLIED}"))?;
    if spool.records == 0 {
        note("warning: the input holds no records");
    }
    let done = send(&client, spool, args)?;
    args.format.print(&done, |out| {
        let ImportSummary { records, created, updated, unchanged, deleted } = done;
        writeln!(
            out,
            "Imported {}: {created} created, {updated} updated, {unchanged} unchanged, \
             {deleted} deleted.",
            counted(records, "record")
        )
    })
}

fn progress(args: &Args, template: &str) -> Result<ProgressBar> {
    let bar = if args.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
    Ok(bar
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear))
}

fn read(args: &Args) -> Result<Spool> {
    let bar = progress(args, "Reading: {human_pos} records")?;
    let mut stager = Stager::default();
    let mut spool = Spool::default();
    input::for_each_record(&args.files, |place, record| {
        bar.inc(1);
        let stage = stager.stage(record)?;
        let mut push = |stage, record: &str| {
            spool.push(stage, place, record).context("cannot write a temporary file")
        };
        if stage == Stage::TermsWithLinks {
            push(Stage::Stubs, &stage::stub(record)?)?;
        }
        push(stage, record)
    })?;
    Ok(spool)
}

fn send(client: &Client, spool: Spool, args: &Args) -> Result<ImportSummary> {
    let total = spool.records;
    let bar = progress(args, "Importing {wide_bar} {human_pos}/{human_len} records, {eta} left")?;
    bar.set_length(total as u64);
    let mut done = ImportSummary::default();
    // A stub would take the links from a term that exists.
    let mut known = HashSet::new();
    if spool.needs_stubs() {
        for_each_term(client, None, |term| known.extend([term.id]))?;
    }
    let is_new = |stub: &str| stage::entry_id(stub).is_some_and(|id| known.insert(id));
    let mut stubs = 0;
    spool.for_each_batch(is_new, |batch| {
        let part: ImportSummary = client.post_lines("import", &batch.body).map_err(|error| {
            explain(&error, batch, (done.records, done.records + stubs == 0), total, args)
        })?;
        if batch.is_stubs {
            stubs += part.created;
            return Ok(());
        }
        done.records += part.records;
        done.created += part.created;
        done.updated += part.updated;
        done.unchanged += part.unchanged;
        done.deleted += part.deleted;
        bar.set_position(done.records as u64);
        // A log file cannot show a bar.
        if bar.is_hidden() && !args.quiet && done.records < total {
            note(format!("{} of {total} records imported", done.records));
        }
        Ok(())
    })?;
    // Each stub was then updated by the record that the user sees as creating it.
    Ok(ImportSummary {
        created: done.created + stubs,
        updated: done.updated.saturating_sub(stubs),
        ..done
    })
}

/// Says what went wrong, at which line of the user's own file, and where that leaves the catalog.
fn explain(
    error: &anyhow::Error,
    batch: &Batch,
    (applied, is_first): (usize, bool),
    total: usize,
    args: &Args,
) -> anyhow::Error {
    let problem = error.downcast_ref::<Problem>();
    let place = problem.and_then(|problem| batch.places.get(problem.line?.checked_sub(1)?));
    let cause = match problem.zip(place) {
        Some((problem, place)) => {
            format!("{}: {}", place.named(&args.files), Problem { line: None, ..problem.clone() })
        }
        None => format!("{error:#}"),
    };
    let again = "It is safe to run the same import again.";
    match (applied, problem) {
        (0, Some(_)) if is_first => anyhow!("{cause}\n{NOTHING_APPLIED}"),
        (_, Some(_)) => anyhow!("{cause}\n{applied} of {total} records were applied. {again}"),
        (_, None) => anyhow!(
            "{cause}\n{applied} of {total} records were applied, and the next {} were not \
             acknowledged. {again}",
            batch.places.len()
        ),
    }
}
