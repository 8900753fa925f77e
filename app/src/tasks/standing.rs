//! Where the user stands with one entry's data: without access, waiting for it, or reading until a day.

use std::sync::Arc;

use cairn_shared::access::Role;
use cairn_shared::entry::Entry;
use cairn_shared::explain::Access;
use cairn_shared::glossary::{SYSTEM, is_vocabulary};
use cairn_shared::id::EntryId;
use cairn_shared::product::DATA_PRODUCT;
use cairn_shared::task::{Brief, Task, TaskKind, TaskState, Tasks, Tray};
use leptos::prelude::*;

use super::request::{ask_for, request_dialog};
use super::words::has_ended;
use crate::address::Address;
use crate::remote::{self, Remote};
use crate::shell::Alerts;
use crate::ui::Glyph;
use crate::ui::parts::{
    block, button, glyph_button, icon, link, live, maybe, nothing, span, text_link, when,
};
use crate::{format, links};

/// The caller's requests for access to this very entry, newest first.
pub fn my_requests(on: impl Fn() -> Option<EntryId> + Send + Sync + 'static) -> Remote<Tasks> {
    let mine = Address::new("/tasks").and("tray", Tray::Mine).and("kind", TaskKind::Access);
    Remote::new(move || Some(mine.clone().and("on", on()?).href()))
}

#[derive(Clone, Copy)]
pub struct Standing {
    pub access: Remote<Access>,
    requests: Remote<Tasks>,
}

fn brief(entry: &Entry) -> Brief {
    let (id, kind, name) = (entry.id.clone(), entry.kind.clone(), entry.name.clone());
    Brief { id, kind, name, classification: entry.classification }
}

impl Standing {
    pub fn on(id: &EntryId) -> Self {
        let path = format!("/entries/{}/access", id.url_segment());
        let askable = Some(id.clone()).filter(|id| id.system() != SYSTEM);
        let standing = Self {
            access: Remote::new(move || Some(path.clone())),
            requests: my_requests(move || askable.clone()),
        };
        // The news may be the answer that the user is waiting for on this page.
        Alerts::on_news(move || {
            if untrack(|| standing.is_waiting()) {
                remote::reload_all();
            }
        });
        standing
    }

    /// Words hold no data, and a product is asked for by its access groups.
    pub fn applies_to(entry: &Entry) -> bool {
        !is_vocabulary(&entry.kind) && entry.kind != DATA_PRODUCT
    }

    fn is_waiting(self) -> bool {
        self.requests
            .value()
            .iter()
            .flat_map(|found| &found.tasks)
            .any(|task| task.state.is_pending())
    }

    /// The state, and the next step, for an entry's header.
    pub fn action(self, entry: &Arc<Entry>) -> AnyView {
        let on = brief(entry);
        when(Self::applies_to(entry), || {
            live(move || match (self.access.value(), self.requests.value()) {
                (Some(access), Some(requests)) => next_step(on.clone(), &access, &requests.tasks),
                _ => nothing(),
            })
        })
    }

    /// For those who read already, and whom the header therefore offers nothing more.
    pub fn ask_to_write(self, entry: &Entry) -> AnyView {
        let (on, holds) = (brief(entry), |role| entry.roles.contains(&role));
        let may_ask = Self::applies_to(entry) && holds(Role::Reader) && !holds(Role::Writer);
        when(may_ask && !self.is_waiting(), || {
            button("button", "Ask to write", move || {
                ask_for("Request", on.clone(), Role::Writer, "")
            })
        })
    }
}

fn next_step(on: Brief, access: &Access, requests: &[Task]) -> AnyView {
    let reading = access.mine.iter().filter(|way| way.role.includes(Role::Reader));
    let longest = reading.max_by_key(|way| (way.expires.is_none(), way.expires, way.role));
    let ended = requests.first().filter(|task| has_ended(task));
    let state = match (longest, ended.and_then(|task| task.request.as_ref()?.expires)) {
        (Some(way), _) => {
            let until = way.expires.map(|end| format!(" until {}", format::day(end)));
            let text = format!("You can read this{}", until.unwrap_or_default());
            Some(block("cell allowed", vec![icon(Glyph::CHECK), span("", &text)]))
        }
        (None, end) => {
            end.map(|end| span("muted", &format!("Your access ended {}", format::day(end))))
        }
    };
    let reason = requests.first().map(|task| task.text.clone()).unwrap_or_default();
    let step = match (requests.iter().find(|task| task.state.is_pending()), longest) {
        (Some(task), _) => {
            let (class, text) = match task.state {
                TaskState::Waiting => ("button primary", "Requested: answer a question"),
                _ => ("button", "Requested"),
            };
            link(class, links::task(&task.id), vec![icon(Glyph::CLOCK), span("", text)])
        }
        (None, Some(way)) => {
            let role = way.role;
            when(way.expires.is_some(), || match &way.product {
                // Its page has the terms of use, and renews all its tables at once.
                Some(product) => text_link("button", links::entry(product), "Renew"),
                None => {
                    button("button", "Renew", move || ask_for("Renew", on.clone(), role, &reason))
                }
            })
        }
        (None, None) => {
            let earlier = ended.and_then(|task| Some(task.request.as_ref()?.role));
            glyph_button("button primary", Glyph::KEY, "Request access", move || match earlier {
                Some(role) => ask_for("Request", on.clone(), role.max(Role::Reader), &reason),
                None => request_dialog(on.clone(), None, ""),
            })
        }
    };
    block("standing", vec![maybe(state), step])
}
