//! Typed access to the host's SQL.

mod cache;
mod migrations;
mod shelf;

use std::str::FromStr;

use cairn_shared::Time;
use serde::de::DeserializeOwned;

pub(crate) use self::cache::{ByteCache, byte_cache};
pub(crate) use self::migrations::{FORMAT, migrate};
pub(crate) use self::shelf::{Shelf, shelf};
use crate::error::{Error, Result};
use crate::host::{ROW_BYTES, Sql, Value};

/// The parameters of a statement, from anything that converts into a [`Value`].
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::host::Value::from($value)),*] };
}
pub(crate) use params;

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<u32> for Value<'_> {
    fn from(number: u32) -> Self {
        Self::Integer(number.into())
    }
}

impl From<Time> for Value<'_> {
    fn from(time: Time) -> Self {
        Self::Integer(time.timestamp_millis())
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Value<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a [u8]> for Value<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Blob(bytes)
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// A time as it will read back from the store, which keeps milliseconds.
pub(crate) fn as_stored(time: Time) -> Time {
    Time::from_timestamp_millis(time.timestamp_millis()).unwrap_or(time)
}

/// The columns of one row, taken from left to right.
pub(crate) struct Row<'a>(std::slice::Iter<'a, Value<'a>>);

fn unexpected() -> Error {
    Error::storage("a stored row does not have the expected form")
}

impl<'a> Row<'a> {
    pub fn integer<T: TryFrom<i64>>(&mut self) -> Result<T> {
        match self.0.next() {
            Some(Value::Integer(number)) => T::try_from(*number).map_err(|_| unexpected()),
            _ => Err(unexpected()),
        }
    }

    pub fn text(&mut self) -> Result<&'a str> {
        match self.0.next() {
            Some(Value::Text(text)) => Ok(text),
            _ => Err(unexpected()),
        }
    }

    pub fn string(&mut self) -> Result<String> {
        self.text().map(str::to_owned)
    }

    pub fn blob(&mut self) -> Result<&'a [u8]> {
        match self.0.next() {
            Some(Value::Blob(bytes)) => Ok(bytes),
            _ => Err(unexpected()),
        }
    }

    pub fn time(&mut self) -> Result<Time> {
        Time::from_timestamp_millis(self.integer()?).ok_or_else(unexpected)
    }

    pub fn parsed<T: FromStr>(&mut self) -> Result<T> {
        self.text()?.parse().map_err(|_| unexpected())
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(serde_json::from_str(self.text()?)?)
    }

    /// Reads a column that may be NULL.
    pub fn optional<T>(&mut self, read: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.0.as_slice().first() == Some(&Value::Null) {
            self.0.next();
            return Ok(None);
        }
        read(self).map(Some)
    }
}

impl dyn Sql + '_ {
    pub(crate) fn execute(&self, statement: &'static str, params: &[Value<'_>]) -> Result<()> {
        let bytes = params.iter().map(|value| match value {
            Value::Text(text) => text.len(),
            Value::Blob(bytes) => bytes.len(),
            Value::Null | Value::Integer(_) => 8,
        });
        if bytes.sum::<usize>() > ROW_BYTES {
            return Err(Error::storage(format!("a row is over {ROW_BYTES} bytes: {statement}")));
        }
        self.run(statement, params, &mut |_| Ok(()))
    }

    pub(crate) fn each(
        &self,
        statement: &'static str,
        params: &[Value<'_>],
        mut read: impl FnMut(&mut Row<'_>) -> Result<()>,
    ) -> Result<()> {
        self.run(statement, params, &mut |values| read(&mut Row(values.iter())))
    }

    pub(crate) fn all<T>(
        &self,
        statement: &'static str,
        params: &[Value<'_>],
        mut read: impl FnMut(&mut Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(statement, params, |row| read(row).map(|value| rows.push(value)))?;
        Ok(rows)
    }

    pub(crate) fn one<T>(
        &self,
        statement: &'static str,
        params: &[Value<'_>],
        read: impl FnMut(&mut Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(statement, params, read)?.pop())
    }

    /// A fact about the catalog as a whole, such as its format.
    pub(crate) fn meta(&self, name: &str) -> Result<Option<i64>> {
        let statement = "SELECT CAST(value AS INTEGER) FROM meta WHERE name = ?";
        self.one(statement, params![name], |row| row.integer())
    }

    pub(crate) fn set_meta(&self, name: &str, value: i64) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", params![name, value])
    }
}
