//! What admins do with webhooks. An address is never shown or logged: for Slack, it is the secret.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cairn_shared::access::Principal;
use cairn_shared::webhook::{
    Feed, MOST_WEBHOOKS, NewWebhook, Webhook, WebhookChange, WebhookTest, Webhooks,
};

use super::messages::Message;
use super::{Hook, log_of, newest};
use crate::caller::Caller;
use crate::change::{Change, Outcome, check_name};
use crate::credentials::random_text;
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::logs::sequences;
use crate::outbound;
use crate::state::State;
use crate::store::params;

const MANAGE: &str = "manage webhooks";

fn listed(sql: &dyn Sql, state: &State, only: Option<&str>) -> Result<Vec<Webhook>> {
    let statement = "SELECT id, name, url, feed, recipient, delivered, failures, error, due, cursor \
                     FROM webhooks WHERE ?1 IS NULL OR id = ?1 ORDER BY name COLLATE NOCASE, id";
    let rows = sql.all(statement, params![only], |row| {
        let webhook = Webhook {
            id: row.string()?,
            name: row.string()?,
            host: outbound::host(row.text()?),
            feed: row.parsed()?,
            recipient: row.optional(|row| row.parsed())?.map(|who| state.people.party(&who)),
            delivered: row.optional(|row| row.time())?,
            failures: row.integer()?,
            error: row.optional(|row| row.string())?,
            retry: Some(row.time()?),
            waiting: None,
            secret: None,
        };
        Ok((webhook, row.integer::<u32>()?))
    })?;
    let complete = |(webhook, cursor): (Webhook, u32)| {
        let kept = log_of(webhook.feed).map(|log| sequences(sql, log)).transpose()?;
        let waiting = kept.map(|kept| kept.end.saturating_sub(kept.start.max(cursor + 1)));
        Ok(Webhook { waiting, retry: webhook.retry.filter(|_| webhook.failures > 0), ..webhook })
    };
    rows.into_iter().map(complete).collect()
}

fn new_secret() -> Result<[u8; 32]> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    Ok(secret)
}

fn checked_url(url: &str) -> Result<&str> {
    outbound::check(url.trim()).map(|()| url.trim()).map_err(|error| error.in_field("url"))
}

impl Change<'_> {
    fn webhook(&self, id: &str, secret: Option<&[u8]>) -> Result<Webhook> {
        let found = listed(self.sql, &self.state, Some(id))?.pop();
        let secret = secret.map(|secret| format!("whsec_{}", BASE64_STANDARD.encode(secret)));
        Ok(Webhook { secret, ..found.ok_or_else(|| Error::not_found("webhook"))? })
    }

    fn audit_webhook(&self, outcome: Outcome, webhook: &Webhook, remark: &str) -> Result<()> {
        let Webhook { id, name, feed, recipient, .. } = webhook;
        let whose = recipient.as_ref().map(|party| format!(" of {}", party.principal));
        let detail = format!("{name}: {feed}{}{remark}", whose.unwrap_or_default());
        self.audit("webhook", outcome, None, &format!("webhook:{id}"), &detail)
    }

    fn check_recipient(&self, feed: Feed, recipient: Option<&Principal>) -> Result<()> {
        match (feed, recipient) {
            (Feed::Notifications, Some(who)) if !who.is_managed() => self.require_known(who),
            (Feed::Notifications, _) => Err(Error::invalid("choose a user or a group")),
            (_, Some(_)) => Err(Error::invalid("only the feed `notifications` has a recipient")),
            (_, None) => Ok(()),
        }
    }

    fn create_webhook(&self, request: &NewWebhook) -> Result<Webhook> {
        self.require_admin(MANAGE)?;
        let NewWebhook { name, url, feed, recipient } = request;
        check_name(name).map_err(|error| error.in_field("name"))?;
        let url = checked_url(url)?;
        self.check_recipient(*feed, recipient.as_ref()).map_err(|e| e.in_field("recipient"))?;
        let count = self.sql.one("SELECT count(*) FROM webhooks", &[], |row| row.integer())?;
        if count >= Some(MOST_WEBHOOKS) {
            return Err(Error::invalid(format!("a catalog has at most {MOST_WEBHOOKS} webhooks")));
        }
        let (id, secret, cursor) = (random_text::<8>()?, new_secret()?, newest(self.sql, *feed)?);
        let recipient = recipient.as_ref().map(Principal::to_string);
        self.sql.execute(
            "INSERT INTO webhooks (id, name, feed, recipient, url, secret, cursor) \
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![&id, name, feed.as_str(), recipient.as_ref(), url, secret.as_slice(), cursor],
        )?;
        let webhook = self.webhook(&id, Some(&secret))?;
        self.audit_webhook(Outcome::Created, &webhook, "")?;
        Ok(webhook)
    }

    fn change_webhook(&self, id: &str, request: &WebhookChange) -> Result<Webhook> {
        self.require_admin(MANAGE)?;
        let url = request.url.as_deref().map(checked_url).transpose()?;
        let secret = request.new_secret.then(new_secret).transpose()?;
        let secret = secret.as_ref().map(<[u8; 32]>::as_slice);
        self.sql.execute(
            "UPDATE webhooks SET url = coalesce(?, url), secret = coalesce(?, secret), due = 0 \
             WHERE id = ?",
            params![url, secret, id],
        )?;
        let webhook = self.webhook(id, secret)?;
        let remarks = [url.map(|_| ", new address"), secret.map(|_| ", new secret")];
        let remark: String = remarks.into_iter().flatten().collect();
        if !remark.is_empty() {
            self.audit_webhook(Outcome::Updated, &webhook, &remark)?;
        }
        Ok(webhook)
    }
}

impl Caller {
    pub fn webhooks(&self) -> Result<Webhooks> {
        self.read(|view| {
            view.require_admin(MANAGE)?;
            Ok(Webhooks { webhooks: listed(view.sql, view.state, None)? })
        })
    }

    /// Its feed starts now.
    pub fn create_webhook(&self, request: &NewWebhook) -> Result<Webhook> {
        let webhook = self.change(|change| change.create_webhook(request))?;
        self.catalog.expect_deliveries();
        Ok(webhook)
    }

    pub fn change_webhook(&self, id: &str, request: &WebhookChange) -> Result<Webhook> {
        self.change(|change| change.change_webhook(id, request))
    }

    pub fn delete_webhook(&self, id: &str) -> Result<()> {
        self.change(|change| {
            change.require_admin(MANAGE)?;
            change.audit_webhook(Outcome::Deleted, &change.webhook(id, None)?, "")?;
            change.sql.execute("DELETE FROM webhooks WHERE id = ?", params![id])
        })
    }

    /// Sends a message that is no part of the feed. If it is taken, what waits is tried at once.
    pub async fn test_webhook(&self, id: &str) -> Result<WebhookTest> {
        let hook = self.change(|change| {
            change.require_admin(MANAGE)?;
            let hook = Hook::load(change.sql, id)?;
            change.audit_action("webhook.test", None, &format!("webhook:{id}"), "")?;
            Ok(hook)
        })?;
        let error = self.catalog.post(&hook, &Message::test(self.catalog.now())?).await?;
        if error.is_none() {
            self.change_webhook(id, &WebhookChange::default())?;
        }
        Ok(WebhookTest { error })
    }
}
