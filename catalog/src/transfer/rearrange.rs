//! Imports and moves as one change, which is what a glossary file comes to.

use cairn_shared::id::EntryId;

use crate::change::{Change, Outcome};
use crate::error::{Error, Result};

impl Change<'_> {
    pub(crate) fn import_and_move(
        &mut self,
        parts: &[Vec<String>],
        moves: &[(EntryId, EntryId)],
    ) -> Result<()> {
        let mut done = 0;
        for records in parts {
            let shifted =
                |error: Error| Error { line: error.line.map(|line| done + line), ..error };
            self.import(&Vec::from_iter(records.iter().map(String::as_bytes))).map_err(shifted)?;
            done += records.len();
        }
        for (step, (from, to)) in (done + 1..).zip(moves) {
            self.move_entry(from, to).map_err(|error| error.on_line(step))?;
            self.remember(self.existing(to)?, Outcome::Updated, &[])?;
        }
        Ok(())
    }
}
