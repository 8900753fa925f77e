//! Glossary files. A reader turns each format into concepts, which are arranged under their
//! parents, matched with what the glossary holds, and written as the records that make up the
//! difference.

mod arrange;
mod datahub;
mod dataplex;
mod export;
mod links;
mod matching;
mod records;
mod sheet;
mod skos;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;

use cairn_shared::classification::Classification;
use cairn_shared::glossary::{CATEGORY, TERM, TermStatus};
use cairn_shared::sheets::{FILE_ROWS, GlossaryImportRequest};

pub use self::export::export;
pub use self::records::Plan;
use crate::fault::{Fault, Notes, Result};
use crate::file::{File, Room};
use crate::table::Table;
use crate::{Lookup, counted};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Category,
    Term,
}

impl Kind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Category => CATEGORY,
            Self::Term => TERM,
        }
    }
}

/// A term or category as a file gives it. `None` leaves a field as it is in the catalog.
#[derive(Debug, Default)]
struct Concept {
    line: usize,
    name: String,
    /// Unless given: whichever it is already, or else a term.
    kind: Option<Kind>,
    /// What the file's other concepts may call it, besides its name.
    key: Option<String>,
    /// The segments of its id below the glossary, if it comes from an export. Its lists then
    /// replace the catalog's; otherwise they add to them.
    exported_as: Option<Vec<String>>,
    /// The categories that it stands in, outermost first.
    categories: Vec<String>,
    /// Whether an export says where it stands, which an empty cell does too.
    has_place: bool,
    /// Keys or names, as are `related` and `replaced_by`.
    parents: Vec<String>,
    definition: Option<String>,
    synonyms: Option<Vec<String>>,
    abbreviations: Option<Vec<String>>,
    status: Option<Option<TermStatus>>,
    replaced_by: Option<Option<String>>,
    related: Option<Vec<String>>,
    stewards: Option<Vec<String>>,
    owners: Option<Vec<String>>,
    classification: Option<Classification>,
    labels: Option<BTreeMap<String, String>>,
    /// It has no row of its own: the file only names it as a parent.
    is_implied: bool,
}

impl Concept {
    /// Charges for its lists, which can take many times the memory of their text.
    fn within(self, room: &mut Room) -> Result<Self> {
        let lists =
            [&self.synonyms, &self.abbreviations, &self.related, &self.stewards, &self.owners];
        let texts = lists.into_iter().flatten().chain([&self.categories, &self.parents]).flatten();
        let labels = self.labels.iter().flatten().flat_map(|(key, value)| [key, value]);
        room.take(texts.chain(labels).map(|text| text.len() + Room::STRING_BYTES).sum())?;
        Ok(self)
    }
}

fn too_many_concepts() -> Fault {
    Fault::too_large(format!("a file has at most {FILE_ROWS} terms and categories; split it"))
}

/// The name of the file's format, and what it holds.
fn read(bytes: &[u8], notes: &mut Notes) -> Result<(&'static str, Vec<Concept>)> {
    let file = File::open(bytes)?;
    if let File::Text(text) = &file {
        let is_content = |line: &&str| !line.is_empty() && !line.starts_with('#');
        let lines = text.split(['\n', '\r']);
        let first = lines.clone().map(str::trim).find(is_content).unwrap_or_default();
        if skos::starts(first) {
            return Ok(("SKOS in Turtle", skos::read(text, notes)?));
        }
        if datahub::is_glossary(first, lines) {
            return Ok(("DataHub YAML", datahub::read(text, notes)?));
        }
    }
    let table = Table::read(&file, &sheet::header_score, notes)?;
    // One known title may well be a term that is called "Name".
    match (table.header_score(&sheet::header_score), dataplex::kind_of(&table)) {
        (0 | 1, Some(kind)) => Ok(("Dataplex CSV", dataplex::read(&table, kind, notes)?)),
        (0, None) => Err(Fault::new(
            "no header row was found: a sheet needs a column titled Term or Name, and may have \
             Definition, Synonyms, Parent, Category, Status and Steward. Dataplex CSV, DataHub \
             YAML and SKOS in Turtle are read too",
        )),
        _ => Ok((table.format, sheet::read(table, notes)?)),
    }
}

/// Works out what importing a file takes.
pub fn plan<L: Lookup>(
    lookup: &L,
    request: &GlossaryImportRequest,
    bytes: &[u8],
) -> Result<Plan, L::Error> {
    let mut notes = Notes::default();
    let (format, concepts) = read(bytes, &mut notes)?;
    if concepts.is_empty() {
        return Err(Fault::new(format!("the file ({format}) holds no terms")).into());
    }
    let categories = concepts.iter().filter(|c| c.kind == Some(Kind::Category)).count();
    let contents = format!(
        "{} and {}",
        counted(concepts.len() - categories, "term", "terms"),
        counted(categories, "category", "categories")
    );
    let outline = arrange::Outline::new(concepts, &mut notes)?;
    let mut plan = records::plan(lookup, request, &outline, &mut notes)?;
    plan.answer = notes.into_report(format, contents);
    Ok(plan)
}
