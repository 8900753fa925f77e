//! The diagram in the document. Only a new graph draws it anew; all else moves it or marks it.

use std::sync::Arc;

use cairn_shared::lineage::Direction;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, SvgElement};

use super::camera::{Camera, Point};
use super::diagram::Diagram;
use super::svg::Shape;
use super::{tiles, wires};
use crate::lineage::load::Loaded;
use crate::lineage::scope::Selection;

pub struct Stage {
    pub diagram: Diagram,
    pub svg: Shape,
    /// The node that the keys act on.
    pub current: usize,
    window: Element,
    camera: Camera,
    nodes: Vec<Shape>,
    edges: Vec<Shape>,
    marked: Vec<(Shape, &'static str)>,
}

impl Stage {
    /// Takes the place of `last`, whose current node stays where it is and keeps the focus.
    pub fn draw(window: Element, loaded: Arc<Loaded>, last: Option<Self>) -> Self {
        let had_focus = window.matches(":focus-within").unwrap_or(false);
        let diagram = Diagram::of(loaded.clone());
        let bounds = diagram.layout.bounds;
        let svg = Shape::new("svg").set("class", "diagram");
        let svg = svg.set("viewBox", &format!("0 0 {} {}", bounds.width, bounds.height));
        let wiring = svg.add("g", "").set("aria-hidden", "true");
        let edges = wires::draw(&wiring.add("g", ""), &wiring.add("g", ""), &diagram);
        let tile = |(at, tile)| tiles::draw(&svg, &diagram, at, tile);
        let nodes = diagram.tiles.iter().enumerate().map(tile).collect();

        let (scope, camera) = (&loaded.scope, Camera::default());
        let lit = scope.column.as_ref().and_then(|(id, _)| loaded.graph.position(id));
        let current = lit.unwrap_or(loaded.root);
        let mut stage =
            Self { diagram, svg, current, window, camera, nodes, edges, marked: Vec::new() };
        let camera = last.and_then(|last| stage.take_over(&last));
        let camera = camera.unwrap_or_else(|| stage.opening());
        stage.scale(camera.zoom);
        stage.aim(|_| camera);
        if let Some(svg) = &stage.svg.0 {
            stage.window.replace_children_with_node_1(svg);
        }
        stage.make_current(stage.current);
        if had_focus {
            stage.focus();
        }
        stage
    }

    /// The camera that continues the last picture, unless this is one of something else.
    fn take_over(&mut self, last: &Self) -> Option<Camera> {
        let (was, is) = (&last.diagram.loaded, &self.diagram.loaded);
        let is_same = (was.scope.direction, was.scope.depth)
            == (is.scope.direction, is.scope.depth)
            && (is.scope.column.is_none() || is.scope.column == was.scope.column);
        let id = &was.graph.entry(last.current).filter(|_| is_same)?.id;
        self.current = is.graph.position(id)?;
        let frame = self.diagram.frame(self.current);
        let mut camera = last.camera.following(last.diagram.frame(last.current), frame);
        // What an expansion has brought comes into sight, as far as its node stays there too.
        let sides = [Direction::Up, Direction::Down].map(|s| is.graph.neighbours(self.current, s));
        for &node in sides.into_iter().flatten() {
            if is.graph.entry(node).is_some_and(|entry| was.graph.position(&entry.id).is_none()) {
                camera = camera.showing(self.diagram.frame(node), self.size());
            }
        }
        Some(camera.showing(frame, self.size()))
    }

    fn size(&self) -> Point {
        (f64::from(self.window.client_width()), f64::from(self.window.client_height()))
    }

    /// A point of the page, as a point of the window.
    pub fn within(&self, (x, y): Point) -> Point {
        let corner = self.window.get_bounding_client_rect();
        (x - corner.left(), y - corner.top())
    }

