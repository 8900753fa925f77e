//! Webhooks. A feed's own table is the outbox: each webhook has a cursor into it, which moves only
//! once the receiver has taken a message. So delivery is in order, and at least once.

mod delivery;
mod messages;
mod registry;

use cairn_shared::access::Principal;
use cairn_shared::log::Log;
use cairn_shared::webhook::Feed;

pub(crate) use self::delivery::Deliveries;
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::logs::sequences;
use crate::store::params;

/// What it takes to send a webhook's next message.
struct Hook {
    id: String,
    feed: Feed,
    recipient: Option<Principal>,
    url: String,
    secret: Vec<u8>,
    cursor: u32,
    failures: u32,
    retry_through: Option<u32>,
}

impl Hook {
    fn load(sql: &dyn Sql, id: &str) -> Result<Self> {
        let statement = "SELECT feed, recipient, url, secret, cursor, failures, retry_through \
                         FROM webhooks WHERE id = ?";
        let hook = sql.one(statement, params![id], |row| {
            Ok(Self {
                id: id.to_owned(),
                feed: row.parsed()?,
                recipient: row.optional(|row| row.parsed())?,
                url: row.string()?,
                secret: row.blob()?.to_vec(),
                cursor: row.integer()?,
                failures: row.integer()?,
                retry_through: row.optional(|row| row.integer())?,
            })
        })?;
        hook.ok_or_else(|| Error::not_found("webhook"))
    }
}

fn log_of(feed: Feed) -> Option<Log> {
    match feed {
        Feed::Notifications => None,
        Feed::AdminActivity => Some(Log::AdminActivity),
        Feed::DataAccess => Some(Log::DataAccess),
    }
}

/// The sequence number of the feed's newest row, or 0.
fn newest(sql: &dyn Sql, feed: Feed) -> Result<u32> {
    if let Some(log) = log_of(feed) {
        return Ok(sequences(sql, log)?.end - 1);
    }
    let statement = "SELECT coalesce(max(sequence), 0) FROM notifications";
    Ok(sql.one(statement, &[], |row| row.integer())?.unwrap_or_default())
}
