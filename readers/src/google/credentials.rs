//! Google's application default credentials.

use reqsign_core::{Context, Error, ProvideCredential, Result, Signer};
use reqsign_google::{
    Credential, EnvCredentialProvider, RequestSigner, ServiceAccountTokenCredentialProvider,
    TokenCredentialProvider, VmMetadataCredentialProvider, WellKnownCredentialProvider,
};

use crate::Environment;
use crate::signing::{self, variable};

const TOKEN: &str = "GOOGLE_OAUTH_ACCESS_TOKEN";
const KEY_FILE: &str = "GOOGLE_APPLICATION_CREDENTIALS";

/// An emulator gets only credentials that are named outright: never gcloud's or the machine's.
pub fn signer(env: &Environment, is_emulated: bool) -> Option<Signer<Credential>> {
    let are_named = variable(env, TOKEN).or(variable(env, KEY_FILE)).is_some();
    if signing::is_anonymous(env) || (is_emulated && !are_named) {
        return None;
    }
    let mut requests = RequestSigner::default();
    if let Some(project) = variable(env, "GOOGLE_CLOUD_QUOTA_PROJECT") {
        requests = requests.with_quota_project_id(project);
    }
    Some(Signer::new(signing::context(env), FirstFound, requests))
}

/// Unlike reqsign's own chain, it reports broken credentials rather than go on as someone else.
#[derive(Debug)]
struct FirstFound;

impl ProvideCredential for FirstFound {
    type Credential = Credential;

    async fn provide_credential(&self, context: &Context) -> Result<Option<Credential>> {
        if let Some(token) = context.env_var(TOKEN) {
            return TokenCredentialProvider::new(token).provide_credential(context).await;
        }
        let (place, found) = match context.env_var(KEY_FILE) {
            Some(_) => (KEY_FILE, from_file(EnvCredentialProvider::new(), context).await),
            None => ("gcloud", from_file(WellKnownCredentialProvider::new(), context).await),
        };
        let found = found.map_err(|error| {
            Error::credential_invalid(format!("the credentials of {place} do not work: {error}"))
        })?;
        if found.is_some() || place == KEY_FILE {
            return Ok(found);
        }
        match VmMetadataCredentialProvider::new().provide_credential(context).await {
            Ok(Some(found)) => Ok(Some(found)),
            Ok(None) | Err(_) => Err(Error::credential_invalid(format!(
                "found no Google credentials: run `gcloud auth application-default login`, or set \
                 {KEY_FILE} (or CAIRN_ANONYMOUS=true for a public bucket)"
            ))),
        }
    }
}

/// A service account's key is exchanged for a token where its file says.
async fn from_file(
    file: impl ProvideCredential<Credential = Credential>,
    context: &Context,
) -> Result<Option<Credential>> {
    let found = file.provide_credential(context).await?;
    let Some(account) = found.as_ref().and_then(Credential::service_account) else {
        return Ok(found);
    };
    let mut exchange = ServiceAccountTokenCredentialProvider::new(account.clone());
    if let Some(address) = account.token_uri() {
        exchange = exchange.with_token_uri(address)?;
    }
    exchange.provide_credential(context).await
}
