//! An answer from the API that follows a changing request.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use cairn_shared::problem::Problem;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;

use crate::api;
use crate::ui::parts::live;
use crate::ui::{Failure, Skeleton};

/// Answers are kept without their type, so that the reactive parts are compiled once.
type Answer = Arc<dyn Any + Send + Sync>;
type Path = Box<dyn Fn() -> Option<String> + Send + Sync>;

thread_local! {
    static CHANGES: ArcTrigger = ArcTrigger::new();
}

/// Asks again for every answer that is shown, after a change that may have touched any of them.
pub fn reload_all() {
    CHANGES.with(ArcTrigger::notify);
}

#[derive(Clone, Copy)]
struct State {
    value: RwSignal<Option<Answer>>,
    problem: RwSignal<Option<Problem>>,
    path: Memo<Option<String>>,
    answered: RwSignal<Option<String>>,
    retries: RwSignal<u32>,
}

impl State {
    fn follow(path: Path, read: fn(&str) -> Result<Answer, Problem>) -> Self {
        let state = Self {
            value: RwSignal::new(None),
            problem: RwSignal::new(None),
            path: Memo::new(move |_| path()),
            answered: RwSignal::new(None),
            retries: RwSignal::new(0),
        };
        let newest_shown = StoredValue::new(0);
        Effect::new(move |last: Option<u32>| {
            state.retries.track();
            CHANGES.with(ArcTrigger::track);
            let (turn, path) = (last.unwrap_or(0) + 1, state.path.get());
            spawn_local(async move {
                let answer = match &path {
                    Some(path) => api::get_text(path).await.and_then(|text| read(&text)).map(Some),
                    None => Ok(None),
                };
                if newest_shown.try_get_value().is_some_and(|shown| shown < turn) {
                    newest_shown.set_value(turn);
                    state.show(path, answer);
                }
            });
            turn
        });
        state
    }

    fn show(self, path: Option<String>, answer: Result<Option<Answer>, Problem>) {
        self.answered.set(path);
        match answer {
            Ok(value) => {
                self.value.set(value);
                self.problem.set(None);
            }
            Err(problem) => self.problem.set(Some(problem)),
        }
    }

    fn reload(self) {
        self.retries.try_update(|retries| *retries += 1);
    }

    fn retry(self) -> Callback<()> {
        Callback::new(move |()| self.reload())
    }

    fn view(self, show: Box<dyn Fn(Answer) -> Option<AnyView> + Send + Sync>) -> AnyView {
        live(move || match self.problem.get() {
            Some(problem) => view! { <Failure problem retry=self.retry() /> }.into_any(),
            None => self.value.get().and_then(&show).unwrap_or_else(|| Skeleton().into_any()),
        })
    }
}

/// The last answer stays until a newer one arrives, so nothing flickers; an answer that was
/// overtaken by a newer one is dropped.
pub struct Remote<T> {
    pub problem: RwSignal<Option<Problem>>,
    state: State,
    answer: PhantomData<fn() -> T>,
}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Remote<T> {}

impl<T: DeserializeOwned + Send + Sync + 'static> Remote<T> {
    /// Gets `path` (below `/api/v1`) whenever it changes. `None` asks nothing and clears the value.
    pub fn new(path: impl Fn() -> Option<String> + Send + Sync + 'static) -> Self {
        let state = State::follow(Box::new(path), Self::read);
        Self { problem: state.problem, state, answer: PhantomData }
    }

    fn read(text: &str) -> Result<Answer, Problem> {
        Ok(Arc::new(api::parse::<T>(text)?))
    }

    pub fn value(self) -> Option<Arc<T>> {
        self.state.value.try_get()??.downcast().ok()
    }

    /// Whether what is shown answers an earlier request than the current one.
    pub fn is_behind(self) -> bool {
        *self.state.path.read() != *self.state.answered.read()
    }

    pub fn retry(self) -> Callback<()> {
        self.state.retry()
    }

    pub fn reload(self) {
        self.state.reload();
    }

    /// Shows a skeleton, then the value or the failure.
    pub fn view(self, show: impl Fn(Arc<T>) -> AnyView + Send + Sync + 'static) -> AnyView {
        self.state.view(Box::new(move |answer| answer.downcast().ok().map(&show)))
    }
}
