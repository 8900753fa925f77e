//! How high each cell stands: as near to its neighbours as the order of its layer allows.

use super::{Cell, at, put};

const BALANCING_ROUNDS: usize = 8;
const LEVELLING_ROUNDS: usize = 4;
const NODE_GAP: i32 = 16;
const LANE_GAP: i32 = 10;
/// A long edge holds its level this much more firmly than a node does.
const LANE_WEIGHT: f32 = 3.0;

/// Cells that press on each other, and so move as one.
struct Run {
    count: usize,
    weight: f32,
    level: f32,
}

/// The height of each cell's port. The top of the highest cell is at 0.
pub fn settle(cells: &[Cell], stacks: &[Vec<usize>]) -> Vec<i32> {
    let mut ports = vec![0.0; cells.len()];
    for round in 0..BALANCING_ROUNDS + LEVELLING_ROUNDS {
        let aim = if round < BALANCING_ROUNDS { mean } else { median };
        for stack in stacks.iter().chain(stacks.iter().rev()) {
            settle_layer(stack, cells, &mut ports, aim);
        }
    }
    let ports = ports.iter().map(|port| port.round() as i32);
    let top = ports.clone().zip(cells).map(|(port, cell)| port - cell.size.port).min();
    ports.map(|port| port - top.unwrap_or(0)).collect()
}

/// Where a cell at some height wants to be, among neighbours at these heights.
type Aim = fn(f32, &mut [f32]) -> f32;

fn mean(own: f32, others: &mut [f32]) -> f32 {
    if others.is_empty() { own } else { others.iter().sum::<f32>() / others.len() as f32 }
}

/// Level with a neighbour, so that one edge at least is straight.
fn median(own: f32, others: &mut [f32]) -> f32 {
    let Some(last) = others.len().checked_sub(1) else { return own };
    others.sort_unstable_by(f32::total_cmp);
    let (upper, lower) = (at(others, last / 2), at(others, others.len() / 2));
    if own - upper < lower - own { upper } else { lower }
}

/// The least-squares fit that keeps order and gaps, by pooling adjacent violators.
fn settle_layer(stack: &[usize], cells: &[Cell], ports: &mut [f32], aim: Aim) {
    let (mut offsets, mut runs) = (Vec::new(), Vec::<Run>::new());
    let (mut bottom, mut last_gap, mut others) = (0, 0, Vec::new());
    for (id, cell) in stack.iter().filter_map(|&id| Some((id, cells.get(id)?))) {
        let is_lane = cell.size.height == 0;
        let gap = if is_lane { LANE_GAP } else { NODE_GAP };
        let top = bottom + gap.max(last_gap);
        (bottom, last_gap) = (top + cell.size.height, gap);
        let offset = (top + cell.size.port) as f32;
        offsets.push(offset);

        let neighbours = cell.before.iter().chain(&cell.after);
        others.clear();
        others.extend(neighbours.map(|&other| at(ports, other)));
        let (level, count) = (aim(at(ports, id), &mut others) - offset, others.len().max(1) as f32);
        let mut run = Run { count: 1, weight: if is_lane { LANE_WEIGHT } else { count }, level };
        while let Some(above) = runs.pop_if(|above| above.level > run.level) {
            let weight = above.weight + run.weight;
            let level = (above.level * above.weight + run.level * run.weight) / weight;
            run = Run { count: above.count + run.count, weight, level };
        }
        runs.push(run);
    }
    let levels = runs.iter().flat_map(|run| std::iter::repeat_n(run.level, run.count));
    for ((&id, offset), level) in stack.iter().zip(offsets).zip(levels) {
        put(ports, id, level + offset);
    }
}
