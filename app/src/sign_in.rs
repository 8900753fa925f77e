//! The sign-in page: single sign-on, a one-time link, a pasted token, or a demo account.

use cairn_shared::session::{DemoAccount, NewProviderSignIn, ProviderSignIn, SIGN_IN_PATH, SignIn};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_location;

use crate::address::use_address;
use crate::form::Form;
use crate::ui::parts::{all, button, live, maybe};
use crate::ui::{Avatar, Glyph, Icon, Logo, Notice, set_title};
use crate::{address, api, format, links, session};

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

    let (location, here) = (use_location(), use_address().get_untracked());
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
        } else if ran.is_none() && !here.param("error").is_empty() {
            // Anyone can write this address, so none of its words are shown.
            address::replace(SIGN_IN_PATH);
            failure.set(Some(
                "The provider did not sign you in. Try again, or ask an admin.".to_owned(),
            ));
        } else if ran.is_none() && !here.param("code").is_empty() {
            let [code, state] = ["code", "state"].map(|key| here.param(key).to_owned());
            address::replace(SIGN_IN_PATH);
            attempt.run(SignIn::Provider { code, state });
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
    let (is_demo, has_provider) = (!accounts.is_empty(), session.provider.is_some());
    view! {
        <main class="centered">
            <div class="sign-in" aria-busy=move || busy.get().to_string()>
                <Logo />
                <h1>"Sign in to your data catalog"</h1>
                <p class="muted">
                    {if is_demo {
                        "This is the demo. Each person sees a different part of the company."
                    } else if has_provider {
                        "Use your organisation's account."
                    } else {
                        "Open the sign-in link that your admin sent you, or paste a token."
                    }}
                </p>
                {live(message)}
                {maybe(session.provider.as_deref().map(provider_button))}
                {is_demo.then(|| view! { <DemoAccounts accounts attempt /> })}
                <TokenForm attempt busy primary=!is_demo && !has_provider />
            </div>
        </main>
    }
}

fn provider_button(name: &str) -> AnyView {
    let form = Form::new(serde_json::Value::Null);
    let leave = move || {
        let location = window().location();
        let page = location.pathname().unwrap_or_default() + &location.search().unwrap_or_default();
        let request = NewProviderSignIn {
            return_to: if page == SIGN_IN_PATH { String::new() } else { page },
        };
        form.run(async move {
            let ProviderSignIn { url } = api::post("/session/provider", &request).await?;
            location
                .assign(&url)
                .map_err(|_| crate::form::invalid("", "the provider's address cannot be opened"))
        });
    };
    all(vec![
        form.notice(),
        button("button primary provider", &format!("Sign in with {name}"), leave),
    ])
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
