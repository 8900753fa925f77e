//! Short ways to set up a crawl and to read what it found.

use cairn_connectors::Config;
use cairn_shared::crawled::Crawled;
use serde_json::Value;

use crate::support::Crawl;

pub fn with_env(mut config: Config, variables: &[(&str, &str)]) -> Config {
    config.env.extend(variables.iter().map(|&(name, value)| (name.into(), value.into())));
    config
}

pub fn with_option(mut config: Config, name: &str, value: Value) -> Config {
    config.options.insert(name.into(), value);
    config
}

pub fn failure(config: &Config) -> String {
    format!("{:#}", Crawl::of(config).unwrap_err())
}

pub fn upstream(found: &Crawled) -> Vec<String> {
    found.upstream.iter().map(ToString::to_string).collect()
}

/// The entry as the catalog is sent it.
pub fn record(found: &Crawled) -> Value {
    serde_json::to_value(&found.entry).unwrap()
}

pub fn count_of_type(crawl: &Crawl, kind: &str) -> usize {
    crawl.found.iter().filter(|found| found.entry.kind.value().is_some_and(|it| it == kind)).count()
}

pub fn problem_places(crawl: &Crawl) -> Vec<&str> {
    crawl.problems.iter().map(|problem| problem.place.as_str()).collect()
}
