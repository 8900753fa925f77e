//! Notifications as email. The catalog words each letter with its reader's own view, and a runner
//! sends it.

use cairn_shared::access::Principal;
use cairn_shared::job::{Letter, Letters, MailRequest, Receipt};
use cairn_shared::task::Notification;
use chrono::TimeDelta;

use super::crawler::Crawler;
use crate::catalog::Catalog;
use crate::change::{Change, check_count};
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::store::params;
use crate::text::head;

/// The last notification whose readers have been noted. Email starts when a runner first asks.
const CURSOR: &str = "mail_cursor";
const LETTERS_AT_ONCE: u32 = 20;
const LINES_A_LETTER: usize = 50;
const UNTIL_SENT_AGAIN: TimeDelta = TimeDelta::minutes(5);

fn newest(sql: &dyn Sql) -> Result<i64> {
    let statement = "SELECT coalesce(max(sequence), 0) FROM notifications";
    Ok(sql.one(statement, &[], |row| row.integer())?.unwrap_or_default())
}

impl Change<'_> {
    fn note_readers(&self) -> Result<()> {
        let newest = newest(self.sql)?;
        let cursor = self.sql.meta(CURSOR)?.unwrap_or(newest);
        let recipients = "SELECT DISTINCT recipient FROM notifications WHERE sequence > ?";
        let people = &self.state.people;
        let is_person = |user: &str| people.users.get(user).is_some_and(|user| !user.service);
        for recipient in
            self.sql.all(recipients, params![cursor], |row| row.parsed::<Principal>())?
        {
            for user in people.users_of(&recipient, self.now) {
                if user.contains('@') && is_person(user) {
                    let row = params![user, cursor];
                    self.sql.execute("INSERT OR IGNORE INTO mail VALUES (?, ?, 0)", row)?;
                }
            }
        }
        self.sql.set_meta(CURSOR, newest.max(cursor))
    }

    /// The users whose turn it is, each with the last notification that they have had or read.
    fn lease_readers(&self, sent: &[Receipt]) -> Result<Vec<(String, u32)>> {
        for Receipt { to, through } in sent {
            let statement = "UPDATE mail SET sequence = max(sequence, ?), due = 0 WHERE user = ?";
            self.sql.execute(statement, params![*through, to])?;
        }
        self.note_readers()?;
        self.sql.all(
            "UPDATE mail SET due = ? \
             WHERE user IN (SELECT user FROM mail WHERE due <= ? ORDER BY sequence LIMIT ?) \
             RETURNING user, max(sequence, coalesce( \
                 (SELECT sequence FROM notifications_read WHERE user = mail.user), 0))",
            params![self.now + UNTIL_SENT_AGAIN, self.now, LETTERS_AT_ONCE],
            |row| Ok((row.string()?, row.integer()?)),
        )
    }
}

impl Catalog {
    fn letter(&self, to: &str, after: u32) -> Result<Option<Letter>> {
        let snapshot = self.snapshot.read();
        if !snapshot.state.people.is_active(to) {
            return Ok(None);
        }
        let view = self.view(&snapshot, to, self.now());
        let (news, through) = view.notifications_after(after, LINES_A_LETTER)?;
        let subject = match news.as_slice() {
            [] => return Ok(None),
            [only] => head(&only.text, 200).replace(char::is_control, " "),
            all => format!("{} notifications from Cairn", all.len()),
        };
        let paragraph = |told: &Notification| match &self.settings.public_url {
            Some(origin) => format!("{}\n{origin}{}\n", told.text, told.page()),
            None => format!("{}\n", told.text),
        };
        let text = Vec::from_iter(news.iter().map(paragraph)).join("\n");
        Ok(Some(Letter { receipt: Receipt { to: to.to_owned(), through }, subject, text }))
    }

    fn has_mail(&self) -> Result<bool> {
        let sql: &dyn Sql = &*self.host;
        let due =
            sql.one("SELECT 1 FROM mail WHERE due <= ? LIMIT 1", params![self.now()], |_| Ok(()))?;
        let newest = newest(sql)?;
        Ok(due.is_some() || sql.meta(CURSOR)?.is_none_or(|cursor| cursor < newest))
    }
}

impl Crawler {
    pub fn letters(&self, MailRequest { sent }: &MailRequest) -> Result<Letters> {
        check_count(sent.len(), "sent")?;
        if !self.runner()?.mail {
            return Err(Error::forbidden(
                "this runner may not send email; `cairn runner add NAME --mail` makes one that may",
            ));
        }
        let mut letters = Vec::new();
        if sent.is_empty() && !self.catalog.has_mail()? {
            return Ok(Letters { letters });
        }
        for (user, after) in self.attempt(false, |change, _| change.lease_readers(sent))? {
            let seen_through = newest(&*self.catalog.host)?;
            match self.catalog.letter(&user, after)? {
                Some(letter) => letters.push(letter),
                // Unless another runner has noted more for them meanwhile.
                None => self.attempt(false, |change, _| {
                    change.sql.execute(
                        "DELETE FROM mail WHERE user = ? \
                         AND (SELECT value FROM meta WHERE name = ?) <= ?",
                        params![&user, CURSOR, seen_through],
                    )
                })?,
            }
        }
        Ok(Letters { letters })
    }
}
