use std::sync::Arc;

use gloo_net::http::Method;
use serde_json::Value;

use super::{Form, finish, submit_button};
use crate::api;
use crate::ui::modal;
use crate::ui::parts::{button, paragraph};

/// Asks before something is taken away.
pub fn confirm(
    question: &str,
    warning: String,
    verb: &'static str,
    act: impl Fn(Form) + Send + Sync + 'static,
) {
    let act: Arc<dyn Fn(Form) + Send + Sync> = Arc::new(act);
    modal::open(question, move || {
        let (form, act) = (Form::new(Value::Null), act.clone());
        let actions =
            vec![button("button", "Cancel", modal::close), submit_button("button danger", verb)];
        form.view(vec![paragraph("", &warning)], actions, Box::new(move || act(form)))
    });
}

/// Asks, and then sends `DELETE` to `path`.
pub fn confirm_deletion(
    question: &str,
    warning: &str,
    [verb, done]: [&'static str; 2],
    path: String,
) {
    confirm(question, warning.to_owned(), verb, move |form| {
        let path = path.clone();
        form.run(async move { api::call(Method::DELETE, &path).await.map(|()| finish(done)) });
    });
}
