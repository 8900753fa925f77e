//! What events say of a dataset itself. For each facet, the newest event wins.

use cairn_shared::crawled::{Details, Figures, SourceTest, TestOutcome};
use cairn_shared::{Time, limits};
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::event::{Assertion, Dataset, Field};
use crate::access::Target;
use crate::change::Change;
use crate::entries::{Column, Layer};
use crate::error::Result;
use crate::host::Sql;
use crate::lineage::OPENLINEAGE;
use crate::sources::Loose;
use crate::store::params;
use crate::text::head;
use crate::tree::Key;
use crate::view::View;

/// A test's name and its column's are cut to this, so that all of a dataset's fit one row.
const TEST_NAME_BYTES: usize = 256;

/// At one time, what a job says of its output wins over what one says of its input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Occasion {
    pub at: Time,
    pub is_output: bool,
}

/// With a hash of the facet, which settles ties whatever the order of arrival.
type Stamp = Option<(Occasion, [u8; 4])>;

impl Occasion {
    /// Gives the facet back, and notes it, if it is newer than the stamp.
    fn newer<'a, T: Serialize>(self, facet: Option<&'a T>, stamp: &mut Stamp) -> Option<&'a T> {
        let hash = Sha256::digest(serde_json::to_vec(facet?).ok()?);
        let new = Some((self, *hash.first_chunk()?));
        facet.filter(|_| new > *stamp).inspect(|_| *stamp = new)
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Said {
    schema: Stamp,
    documentation: Stamp,
    assertions: Stamp,
    metrics: Stamp,
    /// By the latest dataset event: whether it exists.
    declared: Option<(Time, bool)>,
    figures: Figures,
}

impl Said {
    fn load(sql: &dyn Sql, key: Key) -> Result<Self> {
        let statement = "SELECT record FROM dataset_facets WHERE entry = ?";
        Ok(sql.one(statement, params![key], |row| row.json())?.unwrap_or_default())
    }

    fn save(&self, sql: &dyn Sql, key: Key) -> Result<()> {
        let statement = "INSERT OR REPLACE INTO dataset_facets VALUES (?, ?)";
        sql.execute(statement, params![key, &serde_json::to_string(self)?])
    }

    fn is_declared(&self) -> bool {
        self.declared.is_some_and(|(_, exists)| exists)
    }
}

fn said(text: Option<&String>) -> Option<String> {
    text.filter(|it| !it.is_empty()).map(|it| head(it, limits::DEFINITION_BYTES).to_owned())
}

/// A query's result can have nameless columns, and two of one name. An entry cannot.
fn columns(fields: &[Field], level: usize) -> Vec<Column> {
    let mut names = HashSet::new();
    let fits = |field: &&Field| {
        level <= limits::ENTRY_LEVELS && (1..=limits::NAME_BYTES).contains(&field.name.len())
    };
    let column = |field: &Field| Column {
        name: field.name.clone(),
        kind: said(field.kind.as_ref()),
        description: said(field.description.as_ref()),
        fields: columns(&field.fields, level + 1),
        ..Column::default()
    };
    fields.iter().filter(fits).filter(|&field| names.insert(&field.name)).map(column).collect()
}

/// A protection goes with its column, so a protected column stays, and keeps its spelling.
fn keep_protected(protected: &[Column], columns: &mut Vec<Column>) {
    let names: HashSet<&String> = protected.iter().map(|column| &column.name).collect();
    let exact: HashMap<String, usize> = columns.iter().map(|c| c.name.clone()).zip(0..).collect();
    let respelled = columns.iter().zip(0..).filter(|(column, _)| !names.contains(&column.name));
    let mut respelled: HashMap<String, usize> =
        respelled.map(|(column, at)| (column.name.to_lowercase(), at)).collect();
    for old in protected {
        let found =
            exact.get(&old.name).copied().or_else(|| respelled.remove(&old.name.to_lowercase()));
        let position = found.unwrap_or_else(|| {
            columns.push(Column::default());
            columns.len() - 1
        });
        if let Some(column) = columns.get_mut(position) {
            column.name.clone_from(&old.name);
            keep_protected(&old.fields, &mut column.fields);
        }
    }
}

