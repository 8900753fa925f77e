//! Signed calls to one S3 bucket, in whichever region it turns out to be.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqsign_aws_v4::{
    Credential, DefaultCredentialProvider, EMPTY_STRING_SHA256, RequestSigner, SharedConfig,
};
use reqsign_core::{Context, Error, ProvideCredential, Signer};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::http::{Request, header};

use crate::Environment;
use crate::http::{self, Reply};
use crate::signing::{self, variable};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const RESERVED_IN_KEYS: &AsciiSet = &RESERVED.remove(b'/');
pub const FIRST_REGION: &str = "us-east-1";

pub struct Client {
    bucket: String,
    endpoint: Option<String>,
    route: Mutex<Arc<Route>>,
}

struct Route {
    region: String,
    signer: Option<Signer<Credential>>,
}

impl Client {
    pub fn new(bucket: &str, env: &Environment) -> Result<Self> {
        let profile = pollster::block_on(SharedConfig::new().load(&signing::context(env)))
            .map_err(signing::without_causes)
            .context("the AWS profile cannot be read")?;
        let endpoint = variable(env, "AWS_ENDPOINT_URL_S3").or(profile.endpoint_url());
        let endpoint =
            endpoint.map(|url| signing::endpoint(url, "AWS_ENDPOINT_URL")).transpose()?;
        let region = profile.region().unwrap_or(FIRST_REGION);

        let mut usual = DefaultCredentialProvider::builder();
        // The machine's own role is neither for another's server, nor in place of a failed identity.
        if endpoint.is_some() || variable(env, "AWS_WEB_IDENTITY_TOKEN_FILE").is_some() {
            usual = usual.no_ecs().no_imds();
        }
        let signer = (!signing::is_anonymous(env)).then(|| {
            let requests = RequestSigner::new("s3", region);
            Signer::new(signing::context(env), Required(usual.build()), requests)
        });
        let route = Mutex::new(Arc::new(Route { region: region.to_owned(), signer }));
        Ok(Self { bucket: bucket.to_owned(), endpoint, route })
    }

    /// An empty key is the bucket itself.
    pub fn get(&self, key: &str, query: &[(&str, &str)], range: Option<&str>) -> Result<Reply> {
        let pairs = query.iter().map(|(name, value)| match *value {
            "" => (*name).to_owned(),
            value => format!("{name}={}", utf8_percent_encode(value, RESERVED)),
        });
        let mark = if query.is_empty() { "" } else { "?" };
        let key = utf8_percent_encode(key, RESERVED_IN_KEYS);
        let target = format!("{key}{mark}{}", pairs.collect::<Vec<_>>().join("&"));

        let route = self.route.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let reply = self.send(&route, &target, range)?;
        let Some(region) = right_region(&reply).filter(|region| *region != route.region) else {
            return Ok(reply);
        };
        let requests = RequestSigner::new("s3", &region);
        let signer = route.signer.clone().map(|signer| signer.with_request_signer(requests));
        let route = Arc::new(Route { region, signer });
        *self.route.lock().unwrap_or_else(PoisonError::into_inner) = route.clone();
        self.send(&route, &target, range)
    }

    fn send(&self, route: &Route, target: &str, range: Option<&str>) -> Result<Reply> {
        let url = format!("{}/{target}", self.bucket_url(&route.region));
        let request = || {
            let mut head = Request::get(&url).header("x-amz-content-sha256", EMPTY_STRING_SHA256);
            if let Some(range) = range {
                head = head.header(header::RANGE, range);
            }
            signing::sign(route.signer.as_ref(), head.body(Vec::new())?)
        };
        http::send(request, http::is_busy)
    }

    fn bucket_url(&self, region: &str) -> String {
        let bucket = &self.bucket;
        let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        // Amazon's certificates do not cover a name with dots.
        let fits_host = !bucket.contains(|c: char| c == '.' || c == '_' || c.is_uppercase());
        match &self.endpoint {
            Some(endpoint) => format!("{endpoint}/{bucket}"),
            None if fits_host => format!("https://{bucket}.s3.{region}.{domain}"),
            None => format!("https://s3.{region}.{domain}/{bucket}"),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Fault {
    code: Option<String>,
    message: Option<String>,
    region: Option<String>,
}

pub fn region_header(reply: &Reply) -> Option<String> {
    Some(reply.headers().get("x-amz-bucket-region")?.to_str().ok()?.to_owned())
}

/// The region that a refusal points to. It becomes part of a host name, so its form is checked.
fn right_region(reply: &Reply) -> Option<String> {
    if !matches!(reply.status().as_u16(), 301 | 307 | 400) {
        return None;
    }
    let region = region_header(reply).or_else(|| xml::<Fault>(reply.body()).ok()?.region)?;
    let is_plain = region.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    (is_plain && !region.is_empty()).then_some(region)
}

/// Only a refusal's message is kept: its other fields repeat the access key and the token.
pub fn success(reply: Reply) -> Result<Vec<u8>> {
    http::success(reply, |body| xml::<Fault>(body).ok().and_then(|f| f.message.or(f.code)))
}

pub fn xml<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    quick_xml::de::from_reader(body).context("the service's answer does not have the form of S3's")
}

/// Says what to do when there are no credentials.
#[derive(Debug)]
struct Required(DefaultCredentialProvider);

impl ProvideCredential for Required {
    type Credential = Credential;

    async fn provide_credential(&self, context: &Context) -> Result<Option<Credential>, Error> {
        match self.0.provide_credential(context).await {
            Ok(Some(found)) => Ok(Some(found)),
            Ok(None) => Err(Error::credential_invalid(
                "found no AWS credentials that work: set AWS_ACCESS_KEY_ID and \
                 AWS_SECRET_ACCESS_KEY, or AWS_PROFILE (or CAIRN_ANONYMOUS=true for a public bucket)",
            )),
            Err(error) => {
                Err(Error::credential_invalid(format!("the AWS credentials do not work: {error}")))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_is_in_the_host_name_only_where_certificates_cover_it() {
        let env = Environment::from([("CAIRN_ANONYMOUS".into(), "true".into())]);
        let url = |bucket, region| Client::new(bucket, &env).unwrap().bucket_url(region);
        assert_eq!(url("lake", "eu-west-1"), "https://lake.s3.eu-west-1.amazonaws.com");
        assert_eq!(url("my.lake", "eu-west-1"), "https://s3.eu-west-1.amazonaws.com/my.lake");
        assert_eq!(url("lake", "cn-north-1"), "https://lake.s3.cn-north-1.amazonaws.com.cn");
    }
}
