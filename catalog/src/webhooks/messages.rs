//! What a webhook is sent. Each message is a Standard Webhooks payload with a `text` for Slack.

use cairn_shared::Time;
use cairn_shared::access::Principal;
use cairn_shared::log::{Log, LogFilter};
use cairn_shared::task::{Notification, Subject};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Hook, log_of, newest};
use crate::catalog::Catalog;
use crate::credentials::random_text;
use crate::error::Result;
use crate::logs::{records_between, sequences};

const RECORDS_AT_ONCE: u32 = 100;

pub(super) struct Message {
    /// Unique within its webhook, and the same when it is tried again.
    pub id: String,
    pub body: String,
}

impl Message {
    fn new(id: String, kind: &str, at: Time, text: &str, data: Value) -> Self {
        let body = json!({ "type": kind, "timestamp": at, "text": text, "data": data });
        Self { id, body: body.to_string() }
    }

    pub fn test(now: Time) -> Result<Self> {
        let text = "This is a test message from Cairn.";
        Ok(Self::new(format!("test_{}", random_text::<8>()?), "test", now, text, json!({})))
    }
}

/// The `data` of a notification.
#[derive(Serialize)]
struct Told<'a> {
    recipient: &'a Principal,
    #[serde(flatten)]
    about: Subject,
    text: String,
    url: Option<String>,
}

/// In Slack, `<…>` makes a link or a mention such as `<!channel>`.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// What comes next in a feed, if it has anything for this webhook, and where that ends.
pub(super) struct Next {
    pub message: Option<Message>,
    pub through: u32,
}

impl Catalog {
    pub(super) fn next_message(&self, hook: &Hook) -> Result<Next> {
        match (log_of(hook.feed), &hook.recipient) {
            (Some(log), _) => self.next_records(hook, log),
            (None, recipient) => self.next_notification(hook, recipient.as_ref()),
        }
    }

    fn next_records(&self, hook: &Hook, log: Log) -> Result<Next> {
        let kept = sequences(&*self.host, log)?;
        let first = kept.start.max(hook.cursor + 1);
        let fullest = (first + RECORDS_AT_ONCE).min(kept.end) - 1;
        let through = hook.retry_through.filter(|&through| through >= first).unwrap_or(fullest);
        let all = LogFilter::default();
        let mut records =
            records_between(&*self.host, log, first..through + 1, &all, RECORDS_AT_ONCE)?;
        records.reverse();
        let message = records.last().map(|last| {
            let name = hook.feed.as_str();
            let text = format!("New in Cairn's {} log: {}", name.replace('_', " "), records.len());
            let data = json!({ "records": records });
            Message::new(format!("{first}_{through}"), name, last.at, &text, data)
        });
        Ok(Next { message, through })
    }

    /// Read now, with the recipient's own view, so it says nothing that they may not see.
    fn next_notification(&self, hook: &Hook, recipient: Option<&Principal>) -> Result<Next> {
        let snapshot = self.snapshot.read();
        let people = &snapshot.state.people;
        let is_there = |who: &&Principal| match who {
            Principal::User(id) => people.is_active(id),
            Principal::Group(_) => people.knows(who),
        };
        let end = newest(&*self.host, hook.feed)?;
        let Some(recipient) = recipient.filter(is_there) else {
            return Ok(Next { message: None, through: end });
        };
        let view = self.view_for(&snapshot, recipient, self.now());
        let (mut found, through) = view.notifications_after(hook.cursor, 1)?;
        let message = found.pop().map(|told| {
            let public = self.settings.public_url.as_ref();
            let url = public.map(|origin| format!("{origin}{}", told.page()));
            let Notification { at, about, text, .. } = told;
            let link = url.as_ref().map(|url| format!(" <{}|Open in Cairn>", escaped(url)));
            let slack = format!("{}{}", escaped(&text), link.unwrap_or_default());
            let data = json!(Told { recipient, about, text, url });
            Message::new(through.to_string(), "notification", at, &slack, data)
        });
        // Other people's notifications are passed too, or the webhook would never be up to date.
        let through = if message.is_some() { through } else { through.max(end) };
        Ok(Next { message, through })
    }
}
