//! What a database holds, and the entries that this becomes. It is read in full before any of it
//! is reported, so that a slow catalog never keeps a transaction open in the database.

use anyhow::{Result, anyhow};
use cairn_shared::crawled::{Crawled, Details};
use cairn_shared::id::{EntryId, write_segment};
use cairn_shared::record::ColumnRecord;

use crate::Sink;
use crate::notes::{self, Labels};

/// The database itself, a schema, a table or a view.
#[derive(Default)]
pub struct Object {
    /// Its names below the database.
    pub path: Vec<String>,
    pub kind: &'static str,
    pub comment: Option<String>,
    pub columns: Vec<Column>,
    /// The paths of the tables that it reads.
    pub reads: Vec<Vec<String>>,
    pub details: Details,
    pub fault: Option<Fault>,
}

pub enum Fault {
    /// It is reported without what the cause names.
    Partial(String),
    /// It is not reported, and what the catalog knows of it stays.
    Unreadable(String),
}

#[derive(Default)]
pub struct Column {
    pub name: String,
    pub kind: String,
    pub is_required: bool,
    pub comment: Option<String>,
    pub key: Option<Key>,
    pub references: Option<String>,
    /// The method of the partitioning whose key it is part of.
    pub partition: Option<String>,
}

/// A column that is both counts as the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Unique,
    Primary,
}

/// Names joined by dots, quoted as in ids.
pub fn dotted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut joined = String::new();
    for name in names {
        joined.push_str(if joined.is_empty() { "" } else { "." });
        // Writing to a string cannot fail.
        let _ = write_segment(&mut joined, name.as_ref());
    }
    joined
}

impl Column {
    fn into_record(self) -> ColumnRecord {
        let key = self.key.map(|key| if key == Key::Primary { "primary" } else { "unique" });
        let (references, partition) = (self.references.as_deref(), self.partition.as_deref());
        let mut labels = Labels::new();
        for (name, value) in [("key", key), ("references", references), ("partition", partition)] {
            value.inspect(|value| notes::label(&mut labels, name, value));
        }
        ColumnRecord {
            name: self.name,
            kind: Some(self.kind).into(),
            mode: notes::text(self.is_required.then_some("REQUIRED")),
            description: notes::text(self.comment),
            labels,
            ..ColumnRecord::default()
        }
    }
}

pub fn report(
    system: &str,
    root: &str,
    mut objects: Vec<Object>,
    sink: &mut dyn Sink,
) -> Result<()> {
    let id_of = |path: &[String]| {
        EntryId::new(system, [root.to_owned()].into_iter().chain(path.iter().cloned()).collect())
    };
    objects.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    for mut object in objects {
        let place = || dotted(object.path.iter().map(|name| name.escape_debug().to_string()));
        let id = match id_of(&object.path) {
            Ok(id) => id,
            Err(error) => {
                sink.missed(place(), None, &error.into())?;
                continue;
            }
        };
        match object.fault {
            Some(Fault::Unreadable(cause)) => {
                sink.missed(place(), Some(id), &anyhow!(cause))?;
                continue;
            }
            Some(Fault::Partial(cause)) => sink.missed(place(), None, &anyhow!(cause))?,
            None => {}
        }
        object.reads.sort_unstable();
        object.reads.dedup();
        let mut found = Crawled::new(id, object.kind);
        found.entry.description = notes::text(object.comment);
        found.entry.columns = object.columns.into_iter().map(Column::into_record).collect();
        found.upstream = object.reads.iter().filter_map(|path| id_of(path).ok()).collect();
        found.details = object.details;
        found.details.figures.rows_are_estimated = found.details.figures.rows.is_some();
        sink.found(found)?;
    }
    Ok(())
}
