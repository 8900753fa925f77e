//! Webhooks: where the catalog posts notifications and log records.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::{Party, Principal};
use crate::as_text::words;

pub const MOST_WEBHOOKS: usize = 200;

words! {
    Feed, "a feed" {
        /// Those of one user or group.
        Notifications = "notifications",
        AdminActivity = "admin_activity",
        DataAccess = "data_access",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    pub name: String,
    /// `https`, or `http` to this machine. It is never shown again.
    pub url: String,
    pub feed: Feed,
    /// For the feed `notifications`.
    #[serde(default)]
    pub recipient: Option<Principal>,
}

/// The webhook keeps its place in the feed, and what is waiting is tried at once.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WebhookChange {
    pub url: Option<String>,
    /// Replaces the signing secret.
    pub new_secret: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Webhook {
    pub id: String,
    pub name: String,
    /// Of its address, whose path may be a secret.
    pub host: String,
    pub feed: Feed,
    pub recipient: Option<Party>,
    /// For a log: how many records are not delivered yet.
    pub waiting: Option<u32>,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub delivered: Option<Time>,
    /// How many attempts in a row have failed.
    pub failures: u32,
    /// Why the last attempt failed, if it did.
    pub error: Option<String>,
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub retry: Option<Time>,
    /// Signs its messages. Given once, when it is made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Webhooks {
    pub webhooks: Vec<Webhook>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct WebhookTest {
    /// Null if the receiver took the message.
    pub error: Option<String>,
}
