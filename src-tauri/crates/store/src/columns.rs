//! How the API's types sit in a column.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Error, Result, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A value kept as JSON.
pub(crate) struct Json<T>(pub T);

/// An enum kept as its word.
pub(crate) struct Word<T>(pub T);

/// A path kept as text. Paths arrive as JSON strings, so they are UTF-8.
pub(crate) struct Text<'a>(pub &'a Path);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, assign: Assign) -> Result<()> {
        serde_json::to_string(&self.0).map_err(|cause| Error::ToSqlConversionFailure(cause.into()))?.to_sql(assign)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

impl<T: Display> ToSql for Word<T> {
    fn to_sql(&self, assign: Assign) -> Result<()> {
        self.0.to_string().to_sql(assign)
    }
}

impl<T: FromStr<Err: std::error::Error + Send + Sync + 'static>> FromSql for Word<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}

impl ToSql for Text<'_> {
    fn to_sql(&self, assign: Assign) -> Result<()> {
        self.0.to_str().ok_or_else(|| Error::InvalidPath(self.0.to_owned()))?.to_sql(assign)
    }
}

/// Reads a row's columns in the order that the query names them.
pub(crate) struct Columns<'a, 'b> {
    row: &'a Row<'b>,
    next: usize,
}

impl<'a, 'b> Columns<'a, 'b> {
    pub fn of(row: &'a Row<'b>) -> Self {
        Self { row, next: 0 }
    }

    pub fn get<T: FromSql>(&mut self) -> Result<T> {
        self.next += 1;
        self.row.get(self.next - 1)
    }

    pub fn path(&mut self) -> Result<PathBuf> {
        Ok(self.get::<String>()?.into())
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(self.get::<Json<T>>()?.0)
    }

    pub fn optional_json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        Ok(self.get::<Option<Json<T>>>()?.map(|json| json.0))
    }

    pub fn word<T>(&mut self) -> Result<T>
    where
        Word<T>: FromSql,
    {
        Ok(self.get::<Word<T>>()?.0)
    }
}

/// Reads a row that is one JSON column.
pub(crate) fn json_row<T: DeserializeOwned>(row: &Row) -> Result<T> {
    Columns::of(row).json()
}
