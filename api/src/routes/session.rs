use std::sync::Arc;

use axum::extract::State;
use axum::http::header::{ORIGIN, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use cairn_catalog::{Attempt, Caller, Catalog, Secret};
use cairn_shared::session::{
    NewProviderSignIn, NewSignInLink, ProviderSignIn, Session, SignIn, SignInLink, ViewAs,
};

use crate::auth::{
    ATTEMPT_COOKIE, SESSION_COOKIE, SignedIn, cookie, header, require_app_header, set_cookie,
};
use crate::extract::Input;
use crate::reply::{Done, Failure, Json, Reply, done};

fn describe(catalog: &Catalog, caller: Option<Caller>) -> Reply<Session> {
    let me = caller.map(|caller| caller.me()).transpose()?;
    let (demo_accounts, provider) =
        (catalog.demo_accounts().to_vec(), catalog.provider_name().map(str::to_owned));
    Ok(Json(Session { me, demo_accounts, provider, return_to: None }))
}

fn if_signed_in(signed_in: Result<SignedIn, Failure>) -> Result<Option<Caller>, Failure> {
    match signed_in {
        Err(failure) if failure.is_unauthorized() => Ok(None),
        other => other.map(|SignedIn(caller)| Some(caller)),
    }
}

/// Who is signed in, if anyone
#[utoipa::path(get, path = "/api/v1/session", tag = "session", security((), ("token" = [])),
    responses((status = OK, description = "The session", body = Session)))]
pub async fn session(
    State(catalog): State<Arc<Catalog>>,
    signed_in: Result<SignedIn, Failure>,
) -> Reply<Session> {
    describe(&catalog, if_signed_in(signed_in)?)
}

/// Sign a browser in
///
/// Sets a cookie. This call, and every later one that changes something with that cookie, needs
/// the header `x-cairn-app`.
#[utoipa::path(post, path = "/api/v1/session", tag = "session", security(()), request_body = SignIn,
    responses((status = OK, description = "The new session", body = Session)))]
pub async fn sign_in(
    State(catalog): State<Arc<Catalog>>,
    headers: HeaderMap,
    Input(proof): Input<SignIn>,
) -> Result<impl IntoResponse, Failure> {
    require_app_header(&headers)?;
    let attempt = cookie(&headers, ATTEMPT_COOKIE).unwrap_or_default();
    let opened = catalog.sign_in(&proof, &attempt).await?;
    let Json(session) = describe(&catalog, Some(catalog.caller(Secret::session(&opened.secret))?))?;
    let cookie = set_cookie(&headers, SESSION_COOKIE, opened.secret, opened.lifetime.num_seconds());
    Ok(([(SET_COOKIE, cookie)], Json(Session { return_to: opened.return_to, ..session })))
}

/// Start signing a browser in through the OpenID Connect provider
///
/// Sets a cookie, and needs the header `x-cairn-app`. The provider sends the browser back to
/// `/sign-in`, with the `code` and `state` that then open the session.
#[utoipa::path(post, path = "/api/v1/session/provider", tag = "session", security(()),
    request_body = NewProviderSignIn,
    responses((status = OK, description = "Where to go", body = ProviderSignIn)))]
pub async fn start_sign_in(
    State(catalog): State<Arc<Catalog>>,
    headers: HeaderMap,
    Input(request): Input<NewProviderSignIn>,
) -> Result<impl IntoResponse, Failure> {
    require_app_header(&headers)?;
    let (url, attempt) =
        catalog.start_sign_in(header(&headers, &ORIGIN), &request.return_to).await?;
    let cookie =
        set_cookie(&headers, ATTEMPT_COOKIE, attempt.kept, Attempt::LIFETIME.num_seconds());
    Ok(([(SET_COOKIE, cookie)], Json(ProviderSignIn { url })))
}

/// See the catalog as another user does (an admin's browser session; logged)
#[utoipa::path(post, path = "/api/v1/session/view-as", tag = "session", request_body = ViewAs,
    responses((status = NO_CONTENT, description = "The session reads as that user, and can change nothing")))]
pub async fn view_as(SignedIn(caller): SignedIn, Input(request): Input<ViewAs>) -> Done {
    done(caller.view_as(Some(&request.user)))
}

/// Return to one's own view (an admin's browser session)
#[utoipa::path(delete, path = "/api/v1/session/view-as", tag = "session",
    responses((status = NO_CONTENT, description = "The session is the admin's again")))]
pub async fn stop_viewing_as(SignedIn(caller): SignedIn) -> Done {
    done(caller.view_as(None))
}

/// Sign a browser out
#[utoipa::path(delete, path = "/api/v1/session", tag = "session", security((), ("token" = [])),
    responses((status = NO_CONTENT, description = "The session, if there was one, has ended")))]
pub async fn sign_out(
    headers: HeaderMap,
    signed_in: Result<SignedIn, Failure>,
) -> Result<impl IntoResponse, Failure> {
    if_signed_in(signed_in)?.map(|caller| caller.sign_out()).transpose()?;
    Ok((
        StatusCode::NO_CONTENT,
        [(SET_COOKIE, set_cookie(&headers, SESSION_COOKIE, String::new(), 0))],
    ))
}

/// Issue a link that signs a user in once (admin)
#[utoipa::path(post, path = "/api/v1/sign-in-links", tag = "session", request_body = NewSignInLink,
    responses((status = OK, description = "The link", body = SignInLink)))]
pub async fn issue_sign_in_link(
    SignedIn(caller): SignedIn,
    Input(request): Input<NewSignInLink>,
) -> Reply<SignInLink> {
    Ok(Json(caller.issue_sign_in_link(&request)?))
}
