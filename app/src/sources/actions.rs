//! What an admin does with a source as a whole.

use cairn_shared::source::{Crawl, NewCrawl, Pause, Source};
use gloo_net::http::Method;
use leptos::prelude::*;

use super::{api_path, setup};
use crate::form::{self, Form};
use crate::ui::Glyph;
use crate::ui::parts::{all, block, glyph_button, icon_button, when};
use crate::{address, api, format, links};

/// `form` shows what goes wrong.
pub fn actions(source: &Source, form: Form) -> AnyView {
    let ask = |preview| {
        let path = api_path(&source.name, "/crawls");
        move || ask_for_crawl(form, path.clone(), preview)
    };
    let (path, paused) = (api_path(&source.name, "/pause"), source.paused);
    let (glyph, verb) = if paused { (Glyph::PLAY, "Resume") } else { (Glyph::PAUSE, "Pause") };
    let of_its_runner = when(source.runner.is_some(), || {
        all(vec![
            glyph_button("button primary", Glyph::PLAY, "Run now", ask(false)),
            glyph_button("button", Glyph::EYE, "Preview", ask(true)),
            when(paused || source.schedule.is_some(), || {
                glyph_button("button", glyph, verb, move || pause(form, path.clone(), !paused))
            }),
        ])
    });
    let (to_set_up, to_remove) = (source.clone(), source.clone());
    block(
        "actions",
        vec![
            of_its_runner,
            glyph_button("button", Glyph::SLIDERS, "Set up", move || setup::open(&to_set_up)),
            icon_button(Glyph::TRASH, "Remove this source", move || remove(&to_remove)),
        ],
    )
}

fn ask_for_crawl(form: Form, path: String, preview: bool) {
    form.run(async move {
        let page = window().location().pathname();
        let crawl: Crawl = api::post(&path, &NewCrawl { preview }).await?;
        if window().location().pathname() == page {
            address::go(&links::crawl(&crawl));
        }
        form::finish(if preview { "Preview queued" } else { "Crawl queued" });
        Ok(())
    });
}

fn pause(form: Form, path: String, paused: bool) {
    form.run(async move {
        api::post::<Source>(&path, &Pause { paused }).await?;
        form::finish(if paused { "Schedule paused" } else { "Schedule resumed" });
        Ok(())
    });
}

fn remove(source: &Source) {
    let mut warning = format!(
        "This retires the {} that it reports, unless another source has them too, and deletes its set-up and its crawl history. What people wrote is kept, and returns if they are crawled again.",
        format::entries(source.entries as usize)
    );
    if source.runner.is_some() {
        warning += " Take it out of its runner's file too, or it comes back.";
    }
    let path = api_path(&source.name, "");
    form::confirm(&format!("Remove {}?", source.name), warning, "Remove", move |form| {
        let path = path.clone();
        form.run(async move {
            api::call(Method::DELETE, &path).await?;
            address::go(links::SOURCES);
            form::finish("Source removed");
            Ok(())
        });
    });
}
