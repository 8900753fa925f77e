//! Files and objects, which belong to the tables that discovery makes of them.

use cairn_shared::access::Role;
use cairn_shared::file_names::{Belonging, belonging, is_dated, is_nameless, is_numbered};

use super::address::Address;
use super::{Meaning, Naming, Path};
use crate::change::Change;

/// Those that discovery reads, and leaves out of an id.
const EXTENSIONS: [&str; 11] =
    ["csv", "tsv", "psv", "json", "jsonl", "ndjson", "parquet", "parq", "avro", "xlsx", "xlsm"];

const FOLDER_SYSTEM: &str = "files";

fn stem(file: &str) -> Option<&str> {
    let (stem, extension) = file.strip_suffix(".gz").unwrap_or(file).rsplit_once('.')?;
    let is_known = EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    (is_known && !stem.is_empty()).then_some(stem)
}

/// A partition, a pattern or a part file. The table is the folder above it.
fn is_piece(name: &str) -> bool {
    let is_numbered = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    name.split_once('=').is_some_and(|(key, _)| !key.is_empty())
        || name.contains('*')
        || name == "_delta_log"
        || name.strip_prefix("part-").is_some_and(is_numbered)
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !["", "."].contains(part))
}

/// `top` is a bucket or a source's folder. A table that its own files make up is inside it, and
/// called `top_name`.
fn below(system: &str, (top, top_name): (&str, &str), parts: &[&str]) -> Meaning {
    let path = |folders: &[&str], last: Option<&str>| {
        Path::new(system, [top].iter().chain(folders).copied().chain(last))
    };
    let table = parts.split(|part| is_piece(part)).next().unwrap_or_default();
    let Some((&last, folders)) = table.split_last() else {
        let inner = path(&[], Some(top_name));
        return match parts.is_empty() {
            true => Meaning { others: vec![inner], ..path(&[], None).into() },
            false => inner.into(),
        };
    };
    let name = stem(last).filter(|_| table.len() == parts.len()).unwrap_or(last);
    let is_filing = |folder: &&str| is_dated(folder) || is_numbered(folder);
    let holders =
        folders.get(..folders.iter().rposition(|it| !is_filing(it)).map_or(0, |at| at + 1));
    let (holders, folder) = (holders.unwrap_or_default(), folders.last().unwrap_or(&top));
    // The names that discovery gives when two things want one.
    let mut others = vec![path(folders, Some(last)), path(folders, Some(&format!("{last}/")))];
    match belonging(name, folder) {
        Belonging::Series { name, .. } => {
            others.extend([format!("{name}*"), name].map(|name| path(folders, Some(&name))));
        }
        Belonging::Folder { .. } => others.extend([path(folders, None), path(holders, None)]),
        Belonging::Alone if holders.len() < folders.len() => {
            others.push(path(holders, Some(name)));
            let is_the_holders = is_nameless(name, holders.last().unwrap_or(&top));
            others.extend(is_the_holders.then(|| path(holders, None)));
        }
        Belonging::Alone => {}
    }
    Meaning { others, ..path(folders, Some(name)).into() }
}

/// As many parts as an id can have, and one more to tell that it has too many.
fn bounded<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    parts.take(cairn_shared::limits::ID_SEGMENTS + 1).collect()
}

pub(super) fn in_store(address: &Address<'_>, name: &str) -> Option<Meaning> {
    let system = match address.scheme.as_str() {
        "s3" | "s3a" | "s3n" => "s3",
        "gs" | "gcs" => "gcs",
        "abfs" | "abfss" => "abfss",
        "wasb" | "wasbs" => "wasbs",
        other @ ("hdfs" | "dbfs") => other,
        _ => return None,
    };
    let (top, parts) = (address.server, bounded(parts(address.path).chain(parts(name))));
    (!top.is_empty()).then(|| below(system, (top, top), &parts))
}

impl Naming {
    /// Through the innermost source that holds the file, or else below its host.
    pub(super) fn local_file(
        &self,
        change: &Change<'_>,
        address: &Address<'_>,
        name: &str,
    ) -> Option<Meaning> {
        let (host, whole) = (address.server_with_port(None), bounded(parts(name)));
        let is_local = host == "localhost" && name.starts_with('/');
        let sources = self.sources.iter().filter(|it| is_local && it.1.system() == FOLDER_SYSTEM);
        let crawled = sources.filter_map(|(place, root)| {
            let place = Vec::from_iter(parts(place));
            let (inside, &own) = (whole.strip_prefix(place.as_slice())?, place.last()?);
            let meaning =
                below(FOLDER_SYSTEM, (root.last_segment(), stem(own).unwrap_or(own)), inside);
            let paths = || [&meaning.path].into_iter().chain(&meaning.others);
            let is_in_sight =
                paths().filter_map(Path::id).any(|id| change.may_at(Role::Viewer, &id));
            is_in_sight.then_some((place.len(), meaning))
        });
        let innermost = crawled.max_by_key(|it| it.0).map(|it| it.1);
        innermost.or_else(|| (!whole.is_empty()).then(|| below("file", (&host, &host), &whole)))
    }
}
