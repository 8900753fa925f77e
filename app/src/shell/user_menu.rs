use cairn_shared::session::Me;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::theme::ThemePicker;
use crate::ui::parts::{live, maybe};
use crate::ui::{Avatar, Glyph, Icon, Notice};
use crate::{links, session};

#[component]
pub fn UserMenu(me: Me) -> impl IntoView {
    let menu = NodeRef::<html::Div>::new();
    let failure = RwSignal::new(None);
    let sign_out = move |_| {
        spawn_local(async move {
            if let Err(problem) = session::sign_out().await {
                failure.try_set(Some(format!("You are still signed in. {}", problem.detail)));
            }
        });
    };
    let close = move |_| _ = menu.get().map(|menu| menu.hide_popover());
    let owned = links::owned_by(&me);
    view! {
        <button
            class="user-button"
            popovertarget="user-menu"
            aria-label=format!("Account: {}", me.name)
        >
            <Avatar name=me.name.clone() />
            <span class="truncate grow">{me.name.clone()}</span>
            <Icon glyph=Glyph::CHEVRON />
        </button>
        <div id="user-menu" class="menu" popover="auto" node_ref=menu>
            <div class="menu-identity">
                <strong>{me.name}</strong>
                " "
                {me.admin.then(|| view! { <span class="badge">"Admin"</span> })}
                <p class="muted">{me.id}</p>
            </div>
            <ThemePicker />
            <a class="nav-link" href=owned on:click=close>
                <Icon glyph=Glyph::USER />
                "Owned by me"
            </a>
            <a class="nav-link" href=links::TOKENS on:click=close>
                <Icon glyph=Glyph::KEY />
                "Your tokens"
            </a>
            <button class="nav-link" on:click=sign_out>
                <Icon glyph=Glyph::SIGN_OUT />
                "Sign out"
            </button>
            {live(move || maybe(failure.get().map(|text| view! { <Notice>{text}</Notice> }.into_any())))}
        </div>
    }
}
