use std::path::PathBuf;

use anyhow::Result;
use cairn_shared::sheets::{OnConflict, SheetExportRequest, SheetImportRequest};

use super::changes::Upload;
use super::output::Output;
use super::search::Query;
use crate::client::Server;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a search's results as CSV
    Export {
        #[command(flatten)]
        query: Query,
        /// Add a row for each column
        #[arg(long)]
        columns: bool,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        server: Server,
    },
    /// Apply the cells that were changed in an exported sheet (CSV or xlsx)
    Import {
        file: PathBuf,
        /// For a cell that someone else has changed too: stop, skip or overwrite
        #[arg(long, default_value_t, value_name = "WAY")]
        on_conflict: OnConflict,
        #[command(flatten)]
        upload: Upload,
        #[command(flatten)]
        server: Server,
    },
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Export { query, columns, output, server } => {
            let request = SheetExportRequest::new(query.request(), *columns);
            output.download(&server.client()?, &format!("sheet?{}", request.to_query_string()))
        }
        Command::Import { file, on_conflict, upload, server } => {
            let request = SheetImportRequest { dry_run: upload.dry_run, on_conflict: *on_conflict };
            upload.run(&server.client()?, &format!("sheet?{}", request.to_query_string()), file)
        }
    }
}
