//! SVG elements, made directly: a view for each of 5,000 would cost more than drawing them.

use leptos::prelude::document;
use web_sys::Element;

pub const NAMESPACE: &str = "http://www.w3.org/2000/svg";

/// Holds nothing if the browser refused the element, and then does nothing.
#[derive(Clone)]
pub struct Shape(pub Option<Element>);

impl Shape {
    pub fn new(tag: &str) -> Self {
        Self(document().create_element_ns(Some(NAMESPACE), tag).ok())
    }

    pub fn add(&self, tag: &str, class: &str) -> Self {
        let child = Self::new(tag);
        if let (Some(parent), Some(child)) = (&self.0, &child.0) {
            let _ = parent.append_child(child);
        }
        if class.is_empty() { child } else { child.set("class", class) }
    }

    pub fn set(self, name: &str, value: &str) -> Self {
        self.0.as_ref().map(|element| element.set_attribute(name, value));
        self
    }

    pub fn number(self, name: &str, value: i32) -> Self {
        self.set(name, &value.to_string())
    }

    pub fn at(self, x: i32, y: i32) -> Self {
        self.set("transform", &format!("translate({x} {y})"))
    }

    fn says(self, text: &str) -> Self {
        self.0.as_ref().inspect(|element| element.set_text_content(Some(text)));
        self
    }

    pub fn rect(&self, class: &str, width: i32, height: i32, radius: i32) -> Self {
        self.add("rect", class).number("width", width).number("height", height).number("rx", radius)
    }

    pub fn path(&self, class: &str, outline: &str) -> Self {
        self.add("path", class).set("d", outline)
    }

    pub fn text(&self, class: &str, x: i32, y: i32, text: &str) -> Self {
        self.add("text", class).number("x", x).number("y", y).says(text)
    }

    pub fn tooltip(&self, text: &str) {
        self.add("title", "").says(text);
    }

    pub fn mark(&self, class: &str, is_on: bool) {
        self.0.as_ref().map(|element| element.class_list().toggle_with_force(class, is_on));
    }
}
