//! Goes through the folders, depth first, and gives each table its id.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use cairn_readers::store::join;
use cairn_shared::id::EntryId;
use rayon::prelude::*;

use super::clashes::Names;
use super::contents::{Content, Contents, Member, MemberFiles, Role, content};
use super::data_set::DataSet;
use super::describe::{Folder, Job};
use super::ignored::Ignored;
use super::listing::{Files, Listing};
use super::report::{Outcome, Report};

/// How many folders are listed side by side.
const LISTED_AHEAD: usize = 8;

fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

/// A folder's own name, which its id lacks after a clash.
fn name_of<'a>(path: &'a str, id: &'a EntryId, role: Role<'a>) -> &'a str {
    match role {
        Role::Top { name } => name,
        _ if path.is_empty() => id.last_segment(),
        _ => path.rsplit('/').next().unwrap_or(path),
    }
}

pub(super) struct Walk<'a> {
    pub files: &'a Files,
    pub report: Report<'a>,
    pub ignored: Ignored,
}

impl Walk<'_> {
    pub(super) fn top(&mut self, id: &EntryId, role: Role<'_>, listing: Listing) -> Result<()> {
        self.visit("", id, role, content(self.files, "", listing))
    }

    /// Gives the ids of the folders, and of the files that want the same names.
    pub(super) fn only(
        &mut self,
        top: &EntryId,
        role: Role<'_>,
        names: &[String],
        listing: Listing,
    ) -> Result<Vec<EntryId>> {
        let (there, absent): (Vec<_>, Vec<_>) =
            names.iter().cloned().partition(|name| listing.folders.contains(name));
        for name in absent {
            let cause = anyhow!("`only` names it, but the source's top has no such folder");
            self.report.push(Outcome::problem(&name, top.child(&name).ok(), &cause))?;
        }
        let name = name_of("", top, role);
        let mut members = Contents::of_files(listing.files, name, role).members;
        members.retain(|member| there.contains(&member.name));
        let mut contents = Contents { members, folders: there, ..Contents::default() };
        let settled = Names::settle(self.files, "", top, &mut contents);
        let mut listed: Vec<_> =
            settled.taken.iter().chain(names).filter_map(|name| top.child(name).ok()).collect();
        listed.sort_unstable();
        listed.dedup();
        self.contents("", top, name, contents, settled)?;
        Ok(listed)
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.report.flush()?;
        for problem in self.ignored.problems(self.report.has_tables) {
            self.report.push(problem)?;
        }
        self.report.flush()
    }

    fn folders(
        &mut self,
        parent: &str,
        parent_id: &EntryId,
        names: &[String],
        renamed: &HashMap<String, String>,
    ) -> Result<()> {
        let files = self.files;
        for names in names.chunks(LISTED_AHEAD) {
            let look = |name: &String| {
                let path = join(parent, name);
                let content = files.list(&path).and_then(|listing| content(files, &path, listing));
                (path, parent_id.child(renamed.get(name).unwrap_or(name)), content)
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
        let shown = shown(path);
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
        let (files, name) = (self.files, name_of(path, id, role));
        let mut contents =
            self.report.pool.install(|| Contents::of(files, path, name, role, listing));
        self.ignored.absorb(std::mem::take(&mut contents.own.ignored));
        if contents.own.is_table() && !matches!(role, Role::Inner) {
            let files = MemberFiles::Top(Box::new(std::mem::take(&mut contents.own)));
            contents.members.insert(0, Member { name: name.to_owned(), files });
        }
        let names = Names::settle(files, path, id, &mut contents);
        self.contents(path, id, name, contents, names)
    }

    fn contents(
        &mut self,
        path: &str,
        id: &EntryId,
        name: &str,
        contents: Contents,
        names: Names<'_>,
    ) -> Result<()> {
        let Names { taken, renamed, shared, problems, .. } = names;
        shared.iter().filter_map(|name| id.child(name).ok()).for_each(|id| self.report.share(id));
        let folder = Arc::new(Folder {
            id: id.clone(),
            path: path.to_owned(),
            name: name.to_owned(),
            taken,
        });
        let job = |name, path, set| Job { folder: folder.clone(), name, path, set };
        if contents.own.is_table() {
            self.report.read(job(None, shown(path).to_owned(), contents.own))?;
        }
        for Member { name, files } in contents.members {
            let (place, set) = match files {
                MemberFiles::One(file) => (file.path.clone(), DataSet::of([file])),
                MemberFiles::Series(files) => {
                    (join(path, &format!("*{}*", name.trim_end_matches('*'))), DataSet::of(files))
                }
                MemberFiles::Top(set) => (shown(path).to_owned(), *set),
            };
            self.report.read(job(Some(name), place, set))?;
        }
        for (name, cause) in contents.closed {
            let problem =
                Outcome::problem(&join(path, &name), id.child(&name).ok(), &anyhow!(cause));
            self.report.push(problem)?;
        }
        problems.into_iter().try_for_each(|problem| self.report.push(problem))?;
        drop(folder);
        self.folders(path, id, &contents.folders, &renamed)
    }
}
