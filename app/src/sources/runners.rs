//! The runners: listing, adding and removing them.

use cairn_shared::id::url_encode;
use cairn_shared::source::{BUILT_IN_RUNNER, NewRunner, Runner, Sources};
use leptos::prelude::*;
use serde_json::json;

use super::concerns::is_silent;
use super::guide::catalog_address;
use crate::admin::{listing, secret};
use crate::form::{self, Form};
use crate::ui::parts::{
    block, glyph_button, heading, icon, list, named_button, paragraph, section, span, when,
};
use crate::ui::{Glyph, modal};
use crate::{api, format};

pub fn runners(all: &Sources) -> AnyView {
    let head = vec![heading("", "Runners"), glyph_button("button", Glyph::PLUS, "Add runner", add)];
    let rows = match all.runners.is_empty() {
        true => paragraph("muted", "None yet. A runner crawls its sources on a schedule."),
        false => list("records", all.runners.iter().map(|runner| row(runner, all)).collect()),
    };
    section("runners", "Runners", vec![block("section-header spaced", head), rows])
}

fn row(runner: &Runner, all: &Sources) -> AnyView {
    let Runner { name, mail, seen, .. } = runner;
    let state = match (is_silent(runner, all, format::now()), seen) {
        (false, _) => span("badge good", "Working"),
        (true, Some(_)) => span("badge warning", "Not seen"),
        (true, None) => span("badge", "Not started"),
    };
    let its_own = all.sources.iter().filter(|source| source.runner.as_ref() == Some(name));
    let about = [
        Some(seen.map_or("Never seen".to_owned(), |at| format!("Last seen {}", format::ago(at)))),
        Some(format::count(its_own.count(), "source")),
        mail.then(|| "May send email".to_owned()),
        (name == BUILT_IN_RUNNER).then(|| "Part of the server".to_owned()),
    ];
    let (question, path) = (format!("Remove {name}?"), format!("/runners/{}", url_encode(name)));
    let warning = "Its token stops working at once. Its sources and their entries stay, and are not crawled until another runner takes them over.";
    let remove = move || {
        form::confirm_deletion(&question, warning, ["Remove", "Runner removed"], path.clone());
    };
    let remove = when(name != BUILT_IN_RUNNER, || {
        named_button("button quiet", Glyph::TRASH, "Remove", &format!("Remove {name}"), remove)
    });
    listing::row(
        vec![icon(Glyph::SERVER), span("strong", name), state],
        &Vec::from_iter(about.into_iter().flatten()).join(" · "),
        vec![remove],
    )
}

pub fn add() {
    modal::open("Add a runner", || {
        let form = Form::new(json!({}));
        let name = form.slot("name", "Name").required(true);
        let mail = form.slot("mail", "Let it send notifications by email");
        let about_name = "Such as the network that it runs in. Giving an existing runner's name replaces that runner's token.";
        let about_mail = "To do so it reads everyone's notifications and addresses. Leave this off unless its file has a [mail] section.";
        let rows = vec![
            name.row(about_name, form::input(name, "text")),
            block("form-row", vec![form::tick(mail), paragraph("form-hint", about_mail)]),
        ];
        form.dialog(rows, "Add runner", move || {
            let wanted = NewRunner { name: form.text("name"), mail: mail.peek() == true };
            form.run(async move {
                let Runner { name, token, .. } = api::post("/runners", &wanted).await?;
                let about = format!(
                    "Start cairn runner with this as CAIRN_TOKEN, and {} as CAIRN_URL.",
                    catalog_address()
                );
                secret::show(&format!("Token of {name}"), about, token.unwrap_or_default());
                Ok(())
            });
        })
    });
}
