//! How a source gets into the catalog. That happens where its credentials are, never in the app.

use cairn_shared::source::Source;
use leptos::prelude::*;

use super::runners;
use crate::links;
use crate::ui::parts::{block, button, glyph_button, heading, paragraph, section, text_link};
use crate::ui::{Glyph, modal, snippet};

const RUNNER_FILE: &str =
    "[sources.shop]\nlocation = { env = \"SHOP_DATABASE_URL\" }\nschedule = \"@hourly\"";

pub fn catalog_address() -> String {
    window().location().origin().unwrap_or_default()
}

pub fn ways_to_add() -> AnyView {
    let ingest = format!(
        "export CAIRN_URL={}\nexport CAIRN_TOKEN=your-token\ncairn ingest postgres://reader@db.example.com/shop",
        catalog_address()
    );
    let once = vec![
        heading("", "Crawl once"),
        paragraph(
            "muted",
            "Name a folder, a dbt target or an address: postgres://, mysql://, bigquery://, pubsub://, s3://, gs://, iceberg+https:// or looker://.",
        ),
        snippet(&ingest, "Copy the command"),
        text_link("button", links::TOKENS.to_owned(), "Make a token"),
    ];
    let scheduled = vec![
        heading("", "Keep it current"),
        paragraph(
            "muted",
            "A runner crawls on a schedule from your own network, so credentials stay there. List its sources in runner.toml, and start cairn runner with its token.",
        ),
        snippet(RUNNER_FILE, "Copy the runner's file"),
        glyph_button("button", Glyph::PLUS, "Add a runner", runners::add),
    ];
    block(
        "source-guide",
        vec![section("card", "Crawl once", once), section("card", "Keep it current", scheduled)],
    )
}

pub fn open() {
    modal::open("Add a source", || {
        let actions = block("form-actions", vec![button("button", "Done", modal::close)]);
        block("form", vec![ways_to_add(), actions])
    });
}

/// One word to a shell, whatever the text holds.
fn shell_word(text: &str) -> String {
    match text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@+".contains(c)) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// For a source that no runner has.
pub fn crawl_again(source: &Source) -> AnyView {
    let command =
        format!("cairn ingest {} --name {}", shell_word(&source.place), shell_word(&source.name));
    let text = "No runner has this source. To crawl it again, run this with the credentials and options that you used before, or list it in a runner's file.";
    block("crawl-again", vec![paragraph("muted", text), snippet(&command, "Copy the command")])
}

#[cfg(test)]
mod tests {
    use super::shell_word;

    #[test]
    fn a_place_stays_one_word_in_a_shell() {
        assert_eq!(shell_word("postgres://db:5432/shop"), "postgres://db:5432/shop");
        assert_eq!(shell_word("/data/Ana's $files"), r"'/data/Ana'\''s $files'");
    }
}
