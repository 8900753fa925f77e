//! The columns of a sheet, and what each shows of an entry or of one of its columns.

use std::collections::BTreeMap;

use cairn_shared::classification::Classification;
use cairn_shared::entry::{Aspect, Column, DOMAIN_LABEL, Entry, LAYER_LABEL, Medallion};
use cairn_shared::id::EntryId;
use cairn_shared::record::{AspectTypeRecord, FieldType};
use serde_json::{Value, json};

use crate::fault::{Fault, Result};
use crate::list;
use crate::table::{tidy, title_key};

/// Excel cuts a cell off at 32,767 characters.
pub(super) const CELL_CHARS: usize = 32_000;
pub(super) const TOO_LONG: &str = "(too long for a spreadsheet)";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Heading {
    Id,
    Column,
    Type,
    Name,
    Description,
    Classification,
    Terms,
    Owners,
    Stewards,
    Domain,
    Layer,
    Labels,
    ClassificationInForce,
    OwnersInForce,
    Aspect { kind: String, field: String, holds: FieldType },
    Baseline,
}

impl Heading {
    /// Those before the aspects.
    pub const FIXED: [(Self, &'static str); 14] = [
        (Self::Id, "ID"),
        (Self::Column, "Column"),
        (Self::Type, "Type (read only)"),
        (Self::Name, "Name"),
        (Self::Description, "Description"),
        (Self::Classification, "Classification"),
        (Self::Terms, "Terms"),
        (Self::Owners, "Owners"),
        (Self::Stewards, "Stewards"),
        (Self::Domain, "Domain"),
        (Self::Layer, "Layer"),
        (Self::Labels, "Labels"),
        (Self::ClassificationInForce, "Classification in force (read only)"),
        (Self::OwnersInForce, "Owners in force (read only)"),
    ];
    const BASELINE: &str = "As exported (do not edit)";

    pub fn of_aspect(record: &AspectTypeRecord) -> impl Iterator<Item = Self> {
        record.fields.iter().map(|field| Self::Aspect {
            kind: record.id.clone(),
            field: field.name.clone(),
            holds: field.kind,
        })
    }

    pub fn title(&self) -> String {
        match self {
            Self::Aspect { kind, field, .. } => format!("{kind}.{field}"),
            fixed => {
                let titled = Self::FIXED.into_iter().find(|(heading, _)| heading == fixed);
                titled.map_or(Self::BASELINE, |(_, title)| title).to_owned()
            }
        }
    }

    pub fn is_read_only(&self) -> bool {
        matches!(self, Self::Type | Self::ClassificationInForce | Self::OwnersInForce)
    }

    pub fn is_for_entries(&self) -> bool {
        matches!(self, Self::Name | Self::Owners | Self::Stewards)
    }

    /// The value that a cell's text stands for.
    pub fn parse(&self, text: &str) -> Result<Value> {
        let not = |what: &str| Fault::new(format!("`{text}` is not {what}"));
        Ok(match self {
            _ if text.is_empty() => Value::Null,
            Self::Classification => match text.parse().map_err(Fault::new)? {
                Classification::Unclassified => Value::Null,
                level => json!(level),
            },
            Self::Layer => json!(text.parse::<Medallion>().map_err(Fault::new)?),
            Self::Aspect { holds: FieldType::Int, .. } => {
                // Tools that read a column with gaps as decimals write `12.0`.
                let whole = text.strip_suffix(".0").unwrap_or(text);
                json!(whole.parse::<i64>().map_err(|_| not("a whole number, such as 1200"))?)
            }
            Self::Aspect { holds: FieldType::Double, .. } => {
                let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
                json!(number.ok_or_else(|| not("a number with a point, such as 1200.5"))?)
            }
            Self::Aspect { holds: FieldType::Bool, .. } => match text.to_lowercase().as_str() {
                "yes" | "true" | "1" => json!(true),
                "no" | "false" | "0" => json!(false),
                _ => return Err(not("yes or no")),
            },
            Self::Aspect { holds: FieldType::Datetime, .. } => {
                let is_time = |text: &String| text.parse::<cairn_shared::Time>().is_ok();
                let time = [text.to_owned(), format!("{text}T00:00:00Z")].into_iter().find(is_time);
                json!(time.ok_or_else(|| not("a date such as 2027-01-31 or 2027-01-31T09:30:00Z"))?)
            }
            Self::Aspect {
                holds: FieldType::Array | FieldType::Map | FieldType::Record, ..
            } => serde_json::from_str(text).map_err(|error| not(&format!("JSON: {error}")))?,
            _ => json!(text),
        })
    }
}

/// Finds a heading by its title, as loosely as that is clear.
pub(super) struct Titles {
    exact: BTreeMap<String, Heading>,
    loose: BTreeMap<String, Heading>,
}

impl Titles {
    pub fn new(types: &[AspectTypeRecord]) -> Self {
        let fixed =
            Heading::FIXED.into_iter().map(|(heading, _)| heading).chain([Heading::Baseline]);
        let all: Vec<_> = types.iter().flat_map(Heading::of_aspect).chain(fixed).collect();
        Self {
            exact: all.iter().map(|heading| (heading.title(), heading.clone())).collect(),
            loose: all.into_iter().map(|heading| (Self::key(&heading.title()), heading)).collect(),
        }
    }

