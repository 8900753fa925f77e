//! Draws edges, and the strands of a lit column along them.

use super::diagram::Diagram;
use super::svg::Shape;
use crate::lineage::layout::{Frame, Route};

/// An edge that runs backward meets its nodes this far below those that run forward.
const BACKWARD_DROP: i32 = 9;

/// A line and its arrowhead. `ends` are the heights at which it leaves and arrives, if not the usual.
fn outline(from: Frame, to: Frame, route: &Route, ends: [Option<i32>; 2]) -> (String, String) {
    let Some(last) = route.lanes.len().checked_sub(1) else {
        let (x, y) = (from.x + from.width / 2, from.y);
        return (format!("M{} {y}c0-17-32-17-32-1", x + 16), format!("M{} {y}l-3-7 8 2Z", x - 16));
    };
    let [leaves, arrives] = ends;
    let (left, right, ends, drop) = match route.is_backward {
        true => (to, from, [arrives, leaves], BACKWARD_DROP),
        false => (from, to, ends, 0),
    };
    let [left_end, right_end] = ends;
    let (start, mut line) = (left.x + left.width, String::new());
    let (mut x, mut y, mut first_y) = (0, 0, 0);
    for (position, lane) in route.lanes.iter().enumerate() {
        let level = match position {
            0 => left_end.unwrap_or(lane.y + drop),
            _ if position == last => right_end.unwrap_or(lane.y + drop),
            _ => lane.y,
        };
        if position == 0 {
            first_y = level;
            line += &format!("M{start} {level}");
        } else {
            // The curve ends early, so that the arrowhead sits on a level piece.
            let (middle, end) = ((x + lane.left) / 2, lane.left - 8);
            line += &format!("C{middle} {y} {middle} {level} {end} {level}");
        }
        (x, y) = (if position == last { right.x - 1 } else { lane.right + drop }, level);
        line += &format!("H{x}");
    }
    match route.is_backward {
        true => (line, format!("M{start} {first_y}l7-3.5v7Z")),
        false => (line, format!("M{} {y}l-7-3.5v7Z", right.x)),
    }
}

/// One shape for each edge. Lit ones are drawn into `above`, over the others.
pub fn draw(below: &Shape, above: &Shape, diagram: &Diagram) -> Vec<Shape> {
    let trace = diagram.loaded.trace.as_ref();
    let edge = |(at, (&(from, to), route)): (usize, (&(usize, usize), &Route))| {
        let strands = trace.and_then(|trace| trace.strands.get(&(from, to)));
        let group = match (strands, trace) {
            (Some(_), _) => above.add("g", "edge lit"),
            (None, Some(_)) => below.add("g", "edge dimmed"),
            (None, None) => below.add("g", "edge"),
        };
        let wire = |class: &str, ends| {
            let (line, head) = outline(diagram.frame(from), diagram.frame(to), route, ends);
            group.path("reach", &line);
            group.path(&format!("line {class}"), &line);
            group.path(&format!("head {class}"), &head);
        };
        if strands.is_none() {
            wire(if route.is_backward { "backward" } else { "" }, [None, None]);
        }
        for strand in strands.into_iter().flatten() {
            let row = |node, column: &Option<String>| diagram.row_y(node, column.as_ref()?);
            let class = if strand.is_unresolved { "unresolved" } else { "" };
            wire(class, [row(from, &strand.from), row(to, &strand.to)]);
        }
        group.number("data-edge", at as i32)
    };
    diagram.edges.iter().zip(&diagram.layout.routes).enumerate().map(edge).collect()
}
