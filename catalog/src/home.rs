//! Stars, recent entries and saved searches. They are a person's own and change nothing for anyone
//! else, so they leave no audit record.

use cairn_shared::home::{Home, SavedSearch};
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::search::Hit;

use crate::change::{Change, check_name};
use crate::error::{Error, Result};
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

const STAR: &str = "star";
const RECENT: &str = "recent";

/// More are kept than shown, since some may be hidden by then.
const RECENT_KEPT: u32 = 100;
const RECENT_SHOWN: usize = 10;

/// Room for the longest query with its filters, percent-encoded.
const SEARCH_BYTES: usize = 32 * 1024;

impl Change<'_> {
    fn mark(&self, kind: &str, id: &EntryId, marked: bool) -> Result<()> {
        let key = self.existing(id).map_err(|_| Error::not_found("entry"))?;
        let statement = match marked {
            true => "INSERT OR REPLACE INTO marks VALUES (?, ?, ?)",
            false => "DELETE FROM marks WHERE user = ? AND kind = ? AND entry = ?",
        };
        self.sql.execute(statement, params![&self.actor.user, kind, key])
    }

    pub(crate) fn star(&self, id: &EntryId, starred: bool) -> Result<()> {
        self.mark(STAR, id, starred)?;
        let statement = "SELECT entry FROM marks WHERE user = ? AND kind = ?";
        let stars =
            self.sql.all(statement, params![&self.actor.user, STAR], |row| row.integer())?;
        if starred && stars.into_iter().filter(|&key| self.sees(key)).count() > limits::STARS {
            return Err(Error::invalid(format!("you can star at most {} entries", limits::STARS)));
        }
        Ok(())
    }

    pub(crate) fn starrers(&self, key: Key) -> Result<Vec<String>> {
        let statement = "SELECT user FROM marks WHERE entry = ? AND kind = ?";
        self.sql.all(statement, params![key, STAR], |row| row.string())
    }

    pub(crate) fn visit(&self, id: &EntryId) -> Result<()> {
        self.mark(RECENT, id, true)?;
        self.sql.execute(
            "DELETE FROM marks WHERE rowid IN \
             (SELECT rowid FROM marks WHERE user = ? AND kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            params![&self.actor.user, RECENT, RECENT_KEPT],
        )
    }

    pub(crate) fn save_search(&self, SavedSearch { name, query }: &SavedSearch) -> Result<()> {
        check_name(name).map_err(|error| error.in_field("name"))?;
        if query.len() > SEARCH_BYTES {
            return Err(Error::invalid(format!("this is longer than {SEARCH_BYTES} bytes"))
                .in_field("query"));
        }
        let user = &self.actor.user;
        self.sql.execute(
            "INSERT OR REPLACE INTO saved_searches VALUES (?, ?, ?)",
            params![user, name, query],
        )?;
        let count = self.sql.one(
            "SELECT count(*) FROM saved_searches WHERE user = ?",
            params![user],
            |row| row.integer(),
        )?;
        if count > Some(limits::SAVED_SEARCHES) {
            return Err(Error::invalid(format!(
                "you can save at most {} searches",
                limits::SAVED_SEARCHES
            )));
        }
        Ok(())
    }

    pub(crate) fn forget_search(&self, name: &str) -> Result<()> {
        self.sql.execute(
            "DELETE FROM saved_searches WHERE user = ? AND name = ?",
            params![&self.actor.user, name],
        )
    }
}

impl View<'_> {
    fn marked(&self, kind: &str, most: usize) -> Result<Vec<Hit>> {
        let statement = "SELECT entry FROM marks WHERE user = ? AND kind = ? ORDER BY rowid DESC";
        let keys: Vec<Key> =
            self.sql.all(statement, params![&self.sight.actor.user, kind], |row| row.integer())?;
        self.plain_hits(keys.into_iter().filter(|&key| self.sight.sees(key)).take(most))
    }

    pub(crate) fn has_starred(&self, key: Key) -> Result<bool> {
        let statement = "SELECT 1 FROM marks WHERE user = ? AND kind = ? AND entry = ?";
        Ok(self
            .sql
            .one(statement, params![&self.sight.actor.user, STAR, key], |_| Ok(()))?
            .is_some())
    }

    pub(crate) fn home(&self) -> Result<Home> {
        let statement = "SELECT name, query FROM saved_searches WHERE user = ? ORDER BY name COLLATE NOCASE, name";
        let searches = self.sql.all(statement, params![&self.sight.actor.user], |row| {
            Ok(SavedSearch { name: row.string()?, query: row.string()? })
        })?;
        Ok(Home {
            stars: self.marked(STAR, limits::STARS)?,
            recent: self.marked(RECENT, RECENT_SHOWN)?,
            searches,
        })
    }
}
