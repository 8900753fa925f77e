//! CSV that spreadsheets open well, and that is never too large to come back.

use cairn_shared::sheets::{FILE_BYTES, FILE_ROWS};

use super::guard::guarded;
use crate::fault::{Fault, Result};

/// Without it, Excel takes the file for the system's old code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) fn too_many_rows() -> Fault {
    let mib = FILE_BYTES >> 20;
    Fault::too_large(format!(
        "a sheet has at most {FILE_ROWS} rows and {mib} MiB; export less at once"
    ))
}

pub(crate) struct Writer {
    csv: csv::Writer<Vec<u8>>,
    rows: usize,
}

impl Writer {
    fn after(start: &str) -> Self {
        // Some spreadsheets also split at semicolons and tabs, unless these are in quotes.
        let csv = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::Always)
            .terminator(csv::Terminator::CRLF)
            .from_writer(start.into());
        Self { csv, rows: 0 }
    }

    pub fn new<T: AsRef<str>>(titles: impl IntoIterator<Item = T>) -> Result<Self> {
        let mut writer = Self::after(BYTE_ORDER_MARK);
        writer.write(titles)?;
        Ok(writer)
    }

    fn write<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) -> Result<()> {
        for cell in cells {
            self.csv.write_field(guarded(cell.as_ref()).as_bytes()).map_err(Fault::new)?;
        }
        self.csv.write_record(None::<&[u8]>).map_err(Fault::new)
    }

    pub fn row<T: AsRef<str>>(&mut self, cells: impl IntoIterator<Item = T>) -> Result<()> {
        self.write(cells)?;
        self.csv.flush().map_err(Fault::new)?;
        self.rows += 1;
        if self.rows > FILE_ROWS || self.csv.get_ref().len() > FILE_BYTES {
            return Err(too_many_rows());
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.csv.into_inner().map_err(Fault::new)
    }
}

/// Lines for a CSV report that is sent in pieces. The first piece must hold the titles.
pub fn csv_lines<R, T>(rows: impl IntoIterator<Item = R>, is_first: bool) -> Result<Vec<u8>>
where
    R: IntoIterator<Item = T>,
    T: AsRef<str>,
{
    let mut writer = Writer::after(if is_first { BYTE_ORDER_MARK } else { "" });
    rows.into_iter().try_for_each(|row| writer.write(row))?;
    writer.finish()
}
