use cairn_shared::session::{NewToken, Token, Tokens};
use chrono::TimeDelta;

use super::{Issue, Kind};
use crate::change::{Change, check_length};
use crate::error::{Error, Result};
use crate::store::{as_stored, params};
use crate::view::View;

const DEFAULT_LIFETIME: TimeDelta = TimeDelta::days(90);

impl Change<'_> {
    pub(crate) fn issue_token(&self, request: &NewToken) -> Result<Token> {
        self.require_admin("issue tokens")?;
        let NewToken { user, name, expires } = request.clone();
        check_length(&name).map_err(|error| error.in_field("name"))?;
        let expires = expires.map_or(self.now + DEFAULT_LIFETIME, as_stored);
        if expires <= self.now {
            return Err(Error::invalid("this time has already passed").in_field("expires"));
        }
        let issued_by = self.actor.user.clone();
        let (id, token) = self.issue(&Issue {
            kind: Kind::Token,
            user: &user,
            name: &name,
            issued_by: &issued_by,
            made_from: None,
            expires,
        })?;
        Ok(Token { id, user, name, issued_by, expires, token: Some(token) })
    }

    pub(crate) fn revoke_token(&self, id: &str) -> Result<()> {
        let statement = "SELECT user FROM credentials WHERE kind = 'token' AND id = ?";
        let user = self.sql.one(statement, params![id], |row| row.string())?;
        let user = user.filter(|user| self.is_admin() || *user == self.actor.user);
        self.withdraw(Kind::Token, id, &user.ok_or_else(|| Error::not_found("token"))?)
    }
}

impl View<'_> {
    /// The caller's own tokens or, for an admin, everyone's.
    pub(crate) fn tokens(&self) -> Result<Tokens> {
        let tokens = self.sql.all(
            "SELECT id, user, name, issued_by, expires FROM credentials \
             WHERE kind = 'token' AND expires > ? AND (? OR user = ?) ORDER BY user, expires, id",
            params![self.now, u32::from(self.is_admin()), &self.sight.actor.user],
            |row| {
                let (id, user, name) = (row.string()?, row.string()?, row.string()?);
                Ok(Token {
                    id,
                    user,
                    name,
                    issued_by: row.string()?,
                    expires: row.time()?,
                    token: None,
                })
            },
        )?;
        Ok(Tokens { tokens })
    }
}
