//! Deciding, withdrawing and commenting on tasks.

use anyhow::{Result, anyhow};
use cairn_shared::problem::Problem;
use cairn_shared::task::{Act, Action, Tasks};

use super::tasks::{fetch, term};
use crate::client::Server;
use crate::terminal::{Format, Table};

#[derive(clap::Args)]
pub struct Args {
    /// As `cairn tasks` lists them. It is done to all, or to none
    #[arg(required = true, value_name = "TASK")]
    ids: Vec<String>,
    /// Why; all who see the task read this
    #[arg(long, visible_alias = "reason", default_value = "", hide_default_value = true)]
    note: String,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
pub struct Approval {
    /// For at most this many days
    #[arg(long)]
    days: Option<u32>,
    #[command(flatten)]
    args: Args,
}

#[derive(clap::Args)]
pub struct Comment {
    #[arg(value_name = "TASK")]
    id: String,
    text: String,
    /// Ask its author, and take the task out of your inbox until they answer
    #[arg(long)]
    ask: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn approve(Approval { days, args }: &Approval) -> Result<()> {
    let act = Act { days: *days, ..act(Action::Approve, &args.ids, &args.note) };
    send(&act, &args.format, &args.server)
}

pub fn run(action: Action, args: &Args) -> Result<()> {
    send(&act(action, &args.ids, &args.note), &args.format, &args.server)
}

pub fn comment(Comment { id, text, ask, format, server }: &Comment) -> Result<()> {
    let action = if *ask { Action::Ask } else { Action::Comment };
    send(&act(action, std::slice::from_ref(id), text), format, server)
}

fn act(action: Action, ids: &[String], note: &str) -> Act {
    Act { ids: ids.to_vec(), action, note: note.to_owned(), days: None, to: None }
}

fn send(act: &Act, format: &Format, server: &Server) -> Result<()> {
    let client = server.client()?;
    client.submit("task-actions", act).map_err(|error| explain(error, &act.ids))?;
    let tasks = act.ids.iter().map(|id| fetch(&client, id)).collect::<Result<_>>();
    let list = Tasks { tasks: tasks.map_err(|e| e.context("it is done, but"))?, next: None };
    format.print(&list, |out| {
        let mut table = Table::without_header();
        for task in &list.tasks {
            let term = task.request.as_ref().map(term).filter(|term| !term.is_empty());
            let term = term.map(|term| format!(" ({term})")).unwrap_or_default();
            table.row([&task.id, task.state.as_str(), &format!("{}{term}", task.title)]);
        }
        table.write(out)
    })
}

/// The answer counts tasks as lines.
fn explain(error: anyhow::Error, ids: &[String]) -> anyhow::Error {
    let Some(problem) = error.downcast_ref::<Problem>() else { return error };
    let Some(id) = problem.line.and_then(|line| ids.get(line.checked_sub(1)?)) else {
        return error;
    };
    let rest = if ids.len() > 1 { "\nNothing was done to any of the tasks." } else { "" };
    anyhow!("task {id}: {}{rest}", Problem { line: None, ..problem.clone() })
}
