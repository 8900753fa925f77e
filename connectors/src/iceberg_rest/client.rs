//! The reading calls of the Iceberg REST protocol.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Context, Result, ensure};
use cairn_readers::http::{self, Refusal};
use cairn_readers::iceberg::Metadata;
use cairn_shared::id::url_encode;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{Request, StatusCode, header};

use super::credentials::Credentials;

const LIST_VIEWS: &str = "GET /v1/{prefix}/namespaces/{namespace}/views";
const LOAD_NAMESPACE: &str = "GET /v1/{prefix}/namespaces/{namespace}";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Member {
    Table,
    View,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    defaults: BTreeMap<String, String>,
    overrides: BTreeMap<String, String>,
    endpoints: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Page {
    next_page_token: Option<String>,
    namespaces: Option<Vec<Vec<String>>>,
    identifiers: Option<Vec<Identifier>>,
}

#[derive(Deserialize)]
struct Identifier {
    name: String,
}

#[derive(Deserialize)]
struct Namespace {
    properties: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct Loaded {
    metadata: Metadata,
}

pub(super) struct Client<'a> {
    credentials: &'a Credentials,
    /// The address of the listing of namespaces, which all others start with.
    namespaces: String,
    /// Percent-encoded.
    separator: String,
    endpoints: Option<Vec<String>>,
}

fn status(error: &anyhow::Error) -> Option<u16> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.status.as_u16())
}

fn get<T: DeserializeOwned>(url: &str, credentials: &Credentials) -> Result<T> {
    let send = |token: &Option<String>| {
        let request = || {
            let mut head = Request::get(url).header(header::ACCEPT, "application/json");
            if let Some(token) = token {
                head = head.header(header::AUTHORIZATION, format!("Bearer {token}"));
            }
            Ok(head.body(Vec::new())?)
        };
        http::send(request, http::is_busy)
    };
    let mut token = credentials.token(None)?;
    let mut reply = send(&token)?;
    // 419 is the protocol's word for a token that has expired.
    if reply.status() == StatusCode::UNAUTHORIZED || reply.status() == 419 {
        let fresh = credentials.token(token.as_deref())?;
        if fresh != token {
            token = fresh;
            reply = send(&token)?;
        }
    }
    http::json(&http::success(reply, |body| {
        let body: Value = serde_json::from_slice(body).ok()?;
        Some(credentials.redact(body.pointer("/error/message")?.as_str()?, token.as_deref()))
    })?)
}

impl<'a> Client<'a> {
    pub(super) fn connect(
        base: &str,
        warehouse: Option<&str>,
        credentials: &'a Credentials,
    ) -> Result<Self> {
        let query = warehouse.map_or(String::new(), |w| format!("?warehouse={}", url_encode(w)));
        let settings: Settings = get(&format!("{base}/v1/config{query}"), credentials)
            .context("the catalog's configuration cannot be read")?;
        let setting = |key| settings.overrides.get(key).or(settings.defaults.get(key));
        let prefix = setting("prefix").map_or("", |prefix| prefix.trim_matches('/'));
        // A prefix comes ready for a path, though Nessie leaves a bar in its own.
        let prefix = prefix.replace('|', "%7C") + if prefix.is_empty() { "" } else { "/" };
        Ok(Self {
            credentials,
            namespaces: format!("{base}/v1/{prefix}namespaces"),
            separator: setting("namespace-separator").map_or("%1F", String::as_str).to_owned(),
            endpoints: settings.endpoints,
        })
    }

    fn lacks(&self, endpoint: &str) -> bool {
        self.endpoints.as_ref().is_some_and(|all| !all.iter().any(|one| one == endpoint))
    }

    fn encoded(&self, namespace: &[String]) -> String {
        namespace.iter().map(|level| url_encode(level)).collect::<Vec<_>>().join(&self.separator)
    }

    fn members_url(&self, namespace: &[String], member: Member) -> String {
        let kind = if member == Member::View { "views" } else { "tables" };
        format!("{}/{}/{kind}", self.namespaces, self.encoded(namespace))
    }

    /// `url` ends in `?` or `&`.
    fn names(&self, url: &str, read: impl Fn(Page) -> Vec<String>) -> Result<BTreeSet<String>> {
        let (mut names, mut tokens, mut token) = (BTreeSet::new(), HashSet::new(), String::new());
        loop {
            let url = format!("{url}pageToken={}", url_encode(&token));
            let mut page: Page = get(&url, self.credentials)?;
            token = page.next_page_token.take().unwrap_or_default();
            names.extend(read(page));
            if token.is_empty() {
                return Ok(names);
            }
            ensure!(
                tokens.insert(token.clone()),
                "the catalog gives the same page again and again"
            );
        }
    }

    /// The last levels of the namespaces directly in `parent`.
    pub(super) fn namespaces(&self, parent: &[String]) -> Result<BTreeSet<String>> {
        let url = match parent {
            [] => format!("{}?", self.namespaces),
            _ => format!("{}?parent={}&", self.namespaces, self.encoded(parent)),
        };
        // A catalog of one level may ignore `parent`, and answer with its top again.
        let child = |levels: Vec<String>| levels.strip_prefix(parent)?.first().cloned();
        match self
            .names(&url, |page| page.namespaces.into_iter().flatten().filter_map(child).collect())
        {
            // Or it may refuse.
            Err(error) if !parent.is_empty() && matches!(status(&error), Some(400 | 406 | 501)) => {
                Ok(BTreeSet::new())
            }
            names => names,
        }
    }

    pub(super) fn properties(&self, namespace: &[String]) -> Result<BTreeMap<String, String>> {
        if self.lacks(LOAD_NAMESPACE) {
            return Ok(BTreeMap::new());
        }
        let url = format!("{}/{}", self.namespaces, self.encoded(namespace));
        Ok(get::<Namespace>(&url, self.credentials)?.properties.unwrap_or_default())
    }

    pub(super) fn members(&self, namespace: &[String], member: Member) -> Result<BTreeSet<String>> {
        if member == Member::View && self.lacks(LIST_VIEWS) {
            return Ok(BTreeSet::new());
        }
        // A catalog older than `endpoints` has to be asked whether it has views.
        let is_optional = member == Member::View && self.endpoints.is_none();
        let url = format!("{}?", self.members_url(namespace, member));
        match self.names(&url, |page| {
            page.identifiers.into_iter().flatten().map(|one| one.name).collect()
        }) {
            Err(error) if is_optional && matches!(status(&error), Some(400 | 404..=406 | 501)) => {
                Ok(BTreeSet::new())
            }
            names => names,
        }
    }

    pub(super) fn load(
        &self,
        namespace: &[String],
        member: Member,
        name: &str,
    ) -> Result<Metadata> {
        let url = format!("{}/{}", self.members_url(namespace, member), url_encode(name));
        Ok(get::<Loaded>(&url, self.credentials)?.metadata)
    }
}
