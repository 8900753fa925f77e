//! Exposures as dashboards.

use anyhow::Result;
use cairn_shared::crawled::Crawled;
use cairn_shared::id::EntryId;

use super::artifacts::Manifest;
use super::{Graph, nodes};
use crate::{Sink, looker, notes};

pub fn add<'a>(
    graph: &mut Graph<'a>,
    manifest: &'a Manifest,
    project: &str,
    looker_hosts: &[String],
    sink: &mut dyn Sink,
) -> Result<()> {
    for (key, exposure) in manifest.exposures.iter().filter(|(_, node)| node.is_enabled()) {
        let url = exposure.url.as_deref().map(str::trim).filter(|url| {
            url.split_once("://").is_some_and(|(scheme, _)| matches!(scheme, "http" | "https"))
        });
        let in_looker = url.and_then(|url| looker::dashboard_at(url, looker_hosts));
        let is_secondary = in_looker.is_some();
        let own = [project, "exposures", &exposure.name].map(str::to_owned).to_vec();
        let id = match in_looker.map_or_else(|| EntryId::new("dbt", own), Ok) {
            Ok(id) => id,
            Err(error) => {
                sink.missed(key, None, &error.into())?;
                continue;
            }
        };
        graph.ids.insert(key, id.clone());
        let found = graph.entries.entry(id.clone()).or_insert_with(|| {
            let mut found = Crawled::new(id, "dashboard");
            found.entry.secondary = is_secondary;
            found.entry.name = notes::text(exposure.label.as_deref());
            notes::fill(&mut found.entry.name, Some(&exposure.name));
            found.details.url = url.map(str::to_owned);
            found.details.fact("Kind of exposure", exposure.exposure_type.clone());
            found.details.fact("Maturity", exposure.maturity.clone());
            found
        });
        nodes::describe(found, exposure);
    }
    Ok(())
}
