//! What to leave out, and what to say in place of the readers' guesses.

use anyhow::{Context, Result};
use cairn_readers::format::Hints;
use globset::{Glob, GlobBuilder, GlobSet};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Config;

/// The rest are [`Hints`], which deny unknown fields.
#[derive(Deserialize)]
struct Written {
    #[serde(default)]
    exclude: Vec<String>,
    #[serde(default)]
    overrides: Vec<Override>,
    #[serde(flatten)]
    hints: Map<String, Value>,
}

#[derive(Deserialize)]
struct Override {
    files: String,
    #[serde(flatten)]
    hints: Map<String, Value>,
}

pub(super) struct Options {
    exclude: GlobSet,
    hints: Hints,
    overridden: GlobSet,
    overrides: Vec<Hints>,
}

impl Options {
    pub(super) fn of(config: &Config) -> Result<Self> {
        let Written { exclude, overrides, hints: common } = config.options()?;
        let on_top = |one: &Override| hints(common.clone().into_iter().chain(one.hints.clone()));
        Ok(Self {
            exclude: globs(&exclude)?,
            overridden: globs(overrides.iter().map(|one| &one.files))?,
            overrides: overrides.iter().map(on_top).collect::<Result<_>>()?,
            hints: hints(common)?,
        })
    }

    pub(super) fn excludes(&self, path: &str) -> bool {
        self.exclude.is_match(path)
    }

    pub(super) fn hints(&self, path: &str) -> &Hints {
        let first = self.overridden.matches(path).into_iter().min();
        first.and_then(|place| self.overrides.get(place)).unwrap_or(&self.hints)
    }
}

fn hints(written: impl IntoIterator<Item = (String, Value)>) -> Result<Hints> {
    let written = Value::Object(written.into_iter().collect());
    let hints: Hints = serde_json::from_value(written).context("an option is wrong")?;
    hints.check().context("an option is wrong")?;
    Ok(hints)
}

/// As in `.gitignore`, a pattern without a slash matches a name at any depth.
fn globs<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Result<GlobSet> {
    let glob = |pattern: &String| {
        let pattern = pattern.trim_end_matches('/');
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let pattern = format!("{anywhere}{}", pattern.trim_start_matches('/'));
        GlobBuilder::new(&pattern).literal_separator(true).build()
    };
    let globs = patterns.into_iter().map(glob).collect::<Result<Vec<Glob>, _>>();
    globs.and_then(GlobSet::new).context("an option is wrong")
}
