//! What is drawn, and where: the graph's nodes with their rows, and a stand-in for each fold.

use std::sync::Arc;

use cairn_shared::lineage::{Direction, JOB, LineageNode};

use crate::lineage::graph::Node;
use crate::lineage::layout::{Frame, Layout, Size, lay_out};
use crate::lineage::load::Loaded;
use crate::{format, types};

pub const HEAD: i32 = 50;
pub const SMALL: i32 = 30;
pub const ROW: i32 = 22;
/// The room around a name, for the icon before it and the button after it.
pub const NAME_INSET: i32 = 66;
const LISTED_COLUMNS: usize = 12;
const WIDEST: i32 = 330;

#[derive(Clone, Copy)]
pub enum Subject {
    /// Its position is the same in the graph and in the diagram.
    Entry,
    /// The neighbours of a node that are not shown.
    Fold { of: usize, side: Direction, count: usize },
}

pub struct Tile {
    pub subject: Subject,
    pub columns: Vec<String>,
    /// A last row that is no column.
    pub footer: Option<String>,
}

pub struct Diagram {
    pub loaded: Arc<Loaded>,
    pub tiles: Vec<Tile>,
    pub edges: Vec<(usize, usize)>,
    pub layout: Layout,
}

/// Names are set in a monospace font, so their width is known without measuring.
pub fn code_width(text: &str) -> i32 {
    let cells: i32 = text.chars().map(|c| if c < '\u{2e80}' { 1 } else { 2 }).sum();
    (cells * 29 + 3) / 4
}

/// Enough for small text in the widest of the usual fonts.
pub fn note_width(text: &str) -> i32 {
    code_width(text) * 5 / 6
}

/// Drops the middle, since names that share a start differ at the end.
pub fn shortened(text: &str, room: i32, width: fn(&str) -> i32) -> String {
    let (needed, length) = (width(text), text.chars().count());
    if needed <= room {
        return text.to_owned();
    }
    let kept = (length * room.max(0) as usize / needed.max(1) as usize).saturating_sub(1);
    let end = text.chars().skip(length - kept.div_ceil(2));
    text.chars().take(kept / 2).chain(['…']).chain(end).collect()
}

/// Its type, system and layer.
pub fn about(entry: &LineageNode) -> String {
    let layer = entry.layer.map(|layer| format!(" · {}", format::sentence(layer.as_str())));
    let system = match (entry.id.system(), entry.id.segments().first()) {
        (JOB, Some(namespace)) => namespace.clone(),
        (system, _) => format::system(system),
    };
    let kind = types::kind_name(&entry.kind);
    format!("{kind} · {system}{}", layer.unwrap_or_default())
}

pub fn fold_label(count: usize) -> String {
    format!("+{} more", format::number(count))
}

fn tile(loaded: &Loaded, at: usize) -> Tile {
    let lit = loaded.trace.as_ref().and_then(|trace| trace.columns.get(&at));
    let all = loaded.columns.get(&at);
    let mut columns: Vec<_> = all.into_iter().flatten().take(LISTED_COLUMNS).cloned().collect();
    for column in lit.into_iter().flatten() {
        if !columns.contains(column) {
            columns.push(column.clone());
        }
    }
    let footer = all.and_then(|all| match all.len() {
        0 if columns.is_empty() => Some("No columns are known".to_owned()),
        count if count > columns.len() => Some(format!("All {}…", format::count(count, "column"))),
        _ => None,
    });
    Tile { subject: Subject::Entry, columns, footer }
}

fn small(width: i32) -> Size {
    Size { width: width.min(WIDEST), height: SMALL, port: SMALL / 2, stretches: false }
}

fn size(node: &Node, tile: &Tile) -> Size {
    let entry = &node.entry;
    if node.is_job() {
        return small(code_width(&entry.name).min(220) + 50);
    }
    let head = code_width(&entry.name) + NAME_INSET;
    let note = note_width(&about(entry)) + note_width(entry.classification.as_str()) + 46;
    let rows = tile.columns.iter().map(|column| code_width(column) + 32);
    let height = match tile.columns.len() + usize::from(tile.footer.is_some()) {
        0 => HEAD,
        rows => HEAD + rows as i32 * ROW + 8,
    };
    let width = rows.fold(head.max(note), i32::max).min(WIDEST);
    Size { width, height, port: HEAD / 2, stretches: true }
}

impl Diagram {
    pub fn of(loaded: Arc<Loaded>) -> Self {
        let nodes = &loaded.graph.nodes;
        let mut tiles: Vec<_> = (0..nodes.len()).map(|at| tile(&loaded, at)).collect();
        let mut sizes: Vec<_> = nodes.iter().zip(&tiles).map(|(n, tile)| size(n, tile)).collect();
        let mut edges: Vec<_> = loaded.graph.edges().collect();
        for (of, node) in nodes.iter().enumerate() {
            for side in [Direction::Up, Direction::Down] {
                let (count, fold) = (node.lacking(side), tiles.len());
                if count > 0 && node.neighbours(side).len() >= loaded.scope.fold {
                    edges.push(if side == Direction::Up { (fold, of) } else { (of, fold) });
                    let subject = Subject::Fold { of, side, count };
                    tiles.push(Tile { subject, columns: Vec::new(), footer: None });
                    sizes.push(Size { stretches: true, ..small(110) });
                }
            }
        }
        Self { layout: lay_out(&sizes, &edges), loaded, tiles, edges }
    }

    pub fn frame(&self, at: usize) -> Frame {
        self.layout.frames.get(at).copied().unwrap_or_default()
    }

    /// The height of the middle of a column's row.
    pub fn row_y(&self, at: usize, column: &str) -> Option<i32> {
        let row = self.tiles.get(at)?.columns.iter().position(|known| known == column)?;
        Some(self.frame(at).y + HEAD + 4 + row as i32 * ROW + ROW / 2)
    }

    /// The nearest tile along an edge, on that side.
    pub fn beside(&self, at: usize, side: Direction) -> Option<usize> {
        let others = self.edges.iter().filter_map(|&(from, to)| match side {
            Direction::Up => (to == at).then_some(from),
            _ => (from == at).then_some(to),
        });
        let here = self.frame(at);
        others.filter(|&other| other != at).min_by_key(|&other| {
            (self.frame(other).y - here.y).abs() + (self.frame(other).x - here.x).abs()
        })
    }

    /// The next tile of the same layer: below for a `way` of 1, above for -1.
    pub fn next_in_layer(&self, at: usize, way: i32) -> Option<usize> {
        let (layers, y) = (&self.layout.layers, self.frame(at).y);
        let peers = (0..layers.len()).filter(|&other| layers.get(other) == layers.get(at));
        let ahead = peers.map(|other| ((self.frame(other).y - y) * way, other));
        ahead.filter(|(distance, _)| *distance > 0).min().map(|(_, other)| other)
    }

    /// What the lit path covers, or else everything.
    pub fn extent(&self) -> Frame {
        let lit = self.loaded.trace.iter().flat_map(|trace| trace.columns.keys());
        let around = lit.map(|&at| self.frame(at)).reduce(|a, b| {
            let (x, y) = (a.x.min(b.x), a.y.min(b.y));
            let width = (a.x + a.width).max(b.x + b.width) - x;
            Frame { x, y, width, height: (a.y + a.height).max(b.y + b.height) - y }
        });
        around.map_or(self.layout.bounds, |Frame { x, y, width, height }| Frame {
            x: x - 40,
            y: y - 40,
            width: width + 80,
            height: height + 80,
        })
    }
}
