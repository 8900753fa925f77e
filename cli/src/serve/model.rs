//! The embedding model, in this process.

use std::sync::{Arc, OnceLock};
use std::thread;

use cairn_catalog::host::{Answer, Model};
use cairn_catalog::{Error, Result};
use cairn_meaning::files;
use cairn_shared::meaning::{Passage, Question, Reading, Vector};
use tokio::sync::Notify;

use crate::terminal::note;

/// Unset while it is being fetched, and `None` if that failed.
#[derive(Default)]
pub struct LocalModel(OnceLock<Option<cairn_meaning::Model>>);

impl LocalModel {
    /// Loads a cached model at once. Otherwise it is fetched while the server runs, and work is
    /// wanted after that.
    pub fn start(work_wanted: Arc<Notify>) -> Arc<Self> {
        let model = Arc::new(Self::default());
        if files::cached().is_some() {
            model.load();
        } else {
            note("Fetching the model for search by meaning (23 MB, once).");
            let model = model.clone();
            thread::spawn(move || {
                model.load();
                work_wanted.notify_one();
            });
        }
        model
    }

    fn load(&self) {
        let loaded = files::fetch().and_then(|folder| files::load(&folder));
        let explain = |error: &_| note(format!("Search by meaning is off: {error:#}"));
        self.0.get_or_init(|| loaded.inspect_err(explain).ok());
    }

    pub fn has_failed(&self) -> bool {
        self.0.get().is_some_and(Option::is_none)
    }

    fn run<T>(&self, run: impl FnOnce(&cairn_meaning::Model) -> anyhow::Result<T>) -> Result<T> {
        let model = self.0.get().and_then(Option::as_ref);
        run(model.ok_or_else(|| Error::storage("the model is not loaded"))?).map_err(Error::storage)
    }
}

/// A text takes a millisecond or two, so it runs on the thread that asks.
impl Model for LocalModel {
    fn is_loaded(&self) -> bool {
        self.0.get().is_some_and(Option::is_some)
    }

    fn read<'a>(&'a self, question: &'a Question) -> Answer<'a, Reading> {
        Box::pin(async { self.run(|model| model.read(question)) })
    }

    fn embed<'a>(&'a self, passage: &'a Passage) -> Answer<'a, Vector> {
        Box::pin(async { self.run(|model| model.embed(passage)) })
    }
}
