//! `cairn lineage` and `cairn impact`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Write};

use anyhow::Result;
use cairn_shared::classification::Classification;
use cairn_shared::id::EntryId;
use cairn_shared::lineage::{Affected, ColumnLineage, Direction, Impact, Lineage, LineageNode};

use super::output::Output;
use crate::client::{Server, query};
use crate::terminal::{Format, Table, harmless, names, note};

const CUT_SHORT: &str = "There is more than one answer can hold; use a smaller --depth.";

#[derive(clap::Args)]
pub struct Args {
    id: EntryId,
    /// Follow this column; a nested field is PARENT.FIELD
    #[arg(long)]
    column: Option<String>,
    /// up, down or both
    #[arg(long, default_value = "both")]
    direction: Direction,
    /// Steps from table to table
    #[arg(long, default_value_t = 3)]
    depth: u32,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

#[derive(clap::Args)]
pub struct ImpactArgs {
    id: EntryId,
    /// Only what this column reaches
    #[arg(long)]
    column: Option<String>,
    /// Only entries of this type, such as dashboard
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Only those whose id, name or owners hold this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Write CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

/// Edges between lines of text, the upstream end first.
struct Tree {
    root: String,
    edges: BTreeSet<(String, String)>,
}

impl Tree {
    /// Each line's branches are written once, which also ends every cycle.
    fn write_side(&self, is_up: bool, out: &mut dyn Write) -> io::Result<()> {
        let mut branches = BTreeMap::<&str, Vec<&str>>::new();
        for (from, to) in &self.edges {
            let (near, far) = if is_up { (to, from) } else { (from, to) };
            branches.entry(near).or_default().push(far);
        }
        let below = |line: &str, indent: String| {
            let lines = branches.get(line).into_iter().flatten().rev().enumerate();
            Vec::from_iter(lines.map(|(from_end, &line)| (line, indent.clone(), from_end == 0)))
        };
        let (mut pending, mut written) =
            (below(&self.root, String::new()), HashSet::from([&*self.root]));
        let title = if is_up { "Upstream" } else { "Downstream" };
        writeln!(
            out,
            "\n{title}{}",
            if pending.is_empty() { ": nothing that you can see" } else { "" }
        )?;
        while let Some((line, indent, is_last)) = pending.pop() {
            let (fork, stem) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            let is_new = written.insert(line);
            let again = if !is_new && branches.contains_key(line) { " (see above)" } else { "" };
            writeln!(out, "{indent}{fork}{}{again}", harmless(line))?;
            pending.extend(if is_new { below(line, indent + stem) } else { Vec::new() });
        }
        Ok(())
    }

    fn write(&self, direction: Direction, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", harmless(&self.root))?;
        let sides = [(true, Direction::Down), (false, Direction::Up)].into_iter();
        sides.filter(|side| side.1 != direction).try_for_each(|side| self.write_side(side.0, out))
    }
}

fn describe(node: &LineageNode) -> String {
    let level = Some(node.classification).filter(|&level| level != Classification::Unclassified);
    let facts =
        [Some(node.kind.as_str()), node.layer.map(|it| it.as_str()), level.map(|it| it.as_str())];
    format!("{}  [{}]", node.id, Vec::from_iter(facts.into_iter().flatten()).join(", "))
}

fn table_tree(id: &EntryId, lineage: &Lineage) -> Tree {
    let lines = BTreeMap::from_iter(lineage.nodes.iter().map(|node| (&node.id, describe(node))));
    let line = |id| lines.get(id).cloned().unwrap_or_default();
    Tree {
        root: line(id),
        edges: lineage.edges.iter().map(|it| (line(&it.from), line(&it.to))).collect(),
    }
}

/// The column's own fields, and its other spellings, count as the column.
fn column_tree(id: &EntryId, column: &str, lineage: &ColumnLineage) -> Tree {
    let line = |table: &EntryId, path: &str| {
        let is_it = path.split('.').zip(column.split('.')).all(|(a, b)| a.eq_ignore_ascii_case(b));
        format!("{table} › {}", if table == id && is_it { column } else { path })
    };
    let pairs = lineage.edges.iter().flat_map(|edge| {
        edge.columns.iter().map(|pair| (line(&edge.from, &pair.from), line(&edge.to, &pair.to)))
    });
    Tree { root: line(id, column), edges: pairs.collect() }
}

pub fn run(Args { id, column, direction, depth, format, server }: &Args) -> Result<()> {
    let (client, path) = (server.client()?, format!("entries/{}/lineage", id.url_segment()));
    let asked =
        format!("{}direction={direction}&depth={depth}", query([("column", column.clone())]));
    let truncated = if let Some(column) = column {
        let lineage: ColumnLineage = client.get(&format!("{path}/columns?{asked}"))?;
        format.print(&lineage, |out| {
            column_tree(id, column, &lineage).write(*direction, out)?;
            let doubts = lineage.edges.iter().filter_map(|it| Some((it, it.unresolved.as_ref()?)));
            for (position, (edge, why)) in doubts.enumerate() {
                let title = if position == 0 { "\nIt may also take these edges\n" } else { "" };
                writeln!(
                    out,
                    "{title}{}",
                    harmless(&format!("{} → {}: {why}", edge.from, edge.to))
                )?;
            }
            Ok(())
        })?;
        lineage.truncated
    } else {
        let lineage: Lineage = client.get(&format!("{path}?{asked}"))?;
        format.print(&lineage, |out| table_tree(id, &lineage).write(*direction, out))?;
        lineage.truncated
    };
    truncated.then(|| note(CUT_SHORT));
    Ok(())
}

pub fn impact(args: &ImpactArgs) -> Result<()> {
    let (client, path) =
        (args.server.client()?, format!("entries/{}/impact", args.id.url_segment()));
    let asked = query([
        ("column", args.column.clone()),
        ("type", args.kind.clone()),
        ("q", args.filter.clone()),
    ]);
    if args.csv || args.output.is_given() {
        return args.output.download(&client, &format!("{path}/csv?{asked}"));
    }
    let (mut types, mut truncated) = (Vec::new(), false);
    let (entries, next) =
        client.gather(&format!("{path}?{asked}"), usize::MAX, |page: Impact| {
            (types, truncated) = (page.types, page.truncated);
            (page.entries, page.next)
        })?;
    let all = Impact { total: entries.len(), types, entries, next, truncated };
    args.format.print(&all, |out| {
        let mut table = Table::new(["STEPS", "ID", "TYPE", "OWNERS", "COLUMNS"]);
        for Affected { node, distance, owners, columns, possibly } in &all.entries {
            let columns = match columns.is_empty() && args.column.is_some() {
                true if *possibly => "(possibly)".to_owned(),
                true => "(filters or joins by it)".to_owned(),
                false => columns.join(", "),
            };
            table.row([
                &distance.to_string(),
                &node.id.to_string(),
                &node.kind,
                &names(owners),
                &columns,
            ]);
        }
        table.write(out)
    })?;
    truncated.then(|| note("There is more downstream than one list can hold."));
    Ok(())
}
