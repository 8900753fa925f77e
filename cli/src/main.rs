//! The `cairn` command: a server, and a client of any Cairn server.

mod client;
mod commands;
mod runner;
mod serve;
mod terminal;

use std::io;
use std::process::ExitCode;

use cairn_shared::task::Action;
use clap::Parser;

use crate::commands::{
    access, decide, export, get, glossary, history, import, ingest, lineage, log, move_entry,
    product, request, review, search, set, sheet, sign_in_link, source, tasks, token,
};

/// The system's allocator keeps the buffers of a large import for good, which triples a server's
/// resident memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A data catalog: who owns a table, how sensitive it is, and how good it is.
#[derive(Parser)]
#[command(name = "cairn", version)]
enum Command {
    /// Run a catalog, with its web app, on this machine
    Serve(serve::Args),
    /// Crawl a folder, database, warehouse, bucket or dbt project (admins only)
    Ingest(ingest::Args),
    /// List sources and crawls; set up, confirm and undo (admins only)
    Source(source::Args),
    /// Crawl sources on their schedules, and send email
    Runner(commands::runner::Args),
    /// Load records from JSON Lines files of any size
    Import(import::Args),
    /// Write all that you may see as JSON Lines
    Export(export::Args),
    /// Find entries
    Search(search::Args),
    /// Show one entry
    Get(get::Args),
    /// Show what feeds an entry or a column, and what it feeds, as a tree
    Lineage(lineage::Args),
    /// List everything downstream of an entry or a column, with distance and owners
    Impact(lineage::ImpactArgs),
    /// Set one field of an entry or a column
    Set(set::Args),
    /// Show who changed what in an entry, and when
    History(history::Args),
    /// Give an entry another id; its links go with it
    Move(move_entry::Args),
    /// Import, export and list glossary terms
    #[command(subcommand)]
    Glossary(glossary::Command),
    /// Edit search results in a spreadsheet
    #[command(subcommand)]
    Sheet(sheet::Command),
    /// List and show data products, and import data contracts
    #[command(subcommand)]
    Product(product::Command),
    /// Ask for access to an entry or a data product
    Request(request::Args),
    /// List your inbox or your other tasks, or show one
    Tasks(tasks::Args),
    /// Approve requests, consents and proposals
    Approve(decide::Approval),
    /// Deny requests, consents and proposals
    Deny(decide::Args),
    /// Close questions and findings
    Resolve(decide::Args),
    /// Take back your tasks, or give up the access that they brought
    Withdraw(decide::Args),
    /// Comment on a task, or ask its author back
    Comment(decide::Comment),
    /// Show who can reach an entry, and through which grant
    Access(access::Args),
    /// Give a role, and show who gains by it (owners)
    Grant(access::Grant),
    /// Take a role away, and show who loses by it (owners)
    Revoke(access::Change),
    /// Show or export an access review (owners)
    Review(review::Args),
    /// Show or export a log (admins only)
    Log(log::Args),
    /// Make a one-time link that signs a user in to the web app (admins only)
    SignInLink(sign_in_link::Args),
    /// Create, list and revoke bearer tokens
    #[command(subcommand)]
    Token(token::Command),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(args) => serve::run(&args),
        Command::Ingest(args) => ingest::run(&args),
        Command::Source(args) => source::run(&args),
        Command::Runner(args) => commands::runner::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Search(args) => search::run(&args),
        Command::Get(args) => get::run(&args),
        Command::Lineage(args) => lineage::run(&args),
        Command::Impact(args) => lineage::impact(&args),
        Command::Set(args) => set::run(&args),
        Command::History(args) => history::run(&args),
        Command::Move(args) => move_entry::run(&args),
        Command::Glossary(command) => glossary::run(&command),
        Command::Sheet(command) => sheet::run(&command),
        Command::Product(command) => product::run(&command),
        Command::Request(args) => request::run(&args),
        Command::Tasks(args) => tasks::run(&args),
        Command::Approve(args) => decide::approve(&args),
        Command::Deny(args) => decide::run(Action::Deny, &args),
        Command::Resolve(args) => decide::run(Action::Resolve, &args),
        Command::Withdraw(args) => decide::run(Action::Withdraw, &args),
        Command::Comment(args) => decide::comment(&args),
        Command::Access(args) => access::run(&args),
        Command::Grant(args) => access::grant(&args),
        Command::Revoke(args) => access::revoke(&args),
        Command::Review(args) => review::run(&args),
        Command::Log(args) => log::run(&args),
        Command::SignInLink(args) => sign_in_link::run(&args),
        Command::Token(command) => token::run(&command),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// A reader such as `head` has seen enough. A broken connection to the server is not this: the
/// client reports it as an error of another type.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
