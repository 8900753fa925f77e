//! Discovery: the tables that the files of a folder or a bucket make up.

mod clashes;
mod contents;
mod data_set;
mod describe;
mod ignored;
mod listing;
mod locating;
mod options;
mod report;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use cairn_readers::format::Format;
use cairn_readers::store::cloud::{self, Cloud};
use cairn_readers::store::local::Local;
use cairn_shared::crawled::{Crawled, Listed};
use cairn_shared::id::EntryId;
use url::Url;

use self::contents::Role;
use self::ignored::{Ignored, OLD_WORKBOOK, is_old_workbook};
use self::listing::Files;
pub(crate) use self::locating::entry_at;
use self::options::Options;
use self::report::Report;
use self::walk::Walk;
use crate::{About, Config, Connector, Root, Sink};

const LOCAL_SYSTEM: &str = "files";

struct Discovery {
    about: About,
    place: Place,
    files: Files,
    only: Vec<String>,
}

enum Place {
    Folder,
    /// With this name, in the store's top.
    File(String),
    Bucket(EntryId),
    Prefix(EntryId),
}

pub(crate) fn recognise(config: &Config) -> Result<Option<Box<dyn Connector>>> {
    let discovery = match cloud::open(&config.location, &config.env)? {
        Some(cloud) => Some(in_bucket(cloud, config)?),
        None => on_this_machine(config)?,
    };
    Ok(discovery.map(|discovery| Box::new(discovery) as _))
}

fn only(config: &Config) -> Vec<String> {
    let mut only: Vec<_> = config.only.iter().map(|name| name.trim_matches('/').into()).collect();
    only.sort();
    only.dedup();
    only
}

fn in_bucket(Cloud { system, bucket, prefix, store }: Cloud, config: &Config) -> Result<Discovery> {
    let parts = prefix.split('/').filter(|part| !part.is_empty()).map(str::to_owned);
    let segments: Vec<_> = [bucket].into_iter().chain(parts).collect();
    let (kind, scheme) = if system == "s3" { ("S3", "s3") } else { ("Cloud Storage", "gs") };
    let place = format!("{scheme}://{}", segments.join("/"));
    let about = About { kind, place, name: segments.join("-"), root: Root::None };
    let id = EntryId::new(system, segments)?;
    Ok(Discovery {
        about,
        place: if prefix.is_empty() { Place::Bucket(id) } else { Place::Prefix(id) },
        files: Files { store: store.into(), options: Options::of(config)? },
        only: only(config),
    })
}

fn on_this_machine(config: &Config) -> Result<Option<Discovery>> {
    let url = Url::parse(&config.location).ok().filter(|url| url.scheme() == "file");
    let given = url.and_then(|url| url.to_file_path().ok());
    let Ok(path) = given.unwrap_or_else(|| PathBuf::from(&config.location)).canonicalize() else {
        return Ok(None);
    };
    let own_name = path.file_name().map_or(LOCAL_SYSTEM.into(), |name| name.to_string_lossy());
    let (top, name, place) = match Format::of(&own_name) {
        _ if path.is_dir() => (path.as_path(), &*own_name, Place::Folder),
        Some((_, stem)) if path.is_file() => {
            (path.parent().unwrap_or(Path::new("/")), stem, Place::File(own_name.to_string()))
        }
        None if is_old_workbook(&path) => bail!(OLD_WORKBOOK),
        _ => return Ok(None),
    };
    Ok(Some(Discovery {
        about: About {
            kind: "Files",
            place: path.to_string_lossy().into_owned(),
            name: name.to_owned(),
            root: Root::Name(LOCAL_SYSTEM),
        },
        place,
        files: Files { store: Arc::new(Local::open(top)?), options: Options::of(config)? },
        only: only(config),
    }))
}

impl Discovery {
    fn report_bucket(&self, id: &EntryId, sink: &mut dyn Sink) -> Result<()> {
        let mut found = Crawled::new(id.clone(), "bucket");
        match self.files.store.bucket().context("its settings cannot be read") {
            Ok(settings) => {
                let settings = settings.unwrap_or_default();
                found.entry.location = settings.location.into();
                let labels = settings.labels.into_iter();
                found.entry.labels = labels.map(|(key, value)| (key, Some(value))).collect();
                found.details.facts = settings.facts;
            }
            Err(error) => sink.missed(&self.about.place, None, &error)?,
        }
        sink.found(found)
    }
}

impl Connector for Discovery {
    fn about(&self) -> About {
        self.about.clone()
    }

    fn crawl(&self, root: &str, sink: &mut dyn Sink) -> Result<Listed> {
        let listing = match &self.place {
            Place::File(name) => self.files.list_one(name),
            _ => self.files.list(""),
        };
        let listing = listing.context("the source cannot be listed")?;
        let (top, role) = match &self.place {
            Place::Bucket(id) => {
                self.report_bucket(id, sink)?;
                (id.clone(), Role::Top { name: id.last_segment() })
            }
            // Its tables get the ids that a crawl of the whole bucket would give them.
            Place::Prefix(id) => (id.clone(), Role::Inner),
            Place::Folder | Place::File(_) => {
                let id = EntryId::new(LOCAL_SYSTEM, vec![root.to_owned()])?;
                sink.found(Crawled::new(id.clone(), "folder"))?;
                let is_file = matches!(self.place, Place::File(_));
                (id, if is_file { Role::OneFile } else { Role::Top { name: &self.about.name } })
            }
        };
        let is_prefix = matches!(self.place, Place::Prefix(_));
        if is_prefix && listing.is_empty() {
            let cause = anyhow::anyhow!("there are no data files below this prefix");
            sink.missed(&self.about.place, None, &cause)?;
        }
        let report = Report::new(&self.files, sink, &top, !is_prefix)?;
        let mut walk = Walk { files: &self.files, report, ignored: Ignored::default() };
        let listed = if self.only.is_empty() {
            walk.top(&top, role, listing)?;
            if is_prefix { Listed::Within(vec![top]) } else { Listed::Everything }
        } else {
            Listed::Within(walk.only(&top, role, &self.only, listing)?)
        };
        walk.finish()?;
        Ok(listed)
    }
}
