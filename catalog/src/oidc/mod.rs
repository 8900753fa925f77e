//! Signing in through an OpenID Connect provider: the code flow with PKCE.
//!
//! The provider sends the browser back to the app's own page, which hands the code to the API. That
//! call is same-site, so every cookie can stay `SameSite=Strict`.

mod accounts;
mod attempt;
mod id_token;
mod provider;
mod settings;

use cairn_shared::session::SIGN_IN_PATH;

pub use self::attempt::Attempt;
pub(crate) use self::provider::Discovered;
use self::provider::{Provider, form};
pub use self::settings::ProviderSettings;
use crate::catalog::Catalog;
use crate::credentials::OpenedSession;
use crate::error::{Error, ErrorKind, Result};
use crate::outbound;

fn refused(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unauthenticated, reason)
}

impl Catalog {
    pub fn provider_name(&self) -> Option<&str> {
        Some(&self.settings.provider.as_ref()?.name)
    }

    async fn provider(&self) -> Result<Provider<'_>> {
        let none = || Error::new(ErrorKind::NotFound, "this catalog has no sign-in provider");
        let settings = self.settings.provider.as_ref().ok_or_else(none)?;
        Provider::discover(&*self.host, settings, &self.discovered).await
    }

    /// Gives the address to send a browser to, and what that browser must keep meanwhile.
    /// `origin` is where the browser says that it is.
    pub async fn start_sign_in(&self, origin: &str, return_to: &str) -> Result<(String, Attempt)> {
        let provider = self.provider().await?;
        let origin = outbound::origin(origin).ok();
        let origin = match (self.settings.public_url.clone(), origin) {
            // Its cookie would be left behind, and the way back would fail with no hint of why.
            (Some(public), Some(origin)) if !public.eq_ignore_ascii_case(&origin) => {
                return Err(Error::invalid(format!("open this catalog at {public} to sign in")));
            }
            (public, origin) => public.or(origin).ok_or_else(|| {
                Error::invalid("send an `Origin` header, or set CAIRN_PUBLIC_URL on the server")
            })?,
        };
        let attempt = Attempt::new(format!("{origin}{SIGN_IN_PATH}"), return_to, self.host.now())?;
        let query = form(&[
            ("response_type", "code"),
            ("client_id", &provider.settings.client_id),
            ("redirect_uri", &attempt.redirect_uri),
            ("scope", &provider.settings.scopes),
            ("state", &attempt.state()),
            ("nonce", &attempt.nonce()),
            ("code_challenge", &attempt.challenge()),
            ("code_challenge_method", "S256"),
        ]);
        let endpoint = &provider.metadata.authorization_endpoint;
        let joiner = if endpoint.contains('?') { '&' } else { '?' };
        Ok((format!("{endpoint}{joiner}{query}"), attempt))
    }

    /// `kept` is what the browser kept of its [`Attempt`].
    pub(crate) async fn finish_sign_in(
        &self,
        code: &str,
        state: &str,
        kept: &str,
    ) -> Result<OpenedSession> {
        let attempt = Attempt::resume(kept, state, self.host.now()).ok_or_else(|| {
            refused("this sign-in took too long, or began in another browser; try again")
        })?;
        let provider = self.provider().await?;
        let claims = provider.redeem(code, &attempt).await?;
        let session = self.admit(provider.settings, &provider.metadata.issuer, &claims)?;
        Ok(OpenedSession { return_to: Some(attempt.return_to), ..session })
    }
}
