//! Which layer each node stands in.

use super::{at, put};

const TIGHTENING_ROUNDS: usize = 4;

/// Every edge joins two different layers, and only those that close a cycle lead to an earlier one.
pub fn assign(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let order = flow_order(count, edges);
    let mut turn = vec![0; count];
    for (position, &node) in order.iter().enumerate() {
        put(&mut turn, node, position);
    }
    let forward = || {
        let between = edges.iter().filter(|(from, to)| from != to);
        between.map(|&(a, b)| if at(&turn, a) < at(&turn, b) { (a, b) } else { (b, a) })
    };
    let after = neighbours(count, forward());
    let before = neighbours(count, forward().map(|(from, to)| (to, from)));

    let mut layers = vec![0_usize; count];
    // How many of its feeders cannot come along with a node, as a tree that feeds only it can.
    let mut ties = vec![0; count];
    for &node in &order {
        let is_tied = |&&feeder: &&usize| at(&ties, feeder) > 0 || of(&after, feeder).len() > 1;
        let tied = of(&before, node).iter().filter(is_tied).count();
        put(&mut ties, node, tied);
        let earliest = of(&before, node).iter().map(|&feeder| at(&layers, feeder) + 1).max();
        put(&mut layers, node, earliest.unwrap_or(0));
    }
    // A node with no fewer edges out than ties moves up to what it feeds, which shortens them.
    for &node in (0..TIGHTENING_ROUNDS).flat_map(|_| order.iter().rev()) {
        let nearest = of(&after, node).iter().map(|&fed| at(&layers, fed)).min();
        if let Some(nearest) = nearest
            && of(&after, node).len() >= at(&ties, node)
        {
            put(&mut layers, node, nearest.saturating_sub(1));
        }
    }
    layers
}

fn neighbours(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut lists = vec![Vec::new(); count];
    for (from, to) in edges {
        if let Some(list) = lists.get_mut(from) {
            list.push(to);
        }
    }
    lists
}

fn of(lists: &[Vec<usize>], node: usize) -> &[usize] {
    lists.get(node).map_or(&[], Vec::as_slice)
}

/// A topological order but for cycles. The search starts at the sources, so that a cycle is cut
/// where it returns to the node that data enters it by.
fn flow_order(count: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    let after = neighbours(count, edges.iter().copied());
    let mut is_fed = vec![false; count];
    for &(_, to) in edges.iter().filter(|(from, to)| from != to) {
        put(&mut is_fed, to, true);
    }
    let (mut seen, mut finished) = (vec![false; count], Vec::new());
    for start in (0..count).filter(|&node| !at(&is_fed, node)).chain(0..count) {
        if at(&seen, start) {
            continue;
        }
        put(&mut seen, start, true);
        let mut path = vec![(start, of(&after, start).iter())];
        while let Some((node, rest)) = path.last_mut() {
            if let Some(&next) = rest.find(|&&next| !at(&seen, next)) {
                put(&mut seen, next, true);
                path.push((next, of(&after, next).iter()));
            } else {
                finished.push(*node);
                path.pop();
            }
        }
    }
    finished.reverse();
    finished
}
