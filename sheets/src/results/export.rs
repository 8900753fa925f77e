//! Writing entries as rows.

use std::collections::BTreeSet;

use cairn_shared::id::EntryId;
use cairn_shared::sheets::{FILE_BYTES, FILE_ROWS};

use super::baseline::Baseline;
use super::cells::{CELL_CHARS, Heading, Subject, TOO_LONG, shown};
use crate::fault::Result;
use crate::table::{Writer, too_many_rows};
use crate::{Lookup, list};

/// Up to this many fields, every aspect type gets columns, so that aspects can be added in a
/// sheet. Past it, only the types that the rows have do.
const FEW_ASPECT_FIELDS: usize = 60;

/// The cells of a row that are not empty, each with the position of its heading.
type Cells = Vec<(usize, String)>;

/// A row for each entry, followed if asked by one for each of its columns.
pub fn export<L: Lookup>(
    lookup: &L,
    ids: &[EntryId],
    with_columns: bool,
) -> Result<Vec<u8>, L::Error> {
    let types = lookup.aspect_types()?;
    let fixed = Heading::FIXED.into_iter().map(|(heading, _)| heading);
    let mut headings: Vec<_> = fixed.filter(|h| with_columns || *h != Heading::Column).collect();
    headings.extend(types.iter().flat_map(Heading::of_aspect));
    headings.push(Heading::Baseline);

    let (mut rows, mut bytes, mut used) = (Vec::new(), 0, BTreeSet::new());
    for id in ids {
        let Some(entry) = lookup.entry(id)? else { continue };
        for subject in Subject::all_of(&entry).take(if with_columns { usize::MAX } else { 1 }) {
            let cells = cells(&subject, &headings)?;
            bytes += cells.iter().map(|(_, text)| text.len()).sum::<usize>();
            if rows.len() == FILE_ROWS || bytes > FILE_BYTES {
                return Err(too_many_rows().into());
            }
            used.extend(subject.aspects().keys().cloned());
            rows.push(cells);
        }
    }
    let are_few = types.iter().map(|kind| kind.fields.len()).sum::<usize>() <= FEW_ASPECT_FIELDS;
    let is_written = |(_, heading): &(usize, &Heading)| match heading {
        Heading::Aspect { kind, .. } => are_few || used.contains(kind),
        _ => true,
    };
    let written: Vec<_> = headings.iter().enumerate().filter(is_written).collect();
    let mut writer = Writer::new(written.iter().map(|(_, heading)| heading.title()))?;
    for cells in rows {
        let mut cells = cells.into_iter().peekable();
        writer.row(written.iter().map(|(position, _)| {
            cells.next_if(|(at, _)| at == position).map(|(_, text)| text).unwrap_or_default()
        }))?;
    }
    Ok(writer.finish()?)
}

fn cells(subject: &Subject<'_>, headings: &[Heading]) -> Result<Cells> {
    let (mut cells, mut baseline) = (Cells::new(), Baseline::default());
    for (position, heading) in headings.iter().enumerate() {
        let mut text = match heading {
            Heading::Baseline => baseline.write()?,
            _ => shown(&subject.value(heading)),
        };
        let items = subject.items(heading);
        // A list is in the baseline too, where it takes more room.
        let most = if items.is_some() { CELL_CHARS / 2 } else { CELL_CHARS };
        if *heading != Heading::Baseline && text.encode_utf16().count() > most {
            TOO_LONG.clone_into(&mut text);
        } else if *heading == Heading::Terms {
            baseline.terms = items.unwrap_or_default().join("\n");
        } else {
            for item in items.iter().flatten() {
                let key = if *heading == Heading::Labels { &list::label(item).0 } else { item };
                baseline.record(heading, key, item);
            }
        }
        baseline.record(heading, "", &text);
        cells.extend((!text.is_empty()).then_some((position, text)));
    }
    Ok(cells)
}
