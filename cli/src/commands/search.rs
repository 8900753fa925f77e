use std::io::{self, Write};

use anyhow::Result;
use cairn_shared::limits::{DEFAULT_PAGE, LARGEST_PAGE};
use cairn_shared::search::{Filter, Hit, Mode, SearchPage, SearchRequest, Sort};

use crate::client::{Client, Server};
use crate::terminal::{Format, Table, counted, note};

#[derive(clap::Args)]
pub struct Args {
    /// Words, "quoted text" and predicates such as column:email; none lists everything.
    /// Put `--` before a query that starts with a minus
    query: Vec<String>,
    /// Keep one facet value, such as type:table or labels:layer=gold; may be repeated
    #[arg(short, long, value_name = "FACET:VALUE")]
    filter: Vec<Filter>,
    /// relevance, name, newest or oldest
    #[arg(long, default_value_t)]
    sort: Sort,
    /// hybrid or keyword
    #[arg(long, default_value_t)]
    mode: Mode,
    /// The most hits to show
    #[arg(short = 'n', long, default_value_t = DEFAULT_PAGE)]
    limit: usize,
    /// Show every hit
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: &Args) -> Result<()> {
    let request = SearchRequest {
        q: args.query.join(" "),
        filter: args.filter.clone(),
        sort: args.sort,
        mode: args.mode,
        ..SearchRequest::default()
    };
    let wanted = if args.all { usize::MAX } else { args.limit };
    let found = gather(&args.server.client()?, &request, wanted)?;
    args.format.print(&found, |out| describe(&found, out))
}

/// Follows the cursor until there are `wanted` hits, and returns them as one page.
fn gather(client: &Client, request: &SearchRequest, wanted: usize) -> Result<SearchPage> {
    let fetch = |cursor: Option<String>, missing: usize| {
        let page =
            SearchRequest { cursor, limit: Some(missing.min(LARGEST_PAGE)), ..request.clone() };
        client.get::<SearchPage>(&format!("search?{}", page.to_query_string()))
    };
    let mut found = fetch(None, wanted)?;
    while found.hits.len() < wanted && found.next.is_some() {
        let page = fetch(found.next.take(), wanted - found.hits.len())?;
        found.hits.extend(page.hits);
        found.next = page.next;
    }
    Ok(found)
}

fn describe(found: &SearchPage, out: &mut dyn Write) -> io::Result<()> {
    for correction in &found.corrections {
        note(format!("Read \"{}\" as \"{}\".", correction.typed, correction.read_as));
    }
    if !found.hits.is_empty() {
        let mut table = Table::new(["ID", "TYPE", "CLASSIFICATION", "OWNER", "ABOUT"]);
        for hit in &found.hits {
            let owner = hit.owners.first().map_or("-", |owner| &owner.name);
            let id = hit.id.to_string();
            table.row([&id, &hit.kind, hit.classification.as_str(), owner, &about(hit)]);
        }
        table.write(out)?;
        out.flush()?;
    }
    let total = counted(found.total, "result");
    note(match found.hits.len() {
        shown if shown < found.total => format!("{shown} of {total}; --all shows the rest."),
        _ => format!("{total}."),
    });
    Ok(())
}

/// The description, after the column or term that matched, if that is why it was found.
fn about(hit: &Hit) -> String {
    match hit.matched.first().and_then(|matched| Some((matched.place, matched.name.as_ref()?))) {
        Some((place, name)) => format!("[{place} {name}] {}", hit.description),
        None => hit.description.clone(),
    }
}
