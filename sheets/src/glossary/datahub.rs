//! DataHub's business glossary: nodes, which become categories, and terms.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::Spanned;

use super::{Concept, Kind};
use crate::fault::{Fault, Notes, Result};
use crate::file::Room;

/// The file itself, a node or a term.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    name: Option<Spanned<String>>,
    description: Option<String>,
    owners: Option<OneOrMany<Owners>>,
    nodes: Option<Vec<Item>>,
    terms: Option<Vec<Item>>,
    inherits: Option<Vec<String>>,
    contains: Option<Vec<String>>,
    values: Option<Vec<String>>,
    related_terms: Option<Vec<String>>,
    custom_properties: Option<BTreeMap<String, Value>>,
    term_source: Option<String>,
    source_ref: Option<String>,
    source_url: Option<String>,
}

/// The same, for the keys that [`Item`] has no place for.
#[derive(Deserialize)]
struct Keys {
    nodes: Option<Vec<Keys>>,
    terms: Option<Vec<Keys>>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

const READ_KEYS: [&str; 12] = [
    "version",
    "name",
    "description",
    "owners",
    "inherits",
    "contains",
    "values",
    "related_terms",
    "custom_properties",
    "term_source",
    "source_ref",
    "source_url",
];

#[derive(Deserialize)]
#[serde(untagged, expecting = "owners are lists of `users` and `groups`")]
enum OneOrMany<T> {
    Many(Vec<T>),
    One(T),
}

#[derive(Deserialize)]
struct Owners {
    users: Option<Vec<String>>,
    groups: Option<Vec<String>>,
}

/// In a sheet, a line that starts with `terms:` is part of a cell.
pub(super) fn is_glossary<'a>(first: &str, mut lines: impl Iterator<Item = &'a str>) -> bool {
    let has_key = |line: &str, keys: &[&str]| {
        line.split_once(':').is_some_and(|(key, _)| keys.contains(&key.trim_matches(['"', '\''])))
    };
    let may_be_sheet = first.contains([',', ';', '\t', '|']) && !has_key(first, &["source", "url"]);
    !may_be_sheet && lines.any(|line| has_key(line, &["nodes", "terms"]))
}

fn fault(error: serde_saphyr::Error) -> Fault {
    let fault = Fault::new(format!("this is not a DataHub glossary: {}", error.without_snippet()));
    match error.location() {
        Some(location) => fault.on_line(location.line() as usize),
        None => fault,
    }
}

pub(super) fn read(text: &str, notes: &mut Notes) -> Result<Vec<Concept>> {
    let mut file: Item = serde_saphyr::from_str(text).map_err(fault)?;
    let mut unread = BTreeMap::new();
    count_unread(serde_saphyr::from_str(text).map_err(fault)?, &mut unread);
    for (key, count) in unread {
        notes.add(
            None,
            format!("`{key}` was left out ({}).", crate::counted(count, "time", "times")),
        );
    }
    let mut concepts = Vec::new();
    let stewards = file.owners.take().map(principals);
    add_contents(file, None, stewards.as_ref(), &mut concepts, &mut Room::default(), notes)?;
    Ok(concepts)
}

fn count_unread(keys: Keys, unread: &mut BTreeMap<String, usize>) {
    for key in keys.others.into_keys().filter(|key| !READ_KEYS.contains(&key.as_str())) {
        *unread.entry(key).or_default() += 1;
    }
    keys.nodes.into_iter().chain(keys.terms).flatten().for_each(|keys| count_unread(keys, unread));
}

fn principals(owners: OneOrMany<Owners>) -> Vec<String> {
    let all = match owners {
        OneOrMany::Many(all) => all,
        OneOrMany::One(one) => vec![one],
    };
    let each = |Owners { users, groups }| {
        let users = users.into_iter().flatten().map(|id| format!("user:{id}"));
        users.chain(groups.into_iter().flatten().map(|id| format!("group:{id}")))
    };
    all.into_iter().flat_map(each).collect()
}

/// The file's own owners go to its outermost items that name none, and are inherited from there.
fn add_contents(
    holder: Item,
    path: Option<&str>,
    stewards: Option<&Vec<String>>,
    concepts: &mut Vec<Concept>,
    room: &mut Room,
    notes: &mut Notes,
) -> Result<()> {
    let nodes = holder.nodes.into_iter().flatten().map(|node| (Kind::Category, node));
    let terms = holder.terms.into_iter().flatten().map(|term| (Kind::Term, term));
    for (kind, mut item) in nodes.chain(terms) {
        let name =
            item.name.take().filter(|name| !name.value.trim().is_empty()).ok_or_else(|| {
                Fault::new(format!(
                    "a {} in `{}` has no name",
                    kind.as_str(),
                    path.unwrap_or("the file")
                ))
            })?;
        let (line, name) = (name.referenced.line() as usize, name.value.trim().to_owned());
        let key = path.map_or(name.clone(), |path| format!("{path}.{name}"));
        let concept = Concept {
            line,
            kind: Some(kind),
            key: Some(key.clone()),
            parents: path.map(str::to_owned).into_iter().collect(),
            definition: item.description.take(),
            related: Some(item.take_links(&name, line, notes)),
            stewards: item.owners.take().map(principals).or_else(|| stewards.cloned()),
            labels: Some(item.take_labels()),
            name,
            ..Concept::default()
        };
        concepts.push(concept.within(room)?);
        add_contents(item, Some(&key), None, concepts, room, notes)?;
    }
    Ok(())
}

impl Item {
    fn take_links(&mut self, name: &str, line: usize, notes: &mut Notes) -> Vec<String> {
        let mut related = self.related_terms.take().unwrap_or_default();
        for (how, terms) in [
            ("inherits", self.inherits.take()),
            ("contains", self.contains.take()),
            ("has the value", self.values.take()),
        ] {
            for term in terms.into_iter().flatten() {
                notes
                    .add(line, format!("`{name}` {how} `{term}`; here the two are related terms."));
                related.push(term);
            }
        }
        related
    }

    fn take_labels(&mut self) -> BTreeMap<String, String> {
        let custom = self.custom_properties.take().into_iter().flatten().map(|(key, value)| {
            (key, value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        });
        let source = [
            ("term_source", self.term_source.take()),
            ("source_ref", self.source_ref.take()),
            ("source_url", self.source_url.take()),
        ];
        custom.chain(source.into_iter().filter_map(|(key, v)| Some((key.to_owned(), v?)))).collect()
    }
}
