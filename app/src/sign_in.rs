//! The sign-in page: a one-time link, a pasted token, or a demo account.

use cairn_shared::session::{DemoAccount, SIGN_IN_PATH, SignIn};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_location;

use crate::ui::parts::{live, maybe};
use crate::ui::{Avatar, Glyph, Icon, Logo, Notice, set_title};
use crate::{address, format, links, session};

#[component]
pub fn SignInPage() -> impl IntoView {
    set_title("Sign in");
    let session = untrack(session::state).and_then(Result::ok).unwrap_or_default();
    let failure = RwSignal::new(None::<String>);
    let busy = RwSignal::new(false);
    let attempt = Callback::new(move |credential: SignIn| {
        busy.set(true);
        spawn_local(async move {
            if let Err(problem) = session::sign_in(credential).await {
                failure.try_set(Some(format::capitalized(&problem.detail)));
                busy.try_set(false);
            }
        });
    });

    let location = use_location();
    let signed_in = session.me.is_some();
    Effect::new(move |ran: Option<()>| {
        let code = location.hash.get().trim_start_matches('#').to_owned();
        if location.pathname.get_untracked() != SIGN_IN_PATH {
            return;
        }
        if !code.is_empty() {
            // The code is a secret: it leaves the address and the history before it is used.
            address::replace(SIGN_IN_PATH);
            attempt.run(SignIn::Code(code));
        } else if signed_in && ran.is_none() {
            address::replace(links::HOME);
        }
    });

    let message = move || {
        let expired = "Your session has ended. Sign in to carry on where you were.";
        let text = failure.get().or_else(|| session::has_expired().then(|| expired.to_owned()));
        maybe(text.map(|text| view! { <Notice>{text}</Notice> }.into_any()))
    };
    let accounts = session.demo_accounts;
    let is_demo = !accounts.is_empty();
    view! {
        <main class="centered">
            <div class="sign-in" aria-busy=move || busy.get().to_string()>
                <Logo />
                <h1>"Sign in to your data catalog"</h1>
                <p class="muted">
                    {if is_demo {
                        "This is the demo. Each person sees a different part of the company."
                    } else {
                        "Open the sign-in link that your admin sent you, or paste a token."
                    }}
                </p>
                {live(message)}
                {is_demo.then(|| view! { <DemoAccounts accounts attempt /> })}
                <TokenForm attempt busy primary=!is_demo />
            </div>
        </main>
    }
}

#[component]
fn DemoAccounts(accounts: Vec<DemoAccount>, attempt: Callback<SignIn>) -> impl IntoView {
    let account = move |DemoAccount { user, name, title, about }| {
        view! {
            <li>
                <button on:click=move |_| attempt.run(SignIn::Demo(user.clone()))>
                    <Avatar name=name.clone() />
                    <span class="grow">
                        <strong>{name}</strong>
                        " "
                        <span class="badge">{title}</span>
                        <span class="about">{about}</span>
                    </span>
                    <Icon glyph=Glyph::ARROW_RIGHT />
                </button>
            </li>
        }
    };
    view! {
        <ul class="card demo-accounts" aria-label="Demo accounts">
            {accounts.into_iter().map(account).collect_view()}
        </ul>
    }
}

#[component]
fn TokenForm(attempt: Callback<SignIn>, busy: RwSignal<bool>, primary: bool) -> impl IntoView {
    let token = RwSignal::new(String::new());
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        if !busy.get() {
            attempt.run(SignIn::Token(token.get().trim().to_owned()));
        }
    };
    view! {
        <form class="token-form" on:submit=submit>
            <label for="token">"Access token"</label>
            <div class="field">
                <input
                    id="token"
                    type="password"
                    required
                    autocomplete="off"
                    placeholder="Paste a token"
                    on:input=move |event| token.set(event_target_value(&event))
                />
            </div>
            <button class="button" class:primary=primary>
                "Sign in"
            </button>
        </form>
    }
}