    /// Zooming resizes the picture, which keeps text sharp; a pan then only slides what is painted.
    fn scale(&mut self, zoom: f64) {
        let bounds = self.diagram.layout.bounds;
        let scaled = |length: i32| (f64::from(length) * zoom).round() as i32;
        let svg = self.svg.clone().number("width", scaled(bounds.width));
        svg.number("height", scaled(bounds.height));
        self.camera.zoom = zoom;
    }

    pub fn aim(&mut self, change: impl FnOnce(Camera) -> Camera) {
        let camera = change(self.camera);
        if camera.zoom != self.camera.zoom {
            self.scale(camera.zoom);
        }
        self.camera = camera;
        if let Some(svg) = self.svg.0.as_ref().and_then(|svg| svg.dyn_ref::<SvgElement>()) {
            let (x, y) = (camera.x.round() as i32, camera.y.round() as i32);
            let _ = svg.style().set_property("transform", &format!("translate({x}px, {y}px)"));
        }
    }

    pub fn zoom(&mut self, factor: f64) {
        let (width, height) = self.size();
        self.aim(|camera| camera.zoomed(factor, (width / 2.0, height / 2.0)));
    }

    fn opening(&self) -> Camera {
        Camera::opening(self.diagram.extent(), self.diagram.frame(self.current), self.size())
    }

    /// Frames the diagram as when it was first shown.
    pub fn open(&mut self) {
        let camera = self.opening();
        self.aim(|_| camera);
    }

    pub fn fit(&mut self) {
        let camera = Camera::fitting(self.diagram.layout.bounds, self.size());
        self.aim(|_| camera);
    }

    pub fn reveal(&mut self, at: usize) {
        let (frame, size) = (self.diagram.frame(at), self.size());
        self.aim(|camera| camera.showing(frame, size));
    }

    pub fn make_current(&mut self, at: usize) {
        for (node, order) in [(self.current, "-1"), (at, "0")] {
            self.nodes.get(node).map(|node| node.clone().set("tabindex", order));
        }
        self.current = at;
    }

    pub fn focus(&self) {
        let node = self.nodes.get(self.current).and_then(|node| node.0.as_ref());
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        node.and_then(|node| node.dyn_ref::<SvgElement>()?.focus_with_options(&options).ok());
    }

    fn mark(&mut self, class: &'static str, shapes: Vec<Shape>) {
        for (shape, _) in self.marked.extract_if(.., |(_, known)| *known == class) {
            shape.mark(class, false);
        }
        for shape in shapes {
            shape.mark(class, true);
            self.marked.push((shape, class));
        }
    }

    fn edges_where(&self, is_wanted: &dyn Fn(usize, usize) -> bool) -> Vec<Shape> {
        let edges = self.diagram.edges.iter().zip(&self.edges);
        edges.filter(|((from, to), _)| is_wanted(*from, *to)).map(|(_, e)| e.clone()).collect()
    }

    /// Brings out the edges of a node.
    pub fn point_at(&mut self, node: Option<usize>) {
        self.mark("near", self.edges_where(&|from, to| node == Some(from) || node == Some(to)));
    }

    pub fn select(&mut self, selection: Option<&Selection>) {
        let loaded = self.diagram.loaded.clone();
        let position = |id| loaded.graph.position(id);
        let (shapes, node) = match selection {
            Some(Selection::Node(id)) => {
                let shape = position(id).and_then(|at| self.nodes.get(at));
                (shape.into_iter().cloned().collect(), position(id))
            }
            Some(Selection::Edge(from, to)) => {
                let Some((from, to)) = position(from).zip(position(to)) else {
                    return self.select(None);
                };
                let jobs = loaded.graph.jobs_between(from, to);
                let is_part =
                    |a, b| (a == from || jobs.contains(&a)) && (b == to || jobs.contains(&b));
                (self.edges_where(&is_part), Some(to))
            }
            None => (Vec::new(), None),
        };
        self.mark("selected", shapes);
        if let Some(node) = node {
            self.reveal(node);
        }
    }
}
