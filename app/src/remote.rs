//! An answer from the API that follows a changing request.

use std::sync::Arc;

use cairn_shared::problem::Problem;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;

use crate::api;
use crate::ui::{Failure, Skeleton};

/// The last answer stays until a newer one arrives, so nothing flickers; an answer that was
/// overtaken by a newer one is dropped.
pub struct Remote<T: 'static> {
    pub value: RwSignal<Option<Arc<T>>>,
    pub problem: RwSignal<Option<Problem>>,
    path: Memo<Option<String>>,
    answered: RwSignal<Option<String>>,
    retries: RwSignal<u32>,
}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Remote<T> {}

impl<T: DeserializeOwned + Send + Sync> Remote<T> {
    /// Gets `path` (below `/api/v1`) whenever it changes. `None` asks nothing and clears the value.
    pub fn new(path: impl Fn() -> Option<String> + Send + Sync + 'static) -> Self {
        let remote = Self {
            value: RwSignal::new(None),
            problem: RwSignal::new(None),
            path: Memo::new(move |_| path()),
            answered: RwSignal::new(None),
            retries: RwSignal::new(0),
        };
        let newest_shown = StoredValue::new(0);
        Effect::new(move |last: Option<u32>| {
            remote.retries.track();
            let (turn, path) = (last.unwrap_or(0) + 1, remote.path.get());
            spawn_local(async move {
                let answer = match &path {
                    Some(path) => api::get(path).await.map(Some),
                    None => Ok(None),
                };
                if newest_shown.try_get_value().is_some_and(|shown| shown < turn) {
                    newest_shown.set_value(turn);
                    remote.show(path, answer);
                }
            });
            turn
        });
        remote
    }

    fn show(self, path: Option<String>, answer: Result<Option<T>, Problem>) {
        self.answered.set(path);
        match answer {
            Ok(value) => {
                self.value.set(value.map(Arc::new));
                self.problem.set(None);
            }
            Err(problem) => self.problem.set(Some(problem)),
        }
    }

    /// Whether what is shown answers an earlier request than the current one.
    pub fn is_behind(self) -> bool {
        *self.path.read() != *self.answered.read()
    }

    pub fn retry(self) -> Callback<()> {
        Callback::new(move |()| self.retries.update(|retries| *retries += 1))
    }

    /// Shows a skeleton, then the value or the failure.
    pub fn view(self, show: impl Fn(Arc<T>) -> AnyView + Send + 'static) -> AnyView {
        let view = move || match (self.problem.get(), self.value.get()) {
            (Some(problem), _) => view! { <Failure problem retry=self.retry() /> }.into_any(),
            (None, Some(value)) => show(value),
            (None, None) => view! { <Skeleton /> }.into_any(),
        };
        view.into_any()
    }
}
