//! Reads the outlines in which the demo's entries are written:
//!
//! ```text
//! bigquery:alder.gold dataset layer=gold | The entries below it inherit its layer.
//! .sales table Internal #net_sales <bigquery:alder.silver.orders | Shown name | Description
//!   buyer RECORD Confidential | A column. Its fields are indented once more.
//!     email STRING REQUIRED | …
//!   = order_id store_id
//! ```
//!
//! An id that starts with a dot stands below the last full id. After the type come, in any order:
//! a classification, a mode, `key=value` (a label), `#term`, `~a_synonym`, `<upstream`,
//! `@aspect.field=value` and `idle:DAYS` (since its last change). A line that starts with `=`
//! repeats earlier columns by name, or all those of an entry by its id. A term may also have
//! `^ABBREVIATION`, `is:STATUS`, `&related_term` and `>replacement`. Terms go by their last segment.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cairn_shared::Time;
use cairn_shared::glossary::TermStatus;
use cairn_shared::id::EntryId;
use cairn_shared::record::{ColumnRecord, EntryRecord, LineageRecord, Patch, Record};
use serde_json::{Value, json};

const DAY: u64 = 24 * 60 * 60;

/// Outlines use BigQuery's types. These are the same types in PostgreSQL and Snowflake.
const TYPES: [[&str; 3]; 6] = [
    ["STRING", "text", "VARCHAR"],
    ["INT64", "bigint", "NUMBER"],
    ["NUMERIC", "numeric(12,2)", "NUMBER(18,2)"],
    ["BOOL", "boolean", "BOOLEAN"],
    ["DATE", "date", "DATE"],
    ["TIMESTAMP", "timestamptz", "TIMESTAMP_TZ"],
];

pub struct Reader {
    now: Time,
    entries: Vec<EntryRecord>,
    lineage: Vec<LineageRecord>,
    /// The last entry with a full id.
    container: Option<EntryId>,
    columns_by_name: BTreeMap<String, ColumnRecord>,
}

/// What one line says, of an entry or of a column.
#[derive(Default)]
struct Line<'a> {
    common: ColumnRecord,
    shown_name: Option<String>,
    synonyms: Vec<String>,
    abbreviations: Vec<String>,
    status: Option<TermStatus>,
    related: Vec<EntryId>,
    replaced_by: Option<EntryId>,
    upstream: Vec<&'a str>,
    idle_days: Option<u64>,
}

impl Reader {
    pub fn new(now: Time) -> Self {
        let (entries, lineage, columns_by_name) = Default::default();
        Self { now, entries, lineage, container: None, columns_by_name }
    }

    pub fn read(&mut self, outline: &str) -> Result<()> {
        for (number, line) in (1..).zip(outline.lines()).filter(|(_, line)| !line.is_empty()) {
            let text = line.trim_start();
            match (line.len() - text.len()) / 2 {
                0 => self.entry(text),
                level => self.columns(text, level),
            }
            .with_context(|| format!("line {number}"))?;
        }
        Ok(())
    }

    pub fn into_records(self) -> Vec<Record> {
        let entries = self.entries.into_iter().map(|mut entry| {
            use_own_types(entry.id.system(), &mut entry.columns);
            Record::Entry(Box::new(entry))
        });
        entries.chain(self.lineage.into_iter().map(Record::Lineage)).collect()
    }

    fn id(&self, text: &str) -> Result<EntryId> {
        let container = self.container.as_ref().filter(|_| text.starts_with('.'));
        Ok(container.map_or(text.to_owned(), |id| format!("{id}{text}")).parse()?)
    }

    fn entry(&mut self, text: &str) -> Result<()> {
        let line = Line::parse(text)?;
        let Line { common, shown_name, synonyms, upstream, idle_days, .. } = line;
        let id = self.id(&common.name)?;
        for from in upstream {
            self.lineage.push(LineageRecord {
                columns: Vec::new(),
                from: self.id(from)?,
                to: id.clone(),
                delete: false,
            });
        }

        // Spread out, and the same on every run.
        let chance = BuildHasherDefault::<DefaultHasher>::default().hash_one(&id);
        let idle = idle_days.map_or((chance % 2_000).pow(2), |days| days * DAY);
        let updated = self.now - Duration::from_secs(idle + 600);
        let entry = EntryRecord {
            source: (id.system() != "glossary").then(|| id.system().to_owned()),
            secondary: false,
            location: (id.system() == "bigquery").then(|| "EU".to_owned()).into(),
            id,
            kind: common.kind,
            name: shown_name.into(),
            synonyms: unless_empty(synonyms),
            description: common.description,
            classification: common.classification,
            labels: common.labels,
            terms: common.terms,
            added_terms: Vec::new(),
            removed_terms: Vec::new(),
            abbreviations: unless_empty(line.abbreviations),
            status: line.status.into(),
            replaced_by: line.replaced_by.into(),
            related: unless_empty(line.related),
            aspects: common.aspects,
            columns: Vec::new(),
            created: Some(updated - Duration::from_secs(30 * DAY + chance % (900 * DAY))),
            updated: Some(updated),
            delete: false,
        };
        if !text.starts_with('.') {
            self.container = Some(entry.id.clone());
        }
        self.entries.push(entry);
        Ok(())
    }

