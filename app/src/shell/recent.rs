//! The entries opened since the page was loaded. They are never stored: a name must not outlive
//! the user's right to see it, nor reach the next user of this browser.

use cairn_shared::id::EntryId;
use leptos::prelude::*;

const KEPT: usize = 8;

#[derive(Clone, PartialEq)]
pub struct Visit {
    pub id: EntryId,
    pub name: String,
    pub kind: String,
}

#[derive(Clone, Copy, Default)]
pub struct Recent(RwSignal<Vec<Visit>>);

impl Recent {
    pub fn provide() -> Self {
        let recent = Self::default();
        provide_context(recent);
        recent
    }

    pub fn current() -> Self {
        use_context().unwrap_or_default()
    }

    pub fn visits(self) -> Vec<Visit> {
        self.0.get()
    }

    /// A second visit keeps its place, so the list holds still under the pointer.
    pub fn add(self, visit: Visit) {
        self.0.update(|visits| {
            if !visits.iter().any(|known| known.id == visit.id) {
                visits.insert(0, visit);
                visits.truncate(KEPT);
            }
        });
    }

    pub fn forget(self, id: &EntryId) {
        self.0.update(|visits| visits.retain(|visit| visit.id != *id));
    }
}