    fn key(title: &str) -> String {
        let key = title_key(title);
        let key = key.trim_end_matches("readonly").trim_end_matches("donotedit");
        key.strip_suffix('s').unwrap_or(key).to_owned()
    }

    pub fn find(&self, title: &str) -> Option<Heading> {
        self.exact.get(title).or_else(|| self.loose.get(&Self::key(title))).cloned()
    }
}

/// A value as a cell shows it.
pub(super) fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => tidy(text).into_owned(),
        Value::Bool(truth) => if *truth { "yes" } else { "no" }.to_owned(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// What a row is about.
pub(super) struct Subject<'a> {
    pub entry: &'a Entry,
    /// The names on the way down to the column.
    pub path: Vec<String>,
    pub column: Option<&'a Column>,
}

impl<'a> Subject<'a> {
    /// The entry, then each of its columns.
    pub fn all_of(entry: &'a Entry) -> impl Iterator<Item = Self> {
        let mut waiting = vec![Self { entry, path: Vec::new(), column: None }];
        std::iter::from_fn(move || {
            let next = waiting.pop()?;
            let below = next.column.map_or(&entry.columns, |column| &column.fields);
            waiting.extend(below.iter().rev().map(|column| {
                let path = next.path.iter().chain([&column.name]).cloned().collect();
                Self { entry, path, column: Some(column) }
            }));
            Some(next)
        })
    }

    pub fn column_text(&self) -> String {
        let written = self.path.iter().map(|name| match name {
            _ if name.contains(['.', '`']) || name != name.trim() => {
                format!("`{}`", name.replace('`', "``"))
            }
            _ => name.clone(),
        });
        tidy(&written.collect::<Vec<_>>().join(".")).into_owned()
    }

    pub fn all_labels(&self) -> &'a BTreeMap<String, String> {
        self.column.map_or(&self.entry.labels, |column| &column.labels)
    }

    /// Those that the Labels column shows, each as it shows it.
    pub fn labels(&self) -> BTreeMap<String, String> {
        let is_shown =
            |key: &str| list::is_plain_key(key) && key != DOMAIN_LABEL && key != LAYER_LABEL;
        let shown = self.all_labels().iter().filter(|(key, _)| is_shown(key));
        shown.map(|(key, value)| (key.clone(), format!("{key}={}", tidy(value)))).collect()
    }

    pub fn terms(&self) -> &'a [EntryId] {
        self.column.map_or(&self.entry.terms, |column| &column.terms)
    }

    pub fn aspects(&self) -> &'a BTreeMap<String, Aspect> {
        self.column.map_or(&self.entry.aspects, |column| &column.aspects)
    }

    /// The items of a column that holds a list.
    pub fn items(&self, heading: &Heading) -> Option<Vec<String>> {
        fn texts(items: &[impl ToString]) -> Option<Vec<String>> {
            Some(items.iter().map(ToString::to_string).collect())
        }
        match (heading, self.column) {
            (Heading::Terms, _) => texts(self.terms()),
            (Heading::Labels, _) => Some(self.labels().into_values().collect()),
            (Heading::Owners, None) => texts(&self.entry.own_owners),
            (Heading::Stewards, None) => texts(&self.entry.own_stewards),
            _ => None,
        }
    }

    pub fn value(&self, heading: &Heading) -> Value {
        let entry = self.entry;
        match (heading, self.column) {
            (Heading::Id, _) => json!(entry.id),
            (Heading::Column, _) => json!(self.column_text()),
            (Heading::Type, column) => json!(column.map_or(&entry.kind, |column| &column.kind)),
            (Heading::Name, None) => json!(entry.name),
            (Heading::Description, None) => json!(entry.description),
            (Heading::Description, Some(column)) => json!(column.description),
            (Heading::Classification, None) => json!(entry.own_classification),
            (Heading::Classification, Some(column)) => {
                json!(column.classification.filter(|&level| level != Classification::Unclassified))
            }
            (Heading::Domain, _) => json!(self.all_labels().get(DOMAIN_LABEL)),
            (Heading::Layer, _) => json!(self.all_labels().get(LAYER_LABEL)),
            (Heading::ClassificationInForce, None) => json!(entry.classification),
            (Heading::OwnersInForce, None) => {
                json!(list::join(entry.owners.iter().map(|o| &o.name)))
            }
            (Heading::Aspect { kind, field, .. }, _) => {
                json!(self.aspects().get(kind).and_then(|aspect| aspect.get(field)))
            }
            _ => json!(self.items(heading).map(list::join)),
        }
    }
}
