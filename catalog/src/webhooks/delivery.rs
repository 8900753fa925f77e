//! Sending. Background work only starts each delivery, as a task of its own, so a slow receiver
//! holds up nothing but its own feed.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cairn_shared::webhook::Feed;
use chrono::TimeDelta;
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use sha2::Sha256;

use super::messages::{Message, Next};
use super::{Hook, newest};
use crate::catalog::Catalog;
use crate::error::{Error, ErrorKind, Result};
use crate::host::{HttpRequest, Sql};
use crate::store::params;

/// Cloudflare lets a worker wait on six connections at once.
const AT_ONCE: usize = 6;
const LONGEST_PAUSE_SECONDS: i64 = 3_600;
/// Only the status counts. A short reply is read to its end so that its connection can be kept.
const REPLY_BYTES: usize = 4 * 1024;
/// Longer than a delivery takes.
const WATCH: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Deliveries {
    /// Whether there may be a webhook. Without one, no change need wake the host.
    expected: AtomicBool,
    under_way: Mutex<BTreeSet<String>>,
}

/// 2 seconds after the first failure, and twice as long after each next one.
fn pause(failures: u32) -> TimeDelta {
    TimeDelta::seconds(2_i64.saturating_pow(failures).min(LONGEST_PAUSE_SECONDS))
}

/// As Standard Webhooks has it.
fn signature(secret: &[u8], id: &str, timestamp: i64, body: &str) -> Result<String> {
    let mac = Hmac::<Sha256>::new_from_slice(secret).map_err(Error::storage)?;
    let mac = mac.chain_update(format!("{id}.{timestamp}.")).chain_update(body).finalize();
    Ok(format!("v1,{}", BASE64_STANDARD.encode(mac.into_bytes())))
}

impl Catalog {
    pub(super) fn expect_deliveries(&self) {
        self.deliveries.expected.store(true, SeqCst);
        self.host.wake();
    }

    /// Called after anything that may have added to a feed.
    pub(crate) fn nudge_webhooks(&self) {
        if self.deliveries.expected.load(SeqCst) {
            self.host.wake();
        }
    }

    /// Starts the deliveries that are due, longest waiting first, and says when the next will be.
    pub(crate) fn start_deliveries(self: &Arc<Self>) -> Result<Option<Duration>> {
        let (sql, now): (&dyn Sql, _) = (&*self.host, self.host.now());
        // Taken before the rows are read, so that no row is from before its delivery ended.
        let mut under_way = self.deliveries.under_way.lock();
        let hooks =
            sql.all("SELECT id, feed, cursor, due FROM webhooks ORDER BY due", &[], |row| {
                Ok((row.string()?, row.parsed::<Feed>()?, row.integer::<u32>()?, row.time()?))
            })?;
        if hooks.is_empty() {
            return Ok(None);
        }
        self.deliveries.expected.store(true, SeqCst);
        let ends = Feed::ALL.iter().map(|&feed| Ok((feed, newest(sql, feed)?)));
        let ends = ends.collect::<Result<Vec<_>>>()?;
        let mut next = None;
        for (id, feed, cursor, due) in hooks {
            let is_behind = ends.iter().any(|&(other, end)| other == feed && cursor < end);
            if !is_behind || under_way.contains(&id) {
                continue;
            }
            if due > now {
                next = (due - now).to_std().ok();
                break;
            }
            if under_way.len() == AT_ONCE {
                break;
            }
            under_way.insert(id.clone());
            self.host.spawn(Box::pin(self.clone().deliver(id)));
        }
        // A delivery wakes the host when it ends. The watch is for one that fails, or is dropped.
        Ok(next.into_iter().chain((!under_way.is_empty()).then_some(WATCH)).min())
    }

    async fn deliver(self: Arc<Self>, id: String) {
        let outcome = self.deliver_next(&id).await;
        self.deliveries.under_way.lock().remove(&id);
        match outcome {
            // Waking now would only repeat the fault at once.
            Err(error) if error.kind != ErrorKind::NotFound => log::error!("webhook {id}: {error}"),
            _ => self.host.wake(),
        }
    }

    async fn deliver_next(&self, id: &str) -> Result<()> {
        let hook = Hook::load(&*self.host, id)?;
        let Next { message, through } = self.next_message(&hook)?;
        let error = match &message {
            Some(message) => self.post(&hook, message).await?,
            None => None,
        };
        let (now, failures) = (self.host.now(), hook.failures.saturating_add(1));
        self.host.side_transaction(&mut |sql| match &error {
            None => sql.execute(
                "UPDATE webhooks SET cursor = ?, due = ?, delivered = coalesce(?, delivered), \
                 failures = 0, error = NULL, retry_through = NULL WHERE id = ?",
                params![through, now, message.as_ref().map(|_| now), id],
            ),
            // A failure at an address that has since been replaced says nothing of the new one.
            Some(error) => sql.execute(
                "UPDATE webhooks SET due = ?, failures = ?, error = ?, retry_through = ? \
                 WHERE id = ? AND url = ?",
                params![now + pause(failures), failures, error, through, id, &hook.url],
            ),
        })
    }

    /// Gives the reason if the receiver does not take the message.
    pub(super) async fn post(&self, hook: &Hook, message: &Message) -> Result<Option<String>> {
        let (id, timestamp) =
            (format!("msg_{}_{}", hook.id, message.id), self.host.now().timestamp());
        let headers = vec![
            ("content-type", "application/json".to_owned()),
            ("webhook-signature", signature(&hook.secret, &id, timestamp, &message.body)?),
            ("webhook-timestamp", timestamp.to_string()),
            ("webhook-id", id),
        ];
        let (url, body) = (hook.url.clone(), Some(message.body.clone()));
        let reply = self.host.http(HttpRequest { url, headers, body, reply_bytes: REPLY_BYTES });
        Ok(match reply.await.map(|reply| reply.status) {
            Ok(200..300) => None,
            Ok(status @ 300..400) => {
                Some(format!("it answered {status}; redirects are not followed"))
            }
            Ok(status) => Some(format!("it answered {status}")),
            Err(cause) => Some(cause.to_string()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_an_hour() {
        assert_eq!(
            [1, 2, 11, 12, u32::MAX].map(|n| pause(n).num_seconds()),
            [2, 4, 2048, 3600, 3600]
        );
    }

    /// The expected value is what the Python library `standardwebhooks` gives.
    #[test]
    fn a_signature_is_that_of_standard_webhooks() {
        let signed = signature(&[7; 32], "msg_1", 1_700_000_000, r#"{"text":"é"}"#).unwrap();
        assert_eq!(signed, "v1,JdyYSdGiQhXeqR4hB2+J2trz9wT0awal8UzkcYvyImM=");
    }
}
