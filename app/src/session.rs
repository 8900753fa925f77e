//! Who is signed in.

use cairn_shared::problem::Problem;
use cairn_shared::session::{Me, SIGN_IN_PATH, Session, SignIn};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::{address, api, links};

/// Empty until the catalog has answered.
type State = Option<Result<Session, Problem>>;

thread_local! {
    static STATE: ArcRwSignal<State> = ArcRwSignal::new(None);
    static EXPIRED: ArcRwSignal<bool> = ArcRwSignal::new(false);
}

pub fn state() -> State {
    STATE.with(|state| state.get())
}

fn me_is(test: fn(&Me) -> bool) -> bool {
    STATE.with(|state| matches!(&*state.read_untracked(), Some(Ok(Session { me: Some(me), .. })) if test(me)))
}

pub fn user() -> Option<String> {
    Some(untrack(state)?.ok()?.me?.id)
}

pub fn is_admin() -> bool {
    me_is(|me| me.admin)
}

/// Whether the user may edit anything at all.
pub fn is_steward() -> bool {
    me_is(|me| me.steward)
}

/// Whether the last session ended without the user signing out.
pub fn has_expired() -> bool {
    EXPIRED.with(|expired| expired.get())
}

pub fn refresh() {
    spawn_local(async {
        let session = api::get("/session").await;
        STATE.with(|state| state.set(Some(session)));
    });
}

pub async fn sign_in(credential: SignIn) -> Result<(), Problem> {
    let session = api::sign_in(&credential).await?;
    EXPIRED.with(|expired| expired.set(false));
    if window().location().pathname().is_ok_and(|path| path == SIGN_IN_PATH) {
        address::replace(session.return_to.as_deref().unwrap_or(links::HOME));
    }
    STATE.with(|state| state.set(Some(Ok(session))));
    Ok(())
}

pub async fn sign_out() -> Result<(), Problem> {
    match api::sign_out().await {
        Err(problem) if problem.status != 401 => Err(problem),
        _ => {
            forget_user();
            address::go(SIGN_IN_PATH);
            Ok(())
        }
    }
}

pub fn expire() {
    EXPIRED.with(|expired| expired.set(true));
    forget_user();
}

fn forget_user() {
    STATE.with(|state| {
        if let Some(Ok(session)) = &mut *state.write() {
            session.me = None;
        }
    });
}