    fn columns(&mut self, text: &str, level: usize) -> Result<()> {
        let added = match text.strip_prefix('=') {
            Some(names) => self.repeated(names)?,
            None => {
                let column = Line::parse(text)?.common;
                self.columns_by_name.insert(column.name.clone(), column.clone());
                vec![column]
            }
        };
        let mut siblings = &mut self.entries.last_mut().context("a column needs an entry")?.columns;
        for _ in 1..level {
            siblings = &mut siblings.last_mut().context("indented too far")?.fields;
        }
        siblings.extend(added);
        Ok(())
    }

    fn repeated(&self, names: &str) -> Result<Vec<ColumnRecord>> {
        let mut columns = Vec::new();
        for name in names.split_whitespace() {
            let entry = self.entries.iter().find(|entry| entry.id.to_string() == name);
            match (entry, self.columns_by_name.get(name)) {
                (Some(entry), _) => columns.extend_from_slice(&entry.columns),
                (None, Some(column)) => columns.push(column.clone()),
                (None, None) => bail!("no earlier column or entry is called `{name}`"),
            }
        }
        Ok(columns)
    }
}

impl<'a> Line<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let mut parts = text.split(" | ");
        let mut words = parts.next().unwrap_or_default().split_whitespace();
        let mut line = Self::default();
        line.common.name = words.next().context("the name is missing")?.to_owned();
        line.common.kind = Patch::Value(words.next().context("the type is missing")?.to_owned());
        let mut texts: Vec<_> = parts.map(str::to_owned).collect();
        line.common.description = texts.pop().into();
        line.shown_name = texts.pop();
        words.try_for_each(|word| line.add(word))?;
        Ok(line)
    }

    fn add(&mut self, word: &'a str) -> Result<()> {
        let common = &mut self.common;
        if let Some(term) = word.strip_prefix('#') {
            let mut terms = common.terms.value().cloned().unwrap_or_default();
            terms.push(term_id(term)?);
            common.terms = Patch::Value(terms);
        } else if let Some(synonym) = word.strip_prefix('~') {
            self.synonyms.push(synonym.replace('_', " "));
        } else if let Some(abbreviation) = word.strip_prefix('^') {
            self.abbreviations.push(abbreviation.to_owned());
        } else if let Some(status) = word.strip_prefix("is:") {
            self.status = Some(status.parse().map_err(anyhow::Error::msg)?);
        } else if let Some(term) = word.strip_prefix('&') {
            self.related.push(term_id(term)?);
        } else if let Some(term) = word.strip_prefix('>') {
            self.replaced_by = Some(term_id(term)?);
        } else if let Some(id) = word.strip_prefix('<') {
            self.upstream.push(id);
        } else if let Some(days) = word.strip_prefix("idle:") {
            self.idle_days = Some(days.parse()?);
        } else if let Some(setting) = word.strip_prefix('@') {
            let (path, value) = setting.split_once('=').context("an aspect needs a value")?;
            let (kind, field) = path.split_once('.').context("an aspect needs a field")?;
            let value = value.parse::<Value>().unwrap_or_else(|_| json!(value));
            let aspect = common.aspects.entry(kind.to_owned()).or_default();
            aspect.get_or_insert_default().insert(field.to_owned(), value);
        } else if let Some((key, value)) = word.split_once('=') {
            common.labels.insert(key.to_owned(), Some(value.to_owned()));
        } else if matches!(word, "REQUIRED" | "REPEATED") {
            common.mode = Patch::Value(word.to_owned());
        } else {
            common.classification = Patch::Value(word.parse().map_err(anyhow::Error::msg)?);
        }
        Ok(())
    }
}

fn unless_empty<T>(items: Vec<T>) -> Patch<Vec<T>> {
    Some(items).filter(|items| !items.is_empty()).into()
}

fn term_id(last_segment: &str) -> Result<EntryId> {
    let mut ids = super::GLOSSARY.lines().filter_map(|line| line.split(' ').next());
    let glossary = ids.next().unwrap_or_default();
    let path = ids.find(|path| path.ends_with(&format!(".{last_segment}")));
    Ok(format!("{glossary}{}", path.with_context(|| format!("no term `{last_segment}`"))?)
        .parse()?)
}

fn use_own_types(system: &str, columns: &mut [ColumnRecord]) {
    for column in columns {
        let written = column.kind.value().map(String::as_str);
        let own = TYPES.iter().find(|[bigquery, ..]| Some(*bigquery) == written);
        match (system, own) {
            ("postgres", Some([_, own, _])) | ("snowflake", Some([_, _, own])) => {
                column.kind = Patch::Value((*own).to_owned());
            }
            _ => {}
        }
        if system == "snowflake" {
            column.name.make_ascii_uppercase();
        }
    }
}
