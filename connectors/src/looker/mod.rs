//! Looker's dashboards and explores, and the warehouse tables behind them.

mod api;
mod dashboards;
mod explores;
mod tables;

use anyhow::{Context, Result, ensure};
use cairn_shared::crawled::{Crawled, Listed};
use cairn_shared::id::EntryId;
use serde::Deserialize;
use url::Url;

use self::api::Api;
pub use self::dashboards::dashboard_at;
use crate::relations::Roots;
use crate::{About, Config, Connector, Root, Sink};

const KIND: &str = "Looker";
/// Where older instances serve the API, apart from their pages.
const API_PORT: u16 = 19999;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    databases: Roots,
    /// Also lists the dashboards in people's own folders.
    personal_folders: bool,
}

struct Looker {
    /// The API's scheme, host and port.
    origin: Url,
    host: String,
    instance: EntryId,
    options: Options,
    config: Config,
}

fn instance_id(host: &str) -> Option<EntryId> {
    EntryId::new("looker", vec![host.to_owned()]).ok()
}

pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let origin = match config.location.trim().split_once("://") {
        Some(("looker", rest)) => format!("https://{rest}"),
        Some(("looker+http", rest)) => format!("http://{rest}"),
        _ => return Ok(None),
    };
    let form = "write it as looker://HOST or looker://HOST:PORT, with the credentials in \
                LOOKERSDK_CLIENT_ID and LOOKERSDK_CLIENT_SECRET";
    let origin = Url::parse(&origin).ok().context(form)?;
    ensure!(origin.as_str() == format!("{}/", origin.origin().ascii_serialization()), form);
    config.refuse_only(KIND)?;
    let host = origin.host_str().context(form)?.to_owned();
    let instance = instance_id(&host).context(form)?;
    let (options, config) = (config.options()?, config.clone());
    Ok(Some(Box::new(Looker { origin, host, instance, options, config })))
}

impl Looker {
    /// The address of a page, given as its path's segments.
    fn page(&self, path: &[&str]) -> String {
        let mut url = api::url(&self.origin, path);
        if url.port() == Some(API_PORT) {
            // Only a URL without a host refuses.
            let _ = url.set_port(None);
        }
        url.into()
    }
}

impl Connector for Looker {
    fn about(&self) -> About {
        // Either port, and either scheme, leads to the one instance that the ids name.
        let place = format!("looker://{}", self.host);
        let first_label = self.host.split('.').next().unwrap_or_default();
        About { kind: KIND, place, name: format!("looker-{first_label}"), root: Root::None }
    }

    fn crawl(&self, _root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let mut api = Api::log_in(&self.origin, &self.config.env)?;
        let mut instance = Crawled::new(self.instance.clone(), "instance");
        instance.details.url = Some(self.page(&[]));
        sink.found(instance)?;
        explores::crawl(self, &mut api, sink)?;
        dashboards::crawl(self, &mut api, sink)?;
        Ok(Listed::Everything)
    }
}
