//! The order within each layer, chosen for few crossings.

use super::{Cell, at, put};

const SWEEPS: usize = 12;

/// The cells of each layer, from top to bottom. Each sweep sorts every layer by where its
/// neighbours in the last one stand, and the best result is kept.
pub fn untangle(cells: &[Cell]) -> Vec<Vec<usize>> {
    let depth = cells.iter().map(|cell| cell.layer + 1).max().unwrap_or(0);
    let (mut stacks, mut places) = (vec![Vec::new(); depth], vec![0; cells.len()]);
    for (id, cell) in cells.iter().enumerate() {
        if let Some(stack) = stacks.get_mut(cell.layer) {
            put(&mut places, id, stack.len());
            stack.push(id);
        }
    }
    let mut best = (usize::MAX, Vec::new());
    for sweep in 0..SWEEPS {
        let rightward = sweep % 2 == 0;
        for step in 0..depth {
            let layer = if rightward { step } else { depth - 1 - step };
            if let Some(stack) = stacks.get_mut(layer) {
                sort(stack, cells, &mut places, rightward);
            }
        }
        let crossings = stacks.iter().map(|stack| crossings(stack, cells, &places)).sum();
        if crossings < best.0 {
            best = (crossings, stacks.clone());
        }
        if crossings == 0 {
            break;
        }
    }
    best.1
}

/// Cells with no neighbour on that side keep their places.
fn sort(stack: &mut [usize], cells: &[Cell], places: &mut [usize], rightward: bool) {
    let pull = |(place, &id): (usize, &usize)| {
        let cell = cells.get(id)?;
        let side = if rightward { &cell.before } else { &cell.after };
        let sum: usize = side.iter().map(|&other| at(places, other)).sum();
        Some(((sum * 64).checked_div(side.len())?, place, id))
    };
    let mut pulled: Vec<_> = stack.iter().enumerate().filter_map(pull).collect();
    let free: Vec<usize> = pulled.iter().map(|&(_, place, _)| place).collect();
    pulled.sort_unstable();
    for (place, (.., id)) in free.into_iter().zip(pulled) {
        put(stack, place, id);
        put(places, id, place);
    }
}

/// Among the edges that leave this layer.
fn crossings(stack: &[usize], cells: &[Cell], places: &[usize]) -> usize {
    let (mut ends_above, mut crossings) = (Vec::new(), 0);
    for cell in stack.iter().filter_map(|&id| cells.get(id)) {
        let ends = || cell.after.iter().map(|&next| at(places, next));
        for end in ends() {
            crossings += ends_above.len() - ends_above.partition_point(|&other| other <= end);
        }
        for end in ends() {
            ends_above.insert(ends_above.partition_point(|&other| other <= end), end);
        }
    }
    crossings
}