fn test(assertion: &Assertion, at: Time) -> SourceTest {
    let Assertion { assertion, success, name, column, severity } = assertion;
    let short = |text: &String| head(text, TEST_NAME_BYTES).replace(char::is_control, " ");
    let outcome = match severity {
        _ if *success => TestOutcome::Passed,
        Some(severity) if severity.eq_ignore_ascii_case("warn") => TestOutcome::Warned,
        _ => TestOutcome::Failed,
    };
    let (name, column) = (short(name.as_ref().unwrap_or(assertion)), column.as_ref().map(short));
    SourceTest { name, column, outcome, failures: None, at: Some(at) }
}

impl Change<'_> {
    /// The layer has no type, so it keeps no table alive that its source has dropped.
    fn describe_dataset(
        &mut self,
        key: Key,
        fields: Option<&[Field]>,
        description: Option<Option<String>>,
    ) -> Result<()> {
        let mut draft = self.draft(key)?;
        let blank = Layer { secondary: true, ..Layer::default() };
        let old = draft.layers.sources.get(OPENLINEAGE).cloned();
        if old.is_none() && draft.layers.sources.len() >= limits::ENTRY_SOURCES {
            return Ok(());
        }
        let mut layer = old.unwrap_or_else(|| blank.clone());
        if let Some(fields) = fields {
            layer.columns = columns(fields, 1);
            let protections = draft.layers.merged().protections().unwrap_or_default();
            keep_protected(&protections.columns, &mut layer.columns);
        }
        layer.description = description.unwrap_or(layer.description);
        draft.speak(OPENLINEAGE, Some(layer).filter(|layer| *layer != blank));
        self.save(draft).map(drop)
    }

    /// Does nothing unless it is an entry that the sender may write.
    pub(super) fn take_facets(&mut self, key: Key, dataset: &Dataset, now: Occasion) -> Result<()> {
        if !(self.sees(key) && self.may_write(key)) {
            return Ok(());
        }
        let before = Said::load(self.sql, key)?;
        let mut after = before.clone();
        let schema = now.newer(dataset.facet(|it| &it.schema), &mut after.schema);
        let text = now.newer(dataset.facet(|it| &it.documentation), &mut after.documentation);
        if schema.is_some() || text.is_some() {
            let description = text.map(|it| said(it.description.as_ref()));
            self.describe_dataset(key, schema.map(|it| it.fields.as_slice()), description)?;
        }
        let (figures, tests) =
            (&mut after.figures, dataset.facet(|it| &it.data_quality_assertions));
        if let Some(tests) = now.newer(tests, &mut after.assertions) {
            let tests = tests.assertions.iter().take(limits::DATASET_ASSERTIONS);
            figures.tests = tests.map(|it| test(it, now.at)).collect();
        }
        let metrics = dataset.facet(|it| &it.data_quality_metrics);
        if let Some(metrics) = now.newer(metrics, &mut after.metrics) {
            [figures.rows, figures.bytes, figures.files] =
                [metrics.row_count, metrics.bytes, metrics.file_count]
                    .map(|count| count.filter(|&count| count >= 0.0).map(|count| count as u64));
        }
        if after == before { Ok(()) } else { after.save(self.sql, key) }
    }

    /// Notes whether a dataset event says that it exists, and answers what the latest one says.
    pub(super) fn declare_dataset(&self, key: Key, at: Time, exists: bool) -> Result<bool> {
        let mut said = Said::load(self.sql, key)?;
        if Some((at, exists)) > said.declared {
            said.declared = Some((at, exists));
            said.save(self.sql, key)?;
        }
        Ok(said.is_declared())
    }

    /// An entry with a grant stays, since the sender's own right may rest on it.
    pub(super) fn tidy_datasets(&mut self, loose: Loose) -> Result<()> {
        self.tidy_unless(loose, |change, key| {
            Ok(!change.state.grants.on(&Target::Entry(key)).is_empty()
                || Said::load(change.sql, key)?.is_declared())
        })
    }
}

impl View<'_> {
    /// Its tests and size, with the time of the latest event that gave either.
    pub(crate) fn quality_from_events(&self, key: Key) -> Result<Option<(Time, Details)>> {
        let Said { assertions, metrics, figures, .. } = Said::load(self.sql, key)?;
        let details = Details { figures, ..Details::default() };
        Ok(assertions.max(metrics).map(|(occasion, _)| (occasion.at, details)))
    }
}
