//! Table and column lineage from SQL. It never guesses, and it refuses SQL past its limits
//! rather than run long or deep.

mod dialect;
mod limits;
mod links;
mod merged;
mod names;
mod parse;
mod relation;
mod trace;
mod value;

pub use dialect::Dialect;
pub use links::NEVER_READ;

use crate::trace::Tracer;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Table {
    /// The segments of the entry's id, such as `["shop", "raw", "pos"]`.
    pub name: Vec<String>,
    /// Empty if the schema is unknown.
    pub fields: Vec<Field>,
}

/// Paths are dotted, and spelled as in the schemas where those are known.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub input: usize,
    pub from: String,
    /// `None` if the column only filters, joins, groups or sorts.
    pub to: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Columns {
    /// Sorted and distinct.
    pub links: Vec<Link>,
    /// The inputs whose links may be incomplete, each with one reason. A reason quotes no SQL
    /// and names no table.
    pub unresolved: Vec<(usize, String)>,
}

/// Names as the SQL spells them, in order of appearance, without CTEs, aliases and temporary
/// tables.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tables {
    pub reads: Vec<Vec<String>>,
    pub writes: Vec<Vec<String>>,
}

/// What feeds `target`, from a bare query (its definition) or the statements of a script that
/// write it. The columns of tables other than `inputs` are left out.
pub fn columns(sql: &str, dialect: Dialect, target: &Table, inputs: &[Table]) -> Columns {
    Tracer::new(dialect, target, inputs).columns(sql).unwrap_or_else(|refusal| Columns {
        links: Vec::new(),
        unresolved: (0..inputs.len()).map(|input| (input, refusal.to_string())).collect(),
    })
}

/// The tables that `sql` reads and writes. The error is a sentence that quotes no SQL.
pub fn tables(sql: &str, dialect: Dialect) -> Result<Tables, String> {
    Tracer::new(dialect, &Table::default(), &[]).tables(sql).map_err(|refusal| refusal.to_string())
}
