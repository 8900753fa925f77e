//! Seeing the catalog as another user.

use cairn_shared::session::{Me, ViewAs};
use gloo_net::http::Method;
use leptos::prelude::*;
use serde_json::Value;

use crate::form::Form;
use crate::ui::Glyph;
use crate::ui::parts::{button, icon, section, span, when};
use crate::{address, api, links, session};

const PATH: &str = "/session/view-as";

pub fn start(form: Form, user: String) {
    form.run(async move {
        api::post::<()>(PATH, &ViewAs { user }).await?;
        address::go(links::HOME);
        session::refresh();
        Ok(())
    });
}

pub fn banner(me: &Me) -> AnyView {
    when(me.viewed_by.is_some(), || {
        let form = Form::new(Value::Null);
        let stop = move || {
            form.run(async { api::call(Method::DELETE, PATH).await.map(|()| session::refresh()) })
        };
        let text = format!(
            "You see the catalog as {}. This is logged, and you can change nothing.",
            me.name
        );
        let parts = vec![
            icon(Glyph::EYE),
            span("grow", &text),
            button("button", "Back to my view", stop),
            form.notice(),
        ];
        section("viewing-as", "View as", parts)
    })
}
