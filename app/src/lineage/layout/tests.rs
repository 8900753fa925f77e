use super::*;

const NODE: Size = Size { width: 200, height: 48, port: 24, stretches: true };

fn of(count: usize, edges: &[(usize, usize)]) -> Layout {
    lay_out(&vec![NODE; count], edges)
}

fn backward(layout: &Layout) -> Vec<bool> {
    layout.routes.iter().map(|route| route.is_backward).collect()
}

#[test]
fn a_chain_is_one_level_line() {
    let layout = of(3, &[(2, 0), (0, 1)]);
    assert_eq!(layout.layers, [1, 2, 0]);
    assert!(layout.frames.iter().all(|frame| frame.y == MARGIN));
    assert!(of(0, &[]).frames.is_empty());
}

#[test]
fn a_source_stands_just_before_what_it_feeds() {
    assert_eq!(of(5, &[(0, 1), (1, 2), (2, 3), (4, 3)]).layers, [0, 1, 2, 3, 2]);
    let with_a_tree = of(7, &[(0, 1), (1, 2), (2, 3), (4, 3), (5, 4), (6, 4)]);
    assert_eq!(with_a_tree.layers, [0, 1, 2, 3, 2, 1, 1]);
}

#[test]
fn a_cycle_is_cut_where_it_returns_to_its_way_in() {
    let layout = of(4, &[(3, 1), (1, 2), (2, 0), (0, 1), (2, 2)]);
    assert_eq!(backward(&layout), [false, false, false, true, false]);
    assert!(layout.routes[4].lanes.is_empty());
    assert_eq!(backward(&of(2, &[(0, 1), (1, 0)])), [false, true]);
}

#[test]
fn a_shuffled_tree_has_no_crossings() {
    let edges: Vec<_> = (1..40).map(|node| ((node - 1) / 3 * 7 % 40, node * 7 % 40)).collect();
    let routes = of(40, &edges).routes;
    for (a, b) in routes.iter().flat_map(|a| routes.iter().map(move |b| (&a.lanes, &b.lanes))) {
        assert!(a[0].left != b[0].left || (a[0].y - b[0].y) * (a[1].y - b[1].y) >= 0);
    }
}

#[test]
fn in_a_tangle_no_node_touches_another_node_or_an_edge() {
    let mut seed = 7_u64;
    let mut below = |limit: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((seed >> 33) % limit) as usize
    };
    let size = |_| Size { height: 48 + 22 * below(5) as i32, ..NODE };
    let sizes: Vec<_> = (0..120).map(size).collect();
    let edges: Vec<_> = (0..220).map(|_| (below(120), below(120))).collect();
    let Layout { frames, routes, bounds, .. } = lay_out(&sizes, &edges);
    for (position, frame) in frames.iter().enumerate() {
        let bottom = frame.y + frame.height;
        assert!(frame.y >= 0 && bottom <= bounds.height && frame.x + frame.width <= bounds.width);
        for other in frames[..position].iter().filter(|other| other.x == frame.x) {
            assert!(other.y > bottom || other.y + other.height < frame.y);
        }
        for route in routes.iter().filter(|route| route.lanes.len() > 2) {
            let between = &route.lanes[1..route.lanes.len() - 1];
            let is_clear =
                |lane: &Lane| lane.left != frame.x || lane.y < frame.y || lane.y > bottom;
            assert!(between.iter().all(is_clear));
        }
    }
}
