use cairn_shared::session::{NewToken, Token, Tokens, TokensRequest};

use crate::auth::SignedIn;
use crate::extract::{Id, Input, Params};
use crate::reply::{Done, Json, Reply, done};

/// List the caller's tokens or, for an admin, everyone's
#[utoipa::path(get, path = "/api/v1/tokens", tag = "tokens", params(TokensRequest),
    responses((status = OK, description = "The tokens in force, without their secrets", body = Tokens)))]
pub async fn tokens(
    SignedIn(caller): SignedIn,
    Params(request): Params<TokensRequest>,
) -> Reply<Tokens> {
    Ok(Json(caller.tokens(&request)?))
}

/// Issue a token that acts as the caller or, for an admin, as any user
#[utoipa::path(post, path = "/api/v1/tokens", tag = "tokens", request_body = NewToken,
    responses((status = OK, description = "The token, whose secret is shown only now", body = Token)))]
pub async fn issue_token(
    SignedIn(caller): SignedIn,
    Input(request): Input<NewToken>,
) -> Reply<Token> {
    Ok(Json(caller.issue_token(&request)?))
}

/// Revoke a token, and the sessions and tokens that were made from it
#[utoipa::path(delete, path = "/api/v1/tokens/{id}", tag = "tokens", params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "It no longer works")))]
pub async fn revoke_token(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Done {
    done(caller.revoke_token(&id))
}
