//! The `cairn` command: a server, and a client of any Cairn server.

mod client;
mod commands;
mod serve;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::{
    export, get, glossary, history, import, move_entry, search, set, sheet, sign_in_link, token,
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
    /// Load records from JSON Lines files of any size
    Import(import::Args),
    /// Write all that you may see as JSON Lines
    Export(export::Args),
    /// Find entries
    Search(search::Args),
    /// Show one entry
    Get(get::Args),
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
    /// Make a one-time link that signs a user in to the web app (admins only)
    SignInLink(sign_in_link::Args),
    /// Create, list and revoke bearer tokens
    #[command(subcommand)]
    Token(token::Command),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(args) => serve::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Search(args) => search::run(&args),
        Command::Get(args) => get::run(&args),
        Command::Set(args) => set::run(&args),
        Command::History(args) => history::run(&args),
        Command::Move(args) => move_entry::run(&args),
        Command::Glossary(command) => glossary::run(&command),
        Command::Sheet(command) => sheet::run(&command),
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
