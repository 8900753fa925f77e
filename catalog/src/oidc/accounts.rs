//! Which user an account at the provider is, and which of the provider's groups they are in.

use std::collections::BTreeSet;

use cairn_shared::Time;
use cairn_shared::access::Principal;
use cairn_shared::admin::PROVIDER_PREFIX;
use cairn_shared::record::UserRecord;
use chrono::TimeDelta;
use sha2::{Digest, Sha256};

use super::id_token::Claims;
use super::{ProviderSettings, refused};
use crate::access::People;
use crate::catalog::Catalog;
use crate::change::{Change, Outcome, check_name};
use crate::credentials::{OpenedSession, hex};
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::state::Snapshot;
use crate::store::params;

/// Short, since only a new sign-in tells the catalog what has changed at the provider.
const SESSION_LIFETIME: TimeDelta = TimeDelta::hours(24);
const MOST_GROUPS: usize = 1_000;

struct Account<'a> {
    issuer: &'a str,
    subject: &'a str,
    /// Verified, and in lower case. It has an `@`, so it is never the first admin's id.
    email: Option<String>,
    name: Option<&'a str>,
    groups: BTreeSet<String>,
}

fn verified_email(settings: &ProviderSettings, claims: &Claims) -> Option<String> {
    // Cognito says it as text.
    let said = claims.at("email_verified").map(|said| said == true || said == "true");
    // Unicode's lower case would make one address of two, such as with the Kelvin sign.
    let email = claims.text("email")?.to_ascii_lowercase();
    let is_address =
        email.contains('@') && !email.contains([':', ' ']) && check_name(&email).is_ok();
    (is_address && said.unwrap_or(settings.trust_email)).then_some(email)
}

impl<'a> Account<'a> {
    fn read(settings: &ProviderSettings, issuer: &'a str, claims: &'a Claims) -> Result<Self> {
        let email = verified_email(settings, claims);
        let domain = email.as_deref().and_then(|email| Some(email.rsplit_once('@')?.1));
        let is_allowed = |allowed: &String| Some(allowed.as_str()) == domain;
        if !settings.domains.is_empty() && !settings.domains.iter().any(is_allowed) {
            return Err(refused(
                "this account has no verified address in a domain that may sign in",
            ));
        }
        let named = claims.texts(&settings.groups_claim).into_iter().filter(|it| !it.is_empty());
        let groups = named.map(|name| format!("{PROVIDER_PREFIX}{name}"));
        let groups: BTreeSet<_> = groups.filter(|id| check_name(id).is_ok()).collect();
        if groups.len() > MOST_GROUPS {
            return Err(refused(format!("the provider named more than {MOST_GROUPS} groups")));
        }
        let mut names = ["name", "preferred_username"].into_iter().filter_map(|it| claims.text(it));
        let name = names.find(|name| check_name(name).is_ok());
        Ok(Self { issuer, subject: claims.text("sub").unwrap_or_default(), email, name, groups })
    }

    /// The user that it is tied to; else the one with its verified address; else one of its own.
    fn user(&self, sql: &dyn Sql, people: &People) -> Result<String> {
        let statement = "SELECT user FROM identities WHERE issuer = ? AND subject = ?";
        let tied = sql.one(statement, params![self.issuer, self.subject], |row| row.string())?;
        Ok(match (tied, &self.email) {
            (Some(user), _) => user,
            (None, Some(email)) if people.users.contains_key(email) => email.clone(),
            (None, Some(email)) => people
                .users
                .keys()
                .find(|id| id.eq_ignore_ascii_case(email))
                .unwrap_or(email)
                .clone(),
            (None, None) => {
                let hash = Sha256::digest(serde_json::to_vec(&[self.issuer, self.subject])?);
                format!("{PROVIDER_PREFIX}{}", hex(hash.get(..12).unwrap_or_default()))
            }
        })
    }
}

impl Catalog {
    pub(super) fn admit(
        &self,
        settings: &ProviderSettings,
        issuer: &str,
        claims: &Claims,
    ) -> Result<OpenedSession> {
        let account = Account::read(settings, issuer, claims)?;
        let identify = |snapshot: &Snapshot, _: Time| {
            Ok((account.user(&*self.host, &snapshot.state.people)?, None))
        };
        self.change(identify, |change| {
            change.enrol(&account, settings.sign_up)?;
            change.tie(&account)?;
            change.join_only(&account.groups)?;
            change.open_session(None, change.now + SESSION_LIFETIME)
        })
    }
}

impl Change<'_> {
    fn enrol(&mut self, account: &Account<'_>, may_sign_up: bool) -> Result<()> {
        let id = self.actor.user.clone();
        match self.state.people.users.get(&id) {
            Some(user) if user.disabled => Err(refused("this account is disabled; ask an admin")),
            Some(user) if user.name.is_some() => Ok(()),
            None if !may_sign_up => Err(refused("you have no account here yet; ask an admin")),
            _ => {
                let name = account.name.map(str::to_owned);
                self.put_user(UserRecord { id, name, ..UserRecord::default() }).map(drop)
            }
        }
    }

    /// An address that has passed to someone else does not bring the old account with it.
    fn tie(&self, Account { issuer, subject, .. }: &Account<'_>) -> Result<()> {
        let (user, statement) =
            (&self.actor.user, "SELECT subject FROM identities WHERE user = ? AND issuer = ?");
        match self.sql.one(statement, params![user, *issuer], |row| row.string())? {
            Some(tied) if tied == *subject => Ok(()),
            Some(_) => Err(refused(format!(
                "`{user}` is tied to another account at the provider; an admin can unlink it"
            ))),
            None => {
                let row = params![*issuer, *subject, user];
                self.sql.execute("INSERT INTO identities VALUES (?, ?, ?)", row)?;
                let (target, detail) = (format!("user:{user}"), format!("{subject} at {issuer}"));
                self.audit("identity", Outcome::Created, None, &target, &detail)
            }
        }
    }

    /// Makes these the provider's groups that the actor is in.
    fn join_only(&mut self, groups: &BTreeSet<String>) -> Result<()> {
        let user = Principal::User(self.actor.user.clone());
        let joined = self.state.people.direct_groups(&user).iter();
        let joined: BTreeSet<_> =
            joined.filter(|id| id.starts_with(PROVIDER_PREFIX)).cloned().collect();
        for id in joined.difference(groups) {
            self.amend_group(id, |group| _ = group.members.remove(&user))?;
        }
        for id in groups {
            let member = self.state.people.groups().get(id).and_then(|it| it.members.get(&user));
            if member != Some(&None) {
                self.amend_group(id, |group| _ = group.members.insert(user.clone(), None))?;
            }
        }
        Ok(())
    }

    /// Frees a user for the next account that signs in with their verified address.
    pub(crate) fn unlink(&self, user: &str) -> Result<()> {
        self.require_admin("unlink users from the provider")?;
        let statement =
            "DELETE FROM identities WHERE user = ? RETURNING subject || ' at ' || issuer";
        let tied = self.sql.all(statement, params![user], |row| row.string())?;
        if tied.is_empty() {
            return Err(Error::not_found("linked user"));
        }
        self.sql.execute("DELETE FROM credentials WHERE user = ?", params![user])?;
        self.audit("identity", Outcome::Deleted, None, &format!("user:{user}"), &tied.join(", "))
    }
}
