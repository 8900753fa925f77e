//! Which page answers which address, and the sign-in gate in front of them all.

use cairn_shared::session::SIGN_IN_PATH;
use leptos::prelude::*;
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::hooks::use_location;
use leptos_router::path;

use crate::admin::{AdminPage, TokensPage};
use crate::browse::BrowsePage;
use crate::entry::EntryPage;
use crate::glossary::{GlossaryPage, SuggestionsPage};
use crate::home::HomePage;
use crate::products::MarketplacePage;
use crate::search::SearchPage;
use crate::shell::Shell;
use crate::sign_in::SignInPage;
use crate::sources::{SourcePage, SourcesPage};
use crate::tasks::{InboxPage, TaskPage};
use crate::types::TypesPage;
use crate::ui::parts::live;
use crate::ui::{Failure, NotFound, Splash};
use crate::{address, session};

#[component]
pub fn App() -> impl IntoView {
    view! {
        <Router>
            <Gate />
        </Router>
    }
}

/// Shows the sign-in page at the address that was asked for, so signing in lands there.
#[component]
fn Gate() -> impl IntoView {
    address::install();
    session::refresh();
    let pathname = use_location().pathname;
    let at_sign_in = Memo::new(move |_| pathname.get() == SIGN_IN_PATH);
    let me = Memo::new(|_| session::state().map(|loaded| loaded.map(|session| session.me)));
    // Everything is rebuilt when the user changes, so no answer outlives the user it was for.
    live(move || match me.get() {
        None => view! { <Splash /> }.into_any(),
        Some(Err(problem)) => view! {
            <main class="centered">
                <Failure problem retry=Callback::new(|()| session::refresh()) />
            </main>
        }
        .into_any(),
        Some(Ok(Some(me))) if !at_sign_in.get() => view! {
            <Shell me>
                <Pages />
            </Shell>
        }
        .into_any(),
        Some(Ok(_)) => view! { <SignInPage /> }.into_any(),
    })
}

#[component]
fn Pages() -> impl IntoView {
    view! {
        <FlatRoutes fallback=|| view! { <NotFound /> }>
            <Route path=path!("/") view=HomePage />
            <Route path=path!("/search") view=SearchPage />
            <Route path=path!("/browse") view=BrowsePage />
            <Route path=path!("/entries/:id") view=EntryPage />
            <Route path=path!("/glossary") view=GlossaryPage />
            <Route path=path!("/glossary/suggestions") view=SuggestionsPage />
            <Route path=path!("/types") view=TypesPage />
            <Route path=path!("/inbox") view=InboxPage />
            <Route path=path!("/tasks/:id") view=TaskPage />
            <Route path=path!("/marketplace") view=MarketplacePage />
            <Route path=path!("/sources") view=SourcesPage />
            <Route path=path!("/sources/:name") view=SourcePage />
            <Route path=path!("/admin/:section?") view=AdminPage />
            <Route path=path!("/tokens") view=TokensPage />
        </FlatRoutes>
    }
}
