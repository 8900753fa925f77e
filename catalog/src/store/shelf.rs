//! Byte strings of any length, kept in rows that are small enough for every host.

use std::ops::Range;

use super::params;
use crate::error::Result;
use crate::host::Sql;

/// A row's key is `id << PIECE_BITS | piece`, which stays below 2^53.
const PIECE_BITS: u32 = 20;

/// A table of `(k, data)` rows. Declare one with [`shelf!`].
pub(crate) struct Shelf {
    pub piece_bytes: usize,
    pub insert: &'static str,
    pub delete: &'static str,
    pub select: &'static str,
    pub select_many: &'static str,
}

macro_rules! shelf {
    ($table:literal) => {
        $crate::store::shelf!($table, 1024 * 1024)
    };
    ($table:literal, $piece_bytes:expr) => {
        $crate::store::Shelf {
            piece_bytes: $piece_bytes,
            insert: concat!("INSERT INTO ", $table, " VALUES (?, ?)"),
            delete: concat!("DELETE FROM ", $table, " WHERE k >= ? AND k < ?"),
            select: concat!("SELECT k, data FROM ", $table, " WHERE k >= ? AND k < ? ORDER BY k"),
            select_many: concat!(
                "SELECT k, data FROM json_each(?) CROSS JOIN ",
                $table,
                " ON k >= value << 20 AND k < (value + 1) << 20"
            ),
        }
    };
}
pub(crate) use shelf;

fn row_key(id: u32, piece: u32) -> i64 {
    (i64::from(id) << PIECE_BITS) + i64::from(piece)
}

impl Shelf {
    /// Stores bytes under an id that has none.
    pub fn add(&self, sql: &dyn Sql, id: u32, bytes: &[u8]) -> Result<()> {
        (0..).zip(bytes.chunks(self.piece_bytes)).try_for_each(|(piece, data)| {
            sql.execute(self.insert, params![row_key(id, piece), data])
        })
    }

    pub fn remove(&self, sql: &dyn Sql, id: u32) -> Result<()> {
        sql.execute(self.delete, params![row_key(id, 0), row_key(id, 1 << PIECE_BITS)])
    }

    pub fn remove_through(&self, sql: &dyn Sql, id: u32) -> Result<()> {
        sql.execute(self.delete, params![row_key(0, 0), row_key(id, 1 << PIECE_BITS)])
    }

    pub fn replace(&self, sql: &dyn Sql, id: u32, bytes: &[u8]) -> Result<()> {
        self.remove(sql, id)?;
        self.add(sql, id, bytes)
    }

    /// Empty if nothing is stored under the id.
    pub fn get(&self, sql: &dyn Sql, id: u32) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.pieces(sql, id, 0..1 << PIECE_BITS, |data| bytes.extend_from_slice(data))?;
        Ok(bytes)
    }

    pub fn pieces(
        &self,
        sql: &dyn Sql,
        id: u32,
        pieces: Range<u32>,
        mut each: impl FnMut(&[u8]),
    ) -> Result<()> {
        sql.each(self.select, params![row_key(id, pieces.start), row_key(id, pieces.end)], |row| {
            row.integer::<i64>()?;
            row.blob().map(&mut each)
        })
    }

    /// Reads several distinct ids with one statement, handing over each as soon as it is whole.
    pub fn each_of(
        &self,
        sql: &dyn Sql,
        ids: &[u32],
        mut each: impl FnMut(u32, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut unfinished: Option<(u32, Vec<u8>)> = None;
        sql.each(self.select_many, params![&serde_json::to_string(ids)?], |row| {
            let id = (row.integer::<i64>()? >> PIECE_BITS) as u32;
            let data = row.blob()?;
            if let Some((done, bytes)) = unfinished.take_if(|(other, _)| *other != id) {
                each(done, &bytes)?;
            }
            if unfinished.is_none() && data.len() < self.piece_bytes {
                return each(id, data);
            }
            unfinished.get_or_insert((id, Vec::new())).1.extend_from_slice(data);
            Ok(())
        })?;
        unfinished.map_or(Ok(()), |(id, bytes)| each(id, &bytes))
    }
}
