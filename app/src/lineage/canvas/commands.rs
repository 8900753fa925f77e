//! What clicks and keys do. Each gives the address that it leads to, if it changes the view.

use cairn_shared::lineage::Direction;
use web_sys::Element;

use super::diagram::Subject;
use super::stage::Stage;
use crate::address::Address;
use crate::lineage::scope::{self, Selection};

pub const ZOOM_STEP: f64 = 1.3;

fn nearest(target: &Element, attribute: &str) -> Option<String> {
    target.closest(&format!("[{attribute}]")).ok()??.get_attribute(attribute)
}

pub fn node_of(target: &Element) -> Option<usize> {
    nearest(target, "data-node")?.parse().ok()
}

pub fn click(stage: &mut Stage, target: &Element, here: &Address) -> Option<Address> {
    if let Some(node) = node_of(target) {
        stage.make_current(node);
        return act(stage, &nearest(target, "data-act").unwrap_or_default(), here);
    }
    let Some(edge) = nearest(target, "data-edge") else { return Some(scope::unselected(here)) };
    let &(from, to) = stage.diagram.edges.get(edge.parse::<usize>().ok()?)?;
    let id = |at| Some(stage.diagram.loaded.graph.entry(at)?.id.clone());
    Some(Selection::Edge(id(from)?, id(to)?).address(here))
}

/// `action` is a `data-act` of the current node; the node itself has none.
fn act(stage: &mut Stage, action: &str, here: &Address) -> Option<Address> {
    let loaded = stage.diagram.loaded.clone();
    let (graph, scope) = (&loaded.graph, &loaded.scope);
    let expanded = |at, side| {
        Some(scope.expanded(here, &graph.entry(at)?.id, side, graph.neighbours(at, side).len()))
    };
    let tile = stage.diagram.tiles.get(stage.current)?;
    if let Subject::Fold { of, side, .. } = tile.subject {
        stage.make_current(of);
        return expanded(of, side);
    }
    let node = graph.nodes.get(stage.current)?;
    let id = &node.entry.id;
    if let Ok(side) = action.parse::<Direction>() {
        return match scope.is_expanded(id, side) {
            true => Some(scope::collapsed(here, id, side)),
            false => expanded(stage.current, side).filter(|_| node.lacking(side) > 0),
        };
    }
    match action.parse().ok().and_then(|row: usize| tile.columns.get(row)) {
        Some(column) if scope.column == Some((id.clone(), column.clone())) => {
            Some(scope::unlit(here))
        }
        Some(column) => Some(scope.lit(here, id, column)),
        None if action == "columns" => (!node.is_job()).then(|| scope::columns_toggled(here, id)),
        None => Some(Selection::Node(id.clone()).address(here)),
    }
}

pub enum Outcome {
    NotOurs,
    Done,
    Go(Address),
}

pub fn press(stage: &mut Stage, key: &str, shifted: bool, here: &Address) -> Outcome {
    let (diagram, at) = (&stage.diagram, stage.current);
    let next = match key {
        "ArrowLeft" if !shifted => diagram.beside(at, Direction::Up),
        "ArrowRight" if !shifted => diagram.beside(at, Direction::Down),
        "ArrowUp" => diagram.next_in_layer(at, -1),
        "ArrowDown" => diagram.next_in_layer(at, 1),
        "Home" => Some(diagram.loaded.root),
        _ => return command(stage, key, here),
    };
    if let Some(next) = next {
        stage.make_current(next);
        stage.focus();
    }
    stage.reveal(stage.current);
    Outcome::Done
}

fn command(stage: &mut Stage, key: &str, here: &Address) -> Outcome {
    let mut go = |action| act(stage, action, here).map_or(Outcome::Done, Outcome::Go);
    match key {
        "ArrowLeft" => return go("up"),
        "ArrowRight" => return go("down"),
        "c" | "C" => return go("columns"),
        "Enter" | " " => return go(""),
        "+" | "=" => stage.zoom(ZOOM_STEP),
        "-" => stage.zoom(1.0 / ZOOM_STEP),
        "0" => stage.fit(),
        _ => return Outcome::NotOurs,
    }
    Outcome::Done
}
