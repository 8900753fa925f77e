//! Lays a directed graph out from left to right, in layers. It knows nothing of the browser.

mod heights;
mod layers;
mod order;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

const MARGIN: i32 = 40;
const LEAST_GAP: i32 = 76;
const MOST_GAP: i32 = 220;

#[derive(Debug, Clone, Copy, Default)]
pub struct Size {
    pub width: i32,
    pub height: i32,
    /// How far below its top its edges meet it.
    pub port: i32,
    /// Whether it widens to the widest of its layer.
    pub stretches: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Frame {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// A level stretch across one layer.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Lane {
    pub left: i32,
    pub right: i32,
    pub y: i32,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Route {
    /// One for each layer from its left end to its right end. None for an edge to itself.
    pub lanes: Vec<Lane>,
    /// It closes a cycle, and so runs from right to left.
    pub is_backward: bool,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub frames: Vec<Frame>,
    pub layers: Vec<usize>,
    pub routes: Vec<Route>,
    pub bounds: Frame,
}

/// A node, or the room that long edges take in a layer that they cross.
#[derive(Default)]
struct Cell {
    layer: usize,
    size: Size,
    before: Vec<usize>,
    after: Vec<usize>,
}

fn at<T: Copy + Default>(values: &[T], position: usize) -> T {
    values.get(position).copied().unwrap_or_default()
}

fn put<T>(values: &mut [T], position: usize, value: T) {
    if let Some(place) = values.get_mut(position) {
        *place = value;
    }
}

/// `edges` name positions in `sizes`.
pub fn lay_out(sizes: &[Size], edges: &[(usize, usize)]) -> Layout {
    let layers = layers::assign(sizes.len(), edges);
    let cell = |(&size, &layer)| Cell { layer, size, ..Cell::default() };
    let mut cells: Vec<Cell> = sizes.iter().zip(&layers).map(cell).collect();
    let chains = chain(&mut cells, &layers, edges);
    let stacks = order::untangle(&cells);
    let ports = heights::settle(&cells, &stacks);
    let lanes = lanes(&cells, &stacks, &ports);

    let frame = |(size, lane): (&Size, &Lane)| {
        let room = lane.right - lane.left;
        let width = if size.stretches { room } else { size.width };
        let (x, y) = (lane.left + (room - width) / 2, lane.y - size.port);
        Frame { x, y, width, height: size.height }
    };
    let route = |(chain, &(from, to)): (&Vec<usize>, &(usize, usize))| Route {
        lanes: chain.iter().map(|&cell| at(&lanes, cell)).collect(),
        is_backward: at(&layers, from) > at(&layers, to),
    };
    let mut bounds = Frame::default();
    for (cell, lane) in cells.iter().zip(&lanes) {
        bounds.width = bounds.width.max(lane.right + MARGIN);
        bounds.height = bounds.height.max(lane.y - cell.size.port + cell.size.height + MARGIN);
    }
    let frames = sizes.iter().zip(&lanes).map(frame).collect();
    let routes = chains.iter().zip(edges).map(route).collect();
    Layout { frames, layers, routes, bounds }
}

/// The cells of each edge, from left to right. Long edges from one node run together until each
/// reaches its end, which spares both cells and crossings.
fn chain(cells: &mut Vec<Cell>, layers: &[usize], edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut trunks = BTreeMap::new();
    let chain_of = |&(from, to): &(usize, usize)| {
        if from == to {
            return Vec::new();
        }
        let is_backward = at(layers, from) > at(layers, to);
        let (left, right) = if is_backward { (to, from) } else { (from, to) };
        let mut chain = vec![left];
        for layer in at(layers, left) + 1..at(layers, right) {
            chain.push(*trunks.entry((left, layer, is_backward)).or_insert_with(|| {
                cells.push(Cell { layer, ..Cell::default() });
                cells.len() - 1
            }));
        }
        chain.push(right);
        for (&left, &right) in chain.iter().zip(chain.iter().skip(1)) {
            if let Ok([earlier, later]) = cells.get_disjoint_mut([left, right])
                && !later.before.contains(&left)
            {
                earlier.after.push(right);
                later.before.push(left);
            }
        }
        chain
    };
    edges.iter().map(chain_of).collect()
}

/// Each cell's lane. Layers stand further apart where edges climb far, to keep those apart.
fn lanes(cells: &[Cell], stacks: &[Vec<usize>], ports: &[i32]) -> Vec<Lane> {
    let (mut lanes, mut left) = (vec![Lane::default(); cells.len()], MARGIN);
    for stack in stacks {
        let members = || stack.iter().filter_map(|&id| Some((id, cells.get(id)?)));
        let right = left + members().map(|(_, cell)| cell.size.width).max().unwrap_or(0);
        let mut climb = 0;
        for (id, cell) in members() {
            let y = at(ports, id);
            put(&mut lanes, id, Lane { left, right, y: y + MARGIN });
            climb =
                cell.after.iter().map(|&next| (at(ports, next) - y).abs()).fold(climb, i32::max);
        }
        left = right + (climb / 4).clamp(LEAST_GAP, MOST_GAP);
    }
    lanes
}
