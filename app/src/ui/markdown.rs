//! Markdown, built element by element. No text is ever parsed as HTML, so markup in it stays text.

use leptos::html;
use leptos::prelude::*;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::parts::live;

/// Deeper nesting is shown flat.
const DEEPEST: usize = 24;

fn events(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

pub fn is_safe_address(address: &str) -> bool {
    let address = address.to_ascii_lowercase();
    ["https://", "http://", "mailto:"].iter().any(|scheme| address.starts_with(scheme))
}

/// The words without their formatting, on one line.
pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    for event in events(text) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                plain += &text;
            }
            Event::End(
                TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link,
            ) => {}
            Event::End(_) | Event::SoftBreak | Event::HardBreak => plain.push(' '),
            _ => {}
        }
    }
    plain.trim_end().to_owned()
}

pub fn markdown(text: &str) -> AnyView {
    let text = text.to_owned();
    live(move || {
        let (node, text) = (NodeRef::<html::Div>::new(), text.clone());
        node.on_load(move |root| _ = fill(root.into(), &text));
        view! { <div class="prose markdown" node_ref=node></div> }.into_any()
    })
}

fn append(parent: &Element, name: &str) -> Result<Element, JsValue> {
    let element = document().create_element(name)?;
    parent.append_child(&element)?;
    Ok(element)
}

fn open(parent: &Element, tag: &Tag) -> Result<Element, JsValue> {
    let name = match tag {
        // An image would tell its host who reads the page, so it is a link.
        Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. } => {
            let scheme = if *link_type == LinkType::Email { "mailto:" } else { "" };
            let address = format!("{scheme}{dest_url}");
            if !is_safe_address(&address) {
                return Ok(parent.clone());
            }
            let link = append(parent, "a")?;
            link.set_attribute("href", &address)?;
            link.set_attribute("target", "_blank")?;
            link.set_attribute("rel", "external noopener noreferrer")?;
            return Ok(link);
        }
        Tag::List(Some(start)) => {
            let list = append(parent, "ol")?;
            list.set_attribute("start", &start.to_string())?;
            return Ok(list);
        }
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "h3",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if parent.previous_sibling().is_none() => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    };
    append(parent, name)
}

fn fill(root: Element, text: &str) -> Result<(), JsValue> {
    let mut inside: Vec<Element> = Vec::new();
    for event in events(text) {
        let parent = inside.last().unwrap_or(&root);
        match event {
            Event::Start(_) if inside.len() >= DEEPEST => inside.push(parent.clone()),
            Event::Start(tag) => inside.push(open(parent, &tag)?),
            Event::End(_) => _ = inside.pop(),
            Event::Code(code) => append(parent, "code")?.set_text_content(Some(&code)),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                parent.append_with_str_1(&text)?;
            }
            // Sources write plain text, whose line ends are meant.
            Event::SoftBreak | Event::HardBreak => _ = append(parent, "br")?,
            Event::Rule => _ = append(parent, "hr")?,
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_and_mail_addresses_are_linked() {
        assert!(is_safe_address("HTTPS://example.com") && is_safe_address("mailto:a@example.com"));
        for address in ["javascript:alert(1)", " https://a", "//example.com", "data:text/html,x"] {
            assert!(!is_safe_address(address), "{address}");
        }
    }

    #[test]
    fn plain_text_keeps_the_words() {
        assert_eq!(plain("# Net\n**Sales**, less `a_b`:\n- <b>"), "Net Sales, less a_b: <b>");
    }
}
