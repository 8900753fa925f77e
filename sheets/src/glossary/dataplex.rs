//! The two files of Dataplex's glossary import, which have no header.

use super::sheet::{self, Meaning};
use super::{Concept, Kind};
use crate::fault::{Notes, Result};
use crate::file::Room;
use crate::table::{Column, Row, Table};

const STEWARDS: usize = 2;
const TAGGED_ASSETS: usize = 3;

/// By position, with a title for errors to name.
fn layout(kind: Kind) -> &'static [Option<(Meaning, &'static str)>] {
    const DESCRIPTION: Option<(Meaning, &str)> = Some((Meaning::Definition, "description"));
    const STEWARD: Option<(Meaning, &str)> = Some((Meaning::Stewards, "steward"));
    const CATEGORY: Option<(Meaning, &str)> = Some((Meaning::Category, "belongs_to_category"));
    match kind {
        Kind::Category => {
            &[Some((Meaning::Name, "category_display_name")), DESCRIPTION, STEWARD, CATEGORY]
        }
        Kind::Term => &[
            Some((Meaning::Name, "term_display_name")),
            DESCRIPTION,
            STEWARD,
            None,
            Some((Meaning::Synonyms, "synonyms")),
            Some((Meaning::Related, "related_terms")),
            CATEGORY,
        ],
    }
}

/// Which of the two files this is, if every row has its shape. Stewards are mail addresses, which
/// tells these files from a sheet whose header is not understood.
pub(super) fn kind_of(table: &Table) -> Option<Kind> {
    let fits = |row: &Row, width: usize| {
        let stewards = row.raw(STEWARDS);
        (row.width == width || (row.width == width + 1 && row.raw(width).is_empty()))
            && (stewards.is_empty() || stewards.contains('@'))
    };
    let all_fit = |&kind: &Kind| table.rows.iter().all(|row| fits(row, layout(kind).len()));
    [Kind::Term, Kind::Category].into_iter().find(all_fit)
}

pub(super) fn read(table: &Table, kind: Kind, notes: &mut Notes) -> Result<Vec<Concept>> {
    let known = layout(kind).iter().enumerate().filter_map(|(position, column)| {
        column.map(|(meaning, title)| Column { meaning, position, title: title.to_owned() })
    });
    let columns: Vec<_> = known.collect();
    let mut room = Room::default();
    let concept = |row: &Row| {
        let assets = row.raw(TAGGED_ASSETS);
        if kind == Kind::Term && !assets.is_empty() {
            notes.add(row.number, format!("The tagged assets `{assets}` were not linked."));
        }
        Concept { kind: Some(kind), ..sheet::concept(row, &columns, notes)? }.within(&mut room)
    };
    table.rows.iter().map(concept).collect()
}
