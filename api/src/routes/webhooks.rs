use std::sync::Arc;

use cairn_catalog::Catalog;
use cairn_shared::webhook::{NewWebhook, Webhook, WebhookChange, WebhookTest, Webhooks};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::auth::SignedIn;
use crate::extract::{Id, Input};
use crate::reply::{Done, Json, Reply, done};

pub(super) fn all() -> OpenApiRouter<Arc<Catalog>> {
    OpenApiRouter::new()
        .routes(routes!(webhooks, create_webhook))
        .routes(routes!(change_webhook, delete_webhook))
        .routes(routes!(test_webhook))
}

/// List webhooks (admin)
#[utoipa::path(get, path = "/api/v1/webhooks", tag = "webhooks",
    responses((status = OK, description = "Each with the state of its feed", body = Webhooks)))]
async fn webhooks(SignedIn(caller): SignedIn) -> Reply<Webhooks> {
    Ok(Json(caller.webhooks()?))
}

/// Add a webhook, whose feed starts now (admin)
#[utoipa::path(post, path = "/api/v1/webhooks", tag = "webhooks", request_body = NewWebhook,
    responses((status = OK, description = "With its secret, shown only now", body = Webhook)))]
async fn create_webhook(
    SignedIn(caller): SignedIn,
    Input(request): Input<NewWebhook>,
) -> Reply<Webhook> {
    Ok(Json(caller.create_webhook(&request)?))
}

/// Replace a webhook's address or secret (admin)
#[utoipa::path(post, path = "/api/v1/webhooks/{id}", tag = "webhooks",
    params(("id" = String, Path)), request_body = WebhookChange,
    responses((status = OK, description = "The webhook", body = Webhook)))]
async fn change_webhook(
    SignedIn(caller): SignedIn,
    Id(id): Id<String>,
    Input(request): Input<WebhookChange>,
) -> Reply<Webhook> {
    Ok(Json(caller.change_webhook(&id, &request)?))
}

/// Delete a webhook (admin)
#[utoipa::path(delete, path = "/api/v1/webhooks/{id}", tag = "webhooks",
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "Nothing more is sent")))]
async fn delete_webhook(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Done {
    done(caller.delete_webhook(&id))
}

/// Send a test message (admin)
#[utoipa::path(post, path = "/api/v1/webhooks/{id}/test", tag = "webhooks",
    params(("id" = String, Path)),
    responses((status = OK, description = "Whether it was taken", body = WebhookTest)))]
async fn test_webhook(SignedIn(caller): SignedIn, Id(id): Id<String>) -> Reply<WebhookTest> {
    Ok(Json(caller.test_webhook(&id).await?))
}
