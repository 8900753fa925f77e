//! Draws nodes. What can be clicked in one says so in `data-act`.

use cairn_shared::lineage::Direction;

use super::diagram::{
    Diagram, HEAD, NAME_INSET, ROW, SMALL, Subject, Tile, about, code_width, fold_label,
    note_width, shortened,
};
use super::svg::Shape;
use crate::format;
use crate::lineage::graph::Node;
use crate::lineage::layout::Frame;
use crate::lineage::side_name;
use crate::ui::Glyph;

pub fn draw(layer: &Shape, diagram: &Diagram, at: usize, tile: &Tile) -> Shape {
    let (loaded, frame) = (&diagram.loaded, diagram.frame(at));
    let group = layer.add("g", "node").at(frame.x, frame.y).number("data-node", at as i32);
    let role = if matches!(tile.subject, Subject::Entry) { "group" } else { "button" };
    let group = group.set("role", role).set("tabindex", "-1");
    if loaded.trace.as_ref().is_some_and(|trace| !trace.columns.contains_key(&at)) {
        group.mark("dimmed", true);
    }
    let label = match (tile.subject, loaded.graph.nodes.get(at)) {
        (Subject::Fold { of, side, count }, _) => {
            group.mark("fold", true);
            group.rect("box", frame.width, SMALL, 8);
            group.text("label", frame.width / 2, 19, &fold_label(count));
            let name = loaded.graph.entry(of).map_or("", |entry| &entry.name);
            format!("{} {} of {name}", fold_label(count), side_name(side))
        }
        (Subject::Entry, Some(node)) => {
            if at == loaded.root {
                group.mark("root", true);
            }
            entry(&group, diagram, node, frame);
            rows(&group, diagram, at, tile);
            let mut label = format!("{}, {}", node.entry.name, about(&node.entry));
            label += &format!(", {}", node.entry.classification);
            for side in [Direction::Up, Direction::Down] {
                handle(&group, diagram, node, side, frame);
                if node.lacking(side) > 0 {
                    label += &format!(", {} more {}", node.lacking(side), side_name(side));
                }
            }
            label
        }
        (Subject::Entry, None) => String::new(),
    };
    group.set("aria-label", &label)
}

fn entry(group: &Shape, diagram: &Diagram, node: &Node, Frame { width, height, .. }: Frame) {
    let entry = &node.entry;
    let glyph = Glyph::of_kind(&entry.kind).outline();
    group.tooltip(&format!("{}\n{}", entry.name, format::place(&entry.id)));
    if node.is_job() {
        group.mark("job", true);
        group.rect("box", width, height, height / 2);
        group.path("glyph", glyph).at(13, 7);
        group.text("name", 33, 19, &shortened(&entry.name, width - 50, code_width));
        return;
    }
    let level = entry.classification.as_str();
    group.rect("box", width, height, 8);
    group.path("glyph", glyph).at(15, 9);
    group.text("name", 37, 21, &shortened(&entry.name, width - NAME_INSET, code_width));
    let room = width - note_width(level) - 46;
    group.text("note", 16, 39, &shortened(&about(entry), room, note_width));
    group.text("note rating", width - 16, 39, level).set("data-level", level);

    let is_open = diagram.loaded.scope.opened.contains(&entry.id);
    let toggle = group.add("g", "toggle").at(width - 30, 5).set("data-act", "columns");
    toggle.tooltip(if is_open { "Hide columns" } else { "Show columns" });
    toggle.rect("", 22, 22, 5);
    toggle.path("glyph", if is_open { "m7 13 4-4 4 4" } else { "m7 9 4 4 4-4" });
}

fn rows(group: &Shape, diagram: &Diagram, at: usize, tile: &Tile) {
    let (loaded, Frame { width, height, .. }) = (&diagram.loaded, diagram.frame(at));
    if height <= HEAD {
        return;
    }
    group.path("rule", &format!("M1 {HEAD}H{}", width - 1));
    let lit = loaded.trace.as_ref().and_then(|trace| trace.columns.get(&at));
    let chosen = loaded.scope.column.as_ref();
    let chosen = chosen.filter(|(id, _)| loaded.graph.position(id) == Some(at));
    let row = |position: usize, class: &str, text: &str| {
        let row = group.add("g", class).at(4, HEAD + 4 + position as i32 * ROW);
        row.rect("", width - 8, ROW - 1, 4);
        row.text("", 12, 15, &shortened(text, width - 32, code_width));
        row
    };
    for (position, column) in tile.columns.iter().enumerate() {
        let class = match lit.is_some_and(|lit| lit.contains(column)) {
            true if chosen.is_some_and(|(_, chosen)| chosen == column) => "row lit chosen",
            true => "row lit",
            false => "row",
        };
        row(position, class, column).number("data-act", position as i32).tooltip(column);
    }
    if let Some(footer) = &tile.footer {
        row(tile.columns.len(), "row footer", footer);
    }
}

/// The button on a node's side that takes one more step, or takes it back.
fn handle(group: &Shape, diagram: &Diagram, node: &Node, side: Direction, frame: Frame) {
    let scope = &diagram.loaded.scope;
    let (lacking, name) = (node.lacking(side), side_name(side));
    let (text, tooltip) = if scope.is_expanded(&node.entry.id, side) {
        ("−".to_owned(), format!("Show less {name}"))
    } else if lacking > 0 && node.neighbours(side).len() < scope.fold {
        (format!("+{}", format::number(lacking)), format!("Show more {name}"))
    } else {
        return;
    };
    let width = (note_width(&text) + 12).max(20);
    let x = if side == Direction::Up { 9 - width } else { frame.width - 9 };
    // Where edges meet the node, it stands clear of their arrows.
    let is_met = !node.neighbours(side).is_empty();
    let y = if is_met { -8 } else { frame.height.min(HEAD) / 2 - 9 };
    let handle = group.add("g", "handle").at(x, y).set("data-act", side.as_str());
    handle.tooltip(&tooltip);
    handle.rect("", width, 18, 9);
    handle.text("", width / 2, 13, &text);
}
