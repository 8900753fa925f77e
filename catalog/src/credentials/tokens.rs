use cairn_shared::limits;
use cairn_shared::session::{NewToken, Token, Tokens, TokensRequest};
use chrono::TimeDelta;

use super::{Credential, Issue, Kind};
use crate::access::text_filter;
use crate::caller::Caller;
use crate::change::{Change, check_length};
use crate::error::{Error, Result};
use crate::paging::page_of;
use crate::store::{as_stored, params};
use crate::view::View;

const DEFAULT_LIFETIME: TimeDelta = TimeDelta::days(90);
const LONGEST_OWN_LIFETIME: TimeDelta = TimeDelta::days(366);

impl Change<'_> {
    fn issue_token(&self, request: &NewToken, shown: &Credential) -> Result<Token> {
        let NewToken { user, name, expires } = request.clone();
        let me = &self.actor.user;
        let is_own = user.as_ref().is_none_or(|user| user == me && !self.is_admin());
        if !is_own {
            self.require_admin("issue tokens for others")?;
        }
        check_length(&name).map_err(|error| error.in_field("name"))?;
        let mut expires = expires.map_or(self.now + DEFAULT_LIFETIME, as_stored);
        if expires <= self.now {
            return Err(Error::invalid("this time has already passed").in_field("expires"));
        }
        // A token that is made with a token ends with it, so a stolen one cannot renew itself.
        let made_from = shown.origin.as_deref().filter(|_| user.as_ref().is_none_or(|it| it == me));
        if is_own {
            self.check_own_token(expires - self.now)?;
        }
        if let Some(origin) = made_from {
            let statement = "SELECT expires FROM credentials WHERE id = ?";
            expires = self
                .sql
                .one(statement, params![origin], |row| row.time())?
                .map_or(expires, |end| end.min(expires));
        }
        let issued_by = self.issued_by.as_ref().filter(|_| is_own).unwrap_or(me).clone();
        let user = user.unwrap_or_else(|| me.clone());
        let issue = Issue {
            kind: Kind::Token,
            user: &user,
            name: &name,
            issued_by: &issued_by,
            made_from,
            expires,
        };
        let (id, token) = self.issue(&issue)?;
        Ok(Token { id, user, name, issued_by, expires, token: Some(token) })
    }

    fn check_own_token(&self, lifetime: TimeDelta) -> Result<()> {
        if lifetime > LONGEST_OWN_LIFETIME {
            return Err(
                Error::invalid("a token of your own lasts at most a year").in_field("expires")
            );
        }
        let held =
            "SELECT count(*) FROM credentials WHERE user = ? AND kind = 'token' AND expires > ?";
        if self.sql.one(held, params![&self.actor.user, self.now], |row| row.integer())?
            >= Some(limits::TOKENS)
        {
            return Err(Error::invalid(format!("you have {} tokens; revoke some", limits::TOKENS)));
        }
        Ok(())
    }

    fn revoke_token(&self, id: &str) -> Result<()> {
        let statement = "SELECT user FROM credentials WHERE kind = 'token' AND id = ?";
        let user = self.sql.one(statement, params![id], |row| row.string())?;
        let user = user.filter(|user| self.is_admin() || *user == self.actor.user);
        self.withdraw(Kind::Token, id, &user.ok_or_else(|| Error::not_found("token"))?)
    }
}

impl View<'_> {
    /// The caller's own tokens or, for an admin, everyone's.
    fn tokens(&self, TokensRequest { user, q, limit, cursor }: &TokensRequest) -> Result<Tokens> {
        let mut tokens = self.sql.all(
            "SELECT id, user, name, issued_by, expires FROM credentials \
             WHERE kind = 'token' AND expires > ?1 AND (?2 OR user = ?3) AND (?4 IS NULL OR user = ?4) \
             ORDER BY user, expires, id",
            params![self.now, u32::from(self.is_admin()), &self.sight.actor.user, user.as_ref()],
            |row| {
                let (id, user, name) = (row.string()?, row.string()?, row.string()?);
                let (issued_by, expires) = (row.string()?, row.time()?);
                Ok(Token { id, user, name, issued_by, expires, token: None })
            },
        )?;
        let matches = text_filter(q);
        tokens.retain(|token| matches([&token.user, &token.name]));
        let key = |token: &Token| {
            (token.user.clone(), token.expires.timestamp_millis(), token.id.clone())
        };
        let (tokens, total, next) = page_of(tokens, (*limit, cursor.as_deref()), key)?;
        Ok(Tokens { tokens, total, next })
    }
}

impl Caller {
    pub fn tokens(&self, request: &TokensRequest) -> Result<Tokens> {
        self.read(|view| view.tokens(request))
    }

    pub fn issue_token(&self, request: &NewToken) -> Result<Token> {
        let shown = self.credential()?;
        self.change(|change| change.issue_token(request, &shown))
    }

    pub fn revoke_token(&self, id: &str) -> Result<()> {
        self.change(|change| change.revoke_token(id))
    }
}
