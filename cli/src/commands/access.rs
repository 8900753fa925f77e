//! Who can reach an entry, and changing that.

use std::io::{self, Write};

use anyhow::{Context, Result, anyhow};
use cairn_shared::access::{Party, Principal, Resource, Role};
use cairn_shared::explain::{Access, Effect, Effects, GrantChanges, Way};
use cairn_shared::id::EntryId;
use cairn_shared::problem::Problem;
use cairn_shared::record::GrantRecord;
use chrono::{TimeDelta, Utc};

use super::changes::DRY_RUN;
use crate::client::Server;
use crate::terminal::{Format, Table, harmless, minute, names};

#[derive(clap::Args)]
pub struct Args {
    id: EntryId,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
pub struct Change {
    /// user:ID or group:ID
    principal: Principal,
    /// Such as viewer, reader, writer, steward or owner
    role: Role,
    /// An entry's id, aspect_type:ID, policy_tag:ID, or '*' for the whole catalog
    on: Resource,
    /// Show who would gain and lose, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
pub struct Grant {
    /// End it after this many days; reading or writing Restricted data needs an end
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    days: Option<u16>,
    #[command(flatten)]
    change: Change,
}

pub fn run(Args { id, format, server }: &Args) -> Result<()> {
    let access: Access = (server.client()?.get(&format!("entries/{}/access", id.url_segment())))
        .with_context(|| format!("cannot get the access to {id}"))?;
    format.print(&access, |out| {
        let mut table = Table::new(["WHO", "ROLE", "ON", "THROUGH", "UNTIL", "NAME"]);
        for way in access.all.as_ref().unwrap_or(&access.mine) {
            let Way { party, role, on, route, expires, .. } = way;
            let (who, until) =
                (party.principal.to_string(), expires.map(minute).unwrap_or_default());
            table.row([&who, role.as_str(), &on.to_string(), route.as_str(), &until, &holder(way)]);
        }
        table.write(out)?;
        writeln!(out)?;
        if access.all.is_none() {
            writeln!(out, "This is your own access; only owners see everyone's.")?;
        }
        let approvers = Some(names(&access.approvers)).filter(|names| !names.is_empty());
        let approvers = harmless(approvers.as_deref().unwrap_or("the admins"));
        writeln!(out, "It is {}. A request from you goes to {approvers}.", access.classification)
    })
}

/// A group's name comes with its size.
pub fn holder(way: &Way) -> String {
    match (&way.party.principal, way.people) {
        (Principal::User(_), _) => way.party.name.clone(),
        (_, 1) => format!("{} (1 person)", way.party.name),
        (_, people) => format!("{} ({people} people)", way.party.name),
    }
}

pub fn grant(Grant { days, change }: &Grant) -> Result<()> {
    let expires = days.map(|days| Utc::now() + TimeDelta::days(days.into()));
    apply(change, GrantRecord { expires, ..record(change) })
}

pub fn revoke(change: &Change) -> Result<()> {
    apply(change, GrantRecord { delete: true, ..record(change) })
}

fn record(Change { principal, role, on, .. }: &Change) -> GrantRecord {
    let (principal, on) = (principal.clone(), on.clone());
    GrantRecord { principal, role: *role, on, expires: None, delete: false }
}

fn apply(change: &Change, record: GrantRecord) -> Result<()> {
    let changes = GrantChanges { grants: vec![record], dry_run: change.dry_run };
    let answer = change.server.client()?.post("grant-changes", &changes);
    let answer: Effects = answer.map_err(|error| match error.downcast_ref::<Problem>() {
        // With one grant there is no line to speak of.
        Some(problem) if problem.line.is_some() => {
            anyhow!(Problem { line: None, ..problem.clone() })
        }
        _ => error,
    })?;
    change.format.print(&answer, |out| {
        describe(&answer.effects, out)?;
        if change.dry_run { writeln!(out, "{DRY_RUN}") } else { Ok(()) }
    })
}

fn describe(effects: &[Effect], out: &mut dyn Write) -> io::Result<()> {
    if effects.is_empty() {
        return writeln!(out, "Nobody gains or loses access now.");
    }
    let some = |members: &[Party], people: usize| match people.saturating_sub(members.len()) {
        0 => names(members),
        rest => format!("{} and {rest} more", names(members)),
    };
    let mut table = Table::new(["EFFECT", "ON", "ENTRIES", "CLASSIFICATION", "PEOPLE", "WHO"]);
    for Effect { gained, role, on, entries, classification, people, members } in effects {
        table.row([
            &format!("{} {role}", if *gained { "gain" } else { "lose" }),
            &on.to_string(),
            &entries.to_string(),
            classification.as_str(),
            &people.to_string(),
            &some(members, *people),
        ]);
    }
    table.write(out)
}
