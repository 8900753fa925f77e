//! Signing in through a provider, the admin's calls, the logs and webhooks.

mod administration;
mod logs;
mod provider;
pub mod receiver;
mod single_sign_on;
mod webhooks;
