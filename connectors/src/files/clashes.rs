//! Names that several things in a folder want. Nobody gets such a name, since what people noted
//! under its id may have been meant for any of them.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, anyhow};
use cairn_readers::format::Format;
use cairn_readers::iceberg;
use cairn_readers::schema::Schema;
use cairn_readers::store::join;
use cairn_shared::id::EntryId;

use super::contents::{Content, Contents, Member, MemberFiles, Role, content};
use super::listing::{DataFile, Files};
use super::report::Outcome;

/// Enough to tell a JSON document from a table, and which sheets have cells.
const PEEK_BYTES: u64 = 1 << 20;

/// The names in one folder.
pub(super) struct Names<'a> {
    files: &'a Files,
    path: &'a str,
    id: &'a EntryId,
    /// Those that are given, and those that nobody gets.
    pub taken: HashSet<String>,
    /// What the folders in a clash are called instead.
    pub renamed: HashMap<String, String>,
    /// Of folders that are no tables, and whose tables stand below the file of the same name.
    pub shared: Vec<String>,
    pub problems: Vec<Outcome>,
}

impl<'a> Names<'a> {
    /// Renames the members that clash.
    pub(super) fn settle(
        files: &'a Files,
        path: &'a str,
        id: &'a EntryId,
        contents: &mut Contents,
    ) -> Self {
        let closed = contents.closed.iter().map(|(name, _)| name);
        let mut taken: HashSet<_> = contents.folders.iter().chain(closed).cloned().collect();
        let names = contents.members.iter().map(|member| &member.name);
        let contested: HashSet<_> =
            names.filter(|&name| !taken.insert(name.clone())).cloned().collect();
        let mut rivals = BTreeMap::<_, Vec<_>>::new();
        for member in contents.members.extract_if(.., |member| contested.contains(&member.name)) {
            rivals.entry(member.name.clone()).or_default().push(member);
        }
        let (renamed, shared, problems) = Default::default();
        let mut names = Self { files, path, id, taken, renamed, shared, problems };
        for (name, mut members) in rivals {
            members.retain(|member| !names.is_document(member));
            names.decide(&name, &mut members, contents);
            contents.members.extend(members);
        }
        names
    }

    fn decide(&mut self, name: &str, members: &mut [Member], contents: &mut Contents) {
        let mut is_folder = contents.folders.iter().any(|folder| folder == name);
        let is_closed = contents.closed.iter().any(|(closed, _)| closed == name);
        match &*members {
            [] => return,
            [member] if is_folder => match self.can_share(member) {
                Ok(true) => return self.shared.push(name.to_owned()),
                Ok(false) => {}
                Err(error) => {
                    contents.folders.retain(|folder| folder != name);
                    contents.closed.push((name.to_owned(), format!("{error:#}")));
                    is_folder = false;
                }
            },
            [_] if !is_closed => return,
            _ => {}
        }
        let mut given = Vec::new();
        for member in members {
            member.name = self.claim(match &member.files {
                MemberFiles::One(file) => file.name().to_owned(),
                MemberFiles::Series(_) | MemberFiles::Top(_) => format!("{name}*"),
            });
            given.push(format!("`{}`", member.name));
        }
        let mut spares = None;
        let is_closed = contents.closed.iter().any(|(closed, _)| closed == name);
        if is_folder || is_closed {
            let own = self.claim(format!("{name}/"));
            given.push(format!("`{own}`"));
            // An earlier crawl may have read the folder under this name.
            spares = self.id.child(&own).ok().filter(|_| is_closed);
            self.renamed.insert(name.to_owned(), own);
        }
        let cause = anyhow!(
            "{} would have one id, so each has its full name instead; rename or exclude all but one",
            given.join(" and ")
        );
        self.problems.push(Outcome::problem(&join(self.path, name), spares, &cause));
    }

    fn claim(&mut self, mut name: String) -> String {
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    fn peek(&self, file: &DataFile) -> Result<Vec<Schema>> {
        file.format.read(&self.files.stored(file), self.files.options.hints(&file.path), PEEK_BYTES)
    }

    /// Such as the notes in `x.json` beside `x.csv`, which want no id.
    fn is_document(&self, member: &Member) -> bool {
        let MemberFiles::One(file) = &member.files else { return false };
        file.format == Format::Json
            && self.peek(file).is_ok_and(|tables| tables.is_empty())
            && iceberg::read_lone(&self.files.stored(file)).is_ok_and(|table| table.is_none())
    }

    /// Whether the folder of the member's name is no table, and has no name of the member's sheets.
    fn can_share(&self, member: &Member) -> Result<bool> {
        let path = join(self.path, &member.name);
        let Content::Listing(listing) = content(self.files, &path, self.files.list(&path)?)? else {
            return Ok(false);
        };
        let inside = Contents::of(self.files, &path, &member.name, Role::Inner, listing);
        let files = match &member.files {
            MemberFiles::One(file) => std::slice::from_ref(file),
            MemberFiles::Series(files) => files.as_slice(),
            MemberFiles::Top(_) => &[],
        };
        let workbooks = files.iter().filter(|file| file.format == Format::Excel);
        let tables = workbooks.flat_map(|file| self.peek(file).unwrap_or_default());
        let is_inside = |sheet: String| {
            inside.folders.contains(&sheet) || inside.members.iter().any(|it| it.name == sheet)
        };
        Ok(!inside.own.is_table() && !tables.filter_map(|table| table.sheet).any(is_inside))
    }
}
