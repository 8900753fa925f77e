use std::sync::Arc;

use axum::extract::State;
use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use cairn_catalog::{Caller, Catalog, Secret};
use cairn_shared::session::{NewSignInLink, Session, SignIn, SignInLink};

use crate::auth::{SignedIn, require_app_header, session_cookie};
use crate::extract::Input;
use crate::reply::{Failure, Json, Reply};

fn describe(catalog: &Catalog, caller: Option<Caller>) -> Reply<Session> {
    let me = caller.map(|caller| caller.me()).transpose()?;
    Ok(Json(Session { me, demo_accounts: catalog.demo_accounts().to_vec() }))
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
    let opened = catalog.sign_in(&proof)?;
    let session = describe(&catalog, Some(catalog.caller(Secret::session(&opened.secret))?))?;
    Ok((
        [(SET_COOKIE, session_cookie(&headers, opened.secret, opened.lifetime.num_seconds()))],
        session,
    ))
}

/// Sign a browser out
#[utoipa::path(delete, path = "/api/v1/session", tag = "session", security((), ("token" = [])),
    responses((status = NO_CONTENT, description = "The session, if there was one, has ended")))]
pub async fn sign_out(
    headers: HeaderMap,
    signed_in: Result<SignedIn, Failure>,
) -> Result<impl IntoResponse, Failure> {
    if_signed_in(signed_in)?.map(|caller| caller.sign_out()).transpose()?;
    Ok((StatusCode::NO_CONTENT, [(SET_COOKIE, session_cookie(&headers, String::new(), 0))]))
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
