//! The metadata import files of Google's Dataplex: JSON Lines, one entry a line.

mod entries;
mod ids;
mod items;
mod shapes;

use std::collections::{BTreeMap, HashMap};
use std::io::BufRead;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use cairn_shared::crawled::Listed;

use self::items::Entry;
use self::shapes::Shapes;
use crate::{About, Config, Connector, Root, Sink, json_file};

const KIND: &str = "Dataplex import";

struct Import {
    path: PathBuf,
    files: Vec<PathBuf>,
}

/// An empty one counts, so that a failed export is an error here and not an empty folder of files.
fn is_import_file(path: &Path) -> bool {
    if !json_file::is_named(path, &["jsonl", "ndjson", "json"]) {
        return false;
    }
    let head = json_file::head(path);
    items::starts_import_file(&head)
        || head.trim().is_empty() && json_file::is_named(path, &["jsonl"])
}

/// The file itself, or a folder's import files. A folder with other JSON Lines, or with folders,
/// holds data.
fn import_files(path: &Path) -> Option<Vec<PathBuf>> {
    let Ok(listing) = path.read_dir() else {
        return is_import_file(path).then(|| vec![path.to_owned()]);
    };
    let is_shown = |name: &str| !name.starts_with(['.', '_']) && !name.ends_with(".request.json");
    let shown = listing.flatten().filter(|it| is_shown(&it.file_name().to_string_lossy()));
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for path in shown.map(|it| it.path()) {
        if json_file::is_named(&path, &["jsonl", "ndjson"]) {
            files.push(is_import_file(&path).then_some(path)?);
        } else {
            others.push((!path.is_dir()).then_some(path)?);
        }
    }
    // An empty file is too little to pass over the others for.
    let is_sure = files.iter().any(|file| items::starts_import_file(&json_file::head(file)));
    for path in others {
        if is_import_file(&path) {
            files.push(path);
        } else if !is_sure {
            return None;
        }
    }
    files.sort_unstable();
    Some(files).filter(|files| !files.is_empty())
}

pub fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let Ok(path) = Path::new(&config.location).canonicalize() else { return Ok(None) };
    let Some(files) = import_files(&path) else { return Ok(None) };
    config.refuse_only(KIND)?;
    config.refuse_options(KIND)?;
    Ok(Some(Box::new(Import { path, files })))
}

/// Each line that is not blank, as its place and what it holds.
fn read(file: &Path) -> Result<Vec<(String, Result<Option<Entry>>)>> {
    let name = file.file_name().unwrap_or_default().display();
    let mut lines = Vec::new();
    for (number, line) in (1_u64..).zip(json_file::open(file)?.split(b'\n')) {
        let line = line.with_context(|| json_file::unreadable(file))?;
        if !line.trim_ascii().is_empty() {
            lines.push((format!("{name}, line {number}"), items::parse(&line)));
        }
    }
    ensure!(!lines.is_empty(), "{} is empty", file.display());
    Ok(lines)
}

impl Connector for Import {
    fn about(&self) -> About {
        let (place, name) = (self.path.display().to_string(), json_file::stem(&self.path));
        About { kind: KIND, place, name, root: Root::None }
    }

    fn crawl(&self, _root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let (mut entries, mut faults) = (Vec::new(), Vec::new());
        for file in &self.files {
            for (place, entry) in read(file)? {
                match entry {
                    Ok(entry) => entries.extend(entry.map(|entry| (place, entry))),
                    Err(error) => faults.push((place, error)),
                }
            }
        }
        // Reversed, so that the first of two with one name wins.
        let by_name: HashMap<_, _> = entries.iter().rev().map(|(_, it)| (&*it.name, it)).collect();
        let mut by_id = BTreeMap::new();
        for (place, entry) in &entries {
            match ids::id(entry, &by_name) {
                Ok(id) => {
                    let &mut (first, _) = by_id.entry(id.clone()).or_insert((place, entry));
                    if !std::ptr::eq(first, place) {
                        faults.push((place.clone(), anyhow!("`{id}` is already given by {first}")));
                    }
                }
                Err(error) => faults.push((place.clone(), error)),
            }
        }
        let mut shapes = Shapes::default();
        for aspect in by_id.values().flat_map(|(_, entry)| entry.own_aspects()) {
            shapes.learn(aspect.type_id, aspect.data);
        }
        for (id, (place, entry)) in by_id {
            match entries::crawled(id, entry, &shapes) {
                Ok(found) => sink.found(found)?,
                Err(error) => faults.push((place.clone(), error)),
            }
        }
        faults.iter().try_for_each(|(place, error)| sink.missed(place, None, error))?;
        // Nothing tells which entry a bad line was meant to be.
        Ok(if faults.is_empty() { Listed::Everything } else { Listed::Within(Vec::new()) })
    }
}
