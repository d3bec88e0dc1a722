use std::cell::RefCell;
use std::ops::Deref;

use coppice_api::Event;
use rusqlite::{Connection, OptionalExtension, Params, Row};

use crate::Result;

/// One consistent view of the store.
pub struct Db<'a> {
    pub(crate) sql: &'a Connection,
}

/// A change under way. It can record events, but only the commit announces them.
pub struct Tx<'a> {
    db: Db<'a>,
    events: RefCell<Vec<Event>>,
}

impl Db<'_> {
    /// Gives the number of rows changed.
    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.sql.prepare_cached(sql)?.execute(params)?)
    }

    pub(crate) fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.sql.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.sql.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    pub(crate) fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.sql.prepare_cached(sql)?.exists(params)?)
    }

    /// What SQLite finds wrong with the file; nothing when it is sound.
    pub fn damage(&self) -> Result<Vec<String>> {
        let mut findings: Vec<String> = self.all("PRAGMA quick_check", [], |row| row.get(0))?;
        findings.retain(|finding| finding != "ok");
        Ok(findings)
    }
}

impl<'a> Tx<'a> {
    pub(crate) fn new(sql: &'a Connection) -> Self {
        Self { db: Db { sql }, events: RefCell::default() }
    }

    pub fn record(&self, event: Event) {
        self.events.borrow_mut().push(event);
    }

    pub(crate) fn take_events(&self) -> Vec<Event> {
        self.events.take()
    }
}

impl<'a> Deref for Tx<'a> {
    type Target = Db<'a>;

    fn deref(&self) -> &Db<'a> {
        &self.db
    }
}
