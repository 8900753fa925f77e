//! An admin's session can take another user's view. It changes nothing meanwhile, and the logs name
//! the admin.

use cairn_shared::session::Me;

use super::{Credential, Kind};
use crate::caller::Caller;
use crate::change::Change;
use crate::error::{Error, Result};
use crate::store::params;

impl Caller {
    pub fn me(&self) -> Result<Me> {
        let credential = self.credential()?;
        self.read(|view| {
            let admin = credential.viewing_as.as_ref().map(|_| &credential.user);
            Ok(Me { viewed_by: admin.map(|id| view.state.people.user_party(id)), ..view.me() })
        })
    }

    /// Changes the session itself, as its own user, whoever's view it has.
    pub(super) fn change_session(
        &self,
        work: impl FnOnce(&Change<'_>, &Credential) -> Result<()>,
    ) -> Result<()> {
        let session = self.credential()?;
        self.catalog.change(|_, _| Ok(session.identity()), |change| work(change, &session))
    }

    /// `None` returns to the admin's own view.
    pub fn view_as(&self, user: Option<&str>) -> Result<()> {
        self.change_session(|change, session| {
            change.require_admin("view the catalog as someone else")?;
            if self.secret.kind != Kind::Session {
                return Err(Error::invalid(
                    "only a browser's session can take another view; issue a token instead",
                ));
            }
            if user.is_some_and(|user| !change.state.people.is_active(user)) {
                return Err(Error::invalid("name a user who is not disabled").in_field("user"));
            }
            let statement = "UPDATE credentials SET viewing_as = ? WHERE id = ?";
            change.sql.execute(statement, params![user, &session.id])?;
            let steps = [("view_as.end", session.viewing_as.as_deref()), ("view_as.start", user)];
            steps.into_iter().try_for_each(|(action, user)| {
                user.map_or(Ok(()), |user| {
                    change.audit_action(action, None, &format!("user:{user}"), "")
                })
            })
        })
    }
}
