use std::io::{self, Write};

use anyhow::Result;
use cairn_shared::glossary::Term;
use cairn_shared::limits::{DEFAULT_PAGE, LARGEST_PAGE};
use cairn_shared::search::{Filter, Hit, Mode, Place, SearchPage, SearchRequest, Sort};
use console::style;

use crate::client::{Client, Server};
use crate::terminal::{Format, Table, counted, harmless, note};

/// What to search for.
#[derive(clap::Args)]
pub struct Query {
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
}

impl Query {
    pub fn request(&self) -> SearchRequest {
        SearchRequest {
            q: self.query.join(" "),
            filter: self.filter.clone(),
            sort: self.sort,
            mode: self.mode,
            ..SearchRequest::default()
        }
    }
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    query: Query,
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
    let wanted = if args.all { usize::MAX } else { args.limit };
    let found = gather(&args.server.client()?, &args.query.request(), wanted)?;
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
    found.definitions.iter().try_for_each(|term| define(term, out))?;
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

fn define(term: &Term, out: &mut dyn Write) -> io::Result<()> {
    let status = term.status.map(|status| format!(", {status}")).unwrap_or_default();
    writeln!(
        out,
        "{} {}",
        style(harmless(&term.name)).bold(),
        harmless(&format!("({}{status})", term.id))
    )?;
    let others = [term.synonyms.as_slice(), &term.abbreviations].concat().join(", ");
    let others = (!others.is_empty()).then(|| format!("Also: {others}"));
    let replacement = term.replaced_by.as_ref().map(|new| format!("Use instead: {}", new.name));
    for line in term.definition.lines().chain(others.as_deref()).chain(replacement.as_deref()) {
        writeln!(out, "  {}", harmless(line))?;
    }
    writeln!(out)
}

/// The description, after why it was found, unless that is plain to see.
fn about(hit: &Hit) -> String {
    let reason = hit.matched.first().and_then(|matched| match (matched.place, &matched.name) {
        (Place::Meaning, _) => Some("similar meaning".to_owned()),
        (Place::Related, Some(word)) => Some(format!("similar word {word}")),
        (Place::ColumnDescription, Some(column)) => Some(format!("note on {column}")),
        (place, name) => name.as_ref().map(|name| format!("{place} {name}")),
    });
    match reason {
        Some(reason) => format!("[{reason}] {}", hit.description),
        None => hit.description.clone(),
    }
}
