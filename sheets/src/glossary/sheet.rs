//! A glossary as a sheet with a header: Cairn's own, fides's, or one that someone typed.

use cairn_shared::classification::Classification;
use cairn_shared::glossary::TermStatus;
use cairn_shared::id::EntryId;

use super::{Concept, Kind};
use crate::fault::{Fault, Notes, Result};
use crate::file::Room;
use crate::list;
use crate::table::{Column, Row, Table, title_key};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Name,
    /// A file of categories titles its names so.
    CategoryName,
    Kind,
    Key,
    CairnId,
    Category,
    Subcategory,
    Parent,
    Definition,
    Synonyms,
    Abbreviations,
    Status,
    DeprecatedSince,
    ReplacedBy,
    Related,
    Stewards,
    Owners,
    Classification,
    Labels,
}

fn meaning(title: &str) -> Option<Meaning> {
    let key = title_key(title);
    // `Synonym`, `Synonyms` and `Synonym(s)` are one title.
    Some(match key.strip_suffix('s').unwrap_or(&key) {
        "term" | "name" | "termname" | "businessterm" | "glossaryterm" | "displayname"
        | "termdisplayname" | "preferredterm" | "preflabel" | "concept" => Meaning::Name,
        "categorydisplayname" => Meaning::CategoryName,
        "type" | "kind" => Meaning::Kind,
        "id" | "key" | "termid" | "fideskey" => Meaning::Key,
        "cairnid" => Meaning::CairnId,
        "category" | "categorie" | "categoryname" | "belongstocategory" | "subjectarea" => {
            Meaning::Category
        }
        "subcategory" => Meaning::Subcategory,
        "parent" | "parentterm" | "parentname" | "parentcategory" | "parentkey" | "parentid"
        | "broader" | "broaderterm" => Meaning::Parent,
        "definition" | "description" | "meaning" | "businessdefinition" | "termdefinition" => {
            Meaning::Definition
        }
        "synonym" | "alia" | "aliase" | "alsoknowna" | "aka" | "altlabel" | "alternativename" => {
            Meaning::Synonyms
        }
        "abbreviation" | "acronym" | "abbr" => Meaning::Abbreviations,
        "statu" | "state" | "approvalstatu" => Meaning::Status,
        "versiondeprecated" => Meaning::DeprecatedSince,
        "replacedby" | "replacement" | "supersededby" => Meaning::ReplacedBy,
        "related" | "relatedterm" | "seealso" => Meaning::Related,
        "steward" | "datasteward" | "businesssteward" => Meaning::Stewards,
        "owner" | "dataowner" | "businessowner" => Meaning::Owners,
        "classification" => Meaning::Classification,
        "label" => Meaning::Labels,
        _ => return None,
    })
}

pub(super) fn header_score(row: &Row) -> usize {
    let known: Vec<Meaning> = row.texts().filter_map(meaning).collect();
    let has_names = known.contains(&Meaning::Name) || known.contains(&Meaning::CategoryName);
    if has_names { known.len() } else { 0 }
}

pub(super) fn read(mut table: Table, notes: &mut Notes) -> Result<Vec<Concept>> {
    let mut columns = table.take_header(&header_score, meaning, notes)?;
    // What an empty cell means depends on the id, and a subcategory follows its category.
    columns.sort_by_key(|column| column.meaning as u8);
    let mut room = Room::default();
    table.rows.iter().map(|row| concept(row, &columns, notes)?.within(&mut room)).collect()
}

pub(super) fn concept(
    row: &Row,
    columns: &[Column<Meaning>],
    notes: &mut Notes,
) -> Result<Concept> {
    let mut concept = Concept { line: row.number, ..Concept::default() };
    for column in columns {
        let text = row.text(column)?;
        if !text.is_empty() || concept.exported_as.is_some() {
            concept.set(column.meaning, text, notes).map_err(row.blame(column))?;
        }
    }
    match columns.first().filter(|_| concept.name.is_empty()) {
        Some(names) => Err(row.blame(names)(Fault::new("this row has no name"))),
        None => Ok(concept),
    }
}

fn status(text: &str) -> Result<Option<TermStatus>> {
    Ok(Some(match title_key(text).as_str() {
        "" => return Ok(None),
        "proposed" | "candidate" | "pending" | "inreview" | "underreview" | "inprogress" => {
            TermStatus::Draft
        }
        "accepted" | "active" | "published" | "certified" => TermStatus::Approved,
        "retired" | "obsolete" | "superseded" | "archived" => TermStatus::Deprecated,
        _ => text.parse().map_err(Fault::new)?,
    }))
}

impl Concept {
    fn set(&mut self, meaning: Meaning, text: &str, notes: &mut Notes) -> Result<()> {
        let given = Some(text.to_owned()).filter(|text| !text.is_empty());
        let path = |text: &str| -> Vec<String> {
            let steps = text.split(" > ").map(str::trim).filter(|step| !step.is_empty());
            steps.map(str::to_owned).collect()
        };
        self.has_place |=
            self.exported_as.is_some() && matches!(meaning, Meaning::Parent | Meaning::Category);
        match meaning {
            Meaning::Name => text.clone_into(&mut self.name),
            Meaning::CategoryName if !self.name.is_empty() => self.categories = path(text),
            Meaning::CategoryName => {
                (self.name, self.kind) = (text.to_owned(), Some(Kind::Category))
            }
            Meaning::Kind => match title_key(text).as_str() {
                "term" | "businessterm" => self.kind = Some(Kind::Term),
                "category" => self.kind = Some(Kind::Category),
                _ => notes.add(
                    self.line,
                    format!("The type `{text}` was left out: it is neither term nor category."),
                ),
            },
            Meaning::Key => self.key = given,
            Meaning::CairnId => {
                let id: EntryId = format!("glossary:{text}").parse().map_err(Fault::new)?;
                (self.key, self.exported_as) = (given, Some(id.segments().to_vec()));
            }
            Meaning::Category | Meaning::Subcategory => {
                let mut names = list::split_names(text)?.into_iter();
                self.categories.extend(names.next().as_deref().map(path).unwrap_or_default());
                for other in names {
                    notes.add(
                        self.line,
                        format!(
                            "`{}` can stand in one category only, so `{other}` was left out.",
                            self.name
                        ),
                    );
                }
            }
            Meaning::Parent => self.parents = list::split_names(text)?,
            Meaning::Definition => self.definition = Some(text.to_owned()),
            Meaning::Synonyms => self.synonyms = Some(list::split(text)?),
            Meaning::Abbreviations => self.abbreviations = Some(list::split(text)?),
            Meaning::Status => self.status = Some(status(text)?),
            Meaning::DeprecatedSince if given.is_none() => {}
            Meaning::DeprecatedSince => self.status = Some(Some(TermStatus::Deprecated)),
            Meaning::ReplacedBy => self.replaced_by = Some(given),
            Meaning::Related => self.related = Some(list::split(text)?),
            Meaning::Stewards => self.stewards = Some(list::split(text)?),
            Meaning::Owners => self.owners = Some(list::split(text)?),
            Meaning::Classification => {
                let level = given.map_or(Ok(Classification::Unclassified), |text| text.parse());
                self.classification = Some(level.map_err(Fault::new)?);
            }
            Meaning::Labels => {
                self.labels =
                    Some(list::split(text)?.iter().map(|item| list::label(item)).collect());
            }
        }
        Ok(())
    }
}
