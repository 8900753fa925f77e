//! What a folder holds, sorted into tables and folders that have no ids yet.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use cairn_readers::store::join;
use cairn_readers::table::Table;
use cairn_readers::{delta, iceberg};
use cairn_shared::file_names::{Belonging, belonging, is_dated, key_and_value};

use super::data_set::{DataSet, Gathering};
use super::listing::{DataFile, Files, Listing};

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    /// It stays a folder or a bucket. A table that it makes up stands inside it, with this name.
    Top {
        name: &'a str,
    },
    Inner,
    OneFile,
}

pub(super) enum Content {
    Listing(Listing),
    /// An Iceberg or Delta table.
    Table(Box<Table>),
}

pub(super) fn content(files: &Files, path: &str, listing: Listing) -> Result<Content> {
    let table = if listing.is_delta {
        Some(delta::read(&files.store, path)?)
    } else if listing.folders.iter().any(|name| name == iceberg::METADATA_FOLDER) {
        iceberg::read(&files.store, path)?
    } else {
        None
    };
    Ok(table.map_or(Content::Listing(listing), |table| Content::Table(Box::new(table))))
}

/// A table inside a folder.
pub(super) struct Member {
    pub name: String,
    pub files: MemberFiles,
}

pub(super) enum MemberFiles {
    One(DataFile),
    Series(Vec<DataFile>),
    /// The parts and partitions at a source's top.
    Top(Box<DataSet>),
}

#[derive(Default)]
pub(super) struct Contents {
    /// The table that is the folder itself.
    pub own: DataSet,
    pub members: Vec<Member>,
    pub folders: Vec<String>,
    /// What may be a folder and cannot be entered, each with the cause.
    pub closed: Vec<(String, String)>,
}

impl Contents {
    /// `name` is the folder's.
    pub(super) fn of_files(files: Vec<DataFile>, name: &str, role: Role<'_>) -> Self {
        let joins = |is_piece| match role {
            Role::Top { .. } => is_piece,
            Role::Inner => true,
            Role::OneFile => false,
        };
        let (mut contents, mut series) = (Self::default(), BTreeMap::new());
        for file in files {
            match belonging(file.stem(), name) {
                Belonging::Folder { is_piece } if joins(is_piece) => contents.own.add(file),
                Belonging::Series { name, is_piece } if joins(is_piece) => {
                    series.entry(name).or_insert_with(|| Vec::with_capacity(1)).push(file);
                }
                _ => {
                    let name = file.stem().to_owned();
                    contents.members.push(Member { name, files: MemberFiles::One(file) });
                }
            }
        }
        let member = |(name, files)| Member { name, files: MemberFiles::Series(files) };
        contents.members.extend(series.into_iter().map(member));
        contents
    }

    pub(super) fn of(
        files: &Files,
        path: &str,
        name: &str,
        role: Role<'_>,
        listing: Listing,
    ) -> Self {
        let is_inner = matches!(role, Role::Inner);
        let Self { mut own, members, .. } = Self::of_files(listing.files, name, role);
        own.ignored = listing.ignored;
        let is_partition = |name: &str| key_and_value(name).is_some() || is_inner && is_dated(name);
        let (partitions, mut folders): (Vec<_>, Vec<_>) =
            listing.folders.into_iter().partition(|name| is_partition(name));
        let gathered = Gathering { files, table: name }.partitions(path, &partitions);
        own.absorb(gathered.set);
        folders.extend(gathered.refused);
        folders.sort_unstable();
        let (closed_partitions, closed): (Vec<_>, Vec<_>) =
            listing.closed.into_iter().partition(|(name, _)| is_partition(name));
        let faults = closed_partitions.into_iter();
        own.faults.extend(faults.map(|(name, cause)| (join(path, &name), anyhow!(cause))));
        Self { own, members, folders, closed }
    }
}
