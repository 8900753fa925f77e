//! The user's stars, recent entries and saved searches. The catalog keeps them, never the browser:
//! a name must not outlive the right to see it, nor reach the next user of this machine.

use std::sync::Arc;

use cairn_shared::entry::Entry;
use cairn_shared::home::Home;
use cairn_shared::id::EntryId;
use cairn_shared::search::Hit;
use gloo_net::http::Method;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api;
use crate::remote::Remote;
use crate::ui::parts::icon;
use crate::ui::{Glyph, modal};

const RECENT_SHOWN: usize = 8;

#[derive(Clone, Copy)]
pub struct Personal {
    pub home: Remote<Home>,
    /// A second visit keeps its place, so the list holds still under the pointer.
    pub recent: Memo<Vec<Hit>>,
}

impl Personal {
    pub fn provide() -> Self {
        let home = Remote::<Home>::new(|| Some("/home".to_owned()));
        let recent = Memo::new(move |shown: Option<&Vec<Hit>>| {
            let mut latest: Vec<Hit> = home
                .value()
                .iter()
                .flat_map(|home| &home.recent)
                .take(RECENT_SHOWN)
                .cloned()
                .collect();
            for kept in shown.into_iter().flatten() {
                if let Some(at) = latest.iter().position(|hit| hit.id == kept.id) {
                    let hit = latest.remove(at);
                    latest.push(hit);
                }
            }
            latest
        });
        let personal = Self { home, recent };
        provide_context(personal);
        personal
    }

    pub fn current() -> Self {
        use_context().unwrap_or_else(Self::provide)
    }

    pub fn reload(self) {
        self.home.reload();
    }

    pub fn visit(self, id: &EntryId) {
        let path = format!("/home/recent/{}", id.url_segment());
        spawn_local(async move {
            if api::call(Method::PUT, &path).await.is_ok() {
                self.reload();
            }
        });
    }

    pub fn star_button(self, entry: &Arc<Entry>) -> AnyView {
        let (starred, path) =
            (RwSignal::new(entry.starred), format!("/home/stars/{}", entry.id.url_segment()));
        let toggle = move |_| {
            let (wanted, path) = (!starred.get(), path.clone());
            starred.set(wanted);
            spawn_local(async move {
                match api::call(if wanted { Method::PUT } else { Method::DELETE }, &path).await {
                    Ok(()) => self.reload(),
                    Err(problem) => {
                        starred.try_set(!wanted);
                        modal::toast(&crate::format::capitalized(&problem.detail));
                    }
                }
            });
        };
        view! {
            <button class="button star" aria-pressed=move || starred.get().to_string() on:click=toggle>
                {icon(Glyph::STAR)}
                "Star"
            </button>
        }
        .into_any()
    }
}
