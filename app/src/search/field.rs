use leptos::html;
use leptos::prelude::*;

use super::query::Query;
use super::resume;
use super::syntax::SyntaxHelp;
use crate::address::{self, Draft};
use crate::links;
use crate::ui::{Dialog, DialogHeader, Glyph, Icon};

#[component]
pub fn SearchField(query: Query) -> impl IntoView {
    // One run of typing is one step in the history; Enter or leaving the field ends the run.
    let written = StoredValue::new(None::<String>);
    let draft = Draft::new(query.address, "q", move |text| {
        let here = query.address.get_untracked();
        if here.param("q") == text {
            return;
        }
        let href = query.restarted().set("q", text).href();
        match written.get_value() == Some(here.href()) {
            true => address::replace(&href),
            false => address::go(&href),
        }
        written.set_value(Some(href));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        draft.flush();
        written.set_value(None);
    };
    let input = NodeRef::<html::Input>::new();
    // A touch screen's keyboard would cover the results that the address asked for.
    let has_mouse =
        window().match_media("(hover: hover)").ok().flatten().is_some_and(|media| media.matches());
    let is_blank = query.address.read_untracked().href() == links::SEARCH;
    if (has_mouse || is_blank) && !resume::is_returning(query) {
        input.on_load(|input| _ = input.focus());
    }
    let help = RwSignal::new(false);
    view! {
        <form class="search-bar" role="search" on:submit=submit>
            <div class="field large">
                <Icon glyph=Glyph::SEARCH />
                <input
                    node_ref=input
                    type="search"
                    aria-label="Search"
                    placeholder="Search tables, columns and terms"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    data-search
                    data-stop
                    prop:value=draft.text
                    on:input=move |event| draft.edit(event_target_value(&event))
                    on:blur=move |_| _ = written.try_set_value(None)
                />
                <button type="button" class="button quiet" on:click=move |_| help.set(true)>
                    <Icon glyph=Glyph::HELP />
                    "Syntax"
                </button>
            </div>
        </form>
        <Dialog open=help label="Search syntax" shape="modal">
            <DialogHeader title="Search syntax" open=help />
            <SyntaxHelp />
        </Dialog>
    }
}
