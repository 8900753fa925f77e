//! The diagram as a file that needs nothing else. Its looks are written out as attributes, which
//! drawing programs read more reliably than style sheets.

use std::time::Duration;

use leptos::prelude::{document, set_timeout, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, Element, HtmlElement, Url};

use super::stage::Stage;
use super::svg::NAMESPACE;

const GEOMETRY: [&str; 7] = ["transform", "d", "x", "y", "width", "height", "rx"];
const LOOKS: [&str; 11] = [
    "fill",
    "stroke",
    "stroke-width",
    "stroke-dasharray",
    "stroke-linecap",
    "stroke-linejoin",
    "font-family",
    "font-size",
    "font-weight",
    "text-anchor",
    "opacity",
];
/// What only serves the pointer.
const LEFT_OUT: &str = ".reach, .toggle, .row:not(.lit) > rect";

fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn computed(element: &Element, names: &[&str]) -> Vec<String> {
    let style = window().get_computed_style(element).ok().flatten();
    let value = |name: &&str| style.as_ref()?.get_property_value(name).ok();
    names.iter().map(|name| value(name).unwrap_or_default()).collect()
}

fn write_children(parent: &Element, inherited: &[String], out: &mut String) {
    let children =
        std::iter::successors(parent.first_element_child(), Element::next_element_sibling);
    for child in children.filter(|child| child.matches(LEFT_OUT) != Ok(true)) {
        let (tag, looks) = (child.tag_name(), computed(&child, &LOOKS));
        *out += &format!("<{tag}");
        for name in GEOMETRY {
            out.extend(child.get_attribute(name).map(|value| format!(" {name}=\"{value}\"")));
        }
        for (position, (name, value)) in LOOKS.iter().zip(&looks).enumerate() {
            if inherited.get(position) != Some(value) {
                *out += &format!(" {name}=\"{}\"", escaped(value));
            }
        }
        out.push('>');
        match child.child_element_count() {
            0 => *out += &escaped(&child.text_content().unwrap_or_default()),
            _ => write_children(&child, &looks, out),
        }
        *out += &format!("</{tag}>");
    }
}

pub fn save(stage: &Stage) -> Option<()> {
    let (svg, loaded) = (stage.svg.0.as_ref()?, &stage.diagram.loaded);
    let name = &loaded.graph.entry(loaded.root)?.name;
    let (width, height) = (stage.diagram.layout.bounds.width, stage.diagram.layout.bounds.height);
    let ground = computed(&svg.parent_element()?, &["background-color"]).concat();
    let mut file = format!(
        "<svg xmlns=\"{NAMESPACE}\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\"><title>Lineage of {}</title>\
         <rect width=\"{width}\" height=\"{height}\" fill=\"{ground}\"/>",
        escaped(name)
    );
    write_children(svg, &[], &mut file);
    file += "</svg>\n";

    let blob = Blob::new_with_str_sequence(&js_sys::Array::of1(&JsValue::from(file))).ok()?;
    let url = Url::create_object_url_with_blob(&blob).ok()?;
    let link: HtmlElement = document().create_element("a").ok()?.dyn_into().ok()?;
    link.set_attribute("href", &url).ok()?;
    link.set_attribute("download", &format!("{name}-lineage.svg")).ok()?;
    link.click();
    set_timeout(move || _ = Url::revoke_object_url(&url), Duration::from_secs(60));
    Some(())
}
