//! The verdicts so far. Each shows at once and is saved in the background, in order.

use std::collections::BTreeMap;
use std::mem;

use cairn_shared::problem::Problem;
use cairn_shared::review::{Review, Verdict, Verdicts};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api;

type ByReader = BTreeMap<String, Verdict>;

#[derive(Clone, Copy)]
pub struct Progress {
    pub verdicts: RwSignal<ByReader>,
    pub is_saving: RwSignal<bool>,
    pub problem: RwSignal<Option<Problem>>,
    unsent: StoredValue<ByReader>,
    path: StoredValue<String>,
}

impl Progress {
    pub fn new(path: String) -> Self {
        Self {
            verdicts: RwSignal::default(),
            is_saving: RwSignal::new(false),
            problem: RwSignal::new(None),
            unsent: StoredValue::default(),
            path: StoredValue::new(path),
        }
    }

    /// Takes the catalog's verdicts, under those of its readers that it has not been sent yet.
    pub fn start_from(self, review: &Review) {
        let is_listed = |id: &String| review.readers.iter().any(|reader| reader.id == *id);
        self.unsent.update_value(|unsent| {
            unsent.retain(|id, _| review.signature.is_none() && is_listed(id))
        });
        let saved =
            review.readers.iter().filter_map(|reader| Some((reader.id.clone(), reader.verdict?)));
        self.verdicts.set(saved.chain(self.unsent.get_value()).collect());
        self.problem.set(None);
        self.save();
    }

    pub fn give(self, readers: Vec<String>, verdict: Verdict) {
        let given = || readers.iter().map(|reader| (reader.clone(), verdict));
        self.verdicts.update(|verdicts| verdicts.extend(given()));
        self.unsent.update_value(|unsent| unsent.extend(given()));
        self.save();
    }

    fn save(self) {
        if self.is_saving.get_untracked() || self.unsent.read_value().is_empty() {
            return;
        }
        self.is_saving.set(true);
        self.problem.set(None);
        let path = self.path.get_value();
        spawn_local(async move {
            while let Some(verdicts) =
                self.unsent.try_update_value(mem::take).filter(|next| !next.is_empty())
            {
                let request = Verdicts { verdicts, ..Verdicts::default() };
                if let Err(problem) = api::post::<()>(&path, &request).await {
                    self.unsent.try_update_value(|newer| {
                        *newer = request.verdicts.into_iter().chain(mem::take(newer)).collect();
                    });
                    self.problem.try_set(Some(problem));
                    break;
                }
            }
            self.is_saving.try_set(false);
        });
    }

    /// Sends every verdict again, so that what is signed is what was shown.
    pub async fn sign(self, note: String) -> Result<(), Problem> {
        let request = Verdicts { verdicts: self.verdicts.get_untracked(), sign: true, note };
        api::post(&self.path.get_value(), &request).await
    }
}
