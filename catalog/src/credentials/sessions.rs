//! The ways into a browser session: a one-time link, a token, or a demo account.

use cairn_shared::Time;
use cairn_shared::access::FIRST_ADMIN;
use cairn_shared::session::{DemoAccount, NewSignInLink, SIGN_IN_PATH, SignIn, SignInLink};
use chrono::TimeDelta;

use super::{Issue, Kind, Secret};
use crate::caller::Caller;
use crate::catalog::Catalog;
use crate::change::Change;
use crate::error::{Error, ErrorKind, Result};
use crate::host::Sql;
use crate::store::params;

const SESSION_LIFETIME: TimeDelta = TimeDelta::days(14);
const LINK_LIFETIME: TimeDelta = TimeDelta::days(3);

/// Set once the first admin has come in by a link, after which none is printed.
const CLAIMED: &str = "first_admin_claimed";

pub struct OpenedSession {
    /// For the cookie.
    pub secret: String,
    pub lifetime: TimeDelta,
    /// The page at which a sign-in through the provider began.
    pub return_to: Option<String>,
}

impl Catalog {
    /// A fresh link for the first admin, for the host to print, until one has been used.
    pub fn first_admin_link(&self) -> Result<Option<SignInLink>> {
        if <dyn Sql>::meta(&*self.host, CLAIMED)?.is_some() {
            return Ok(None);
        }
        let identify = |_: &_, _| Ok((FIRST_ADMIN.to_owned(), None));
        self.change(identify, |change| change.issue_sign_in_link(FIRST_ADMIN).map(Some))
    }

    pub fn demo_accounts(&self) -> &[DemoAccount] {
        &self.settings.demo_accounts
    }

    /// `attempt` is what the browser kept while it was at the provider.
    pub async fn sign_in(&self, proof: &SignIn, attempt: &str) -> Result<OpenedSession> {
        let secret = match proof {
            SignIn::Provider { code, state } => {
                return self.finish_sign_in(code, state, attempt).await;
            }
            SignIn::Code(code) => Secret::new(Kind::Link, code),
            SignIn::Token(token) => Secret::token(token),
            SignIn::Demo(user) if self.demo_accounts().iter().any(|a| a.user == *user) => {
                let open = |change: &mut Change<'_>| change.open_session(None, Time::MAX_UTC);
                return self.change(|_, _| Ok((user.clone(), None)), open);
            }
            SignIn::Demo(_) => {
                return Err(Error::new(
                    ErrorKind::Unauthenticated,
                    "there is no such demo account",
                ));
            }
        };
        // A wrong secret is turned away here, without waiting for an import to finish.
        let shown = self.authenticate(&self.snapshot.read(), &secret, self.now())?;
        let identify =
            |snapshot: &_, now| Ok(self.authenticate(snapshot, &secret, now)?.identity());
        self.change(identify, |change| {
            if secret.kind == Kind::Token {
                return change.open_session(Some(&shown.id), shown.expires);
            }
            change.withdraw(Kind::Link, &shown.id, &shown.user)?;
            if shown.user == FIRST_ADMIN {
                change.sql.set_meta(CLAIMED, 1)?;
                let statement = "DELETE FROM credentials WHERE kind = 'link' AND user = ?";
                change.sql.execute(statement, params![FIRST_ADMIN])?;
            }
            change.open_session(None, Time::MAX_UTC)
        })
    }
}

impl Change<'_> {
    pub(crate) fn issue_sign_in_link(&self, user: &str) -> Result<SignInLink> {
        self.require_admin("issue sign-in links")?;
        let (issued_by, expires) = (&self.actor.user, self.now + LINK_LIFETIME);
        let issue = Issue { kind: Kind::Link, user, name: "", issued_by, made_from: None, expires };
        Ok(SignInLink { path: format!("{SIGN_IN_PATH}#{}", self.issue(&issue)?.1), expires })
    }

    pub(crate) fn open_session(
        &self,
        made_from: Option<&str>,
        latest: Time,
    ) -> Result<OpenedSession> {
        let (user, expires) = (&self.actor.user, latest.min(self.now + SESSION_LIFETIME));
        let issued_by = self.issued_by.as_ref().unwrap_or(user);
        let issue = Issue { kind: Kind::Session, user, name: "", issued_by, made_from, expires };
        Ok(OpenedSession {
            secret: self.issue(&issue)?.1,
            lifetime: expires - self.now,
            return_to: None,
        })
    }

    pub(crate) fn end_sessions_of(&self, user: &str) -> Result<()> {
        self.sql
            .execute("DELETE FROM credentials WHERE user = ? AND kind != 'token'", params![user])
    }
}

impl Caller {
    pub fn issue_sign_in_link(&self, request: &NewSignInLink) -> Result<SignInLink> {
        self.change(|change| change.issue_sign_in_link(&request.user))
    }

    /// Ends the session that this caller is in. A token is not ended by this.
    pub fn sign_out(&self) -> Result<()> {
        if self.secret.kind != Kind::Session {
            return Ok(());
        }
        self.change_session(|change, session| {
            change.withdraw(Kind::Session, &session.id, &session.user)
        })
    }
}
