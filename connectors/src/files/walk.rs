//! Goes through the folders, depth first, and gives each table its id.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use cairn_readers::store::join;
use cairn_readers::table::Table;
use cairn_readers::{delta, iceberg};
use cairn_shared::id::EntryId;
use rayon::prelude::*;

use super::data_set::{DataSet, Gathering};
use super::describe::{Folder, Job};
use super::listing::{DataFile, Files, Listing};
use super::naming::{Belonging, belonging, is_dated, key_and_value};
use super::report::{Outcome, Report};

/// How many folders are listed side by side.
const LISTED_AHEAD: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    /// It stays a folder or a bucket. A table that it makes up stands inside it, with this name.
    Top {
        name: &'a str,
    },
    Inner,
    OneFile,
}

enum Content {
    Listing(Listing),
    /// An Iceberg or Delta table.
    Table(Box<Table>),
}

fn content(files: &Files, path: &str, listing: Listing) -> Result<Content> {
    let table = if listing.is_delta {
        Some(delta::read(&files.store, path)?)
    } else if listing.folders.iter().any(|name| name == iceberg::METADATA_FOLDER) {
        iceberg::read(&files.store, path)?
    } else {
        None
    };
    Ok(table.map_or(Content::Listing(listing), |table| Content::Table(Box::new(table))))
}

/// The files of a folder, by the tables that they make up.
#[derive(Default)]
struct Sorted {
    own: DataSet,
    series: BTreeMap<String, Vec<DataFile>>,
    alone: Vec<DataFile>,
}

impl Sorted {
    fn of(files: Vec<DataFile>, folder: &str, role: Role<'_>) -> Self {
        let joins = |is_piece| match role {
            Role::Top { .. } => is_piece,
            Role::Inner => true,
            Role::OneFile => false,
        };
        let mut sorted = Self::default();
        for file in files {
            match belonging(file.stem(), folder) {
                Belonging::Folder { is_piece } if joins(is_piece) => sorted.own.add(file),
                Belonging::Series { name, is_piece } if joins(is_piece) => {
                    sorted.series.entry(name).or_insert_with(|| Vec::with_capacity(1)).push(file);
                }
                _ => sorted.alone.push(file),
            }
        }
        sorted.alone.sort_by_key(|file| file.format);
        sorted
    }
}

/// The names in one folder. The first to ask for one gets it.
struct Names(HashSet<String>);

impl Names {
    fn claim(&mut self, wish: &str, otherwise: &str) -> String {
        let mut name = if self.0.contains(wish) { otherwise } else { wish }.to_owned();
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

pub(super) struct Walk<'a> {
    pub files: &'a Files,
    pub report: Report<'a>,
}

impl Walk<'_> {
    pub(super) fn top(&mut self, id: &EntryId, role: Role<'_>, listing: Listing) -> Result<()> {
        self.visit("", id, role, content(self.files, "", listing))
    }

    /// Gives the ids of the folders.
    pub(super) fn only(
        &mut self,
        top: &EntryId,
        names: &[String],
        listing: &Listing,
    ) -> Result<Vec<EntryId>> {
        let (there, absent): (Vec<_>, Vec<_>) =
            names.iter().cloned().partition(|name| listing.folders.contains(name));
        for name in absent {
            let cause = anyhow!("`only` names it, but the source's top has no such folder");
            self.report.push(Outcome::problem(&name, top.child(&name).ok(), &cause))?;
        }
        self.folders("", top, &there)?;
        Ok(names.iter().filter_map(|name| top.child(name).ok()).collect())
    }

    fn folders(&mut self, parent: &str, parent_id: &EntryId, names: &[String]) -> Result<()> {
        let files = self.files;
        for names in names.chunks(LISTED_AHEAD) {
            let look = |name: &String| {
                let path = join(parent, name);
                let content = files.list(&path).and_then(|listing| content(files, &path, listing));
                (path, parent_id.child(name), content)
            };
            let looks: Vec<_> = self.report.pool.install(|| names.par_iter().map(look).collect());
            for (path, id, content) in looks {
                match id {
                    Ok(id) => self.visit(&path, &id, Role::Inner, content)?,
                    Err(error) => self.report.push(Outcome::problem(&path, None, &error.into()))?,
                }
            }
        }
        Ok(())
    }

    fn visit(
        &mut self,
        path: &str,
        id: &EntryId,
        role: Role<'_>,
        content: Result<Content>,
    ) -> Result<()> {
        let shown = if path.is_empty() { "." } else { path };
        match content {
            Ok(Content::Listing(listing)) => self.folder(path, id, role, listing),
            Ok(Content::Table(mut table)) => {
                table.details.fact("Path", shown.to_owned());
                let id = if let Role::Top { name } = role { id.child(name)? } else { id.clone() };
                self.report.push(Outcome::Found(Box::new(table.into_crawled(id))))
            }
            Err(error) => self.report.push(Outcome::problem(shown, Some(id.clone()), &error)),
        }
    }

    fn folder(&mut self, path: &str, id: &EntryId, role: Role<'_>, listing: Listing) -> Result<()> {
        let table = if let Role::Top { name } = role { name } else { id.last_segment() };
        let is_inner = matches!(role, Role::Inner);
        let Sorted { mut own, series, alone } = Sorted::of(listing.files, table, role);
        let is_partition = |name: &str| key_and_value(name).is_some() || is_inner && is_dated(name);
        let (partitions, mut folders): (Vec<_>, Vec<_>) =
            listing.folders.into_iter().partition(|name| is_partition(name));
        let gathering = Gathering { files: self.files, table };
        let gathered = self.report.pool.install(|| gathering.partitions(path, &partitions));
        own.absorb(gathered.set);
        folders.extend(gathered.refused);
        folders.sort_unstable();
        let (closed_partitions, closed): (Vec<_>, Vec<_>) =
            listing.closed.into_iter().partition(|(name, _)| is_partition(name));
        let faults = closed_partitions.into_iter();
        own.faults.extend(faults.map(|(name, cause)| (join(path, &name), anyhow!(cause))));

        let mut names =
            Names(folders.iter().chain(closed.iter().map(|(n, _)| n)).cloned().collect());
        let alone_names: Vec<_> = alone.iter().map(|f| names.claim(f.stem(), f.name())).collect();
        let mut claim_for_many = |name: &str| names.claim(name, &format!("{name}*"));
        let series_names: Vec<_> = series.keys().map(|name| claim_for_many(name)).collect();
        let has_own = own.files > 0 || !own.faults.is_empty();
        let own_name = (has_own && !is_inner).then(|| claim_for_many(table));

        let folder = Arc::new(Folder { id: id.clone(), path: path.to_owned(), taken: names.0 });
        let job = |name, path, set| Job { folder: folder.clone(), name, path, set };
        if has_own {
            let shown = if path.is_empty() { "." } else { path };
            self.report.read(job(own_name, shown.to_owned(), own))?;
        }
        for (file, name) in alone.into_iter().zip(alone_names) {
            self.report.read(job(Some(name), file.path.clone(), DataSet::of([file])))?;
        }
        for ((stem, files), name) in series.into_iter().zip(series_names) {
            let pattern = join(path, &format!("*{stem}*"));
            self.report.read(job(Some(name), pattern, DataSet::of(files)))?;
        }
        for (name, cause) in closed {
            let problem =
                Outcome::problem(&join(path, &name), id.child(&name).ok(), &anyhow!(cause));
            self.report.push(problem)?;
        }
        drop(folder);
        self.folders(path, id, &folders)
    }
}
