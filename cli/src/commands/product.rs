//! The marketplace, and importing a data contract.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use cairn_shared::id::EntryId;
use cairn_shared::product::{
    AccessGroup, CONTRACT_BYTES, ContractReport, Listing, Listings, Subscriber, freshness,
};

use super::changes::{DRY_RUN, Upload, describe_notes, send_file};
use crate::client::{Server, query};
use crate::terminal::{Format, Table, day, facts, harmless, names, note, paragraph};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the published products that you can find, and your drafts
    List {
        /// Only those of this domain
        #[arg(long)]
        domain: Option<String>,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        server: Server,
    },
    /// Show a product's promises, access groups and tables
    Show {
        /// Such as product:daily_trading
        id: EntryId,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        server: Server,
    },
    /// Make or update a product from a data contract (ODCS v3.0 or v3.1)
    Import {
        file: PathBuf,
        #[command(flatten)]
        upload: Upload,
        #[command(flatten)]
        server: Server,
    },
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::List { domain, format, server } => {
            let (path, mut domains) =
                (format!("products?{}", query([("domain", domain.clone())])), Vec::new());
            let (listings, next) =
                server.client()?.gather(&path, usize::MAX, |page: Listings| {
                    domains = page.domains;
                    (page.listings, page.next)
                })?;
            let all = Listings { listings, domains, next };
            format.print(&all, |out| list(&all.listings, out))
        }
        Command::Show { id, format, server } => {
            let listing: Listing =
                (server.client()?.get(&format!("products/{}", id.url_segment())))
                    .with_context(|| format!("cannot get {id}"))?;
            format.print(&listing, |out| describe(&listing, out))
        }
        Command::Import { file, upload, server } => {
            let path = format!("contracts?dry_run={}", upload.dry_run);
            let report: ContractReport = send_file(&server.client()?, &path, file, CONTRACT_BYTES)?;
            upload.format.print(&report, |out| {
                describe_import(&report, out)?;
                if upload.dry_run { writeln!(out, "\n{DRY_RUN}") } else { Ok(()) }
            })
        }
    }
}

fn state(published: bool) -> &'static str {
    if published { "published" } else { "draft" }
}

fn promise(hours: Option<u32>) -> String {
    hours.map(|hours| format!("never older than {}", freshness(hours))).unwrap_or_default()
}

fn list(listings: &[Listing], out: &mut dyn Write) -> io::Result<()> {
    if listings.is_empty() {
        note("No products.");
        return Ok(());
    }
    let mut table = Table::new(["ID", "DOMAIN", "STATE", "CLASSIFICATION", "OWNER", "NAME"]);
    for listing in listings {
        let is_subscribed = listing.access_groups.iter().any(|group| group.subscription.is_some());
        table.row([
            &listing.id.to_string(),
            listing.domain.as_deref().unwrap_or_default(),
            if is_subscribed { "subscribed" } else { state(listing.published) },
            listing.classification.as_str(),
            &names(listing.owners.first()),
            &listing.name,
        ]);
    }
    table.write(out)
}

fn describe(listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
    facts([
        ("Id", listing.id.to_string()),
        ("Name", listing.name.clone()),
        ("State", state(listing.published).to_owned()),
        ("Domain", listing.domain.clone().unwrap_or_default()),
        ("Classification", listing.classification.to_string()),
        ("Owners", names(&listing.owners)),
        ("Freshness", promise(listing.freshness_hours)),
    ])
    .write(out)?;
    paragraph(&listing.description, out)?;
    if !listing.terms_of_use.is_empty() {
        paragraph(&format!("Terms of use:\n{}", listing.terms_of_use), out)?;
    }
    listing.access_groups.iter().try_for_each(|group| describe_group(group, out))
}

fn describe_group(group: &AccessGroup, out: &mut dyn Write) -> io::Result<()> {
    let title = format!("Access group {} ({})\n{}", group.name, group.role, group.description);
    paragraph(&title, out)?;
    let until = |one: &Subscriber| one.expires.map(|end| format!("until {}", day(end)));
    let mut table = Table::without_header();
    for (what, entries) in [("  table", &group.tables), ("  awaiting consent", &group.awaited)] {
        for entry in entries {
            table.row([what, &entry.id.to_string(), entry.classification.as_str()]);
        }
    }
    let own = group.subscription.iter().map(|own| ("  your subscription", own));
    for (what, one) in group.subscribers.iter().map(|one| ("  subscriber", one)).chain(own) {
        table.row([what, &one.party.name, &until(one).unwrap_or_default()]);
    }
    table.write(out)?;
    if group.tables.is_empty() && group.awaited.is_empty() {
        writeln!(out, "  You see none of its tables. Its subscribers see them all.")?;
    }
    Ok(())
}

fn describe_import(report: &ContractReport, out: &mut dyn Write) -> io::Result<()> {
    let outcome = if report.created { "new" } else { "updated" };
    let groups =
        report.access_groups.iter().map(|group| format!("{} ({})", group.name, group.role));
    facts([
        ("Read as", report.format.clone()),
        ("Product", format!("{} ({outcome}, {})", report.product, state(report.published))),
        ("Name", report.name.clone()),
        ("Domain", report.domain.clone().unwrap_or_default()),
        ("Freshness", promise(report.freshness_hours)),
        ("Access groups", groups.collect::<Vec<_>>().join(", ")),
    ])
    .write(out)?;
    if !report.objects.is_empty() {
        let mut table = Table::new(["OBJECT", "COLUMNS", "PLACEMENT", "ID"]);
        for object in &report.objects {
            let (columns, id) = (object.columns.to_string(), object.id.to_string());
            table.row([&object.name, &columns, object.placement.as_str(), &id]);
        }
        writeln!(out)?;
        table.write(out)?;
    }
    if !report.notes.is_empty() {
        writeln!(out)?;
        describe_notes(&report.notes, out)?;
    }
    if !report.left_out.is_empty() {
        writeln!(out, "\nNot taken:")?;
    }
    report.left_out.iter().try_for_each(|what| writeln!(out, "  {}", harmless(what)))
}
