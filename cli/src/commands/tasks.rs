//! Listing tasks, and showing one.

use std::io::{self, Write};

use anyhow::{Context, Result};
use cairn_shared::edit::Edit;
use cairn_shared::id::{EntryId, url_encode};
use cairn_shared::task::{Opens, Proposal, Request, Task, TaskEvent, TaskKind, Tasks, Tray};

use crate::client::{Client, Server, query};
use crate::terminal::{
    Format, Table, counted, day, facts, harmless, minute, names, note, paragraph,
};

#[derive(clap::Args)]
pub struct Args {
    /// Show this task, with what it would open and its comments
    #[arg(conflicts_with_all = ["tray", "kind", "on", "limit"])]
    id: Option<String>,
    /// inbox (waiting for you), mine (opened by you), pending (all that you may decide) or closed
    #[arg(long, default_value_t)]
    tray: Tray,
    /// access, consent, question, proposal, review or finding
    #[arg(long)]
    kind: Option<TaskKind>,
    /// Only those on this entry
    #[arg(long, value_name = "ID")]
    on: Option<EntryId>,
    /// The most tasks to show
    #[arg(short = 'n', long, default_value_t = 50)]
    limit: usize,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn fetch(client: &Client, id: &str) -> Result<Task> {
    client
        .get(&format!("tasks/{}", url_encode(id)))
        .with_context(|| format!("cannot get task {id}"))
}

pub fn run(args: &Args) -> Result<()> {
    let client = args.server.client()?;
    if let Some(id) = &args.id {
        let task = fetch(&client, id)?;
        return args.format.print(&task, |out| describe(&task, out));
    }
    let filters = query([
        ("tray", Some(args.tray.to_string())),
        ("kind", args.kind.map(|kind| kind.to_string())),
        ("on", args.on.as_ref().map(EntryId::to_string)),
    ]);
    let (tasks, next) = client
        .gather(&format!("tasks?{filters}"), args.limit, |page: Tasks| (page.tasks, page.next))?;
    let list = Tasks { tasks, next };
    args.format.print(&list, |out| {
        if list.tasks.is_empty() {
            note(format!("No tasks in the tray `{}`.", args.tray));
            return Ok(());
        }
        table(&list.tasks).write(out)?;
        out.flush()?;
        if list.next.is_some() {
            note("There are more; raise --limit to see them.");
        }
        Ok(())
    })
}

fn due(task: &Task) -> String {
    match (task.state.is_pending(), task.overdue) {
        (false, _) => String::new(),
        (true, false) => day(task.due),
        (true, true) => format!("{} (overdue)", day(task.due)),
    }
}

fn table(tasks: &[Task]) -> Table<6> {
    let mut table = Table::new(["ID", "KIND", "STATE", "CLASSIFICATION", "DUE", "TITLE"]);
    for task in tasks {
        let (kind, level) = (task.kind.as_str(), task.level().map_or("", |level| level.as_str()));
        table.row([&task.id, kind, task.state.as_str(), level, &due(task), &task.title]);
    }
    table
}

/// In whose inbox a pending task is. The answer names owners only.
pub fn deciders(task: &Task) -> String {
    match task.kind {
        _ if !task.state.is_pending() || !task.assignees.is_empty() => names(&task.assignees),
        TaskKind::Question | TaskKind::Proposal => "its stewards".to_owned(),
        _ => "the admins".to_owned(),
    }
}

/// When the access that a request brought ends, or nothing.
pub fn term(request: &Request) -> String {
    match request.expires {
        Some(end) if request.active => format!("in force until {}", minute(end)),
        Some(_) => "ended".to_owned(),
        None => String::new(),
    }
}

fn describe(task: &Task, out: &mut dyn Write) -> io::Result<()> {
    let asked = |Request { role, group, days, .. }: &Request| {
        let group = group.as_ref().map(|group| format!(" in {group}")).unwrap_or_default();
        let days = days.map(|days| format!(" for {}", counted(days as usize, "day")));
        format!("{role}{group}{}", days.unwrap_or_default())
    };
    let actions: Vec<&str> = task.actions.iter().map(|action| action.as_str()).collect();
    let on = task.on.as_ref().map(|on| format!("{} ({})", on.id, on.classification));
    facts([
        ("Task", format!("{} ({})", task.id, task.kind)),
        ("Title", task.title.clone()),
        ("State", format!("{}{}", task.state, if task.escalated { ", escalated" } else { "" })),
        ("On", on.unwrap_or_default()),
        ("From", names(&task.author)),
        ("Asks for", task.request.as_ref().map(asked).unwrap_or_default()),
        ("Access", task.request.as_ref().map(term).unwrap_or_default()),
        ("With", deciders(task)),
        ("Due", due(task)),
        ("You may", actions.join(", ")),
    ])
    .write(out)?;
    paragraph(&task.text, out)?;
    task.proposal.iter().try_for_each(|proposal| describe_proposal(proposal, out))?;
    task.opens.iter().try_for_each(|opens| describe_opening(opens, out))?;
    writeln!(out)?;
    for TaskEvent { at, by, step, note } in &task.events {
        let by = by.as_ref().map(|by| format!(" by {}", harmless(&by.name))).unwrap_or_default();
        writeln!(out, "{}  {step}{by}", minute(*at))?;
        note.lines().try_for_each(|line| writeln!(out, "  {}", harmless(line)))?;
    }
    Ok(())
}

fn describe_proposal(proposal: &Proposal, out: &mut dyn Write) -> io::Result<()> {
    let edits = match proposal {
        Proposal::Edits(edits) => edits,
        Proposal::Term { name, definition } => {
            return paragraph(&format!("New term: {name}\n{definition}"), out);
        }
    };
    writeln!(out, "\nProposed:")?;
    for Edit { column, field, value, was, .. } in edits {
        let place = format!("{} {field}", column.join("."));
        writeln!(out, "{}", harmless(place.trim()))?;
        for (sign, value) in [('-', was.value()), ('+', Some(value))] {
            if let Some(value) = value {
                writeln!(out, "  {sign} {}", harmless(&value.to_string()))?;
            }
        }
    }
    Ok(())
}

fn describe_opening(opens: &Opens, out: &mut dyn Write) -> io::Result<()> {
    let people = opens.subscribers.map(|count| format!(" to {}", counted(count, "subscriber")));
    let (tables, people) = (counted(opens.total, "table"), people.unwrap_or_default());
    writeln!(out, "\nApproving opens {tables}{people}:")?;
    let mut table = Table::without_header();
    for entry in &opens.entries {
        table.row([entry.classification.as_str(), &entry.id.to_string()]);
    }
    table.write(out)?;
    super::changes::more(opens.total, opens.entries.len(), "table", out)
}
