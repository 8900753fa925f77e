//! Reading a sheet, and finding the rows and cells that were changed in it.

use std::collections::{BTreeMap, HashMap, HashSet};

use cairn_shared::edit::{Edit, Report};
use cairn_shared::id::EntryId;
use cairn_shared::limits::IMPORT_RECORDS;
use cairn_shared::sheets::{Conflict, FileReport, OnConflict};

use super::baseline::Baseline;
use super::cells::{Heading, Subject, TOO_LONG, Titles};
use super::merge::Merger;
use crate::fault::{Fault, Notes, Place, Result};
use crate::file::File;
use crate::table::{Column, Row, Table};
use crate::{Lookup, counted};

/// What importing a sheet takes.
pub struct Plan {
    pub edits: Vec<Edit>,
    /// Where each edit comes from.
    places: Vec<Place>,
    /// How many entries the sheet has.
    entries: usize,
    answer: FileReport,
}

impl Plan {
    /// Where an edit comes from, counted from 1.
    pub fn place(&self, edit: usize) -> Place {
        edit.checked_sub(1).and_then(|index| self.places.get(index)).cloned().unwrap_or_default()
    }

    /// The first conflict, and how many there are.
    pub fn conflicts(&self) -> Option<(&Conflict, usize)> {
        Some((self.answer.conflicts.first()?, self.answer.total_conflicts))
    }

    pub fn answer(self, mut report: Report) -> FileReport {
        let summary = &mut report.summary;
        summary.records = self.entries.max(summary.updated);
        summary.unchanged = summary.records - summary.updated;
        FileReport { report, ..self.answer }
    }
}

/// A row with the cells in it that differ from the export.
pub(super) struct Changed<'a> {
    pub row: &'a Row,
    pub baseline: Baseline,
    pub cells: Vec<(&'a Column<Heading>, &'a str)>,
    id: EntryId,
    column: &'a str,
}

impl<'a> Changed<'a> {
    fn read(row: &'a Row, columns: &'a [Column<Heading>]) -> Result<Self> {
        let text = |heading: Heading| {
            columns.iter().find(|column| column.meaning == heading).map_or(Ok(""), |c| row.text(c))
        };
        let blame =
            |heading: Heading| move |f: Fault| f.on_line(row.number).in_column(heading.title());
        let (id, column) = (text(Heading::Id)?, text(Heading::Column)?);
        let parsed = id.parse().map_err(Fault::new).map_err(blame(Heading::Id))?;
        let baseline = match text(Heading::Baseline)? {
            "" => Baseline::default(),
            cell => {
                let baseline = Baseline::read(cell).map_err(blame(Heading::Baseline))?;
                if !baseline.held(&Heading::Id, "", id)
                    || !baseline.held(&Heading::Column, "", column)
                {
                    return Err(blame(Heading::Baseline)(Fault::new(
                        "this was exported with another ID or Column. If only some columns were \
                         sorted, undo that; in a row that you added, empty this cell",
                    )));
                }
                baseline
            }
        };
        let mut cells = Vec::new();
        for column in columns {
            let (heading, text) = (&column.meaning, row.text(column)?);
            let is_content = ![Heading::Id, Heading::Column, Heading::Baseline].contains(heading);
            if is_content && text != TOO_LONG && !baseline.held(heading, "", text) {
                cells.push((column, text));
            }
        }
        Ok(Self { row, baseline, cells, id: parsed, column })
    }
}

/// Works out the edits that a sheet asks for.
pub fn plan<L: Lookup>(
    lookup: &L,
    bytes: &[u8],
    on_conflict: OnConflict,
) -> Result<Plan, L::Error> {
    let (titles, mut notes) = (Titles::new(&lookup.aspect_types()?), Notes::default());
    let score = |row: &Row| {
        let known: Vec<_> = row.texts().filter_map(|title| titles.find(title)).collect();
        if known.contains(&Heading::Id) { known.len() } else { 0 }
    };
    let mut table = Table::read(&File::open(bytes)?, &score, &mut notes)?;
    if table.header_score(&score) < 2 {
        let reason = "no header row was found: a sheet needs a column titled ID, and one to edit, \
                      such as Description. Start from an exported sheet";
        return Err(Fault::new(reason).into());
    }
    let columns = table.take_header(&score, |title| titles.find(title), &mut notes)?;
    let mut by_entry: BTreeMap<EntryId, Vec<Changed<'_>>> = BTreeMap::new();
    for row in &table.rows {
        let changed = Changed::read(row, &columns)?;
        let of_entry = by_entry.entry(changed.id.clone()).or_default();
        of_entry.extend((!changed.cells.is_empty()).then_some(changed));
    }
    let mut merger = Merger::new(lookup, on_conflict, notes);
    for (id, rows) in &by_entry {
        merge_entry(lookup, &mut merger, id, rows)?;
        if merger.edits.len() > IMPORT_RECORDS {
            let reason =
                format!("a sheet can make at most {IMPORT_RECORDS} changes at once; split it");
            return Err(Fault::too_large(reason).into());
        }
    }
    let Merger { edits, notes, mut conflicts, total_conflicts, .. } = merger;
    conflicts.sort_by_key(|conflict| conflict.line);
    let answer = notes.into_report(table.format, counted(table.rows.len(), "row", "rows"));
    let (edits, places) = edits.into_iter().unzip();
    let answer = FileReport { conflicts, total_conflicts, ..answer };
    Ok(Plan { edits, places, entries: by_entry.len(), answer })
}

fn merge_entry<L: Lookup>(
    lookup: &L,
    merger: &mut Merger<'_, L>,
    id: &EntryId,
    rows: &[Changed<'_>],
) -> Result<(), L::Error> {
    let Some(first) = rows.first() else { return Ok(()) };
    let fault = |changed: &Changed<'_>, heading: Heading, reason: String| {
        Fault::new(reason).on_line(changed.row.number).in_column(heading.title())
    };
    let missing =
        || fault(first, Heading::Id, format!("there is no `{id}`, or you may not see it"));
    let entry = lookup.entry(id)?.ok_or_else(missing)?;
    let subjects: HashMap<_, _> = Subject::all_of(&entry).map(|s| (s.column_text(), s)).collect();
    let mut done = HashSet::new();
    for changed in rows {
        let column = changed.column;
        let subject = subjects.get(column).ok_or_else(|| {
            fault(changed, Heading::Column, format!("`{id}` has no column `{column}`"))
        })?;
        if !done.insert(column) {
            let reason = "an earlier row changes this too; keep one of the two".to_owned();
            return Err(fault(changed, Heading::Id, reason).into());
        }
        merger.merge(changed, subject)?;
    }
    Ok(())
}
